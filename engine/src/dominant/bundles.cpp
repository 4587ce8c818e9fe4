#include "dominant/bundles.h"

#include <algorithm>

#include "dominant/constraints.h"
#include "numeric/tolerances.h"

namespace fedq::detail {
namespace {

class BundleGatherer {
 public:
  explicit BundleGatherer(const DominantProblem& problem)
      : problem_(problem), federation_(problem.federation) {
    bundles_.resources = problem.resource_count();
    bundles_.columns = static_cast<int>(problem.sub_clusters.size());
  }

  Bundles gather() {
    const QueueTree& tree = federation_.tree();
    for (int queue = 0; queue < tree.size(); ++queue) {
      bundles_.first_bundle.push_back(bundles_.count());
      if (queue != 0 && tree.is_leaf(QueueId{queue})) add_leaf(queue);
    }
    bundles_.first_bundle.push_back(bundles_.count());
    build_tree();
    return std::move(bundles_);
  }

 private:
  using Bundle = Bundles::Bundle;

  Amount amount(const Bundle& bundle, int r) const {
    const Load& load = *problem_.loads[r];
    return (bundle.running ? load.used : load.pending)(bundle.queue, bundle.column);
  }
  /// A resource with fewer units than there are containers is held by only that many of them.
  Amount holders(const Bundle& bundle, int r) const { return std::min(amount(bundle, r), bundle.containers); }
  double fraction(const Bundle& bundle, int r) const {
    const Amount held_by = holders(bundle, r);
    if (held_by < bundle.high) return 0;
    return static_cast<double>(amount(bundle, r)) / problem_.unit(r) *
           (static_cast<double>(bundle.high - bundle.low) / static_cast<double>(held_by));
  }

  void add_leaf(int queue) {
    const int first = bundles_.count();
    for (int column = 0; column < bundles_.columns; ++column) {
      const Containers stated = federation_.containers(QueueId{queue}, problem_.sub_clusters[column]);
      add_layers(queue, column, /*running=*/true, stated.used);
      add_layers(queue, column, /*running=*/false, stated.pending);
    }
    std::stable_sort(bundles_.all.begin() + first, bundles_.all.end(),
                     [](const Bundle& a, const Bundle& b) { return a.resources > b.resources; });
    for (int id = first; id < bundles_.count(); ++id) {
      for (int r = 0; r < bundles_.resources; ++r) bundles_.vectors.push_back(fraction(bundles_.all[id], r));
    }
  }

  void add_layers(int queue, int column, bool running, Amount containers) {
    Bundle layer{.queue = queue, .column = column, .running = running};
    layer.containers = std::max<Amount>(containers, 1);
    for (;; layer.low = layer.high) {
      layer.resources = 0;
      layer.high = layer.containers;
      for (int r = 0; r < bundles_.resources; ++r) {
        if (holders(layer, r) <= layer.low) continue;
        layer.resources |= ResourceSet{1} << r;
        layer.high = std::min(layer.high, holders(layer, r));
      }
      if (layer.resources == 0) return;
      add(layer);
    }
  }

  void add(Bundle bundle) {
    double runnable = 1;
    for (int r = 0; r < bundles_.resources; ++r) {
      const double asked = fraction(bundle, r);
      if (asked == 0) continue;
      const ResourceInput& resource = problem_.resources[r];
      const Amount local_max = resource.local_max(bundle.queue, bundle.column);
      if (local_max == 0) return note(bundle, ResourceId{r});
      const Amount limit = std::min(local_max, resource.ceiling[bundle.queue]);
      bundle.size = std::max(bundle.size, asked);
      runnable = std::min(runnable, static_cast<double>(limit) / problem_.unit(r) / asked);
    }
    if (const auto ranked = problem_.ranked_by; ranked && fraction(bundle, index(*ranked)) > 0)
      bundle.size = fraction(bundle, index(*ranked));
    if (bundle.size < tolerances::kFinestBundle) note(bundle, std::nullopt);
    bundle.most = runnable * bundle.size;
    bundles_.all.push_back(bundle);
  }

  void note(const Bundle& bundle, std::optional<ResourceId> lacking) {
    bundles_.odd.push_back({QueueId{bundle.queue}, problem_.sub_clusters[bundle.column], bundle.running,
                            bundle.high - bundle.low, bundle.containers, lacking});
  }

  void build_tree() {
    const QueueTree& queues = federation_.tree();
    Hierarchy& tree = bundles_.tree;
    std::vector<bool> is_kind;
    tree.add(index(kRoot), 0);
    for (int node = 0; node < tree.size(); ++node) {
      if (node < std::ssize(is_kind) && is_kind[node]) continue;
      const int queue = tree.queue(node);
      for (const QueueId child : queues.children(QueueId{queue})) {
        if (bundles_.first_bundle[index(child)] < bundles_.first_bundle[queues.subtree_ends()[index(child)]])
          tree.add(index(child), node);
      }
      is_kind.resize(tree.size(), false);
      add_kinds(node);
      is_kind.resize(tree.size(), true);
    }
    tree.seal();
  }

  void add_kinds(int node) {
    const int queue = bundles_.tree.queue(node);
    for (int id = bundles_.first_bundle[queue], end = bundles_.first_bundle[queue + 1]; id < end;) {
      const int first = id;
      double size = 0;
      for (; id < end && bundles_.all[id].resources == bundles_.all[first].resources; ++id)
        size += bundles_.all[id].size;
      bundles_.kinds.push_back({bundles_.tree.add(queue, node), {first, id}, size});
    }
  }

  const DominantProblem& problem_;
  const Federation& federation_;
  Bundles bundles_;
};

}  // namespace

Bundles gather_bundles(const DominantProblem& problem) {
  Bundles bundles = BundleGatherer(problem).gather();
  add_constraints(problem, bundles);
  return bundles;
}

}  // namespace fedq::detail
