#include "yarn/replies/admission.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "fedq/json/decimal.h"
#include "fedq/json/document.h"
#include "fedq/model/messages.h"

namespace fedq::yarn {
namespace {

/// Hadoop counts applications in 32 bits.
std::int64_t count_of(std::optional<std::int64_t> stated) {
  return std::clamp<std::int64_t>(stated.value_or(0), 0, INT32_MAX);
}

bool is_stopped(std::string_view state) { return !state.empty() && !equal_ignoring_case(state, "RUNNING"); }

bool shows_stock_limit(const QueueFields& fields) {
  if (!fields.max_applications || !(fields.own.absolute_capacity > 0)) return false;
  const double part = *fields.own.absolute_capacity * kStockSystemLimit / 100;
  return *fields.max_applications > 0 && std::abs(static_cast<double>(*fields.max_applications) - part) <= 1;
}

/// With `global-queue-max-application`, every leaf has the same limit, whatever its capacity.
bool limits_differ(const SchedulerReply& sent) {
  std::set<std::int64_t> limits;
  for (const QueueFields& fields : sent.queues) {
    if (fields.max_applications) limits.insert(*fields.max_applications);
  }
  return limits.size() > 1;
}

bool creates_closed_children(const QueueFields& fields, bool limits_follow_capacity) {
  if (!fields.auto_create) return false;
  const auto stated = [&](std::string_view key) {
    const auto found = fields.child_settings.find(key);
    return found == fields.child_settings.end() ? std::string_view() : json::trimmed(found->second);
  };
  const auto is_zero = [&](std::string_view key) { return json::to_number(stated(key)) == 0; };
  if (is_stopped(stated("state")) || is_zero("max-parallel-apps") || is_zero("maximum-capacity")) return true;
  if (fields.creates_legacy_children) return false;
  if (json::to_number(stated("maximum-applications")) >= 0) return is_zero("maximum-applications");
  const bool has_capacity = fields.own.absolute_capacity != 0 || fields.has_labelled_capacity;
  return limits_follow_capacity && !has_capacity;
}

/// The reply does not say how large a waiting master is, so it is taken to be like those that run. The share
/// is 0 where it is switched off, and in vcores while the cluster has none free.
bool fills_share_for_masters(const QueueFields& fields) {
  const Amounts& used = fields.own.am_used;
  const Amounts& share = fields.own.am_limit;
  if (used.empty() || share.empty()) return false;
  const std::int64_t masters = std::max<std::int64_t>(count_of(fields.active_applications), 1);
  const auto is_full = [&](std::size_t resource) {
    return share[resource] > 0 && used[resource] > 0 &&
           std::max<Amount>(used[resource] / masters, 1) > share[resource] - used[resource];
  };
  return is_full(kMemory) || is_full(kVcores);
}

Admission admission_of(const QueueFields& fields, SchedulerKind kind) {
  Admission admission{.is_stopped = is_stopped(fields.state), .most_runnable = fields.max_runnable};
  const std::int64_t runnable = count_of(fields.active_applications) + count_of(fields.pending_applications);
  const std::int64_t accepted = std::max(runnable, count_of(fields.applications));
  admission.applications = {accepted, fields.active_applications ? runnable : accepted,
                            fields.active_applications ? accepted - count_of(fields.active_applications) : 0};
  // The Capacity Scheduler calls an application pending only while the AM limit, the queue's or its user's,
  // holds it back. The Fair Scheduler calls every one pending that has no container yet.
  admission.is_at_am_limit = count_of(fields.pending_applications) > 0 &&
                             (kind == SchedulerKind::kFair ? fills_share_for_masters(fields)
                                                           : count_of(fields.active_applications) > 0);
  // Since Hadoop 3.4, which names the kind, the older kind of auto-created leaf has no application limit.
  if (kind == SchedulerKind::kCapacity && !fields.is_legacy_child)
    admission.most_accepted = fields.max_applications_per_user == 0 ? 0 : fields.max_applications;
  return admission;
}

}  // namespace

void read_admission(const SchedulerReply& sent, Scheduler& scheduler) {
  scheduler.has_stock_limit = std::ranges::any_of(sent.queues, shows_stock_limit);
  const bool follow_capacity = scheduler.has_stock_limit || limits_differ(sent);
  bool has_running_child = false;
  for (std::size_t position = 0; position < scheduler.queues.size(); ++position) {
    const QueueFields& fields = sent.queues[position];
    Admission& admission = scheduler.queues[position].admission;
    admission = admission_of(fields, scheduler.kind);
    admission.creates_closed_children = creates_closed_children(fields, follow_capacity);
    has_running_child |= position > 0 && fields.parent == 0 && !admission.is_stopped;
  }
  // The reply leaves out the root's state, but stopping the root stops all its children.
  SchedulerQueue& root = scheduler.queues[0];
  root.admission.is_stopped |= root.has_children && !has_running_child && !root.auto_create;
}

}  // namespace fedq::yarn
