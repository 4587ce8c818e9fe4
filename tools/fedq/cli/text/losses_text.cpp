#include "text/losses_text.h"

#include <algorithm>
#include <ostream>
#include <set>

#include "fedq/documents/units.h"
#include "fedq/model/messages.h"

#include "text/listing.h"
#include "text/partition_text.h"
#include "text/unroutable_text.h"

namespace fedq::cli {
namespace {

std::vector<std::string> overview_row(const Losses::Loss& loss) {
  std::set<std::string_view> short_queues;
  std::set<std::string_view> unroutable_queues;
  for (const Shortfall& shortfall : loss.damage.shortfalls) short_queues.insert(shortfall.queue);
  for (const UnroutableInPartition& entry : loss.damage.unroutable_work)
    unroutable_queues.insert(entry.work.queue);
  return {loss.sub_cluster, grouped(std::ssize(short_queues)), grouped(std::ssize(unroutable_queues))};
}

void print_damage(const std::string& heading, const Damage& damage, LossesStyle style, std::ostream& out) {
  if (damage.empty()) return;
  out << "\n== " << escaped(heading) << " ==\n";
  const std::size_t added = style.labels ? 1 : 0;
  const auto labelled = [&](std::vector<std::string> cells, const std::string& partition) {
    if (style.labels) cells.insert(cells.begin() + 1, partition);
    return cells;
  };
  print_some(
      Table(labelled({"Falls short", "Resource", "Due", "Gets", "Short by", "Of due"}, "Partition"),
            2 + added),
      damage.shortfalls, style.all,
      [&](const Shortfall& each) {
        return labelled({each.queue, each.resource, rounded_amount(each.due, each.resource),
                         rounded_amount(each.gets, each.resource),
                         rounded_amount(each.missing, each.resource), percentage(each.missing, each.due)},
                        partition_cell(each.partition));
      },
      out);
  const std::vector<std::string> headings = labelled(unroutable_headings(), "Partition");
  print_some(
      Table(headings, headings.size()), damage.unroutable_work, style.all,
      [&](const UnroutableInPartition& each) {
        return labelled(unroutable_row(each.work), partition_cell(each.partition));
      },
      out);
}

}  // namespace

void print_losses(const Losses& losses, LossesStyle style, std::ostream& out) {
  Table overview({"If lost", "Queues that fall short", "With work that has nowhere to go"});
  for (const Losses::Loss& loss : losses.losses) overview.add_row(overview_row(loss));
  overview.print(out);
  for (const Losses::Loss& loss : losses.losses)
    print_damage("If " + loss.sub_cluster + " is lost", loss.damage, style, out);
  print_damage("Before any loss", losses.today, style, out);

  const bool is_safe =
      std::ranges::all_of(losses.losses, [](const Losses::Loss& loss) { return loss.damage.empty(); });
  if (is_safe) {
    out << (losses.today.empty() ? "\nNo queue falls short through the loss of any one sub-cluster.\n"
                                 : "\nThe loss of any one sub-cluster adds nothing to that.\n");
  }
  if (is_safe && losses.today.empty()) return;
  out << "\nDue: the lesser of what the queue wants and its global guarantee before the loss.\n"
      << (losses.isolated ? "Gets: what the ResourceManagers give it when each acts on its own.\n"
                          : "Gets: its ideal.\n");
  if (!is_safe && !losses.today.shortfalls.empty())
    out << "Short by: after a loss, only what it lacks beyond what it lacked before.\n";
}

}  // namespace fedq::cli
