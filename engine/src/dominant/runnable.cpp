#include "dominant/runnable.h"

#include <algorithm>
#include <span>

#include "numeric/tolerances.h"

namespace fedq::detail {
namespace {

class Fitter {
 public:
  Fitter(const DominantProblem& problem, const Bundles& bundles)
      : problem_(problem),
        bundles_(bundles),
        budget_(bundles.resources),
        left_(bundles.resources),
        rate_(bundles.resources) {}

  /// Fits `ids` into `amount(resource)`. `caps` and `fractions` are by bundle.
  template <typename AmountOf>
  void fit(std::span<const int> ids, AmountOf amount, std::span<const double> caps,
           std::span<double> fractions) {
    for (int r = 0; r < bundles_.resources; ++r) left_[r] = budget_[r] = amount(r) / problem_.unit(r);
    for (const bool running : {true, false}) {
      rising_.clear();
      for (const int id : ids) {
        if (bundles_.all[id].running == running) rising_.push_back(id);
      }
      raise(caps, fractions);
    }
  }

 private:
  void raise(std::span<const double> caps, std::span<double> fractions) {
    for (double level = 0;;) {
      const ResourceSet used_up = exhausted();
      std::erase_if(rising_, [&](int id) {
        // What is within rounding of its cap has met it, so that a whole bundle is granted to the unit.
        const bool is_capped = caps[id] <= level * (1 + tolerances::kFitted);
        fractions[id] = is_capped ? caps[id] : level;
        return is_capped || (bundles_.all[id].resources & used_up) != 0;
      });
      if (rising_.empty()) return;
      std::ranges::fill(rate_, 0);
      double step = 1;
      for (const int id : rising_) {
        std::ranges::transform(rate_, bundles_.vector(id), rate_.begin(), std::plus());
        step = std::min(step, caps[id] - level);
      }
      for (int r = 0; r < bundles_.resources; ++r) {
        if (rate_[r] > 0) step = std::min(step, left_[r] / rate_[r]);
      }
      level += step;
      for (int r = 0; r < bundles_.resources; ++r) left_[r] -= step * rate_[r];
    }
  }

  ResourceSet exhausted() const {
    ResourceSet set = 0;
    for (int r = 0; r < bundles_.resources; ++r) {
      if (left_[r] <= budget_[r] * tolerances::kFitted) set |= ResourceSet{1} << r;
    }
    return set;
  }

  const DominantProblem& problem_;
  const Bundles& bundles_;
  /// By resource, in shares.
  std::vector<double> budget_;
  std::vector<double> left_;
  std::vector<double> rate_;
  std::vector<int> rising_;
};

}  // namespace

RunnableWork runnable_work(const DominantProblem& problem, const Bundles& bundles) {
  const std::vector<double> whole(bundles.count(), 1);
  RunnableWork work{whole, whole, whole, whole};
  const std::span<const ResourceInput> resources = problem.resources;
  Fitter fitter(problem, bundles);
  std::vector<int> ids;
  for (int queue = 0; queue < problem.whole.size(); ++queue) {
    ids.assign(bundles.of_leaf(queue).begin(), bundles.of_leaf(queue).end());
    if (ids.empty()) continue;
    fitter.fit(
        ids, [&](int r) { return resources[r].total[queue]; }, whole, work.fair);
    fitter.fit(
        ids, [&](int r) { return resources[r].owed[queue]; }, work.fair, work.owed);
    fitter.fit(
        ids, [&](int r) { return resources[r].kept[queue]; }, work.owed, work.kept);

    std::ranges::stable_sort(ids, {}, [&](int id) { return bundles.all[id].column; });
    for (auto cell = ids.begin(); cell != ids.end();) {
      const int column = bundles.all[*cell].column;
      const auto end =
          std::find_if(cell, ids.end(), [&](int id) { return bundles.all[id].column != column; });
      fitter.fit(
          {cell, end}, [&](int r) { return resources[r].isolated(queue, column); }, whole, work.today);
      cell = end;
    }
  }
  for (std::vector<double>* fractions : {&work.fair, &work.owed, &work.kept, &work.today}) {
    for (int id = 0; id < bundles.count(); ++id) (*fractions)[id] *= bundles.all[id].size;
  }
  return work;
}

}  // namespace fedq::detail
