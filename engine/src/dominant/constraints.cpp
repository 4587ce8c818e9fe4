#include "dominant/constraints.h"

#include <algorithm>
#include <array>

#include "numeric/tolerances.h"

namespace fedq::detail {
namespace {

constexpr int kNoConstraint = -1;

class ConstraintFinder {
 public:
  ConstraintFinder(const QueueTree& tree, Bundles& bundles)
      : tree_(tree), bundles_(bundles), nearest_(bundles.vectors.size()) {}

  void find(int resource, const ResourceInput& input, double unit) {
    const AmountMatrix& local_max = input.local_max;
    const std::vector<Amount>& global_max = input.ceiling;
    const CellMatrix<double> asked = asked_for(resource, static_cast<int>(local_max.cols()));
    CellMatrix<int> local(local_max.rows(), local_max.cols());
    std::vector<int> global(tree_.size(), kNoConstraint);
    for (int queue = 0; queue < tree_.size(); ++queue) {
      const int parent = tree_.parents()[queue];
      const ConstraintKey key = (ConstraintKey{resource} * tree_.size() + queue) * (local.cols() + 1);
      for (int sub_cluster = 0; sub_cluster < local.cols(); ++sub_cluster) {
        const bool own = queue == 0 || local_max(queue, sub_cluster) < local_max(parent, sub_cluster);
        const int above = queue == 0 ? kNoConstraint : local(parent, sub_cluster);
        local(queue, sub_cluster) =
            own ? add(asked(queue, sub_cluster), static_cast<double>(local_max(queue, sub_cluster)) / unit,
                      above, queue, key + sub_cluster)
                : above;
      }
      const bool own = global_max[queue] < std::min(global_max[parent], local_max.row(queue).sum());
      global[queue] = own ? add(asked.row(queue).sum(), static_cast<double>(global_max[queue]) / unit,
                                global[parent], queue, key + local.cols())
                          : global[parent];
    }
    for (std::size_t id = 0; id < bundles_.all.size(); ++id) {
      const Bundles::Bundle& bundle = bundles_.all[id];
      nearest_[id * bundles_.resources + resource] = {local(bundle.queue, bundle.column),
                                                      global[bundle.queue]};
    }
  }

  void list_uses() {
    std::vector<double> highest(bundles_.constraints.size());
    bundles_.first_use.assign(1, 0);
    for (std::size_t id = 0, entry = 0; id < bundles_.all.size(); ++id) {
      for (int r = 0; r < bundles_.resources; ++r, ++entry) {
        const double rate = bundles_.vectors[entry] / bundles_.all[id].size;
        for (const int first : nearest_[entry]) {
          for (int constraint = first; rate > 0 && constraint != kNoConstraint;
               constraint = above_[constraint]) {
            bundles_.all_uses.push_back({constraint, rate});
            highest[constraint] = std::max(highest[constraint], rate);
          }
        }
      }
      bundles_.first_use.push_back(bundles_.all_uses.size());
    }
    for (Bundles::Use& use : bundles_.all_uses) use.rate /= highest[use.constraint];
    for (std::size_t constraint = 0; constraint < highest.size(); ++constraint)
      bundles_.constraints[constraint].capacity /= highest[constraint];
  }

 private:
  CellMatrix<double> asked_for(int resource, int sub_clusters) const {
    CellMatrix<double> asked = CellMatrix<double>::Zero(tree_.size(), sub_clusters);
    for (int id = 0; id < std::ssize(bundles_.all); ++id) {
      const Bundles::Bundle& bundle = bundles_.all[id];
      asked(bundle.queue, bundle.column) += bundles_.vector(id)[resource] * bundle.most / bundle.size;
    }
    for (int queue = tree_.size() - 1; queue > 0; --queue)
      asked.row(tree_.parents()[queue]) += asked.row(queue);
    return asked;
  }

  /// Returns the nearest constraint: a new one if it can bind, else the one `above`.
  int add(double asked, double max, int above, int queue, ConstraintKey key) {
    if (asked <= max * (1 + tolerances::kFewOperations)) return above;
    bundles_.constraints.push_back({max, queue, key});
    above_.push_back(above);
    return static_cast<int>(above_.size()) - 1;
  }

  const QueueTree& tree_;
  Bundles& bundles_;
  /// By constraint.
  std::vector<int> above_;
  /// The nearest local and global constraint, by bundle and resource.
  std::vector<std::array<int, 2>> nearest_;
};

}  // namespace

void add_constraints(const DominantProblem& problem, Bundles& bundles) {
  ConstraintFinder finder(problem.federation.tree(), bundles);
  for (int resource = 0; resource < bundles.resources; ++resource)
    finder.find(resource, problem.resources[resource], problem.unit(resource));
  finder.list_uses();
}

}  // namespace fedq::detail
