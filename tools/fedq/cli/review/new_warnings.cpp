#include "review/new_warnings.h"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/core.h>

#include "fedq/model/messages.h"

namespace fedq::cli {
namespace {

/// Without each file's path, and the line that follows it.
std::string without_places(std::string warning, const std::vector<QueueArgument>& files) {
  for (const QueueArgument& file : files) {
    if (file.path == "-") continue;
    for (std::size_t at = warning.find(file.path); at != std::string::npos;
         at = warning.find(file.path, at)) {
      const std::size_t end = warning.find_first_not_of(":0123456789", at + file.path.size());
      warning.erase(at, std::min(end, warning.size()) - at);
    }
  }
  return warning;
}

}  // namespace

std::vector<std::string> closed_queues(const DiffSide& before, const DiffSide& after) {
  if (!before.federation || !after.federation) return {};
  const Federation& then = *before.federation;
  const Federation& now = *after.federation;
  CappedWarnings closed("queues that stop accepting applications");
  for (const SubClusterId sub_cluster : now.sub_clusters()) {
    const std::optional<SubClusterId> same_place = then.find_sub_cluster(now.name(sub_cluster));
    for (const QueueId queue : now.queues()) {
      if (!same_place || !now.settings(queue, sub_cluster).closed ||
          (queue != kRoot && now.is_closed(now.tree().parent(queue), sub_cluster)))
        continue;
      const std::optional<QueueId> same = then.find_queue(now.path(queue));
      if (!same || !then.exists(*same, *same_place) || then.is_closed(*same, *same_place)) continue;
      closed.add([&] {
        return fmt::format("{} stops accepting applications in {}", printable(now.path(queue)),
                           printable(now.name(sub_cluster)));
      });
    }
  }
  return closed.sentences();
}

std::vector<std::string> new_warnings(const DiffSide& before, const DiffSide& after,
                                      std::vector<QueueArgument> files) {
  // One path may be the end of another.
  std::ranges::sort(files, std::greater(), [](const QueueArgument& file) { return file.path.size(); });
  std::multiset<std::string> known;
  for (const std::string& warning : before.warnings) known.insert(without_places(warning, files));
  std::vector<std::string> found;
  for (const std::string& warning : after.warnings) {
    if (!known.extract(without_places(warning, files))) found.push_back(warning);
  }
  return found;
}

}  // namespace fedq::cli
