#include "review/review_comment.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <ostream>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "fedq/documents/amounts_text.h"
#include "fedq/documents/units.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "review/markdown.h"
#include "text/comparison_text.h"

namespace fedq::cli {
namespace {

constexpr std::array kReviewed{Quantity::kGuaranteed, Quantity::kMax, Quantity::kIdeal};
/// Together they stay below the size of a comment.
constexpr std::size_t kMostTableBytes = 40'000;
constexpr std::size_t kMostListBytes = 7'000;

/// Such as `-25%`. A small change keeps a digit, and a large loss is not rounded to all.
std::string relative_change(double before, double after) {
  const double part = std::abs(after - before) / before;
  const int decimals = std::max(share_decimals(part, 1), 1);
  const bool looks_whole = after > 0 && after < before && share_percentage(part, decimals) == "100%";
  return (after < before ? "-" : "+") + (looks_whole ? "99.9%" : share_percentage(part, decimals));
}

std::string change_text(const Comparison::Change& change, std::string_view resource) {
  std::string text = before_and_after(change.before, change.after, resource, "→");
  if (change.before > 0)
    text +=
        " (" + relative_change(static_cast<double>(change.before), static_cast<double>(change.after)) + ')';
  return text;
}

std::string loss_text(const GuaranteeLoss& loss, std::string_view arrow) {
  return fmt::format("{} {} {} ({})", unbroken_amount(loss.before, loss.resource), arrow,
                     unbroken_amount(loss.after, loss.resource), relative_change(loss.before, loss.after));
}

/// How one queue changes in one partition.
struct QueueChange {
  const Comparison* partition = nullptr;
  const Comparison::Row* row = nullptr;
  /// By resource, then position in `kReviewed`.
  std::map<ResourceId, std::array<const Comparison::Change*, kReviewed.size()>> changes;
  /// Of each quantity, the largest change as a part of the partition's capacity. The largest is first.
  std::array<double, kReviewed.size()> sizes{};
  bool gains = false;
  bool loses = false;

  std::string_view verdict() const {
    if (row->status != Comparison::Status::kChanged) return to_string(row->status);
    if (gains && loses) return "gains and loses";
    return gains ? "gains" : "loses";
  }
};

/// By resource: the larger of the two sides'.
std::map<std::string, Amount> capacities_of(const Review& review, const Comparison& partition) {
  std::map<std::string, Amount> capacities;
  for (const DiffSide* const side : {&review.before, &review.after}) {
    const Result* const result =
        partition.partition ? find_partition(side->result, *partition.partition) : &side->result;
    if (result == nullptr) continue;
    for (const Result::Row& row : result->queues) {
      for (const Result::Figure& figure : row.figures) {
        Amount& capacity = capacities[result->resources[index(figure.resource)]];
        if (figure.quantity == Quantity::kMax) capacity = std::max(capacity, figure.amount);
      }
    }
  }
  return capacities;
}

QueueChange change_of(const Comparison& partition, const Comparison::Row& row,
                      const std::map<std::string, Amount>& capacities) {
  QueueChange queue{&partition, &row};
  for (const Comparison::Change& change : row.changes) {
    const auto column =
        static_cast<std::size_t>(std::ranges::find(kReviewed, change.quantity) - kReviewed.begin());
    if (change.sub_cluster || column == kReviewed.size()) continue;
    queue.changes[change.resource].at(column) = &change;
    (change.after > change.before ? queue.gains : queue.loses) = true;
    const Amount capacity = std::max<Amount>(capacities.at(partition.resources[index(change.resource)]), 1);
    const double size = std::abs(static_cast<double>(change.after - change.before));
    queue.sizes.at(column) = std::max(queue.sizes.at(column), size / static_cast<double>(capacity));
  }
  std::ranges::sort(queue.sizes, std::greater());
  return queue;
}

std::vector<QueueChange> largest_changes_first(const Review& review) {
  std::vector<QueueChange> queues;
  for (const Comparison* const partition : differing_partitions(review.comparison)) {
    const std::map<std::string, Amount> capacities = capacities_of(review, *partition);
    for (const Comparison::Row& row : partition->queues) {
      QueueChange queue = change_of(*partition, row, capacities);
      if (!queue.changes.empty() || row.status != Comparison::Status::kChanged)
        queues.push_back(std::move(queue));
    }
  }
  std::ranges::stable_sort(queues, std::greater(), &QueueChange::sizes);
  return queues;
}

std::string queue_in_markdown(const std::string& path, const std::optional<std::string>& partition) {
  return markdown_code(path) + (partition && !partition->empty() ? " on " + markdown_code(*partition) : "");
}

std::string table_rows(const QueueChange& queue) {
  std::string start = fmt::format(
      "| {} | {} |", queue_in_markdown(queue.row->path, queue.partition->partition), queue.verdict());
  if (queue.changes.empty()) return start + " | | | |\n";
  std::string rows;
  for (const auto& [resource, changes] : queue.changes) {
    const std::string& name = queue.partition->resources[index(resource)];
    rows += fmt::format("{} {} |", std::exchange(start, "| | |"), markdown_code(name));
    for (const Comparison::Change* const change : changes)
      rows += change == nullptr ? " |" : ' ' + change_text(*change, name) + " |";
    rows += '\n';
  }
  return rows;
}

/// The first of the texts that fit into `bytes` together.
template <typename Item>
std::vector<std::string> texts_within(std::size_t bytes, const std::vector<Item>& items,
                                      const auto& text_of) {
  std::vector<std::string> texts;
  for (const Item& item : items) {
    std::string text = text_of(item);
    if (text.size() > bytes) break;
    bytes -= text.size();
    texts.push_back(std::move(text));
  }
  return texts;
}

void write_left_out(std::size_t count, std::string_view noun, std::ostream& out) {
  if (count > 0) out << "\nLeft out for length: " << counted(count, noun) << ".\n";
}

void write_lines(std::string_view heading, const std::vector<std::string>& lines, std::ostream& out) {
  if (lines.empty()) return;
  const auto shown =
      texts_within(kMostListBytes, lines, [](const std::string& line) { return escaped(line); });
  out << '\n' << heading << ":\n\n" << markdown_block(shown);
  write_left_out(lines.size() - shown.size(), "line", out);
}

std::string headline(const Review& review, const std::vector<QueueChange>& queues) {
  if (!review.comparison.has_differences() && review.losses.empty() && review.new_warnings.empty())
    return "no differences";
  if (queues.empty() && !review.losses.empty()) return "only parts of a unit change";
  const auto count = [&](bool QueueChange::*direction) {
    std::set<std::string_view> paths;
    for (const QueueChange& queue : queues) {
      if (queue.*direction && queue.row->path != "root") paths.insert(queue.row->path);
    }
    return paths.size();
  };
  const std::size_t losers = count(&QueueChange::loses);
  const std::size_t gainers = count(&QueueChange::gains);
  if (losers + gainers == 0) return "no queue gains or loses";
  return fmt::format("{} lose{}, {} gain{}", counted(losers, "queue"), losers == 1 ? "s" : "", gainers,
                     gainers == 1 ? "s" : "");
}

void write_verdict(const Review& review, double max_loss, std::ostream& out) {
  const std::string most = fmt::format("{:.10g}%", 100 * max_loss);
  if (review.losses.empty()) {
    out << "\n**Passed:** no queue loses more than " << most << " of a global guarantee.\n";
    return;
  }
  out << "\n**Failed:** these lose more than " << most << " of a global guarantee.\n\n";
  const auto items = texts_within(kMostListBytes, review.losses, [](const GuaranteeLoss& loss) {
    return fmt::format("- {}, {}: {}\n", queue_in_markdown(loss.queue, loss.partition),
                       markdown_code(loss.resource), loss_text(loss, "→"));
  });
  for (const std::string& item : items) out << item;
  write_left_out(review.losses.size() - items.size(), "smaller part", out);
}

void write_work_with_nowhere_to_go(const Comparison& comparison, std::ostream& out) {
  std::vector<std::string> lines;
  for (const Comparison* const each : differing_partitions(comparison)) {
    for (const UnroutableWork& work : each->unroutable_work) {
      lines.push_back(fmt::format("{} from {}: {}", work.queue, work.sub_cluster, amounts_text(work.want)));
    }
  }
  write_lines("Work with nowhere to go", lines, out);
}

}  // namespace

void write_review_comment(const Review& review, std::ostream& out) {
  const std::vector<QueueChange> queues = largest_changes_first(review);
  out << "### Global queues: " << headline(review, queues) << '\n';
  if (review.max_loss) write_verdict(review, *review.max_loss, out);
  if (!queues.empty()) {
    out << "\n| Queue | Change | Resource | Guaranteed | Max | Ideal |\n|---|---|---|--:|--:|--:|\n";
    const std::vector<std::string> rows = texts_within(kMostTableBytes, queues, table_rows);
    for (const std::string& text : rows) out << text;
    write_left_out(queues.size() - rows.size(), "smaller change", out);
  } else if (review.comparison.has_differences()) {
    out << "\nOnly the load differs, or where it runs.\n";
  }
  write_work_with_nowhere_to_go(review.comparison, out);
  write_lines("New warnings", review.new_warnings, out);
}

std::string describe_loss(const GuaranteeLoss& loss) {
  return fmt::format("{}{} loses too much of its guarantee of {}: {}", printable(loss.queue),
                     loss.partition.empty() ? "" : " in " + describe_partition(loss.partition),
                     printable(loss.resource), loss_text(loss, "->"));
}

}  // namespace fedq::cli
