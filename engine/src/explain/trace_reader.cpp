#include "explain/trace_reader.h"

#include <algorithm>

#include "explain/largest_first.h"
#include "numeric/tolerances.h"

namespace fedq::detail {
namespace {

/// Whether a difference is only an error of arithmetic.
bool is_negligible(double difference, double whole) { return difference <= whole * tolerances::kComparison; }

}  // namespace

TraceReader::TraceReader(QueueTree tree, Trace trace, bool by_shares, std::size_t longest_list)
    : tree_(std::move(tree)),
      trace_(std::move(trace)),
      by_shares_(by_shares),
      longest_list_(std::min<std::size_t>(longest_list, tree_.size())),
      child_weights_(tree_.size()),
      child_guarantees_(tree_.size()),
      children_differ_in_priority_(tree_.size()) {
  for (int queue = 1; queue < tree_.size(); ++queue) {
    child_weights_[tree_.parents()[queue]] += trace_.weight[queue];
    child_guarantees_[tree_.parents()[queue]] += trace_.guarantee[queue];
    const int first_sibling = tree_.parents()[queue] + 1;
    if (trace_.rules[queue].priority != trace_.rules[first_sibling].priority)
      children_differ_in_priority_[tree_.parents()[queue]] = true;
  }
}

Derivation TraceReader::derive(QueueId queue) {
  Derivation derivation{.guarantee = trace_.guarantee[index(queue)], .weight = trace_.weight[index(queue)]};
  std::vector<QueueId> line;
  for (QueueId above = queue; above != kRoot; above = tree_.parent(above)) {
    line.push_back(above);
    if (trace_.role[index(above)] == HolderRole::kHolder) derivation.holder = above;
  }
  line.push_back(kRoot);
  derivation.sibling_weight = queue == kRoot ? derivation.weight : child_weights_[index(tree_.parent(queue))];
  if (queue != kRoot && children_differ_in_priority_[index(tree_.parent(queue))])
    derivation.priority = trace_.rules[index(queue)].priority;
  for (const QueueId leaf : tree_.subtree(queue)) {
    if (!tree_.is_leaf(leaf)) continue;
    derivation.reach += trace_.reach[index(leaf)];
    derivation.claim += trace_.claim[index(leaf)];
    derivation.today += trace_.today[index(leaf)];
    derivation.safe += trace_.safe[index(leaf)];
  }
  for (std::size_t round_index = 0; round_index < trace_.rounds.size(); ++round_index) {
    if (std::optional<RoundGain> gain = gain_in(round_index, line)) {
      derivation.total = gain->total;
      derivation.rounds.push_back(*std::move(gain));
    }
  }
  return derivation;
}

/// Nothing if the round named no queue above, at or below this one.
std::optional<RoundGain> TraceReader::gain_in(std::size_t round_index, Line line) {
  const Trace::RoundRecord& record = trace_.rounds[round_index];
  const QueueId queue = line.front();
  const Split::Taker own = taker(round_index, queue);
  RoundGain gain{.round = record.round, .through = queue, .gained = own.gained, .total = own.total};

  const auto named = std::ranges::find_if(line, [&](QueueId above) { return record.named[index(above)]; });
  if (named != line.end()) {
    gain.through = *named;
    gain.target = record.target[index(*named)];
    if (is_negligible(gain.gained, gain.total)) return gain;
    // An owed share is never left unused, so it lends nothing.
    if (!by_shares_) gain.lenders = lenders(record.round, {line.begin(), named});
    for (auto parent = named; parent != line.begin(); --parent) {
      if (auto split = split_of(round_index, *(parent - 1))) gain.splits.push_back(*std::move(split));
    }
    return gain;
  }
  bool any = false;
  for (const QueueId below : tree_.subtree(queue)) {
    any = any || record.named[index(below)];
    gain.target += record.target[index(below)];
  }
  return any ? std::optional(gain) : std::nullopt;
}

/// `line` ends just below the queue that the round raised. A Borrow round lends what that queue's other
/// children leave unused, for nearer relatives have lent in earlier rounds. A holder's round hands down
/// through every level at once.
std::vector<QueueAmount> TraceReader::lenders(Round round, Line line) {
  std::vector<QueueAmount> found;
  for (; !line.empty(); line = line.first(line.size() - 1)) {
    const QueueId parent = tree_.parent(line.back());
    for (const QueueAmount& lender : lenders_under(parent)) {
      if (lender.queue != line.back()) found.push_back(lender);
    }
    const double guarantee = trace_.guarantee[index(parent)];
    const double unheld = guarantee - child_guarantees_[index(parent)];
    if (!is_negligible(unheld, guarantee)) found.push_back({parent, unheld});
    if (round == Round::kBorrow && !found.empty()) break;
  }
  keep_largest(found, longest_list_);
  return found;
}

/// The list is one longer than is shown, since the child that borrows may be on it.
const std::vector<QueueAmount>& TraceReader::lenders_under(QueueId parent) {
  const auto [entry, is_new] = lenders_.try_emplace(parent);
  if (!is_new) return entry->second;
  for (const QueueId child : tree_.children(parent)) {
    const double guarantee = trace_.guarantee[index(child)];
    const double unused = guarantee - trace_.rounds.back().total[index(child)];
    if (!is_negligible(unused, guarantee)) entry->second.push_back({child, unused});
  }
  keep_largest(entry->second, longest_list_ + 1);
  return entry->second;
}

/// Among `child` and its siblings, if several of them gained.
std::optional<Split> TraceReader::split_of(std::size_t round_index, QueueId child) {
  const QueueId parent = tree_.parent(child);
  const auto [entry, is_new] = gains_.try_emplace({round_index, parent});
  std::vector<QueueAmount>& gains = entry->second;
  if (is_new) {
    for (const QueueId sibling : tree_.children(parent)) {
      const Split::Taker each = taker(round_index, sibling);
      if (!is_negligible(each.gained, each.total)) gains.push_back({sibling, each.gained});
    }
    keep_largest(gains, longest_list_ + 2);
  }
  if (gains.size() < 2) return std::nullopt;

  Split split{.parent = parent, .from_zero = trace_.rules[index(child)].from_zero};
  for (const QueueAmount& gain : std::span(gains).first(std::min(gains.size(), longest_list_)))
    split.takers.push_back(taker(round_index, gain.queue));
  const Split::Taker own = taker(round_index, child);
  const bool is_listed = std::ranges::count(split.takers, child, &Split::Taker::queue) > 0;
  if (!is_listed && !is_negligible(own.gained, own.total)) split.takers.push_back(own);
  split.by_priority = std::ranges::any_of(
      split.takers, [&](const Split::Taker& each) { return each.priority != split.takers.front().priority; });
  return split;
}

Split::Taker TraceReader::taker(std::size_t round_index, QueueId queue) const {
  const int row = index(queue);
  const double before = round_index == 0 ? 0 : trace_.rounds[round_index - 1].total[row];
  const double total = trace_.rounds[round_index].total[row];
  return {queue, trace_.guarantee[row],     trace_.weight[row], total - before,
          total, trace_.rules[row].priority};
}

}  // namespace fedq::detail
