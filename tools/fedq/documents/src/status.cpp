#include "fedq/documents/status.h"

#include <algorithm>

#include "fedq/model/partitions.h"

namespace fedq::documents {

bool is_unknown(const SubClusterStatus& sub_cluster) {
  using State = SubClusterStatus::State;
  return sub_cluster.state == State::kWaiting || sub_cluster.state == State::kDown;
}

std::string why_unsolved(const Publication& publication) {
  if (publication.solve_error) return *publication.solve_error;
  for (const SubClusterStatus& sub_cluster : publication.sub_clusters) {
    if (sub_cluster.error) return "cannot read " + sub_cluster.id + ": " + *sub_cluster.error;
  }
  return "the sub-clusters have not answered yet";
}

std::vector<std::string> warnings_of_all_partitions(const Solution& solution) {
  std::vector<std::string> all = solution.warnings();
  for (const Solution& other : solution.partitions()) {
    for (const std::string& warning : other.warnings()) {
      if (std::ranges::count(solution.warnings(), warning) == 0)
        all.push_back("in " + describe_partition(other.federation().partition()) + ": " + warning);
    }
  }
  return all;
}

}  // namespace fedq::documents
