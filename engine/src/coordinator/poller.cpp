#include "coordinator/poller.h"

#include <algorithm>
#include <utility>

#include "fedq/model/error.h"
#include "fedq/model/mistaken_identity.h"

namespace fedq::detail {

CoordinatorOptions::Duration wait_after(int failures, const CoordinatorOptions& options) {
  const CoordinatorOptions::Duration longest = std::max(options.longest_backoff, options.poll_interval);
  CoordinatorOptions::Duration wait = options.poll_interval;
  for (int failure = 1; failure < failures && wait < longest; ++failure) wait *= 2;
  return std::min(wait, longest);
}

Poller::Poller(std::shared_ptr<Feed> feed, const CoordinatorOptions& options,
               std::function<void(PollOutcome)> deliver)
    : feed_(std::move(feed)),
      options_(options),
      deliver_(std::move(deliver)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Poller::answer(Verdict verdict) {
  const std::lock_guard lock(mutex_);
  verdict_ = verdict;
  wake_.notify_one();
}

void Poller::run(const std::stop_token& stop) {
  using Clock = SubClusterStatus::Clock;
  int failures = 0;
  bool whole = true;
  while (!stop.stop_requested()) {
    const Clock::time_point started = Clock::now();
    PollOutcome outcome{try_poll(*feed_, whole, stop), Clock::now()};
    outcome.seconds = std::chrono::duration<double>(outcome.ended - started).count();
    const bool read = std::holds_alternative<Poll>(outcome.result);
    if (stop.stop_requested()) return;
    deliver_(std::move(outcome));

    std::unique_lock lock(mutex_);
    if (!wake_.wait(lock, stop, [&] { return verdict_.has_value(); })) return;
    const std::optional<Verdict> verdict = std::exchange(verdict_, std::nullopt);
    failures = read && verdict != Verdict::kRefused ? 0 : failures + 1;
    const bool at_once = verdict == Verdict::kStartOver && !whole;
    whole = verdict != Verdict::kTaken || (whole && !read);
    if (!at_once)
      wake_.wait_until(lock, stop, started + wait_after(failures, options_), [] { return false; });
  }
}

PollResult try_poll(Feed& feed, bool whole, const std::stop_token& stop) {
  try {
    if (whole) feed.reset();
    return feed.poll(stop);
  } catch (const MistakenIdentity& error) {
    return PollFailure{.why = error.what(), .bad_input = true, .voids_state = true};
  } catch (const InputError& error) {
    return PollFailure{error.what(), true};
  } catch (const std::exception& error) {
    return PollFailure{error.what()};
  } catch (...) {
    return PollFailure{"the feed threw something that is not a std::exception"};
  }
}

}  // namespace fedq::detail
