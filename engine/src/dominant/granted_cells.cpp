#include "dominant/granted_cells.h"

#include <algorithm>

#include "numeric/rounding.h"
#include "numeric/tolerances.h"
#include "placement/demand.h"
#include "placement/placement.h"

namespace fedq::detail {
namespace {

constexpr int kFractionBits = 30;
constexpr Int128 kUnit = Int128{1} << kFractionBits;

constexpr Int128 kNoise = kUnit >> tolerances::kGrantSnapBits;

Bracket bracket_of(Int128 amount, Int128 snap) { return bracket(amount, kFractionBits, snap); }

/// What `some` of the `holders` of `amount` hold, in fixed point. Layers are differences of these, and so add
/// up exactly.
Int128 held_by(Amount some, Amount holders, Amount amount) {
  if (some == 0 || some == holders) return some == 0 ? 0 : amount * kUnit;
  const Int128 product = Int128{amount} * some;
  return product / holders * kUnit + product % holders * kUnit / holders;
}

class CellRounder {
 public:
  CellRounder(const QueueTree& tree, const Load& load, const ResourceInput& resource)
      : tree_(tree),
        load_(load),
        resource_(resource),
        sub_clusters_(static_cast<int>(load.used.cols())),
        exact_(load.used.size()),
        partial_(tree.size()) {}

  void grant(const Bundles::Bundle& bundle, double fraction) {
    const Amount asked = (bundle.running ? load_.used : load_.pending)(bundle.queue, bundle.column);
    const Amount holders = std::min(asked, bundle.containers);
    const Int128 all = held_by(bundle.high, holders, asked) - held_by(bundle.low, holders, asked);
    at(bundle.queue, bundle.column) +=
        fraction == 1 ? all : std::min(all, static_cast<Int128>(fraction * static_cast<double>(all)));
    if (fraction < 1) partial_[bundle.queue] = true;
  }

  /// Sums the parents, and trims what exceeds a max.
  void enforce_constraints() {
    for (int queue = tree_.size() - 1; queue >= 0; --queue) {
      Int128 total = 0;
      for (int sub_cluster = 0; sub_cluster < sub_clusters_; ++sub_cluster) {
        trim(queue, {sub_cluster, sub_cluster + 1},
             at(queue, sub_cluster) - resource_.local_max(queue, sub_cluster) * kUnit);
        total += at(queue, sub_cluster);
      }
      trim(queue, {0, sub_clusters_}, total - resource_.ceiling[queue] * kUnit);
      for (int sub_cluster = 0; queue > 0 && sub_cluster < sub_clusters_; ++sub_cluster)
        at(tree_.parents()[queue], sub_cluster) += at(queue, sub_cluster);
    }
  }

  AmountMatrix round(const Hierarchy& whole) {
    // Each cell with a fraction wants one more unit, and it is running work if the cell would lose some.
    AmountMatrix cells = AmountMatrix::Zero(tree_.size(), sub_clusters_);
    Load last_units{cells, cells};
    std::vector<Int128> fractions(tree_.size());
    for (int queue = tree_.size() - 1; queue > 0; --queue) {
      for (int sub_cluster = 0; tree_.is_leaf(QueueId{queue}) && sub_cluster < sub_clusters_; ++sub_cluster) {
        cells(queue, sub_cluster) = static_cast<Amount>(at(queue, sub_cluster) >> kFractionBits);
        const Int128 fraction = at(queue, sub_cluster) & (kUnit - 1);
        if (fraction == 0) continue;
        (cells(queue, sub_cluster) < load_.used(queue, sub_cluster) ? last_units.used : last_units.pending)(
            queue, sub_cluster) = 1;
        fractions[queue] += fraction;
      }
      cells.row(tree_.parents()[queue]) += cells.row(queue);
      fractions[tree_.parents()[queue]] += fractions[queue];
    }
    const Demand demand = gather_demand(whole, last_units, resource_.local_max - cells);
    const std::vector<Amount> none_kept(demand.tree.size());

    const std::vector<Amount> raised = with_shrinking_snap(kNoise, [&](Int128 snap) {
      std::vector<Bracket> totals(demand.tree.size());
      for (int node = 0; node < demand.tree.size(); ++node)
        totals[node] = bracket_of(fractions[demand.tree.queue(node)], snap);
      return place(demand, totals, none_kept, BottleneckOrder(demand));
    });
    for (std::size_t id = 0; id < raised.size(); ++id) demand.entry(cells, id) += raised[id];
    return cells;
  }

  /// Noise must not make a cell look as if it could use one more unit.
  void drop_noise() {
    for (Int128& amount : exact_) {
      const Bracket near = bracket_of(amount, kNoise);
      if (near.low == near.high) amount = near.low * kUnit;
    }
  }

 private:
  Int128& at(int queue, int sub_cluster) {
    return exact_[static_cast<std::size_t>(queue) * sub_clusters_ + sub_cluster];
  }

  /// Takes from the largest cells below `top`, and from leaves that were granted everything last.
  void trim(int top, IdRange<int> sub_clusters, Int128 excess) {
    if (excess <= 0) return;
    std::vector<std::tuple<bool, Int128, int, int>> candidates;
    for (const QueueId leaf : tree_.subtree(QueueId{top})) {
      if (!tree_.is_leaf(leaf)) continue;
      for (const int sub_cluster : sub_clusters) {
        if (at(index(leaf), sub_cluster) > 0)
          candidates.emplace_back(partial_[index(leaf)], at(index(leaf), sub_cluster), index(leaf),
                                  sub_cluster);
      }
    }
    std::make_heap(candidates.begin(), candidates.end());
    for (auto end = candidates.end(); excess > 0; --end) {
      const auto [partial, held, leaf, sub_cluster] = candidates.front();
      std::pop_heap(candidates.begin(), end);
      const Int128 step = std::min(excess, held);
      excess -= step;
      at(top, sub_cluster) -= step;
      for (int queue = leaf; queue != top; queue = tree_.parents()[queue]) at(queue, sub_cluster) -= step;
    }
  }

  const QueueTree& tree_;
  const Load& load_;
  const ResourceInput& resource_;
  int sub_clusters_;
  /// By queue and sub-cluster, in fixed point.
  std::vector<Int128> exact_;
  /// By leaf: some of its work was not granted.
  std::vector<bool> partial_;
};

}  // namespace

AmountMatrix granted_cells(const DominantProblem& problem, const Bundles& bundles,
                           std::span<const double> fractions, int resource) {
  CellRounder rounder(problem.federation.tree(), *problem.loads[resource], problem.resources[resource]);
  for (int id = 0; id < bundles.count(); ++id) {
    if ((bundles.all[id].resources >> resource & 1) != 0) rounder.grant(bundles.all[id], fractions[id]);
  }
  rounder.drop_noise();
  rounder.enforce_constraints();
  return rounder.round(problem.whole);
}

}  // namespace fedq::detail
