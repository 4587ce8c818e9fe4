#include "identity/router_watch.h"

#include <exception>
#include <utility>

#include "fedq/io/yarn/live.h"

namespace fedq::runtime {

RouterWatch::RouterWatch(std::string url, yarn::Connection connection)
    : url_(std::move(url)), connection_(std::move(connection)) {
  refresh();
}

void RouterWatch::refresh(std::chrono::milliseconds gap) {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (is_reading_ || now - begun_ < gap) return;
  // The last thread has left the lock for good, so joining it here is safe.
  thread_ = std::jthread([this](const std::stop_token& stop) { read(stop); });
  is_reading_ = true;
  begun_ = now;
}

RouterWatch::Answer RouterWatch::answer(std::chrono::milliseconds patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, stop, patience, [&] { return !is_reading_; });
  return answer_;
}

void RouterWatch::read(const std::stop_token& stop) {
  Answer answer;
  try {
    answer.roster = std::make_shared<const yarn::RouterRoster>(
        yarn::parse_router_roster(yarn::read_router_info(url_, connection_, stop)));
  } catch (const std::exception& error) {
    answer.failure = error.what();
  }
  const std::lock_guard lock(mutex_);
  if (!answer.roster) answer.roster = answer_.roster;
  answer_ = std::move(answer);
  is_reading_ = false;
  ended_.notify_all();
}

}  // namespace fedq::runtime
