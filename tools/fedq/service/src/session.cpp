#include "session.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/documents/json.h"
#include "fedq/model/partitions.h"

#include "log.h"
#include "threads/sleep.h"
#include "threads/worker_pool.h"

namespace fedq::service {
namespace {

std::shared_ptr<const Publication> without_solution(Publication publication) {
  publication.solution.reset();
  publication.weights.reset();
  return std::make_shared<const Publication>(std::move(publication));
}

bool is_in_any_partition(const Federation& federation, const std::string& id) {
  const auto has_it = [&](const Federation& partition) { return partition.find_sub_cluster(id).has_value(); };
  return has_it(federation) || std::ranges::any_of(federation.partitions(), has_it);
}

std::map<std::string, Federation> last_seen(const Status& before, const Publication& now) {
  std::map<std::string, Federation> seen;
  for (const SubClusterStatus& one : now.sub_clusters) {
    if (one.state == SubClusterStatus::State::kFresh) continue;
    // The newest comes first, and `emplace` keeps the first.
    for (const Publication* publication : {&now, before.publication.get()}) {
      if (publication->solution && is_in_any_partition(publication->solution->federation(), one.id))
        seen.emplace(one.id, publication->solution->federation());
    }
    if (const auto earlier = before.last_seen.find(one.id); earlier != before.last_seen.end())
      seen.insert(*earlier);
  }
  return seen;
}

/// Logs each partition that `one` has and `other` lacks.
void log_partitions_only_in(const Federation& one, const Federation& other, std::string_view event) {
  for (const Federation& partition : one.partitions()) {
    if (find_partition(other, partition.partition()) == nullptr)
      log_note(fmt::format("{} {}", describe_partition(partition.partition()), event));
  }
}

void log_solution(const std::optional<Solution>& before, const Solution& now) {
  // Later warnings are left to the replies, since many hold figures that change with every poll.
  if (!before) {
    for (const std::string& warning : documents::warnings_of_all_partitions(now)) log_note(warning);
    return;
  }
  log_partitions_only_in(now.federation(), before->federation(), "has appeared");
  log_partitions_only_in(before->federation(), now.federation(), "has gone");
}

/// Logs each change of state once, and nothing while all is well.
void log_changes(const Publication& before, const Publication& now) {
  for (const SubClusterStatus& one : now.sub_clusters) {
    const auto earlier = std::ranges::find(before.sub_clusters, one.id, &SubClusterStatus::id);
    if (earlier == before.sub_clusters.end()
            ? !one.error
            : earlier->state == one.state && earlier->error.has_value() == one.error.has_value()) {
      continue;
    }
    log_note(fmt::format("{} is {}{}", one.id, to_string(one.state), one.error ? ": " + *one.error : ""));
  }
  if (now.solve_error != before.solve_error) {
    log_note(now.solve_error ? "the solve failed: " + *now.solve_error : "solving works again");
  }
  if (now.solution) log_solution(before.solution, *now.solution);
}

}  // namespace

Session::Session(Setup setup, const std::shared_ptr<const Publication>& first, const SessionContext& context)
    : setup_(std::move(setup)), context_(context) {
  publish(first);
  context_.status.update([&](Status& status) {
    status.config_error.reset();
    status.audit.reset();
    if (setup_.applier && !status.apply_runs) status.apply_runs.emplace().fill(0);
  });
  follower_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
  if (setup_.audited) auditor_ = std::jthread([this](const std::stop_token& stop) { keep_auditing(stop); });
  if (setup_.applier) applier_ = std::jthread([this](const std::stop_token& stop) { keep_applying(stop); });
}

Session::~Session() {
  auditor_.request_stop();
  // A retired session polls no longer while its run of apply ends.
  if (!follower_.joinable()) setup_.subscription.reset();
}

void Session::retire() {
  for (std::jthread* thread : {&applier_, &auditor_, &follower_}) thread->request_stop();
  if (follower_.joinable()) follower_.join();
}

void Session::publish(std::shared_ptr<const Publication> publication) {
  // A federation of only the quickest sub-clusters would draw all applications there.
  if (!setup_.subscription->has_settled()) publication = without_solution(*publication);
  const std::shared_ptr<const Status> before = context_.status.read();
  log_changes(*before->publication, *publication);

  std::shared_ptr<ResponseCache> responses;
  if (publication->solution) {
    const SolveOptions solve_options{.threads = context_.options.overrides.threads};
    const bool is_new = std::exchange(solves_, publication->solves) != publication->solves;
    responses =
        is_new ? std::make_shared<ResponseCache>(*publication->solution, solve_options) : before->responses;
  }
  const SharedDocument weights =
      publication->weights ? make_document(documents::weights_json_tail(*publication)) : nullptr;
  std::map<std::string, Federation> seen = last_seen(*before, *publication);
  context_.status.update([&](Status& status) {
    status.publication = publication;
    status.published = documents::Clock::now();
    status.longest_solve_seconds = std::max(status.longest_solve_seconds, publication->last_solve_seconds);
    status.responses = responses;
    status.last_seen.swap(seen);
    status.weights = weights;
  });
}

void Session::follow(const std::stop_token& stop) {
  while (auto publication = setup_.subscription->next(stop)) publish(std::move(publication));
}

void Session::keep_auditing(const std::stop_token& stop) {
  lower_priority();
  do {
    yarn::Audit audit;
    bool broke_off = false;
    try {
      audit = setup_.audited->audit({}, stop);
    } catch (const std::exception& error) {
      broke_off = true;
      audit.findings = {{.kind = yarn::FindingKind::kUnreadable,
                         .severity = yarn::Severity::kError,
                         .message = error.what()}};
    }
    if (stop.stop_requested()) return;
    const std::int64_t errors = audit.count(yarn::Severity::kError);
    const auto earlier = context_.status.read()->audit;
    if (errors != (earlier ? earlier->audit.count(yarn::Severity::kError) : 0)) {
      log_note(fmt::format("errors in the audit: {}; see /v1/subclusters", errors));
    }
    const auto run = std::make_shared<const documents::AuditRun>(
        documents::AuditRun{std::move(audit), broke_off, setup_.audited->config().partition.value_or("")});
    context_.status.update([&](Status& status) {
      // The status holder may be the next session's by now.
      if (!stop.stop_requested()) status.audit = run;
    });
  } while (sleep_unless_stopped(context_.options.audit_period, stop));
}

void Session::keep_applying(const std::stop_token& stop) {
  do {
    const documents::ApplyRun run = context_.writer.run(*setup_.applier, stop);
    const std::optional<documents::ApplyRun> earlier = context_.status.read()->apply;
    if (!earlier || earlier->message != run.message)
      log_note(fmt::format("apply: {}: {}", run.outcome_name(), run.message));
    context_.status.update([&](Status& status) {
      status.apply = run;
      ++status.apply_runs->at(static_cast<std::size_t>(run.outcome));
    });
  } while (sleep_unless_stopped(*context_.options.apply_period, stop));
}

}  // namespace fedq::service
