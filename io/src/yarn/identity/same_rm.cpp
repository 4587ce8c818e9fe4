#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "fedq/io/yarn/identity.h"
#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/reply_document.h"

namespace fedq::yarn {
namespace {

/// A member of the objects in a reply, which no two ResourceManagers are likely to share.
struct Trait {
  Topic topic;
  std::string_view target;
  std::string_view wrapper;
  std::string_view list;
  std::string_view key;
};

/// The JVM's name is its process id and its host.
constexpr Trait kProcessTrait{Topic::kSettings, "/jmx?get=java.lang:type=Runtime::Name", "", "beans", "Name"};
constexpr Trait kNodesTrait{Topic::kNodes, "/ws/v1/cluster/nodes?states=RUNNING", "nodes", "node", "id"};
constexpr Trait kHostTrait{Topic::kQueueBeans,
                           "/jmx?qry=Hadoop:service=ResourceManager,name=QueueMetrics,q0=root", "", "beans",
                           "tag.Hostname"};

/// Empty if it is not shown. Another trait then decides.
std::set<std::string> read_trait(Source& source, const Trait& trait, const std::stop_token& stop) try {
  std::set<std::string> values;
  if (!source.has(trait.topic)) return values;
  const ReplyDocument document(source.get(trait.topic, trait.target, stop));
  for (const json::Value object : values_of(document.unwrapped(trait.wrapper), trait.list))
    values.insert(text_of(object, trait.key));
  values.erase("");
  return values;
} catch (const ClusterError&) {
  if (stop.stop_requested()) throw;
  return {};
}

/// Empty unless both show it.
std::optional<bool> share_trait(Source& left, Source& right, const Trait& trait,
                                const std::stop_token& stop) {
  const std::set<std::string> ours = read_trait(left, trait, stop);
  if (ours.empty()) return std::nullopt;
  const std::set<std::string> theirs = read_trait(right, trait, stop);
  if (theirs.empty()) return std::nullopt;
  return std::ranges::any_of(ours, [&](const std::string& value) { return theirs.contains(value); });
}

/// What the load does not change: the memory, and the configured queues.
std::pair<Amount, std::set<std::string>> read_tree_outline(Source& source, const std::stop_token& stop) {
  const Scheduler scheduler = read_scheduler(source, "", stop);
  std::set<std::string> paths;
  for (const SchedulerQueue& queue : scheduler.queues) {
    if (!queue.dynamic) paths.insert(queue.path);
  }
  return {scheduler.capacity[kMemory], std::move(paths)};
}

}  // namespace

bool is_same_rm(Source& left, Source& right, const std::stop_token& stop) {
  for (const Trait& trait : {kProcessTrait, kNodesTrait}) {
    if (const std::optional<bool> is_shared = share_trait(left, right, trait, stop)) return *is_shared;
  }
  return share_trait(left, right, kHostTrait, stop).value_or(true) &&
         read_tree_outline(left, stop) == read_tree_outline(right, stop);
}

}  // namespace fedq::yarn
