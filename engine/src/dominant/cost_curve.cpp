#include "dominant/cost_curve.h"

#include <algorithm>

#include "numeric/tolerances.h"

namespace fedq::detail {
namespace {

/// The lowest value among some pieces, other than a given one.
class TwoLowest {
 public:
  void add(std::size_t piece, double value) {
    second_ = std::min(second_, std::max(first_, value));
    if (value >= first_) return;
    first_ = value;
    piece_ = piece;
  }
  double besides(std::size_t piece) const { return piece == piece_ ? second_ : first_; }

 private:
  double first_ = std::numeric_limits<double>::infinity();
  double second_ = first_;
  std::size_t piece_ = 0;
};

}  // namespace

CostCurve::CostCurve(const ResidualProblem& problem, const ResidualProblem::Kind& kind,
                     std::span<const double> duals) {
  pieces_.reserve(kind.bundles.size());
  for (const int id : kind.bundles) {
    double unit_cost = 0;
    for (const Bundles::Use& use : problem.bundles.uses(id)) unit_cost += duals[use.constraint] * use.rate;
    pieces_.push_back({id, problem.bundles.all[id].running,
                       unit_cost < tolerances::kLpZeroDual ? 0 : unit_cost, 0, problem.most[id]});
  }
  std::sort(pieces_.begin(), pieces_.end(), [](const Piece& a, const Piece& b) {
    return std::tie(a.unit_cost, a.bundle) < std::tie(b.unit_cost, b.bundle);
  });
  double left = std::max(kind.kept, 0.0);
  for (Piece& piece : pieces_) {
    if (!piece.running) continue;
    piece.kept = std::min(left, piece.rest);
    piece.rest -= piece.kept;
    left -= piece.kept;
    kept_ += piece.kept;
    kept_cost_ += piece.kept * piece.unit_cost;
  }
}

double CostCurve::cost(double share) const {
  double cost = kept_cost_;
  double left = share - kept_;
  for (auto piece = pieces_.begin(); left > 0 && piece != pieces_.end(); ++piece) {
    cost += piece->unit_cost * std::min(left, piece->rest);
    left -= piece->rest;
  }
  return cost;
}

double CostCurve::end_of_free() const {
  double end = kept_;
  for (const Piece& piece : pieces_) end += piece.unit_cost == 0 ? piece.rest : 0;
  return end;
}

std::vector<CostCurve::Grant> CostCurve::forced_grants(double share, bool can_rise) const {
  std::vector<double> taken(pieces_.size());
  // The cheapest that could take more, and the dearest that could give some up.
  TwoLowest taker;
  TwoLowest running_taker;
  TwoLowest giver;
  TwoLowest pending_giver;
  bool runs_above_kept = false;
  double left = std::max(share - kept_, 0.0);
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const Piece& piece = pieces_[i];
    taken[i] = std::min(left, piece.rest);
    left -= taken[i];
    runs_above_kept = runs_above_kept || (piece.running && taken[i] > 0);
    if (taken[i] < piece.rest) taker.add(i, piece.unit_cost);
    if (taken[i] < piece.rest && piece.running) running_taker.add(i, piece.unit_cost);
    if (taken[i] + piece.kept > 0) giver.add(i, -piece.unit_cost);
    if (taken[i] > 0 && !piece.running) pending_giver.add(i, -piece.unit_cost);
  }
  std::vector<Grant> forced;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const Piece& piece = pieces_[i];
    const double grant = taken[i] + piece.kept;
    const TwoLowest& takers = piece.running && !runs_above_kept ? running_taker : taker;
    const TwoLowest& givers = piece.running || runs_above_kept ? giver : pending_giver;
    const bool may_fall = grant > 0 && takers.besides(i) <= piece.unit_cost * tolerances::kNearTieRatio;
    const bool may_rise =
        taken[i] < piece.rest && piece.unit_cost <= -givers.besides(i) * tolerances::kNearTieRatio;
    if (!may_fall && !may_rise && !(can_rise && piece.unit_cost == 0))
      forced.push_back({piece.bundle, grant});
  }
  return forced;
}

}  // namespace fedq::detail
