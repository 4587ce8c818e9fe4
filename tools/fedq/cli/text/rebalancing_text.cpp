#include "text/rebalancing_text.h"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "fedq/documents/units.h"

#include "text/listing.h"
#include "text/partition_text.h"
#include "text/table.h"

namespace fedq::cli {
namespace {

void print_moves(const Federation& federation, const std::string& heading,
                 std::vector<Rebalancing::Move> moves, bool all, std::ostream& out) {
  using Move = Rebalancing::Move;
  if (!all && moves.size() > kMostListedEntries) {
    std::ranges::stable_sort(moves, std::greater(), [&](const Move& move) {
      return std::abs(static_cast<double>(move.after - move.before)) /
             static_cast<double>(federation.capacity(move.resource));
    });
  }
  print_some(
      Table({heading, "Sub-cluster", "Resource", "From", "To"}, 3), moves, all,
      [&](const Move& move) {
        const std::string& resource = federation.name(move.resource);
        return std::vector{federation.path(move.queue), federation.name(move.sub_cluster), resource,
                           rounded_amount(move.before, resource), rounded_amount(move.after, resource)};
      },
      out);
}

void print_misfits(const Rebalancing& rebalancing, bool all, std::ostream& out) {
  const Federation& federation = rebalancing.federation;
  print_some(
      Table({"Could not be placed", "Resource", "Too little", "Too much", "Draining or not allowed"}, 2),
      rebalancing.misfits, all,
      [&](const Rebalancing::Misfit& misfit) {
        const std::string& resource = federation.name(misfit.resource);
        const auto amount = [&](Amount value) {
          return rounded_amount(std::max<Amount>(value, 0), resource);
        };
        return std::vector{federation.path(misfit.queue), resource, amount(misfit.unplaced),
                           amount(-misfit.unplaced), amount(misfit.misplaced)};
      },
      out);
}

void print_max_misfits(const Rebalancing& rebalancing, bool all, std::ostream& out) {
  const Federation& federation = rebalancing.federation;
  print_some(
      Table({"Global max not met", "Resource", "Global max", "Sum of local maxima"}, 2),
      rebalancing.max_misfits, all,
      [&](const Rebalancing::MaxMisfit& misfit) {
        const std::string& resource = federation.name(misfit.resource);
        return std::vector{federation.path(misfit.queue), resource, rounded_amount(misfit.global, resource),
                           rounded_amount(misfit.sum, resource)};
      },
      out);
}

void print_rebalanced_partition(const Rebalancing& rebalancing, bool all, std::ostream& out) {
  const Federation& federation = rebalancing.federation;
  Table table(
      {"Rebalanced", "Moved", "Guarantees wanted", "Honoured before", "Honoured after", "Honoured globally"});
  for (const ResourceId resource : federation.resources()) {
    const std::string& name = federation.name(resource);
    const auto& [moved, before, after, ideal] = rebalancing.summaries[index(resource)];
    table.add_row({name, rounded_amount(moved, name), rounded_amount(ideal.due, name),
                   percentage(before.delivered, before.due), percentage(after.delivered, after.due),
                   percentage(ideal.delivered, ideal.due)});
  }
  table.print(out);
  if (rebalancing.moves.empty() && rebalancing.max_moves.empty()) out << "\nNothing moves.\n";
  std::vector<Rebalancing::Move> moves = rebalancing.moves;
  std::erase_if(
      moves, [&](const Rebalancing::Move& move) { return !all && !federation.tree().is_leaf(move.queue); });
  print_moves(federation, "Moved", std::move(moves), all, out);
  print_moves(federation, "Max moved", rebalancing.max_moves, all, out);
  print_misfits(rebalancing, all, out);
  print_max_misfits(rebalancing, all, out);
}

}  // namespace

void print_rebalancing(const Rebalancing& rebalancing, bool all, std::ostream& out) {
  if (!rebalancing.partitions.empty()) out << section_heading(rebalancing.federation.partition()) << "\n\n";
  print_rebalanced_partition(rebalancing, all, out);
  for (const Rebalancing& other : rebalancing.partitions) {
    out << '\n' << section_heading(other.federation.partition()) << "\n\n";
    print_rebalanced_partition(other, all, out);
  }
}

}  // namespace fedq::cli
