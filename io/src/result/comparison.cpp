#include "fedq/io/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>

#include "fedq/io/unroutable_work.h"
#include "fedq/json/output.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "result/share.h"

namespace fedq {
namespace {

using Change = Comparison::Change;
using Figures = std::span<const Result::Figure>;

/// Adds to `joined` the names that it lacks, and returns where each of `names` stands in it.
template <typename Id>
std::vector<Id> join(std::vector<std::string>& joined, const std::vector<std::string>& names) {
  std::vector<Id> ids;
  for (const std::string& name : names) {
    const auto position = static_cast<std::size_t>(std::ranges::find(joined, name) - joined.begin());
    if (position == joined.size()) joined.push_back(name);
    ids.push_back(static_cast<Id>(position));
  }
  return ids;
}

/// The ids of the second result in the comparison, which takes over those of the first.
struct Renaming {
  std::vector<ResourceId> resources;
  std::vector<SubClusterId> sub_clusters;
};

auto sort_key(const Change& change) {
  return std::tuple(change.resource, change.sub_cluster, change.quantity);
}

std::vector<Change> changes_between(Figures before, Figures after, const Renaming& renaming) {
  std::vector<Change> halves;
  halves.reserve(before.size() + after.size());
  for (const auto& [sub_cluster, resource, quantity, amount] : before) {
    halves.push_back({sub_cluster, resource, quantity, amount, 0});
  }
  for (const auto& [sub_cluster, resource, quantity, amount] : after) {
    halves.push_back({std::nullopt, renaming.resources[index(resource)], quantity, 0, amount});
    if (sub_cluster) halves.back().sub_cluster = renaming.sub_clusters[index(*sub_cluster)];
  }
  std::ranges::sort(halves, {}, sort_key);

  std::vector<Change> changes;
  for (auto half = halves.begin(); half != halves.end();) {
    Change change = *half;
    for (++half; half != halves.end() && sort_key(*half) == sort_key(change); ++half) {
      change.before += half->before;
      change.after += half->after;
    }
    if (change.before != change.after) changes.push_back(change);
  }
  return changes;
}

bool shares_differ(double before, double after) {
  constexpr double kRelative = 1e-5;
  constexpr double kAbsolute = 1e-9;
  return std::abs(before - after) > kRelative * std::max(before, after) + kAbsolute;
}

Comparison compare_top_levels(const Result& before, const Result& after) {
  using Status = Comparison::Status;
  Comparison comparison{.resources = before.resources, .sub_clusters = before.sub_clusters};
  const Renaming renaming{join<ResourceId>(comparison.resources, after.resources),
                          join<SubClusterId>(comparison.sub_clusters, after.sub_clusters)};
  const bool with_shares = before.has_shares() && after.has_shares();
  const auto add = [&](const std::string& path, Status status, const Result::Row& old_row,
                       const Result::Row& new_row) {
    Comparison::Row row{path, status, changes_between(old_row.figures, new_row.figures, renaming)};
    if (with_shares && shares_differ(old_row.share, new_row.share))
      row.share = {old_row.share, new_row.share};
    if (status != Status::kChanged || !row.changes.empty() || row.share)
      comparison.queues.push_back(std::move(row));
  };

  const Result::Row absent;
  std::unordered_map<std::string_view, const Result::Row*> unmatched;
  for (const Result::Row& row : after.queues) unmatched.emplace(row.path, &row);
  for (const Result::Row& row : before.queues) {
    const auto match = unmatched.extract(row.path);
    add(row.path, match ? Status::kChanged : Status::kRemoved, row, match ? *match.mapped() : absent);
  }
  for (const Result::Row& row : after.queues) {
    if (unmatched.contains(row.path)) add(row.path, Status::kAdded, absent, row);
  }
  std::multimap<std::string_view, const UnroutableWork*> known;
  for (const UnroutableWork& work : before.unroutable_work) known.emplace(work.queue, &work);
  for (const UnroutableWork& work : after.unroutable_work) {
    const auto [first, last] = known.equal_range(work.queue);
    if (std::none_of(first, last, [&](const auto& old) { return *old.second == work; }))
      comparison.unroutable_work.push_back(work);
  }
  return comparison;
}

std::vector<std::string> joined_labels(const Result& before, const Result& after) {
  std::vector<std::string> labels = labels_of(before);
  join<std::size_t>(labels, labels_of(after));
  std::stable_partition(labels.begin(), labels.end(), [](const std::string& label) { return label.empty(); });
  return labels;
}

void write_changed_row(const Comparison& comparison, const Comparison::Row& row, JsonOutput& json) {
  json.key("path").text(row.path);
  json.key("status").text(to_string(row.status));
  if (const auto share = row.share) {
    json.key("share").object([&] {
      json.key("before").number(share_text(share->before));
      json.key("after").number(share_text(share->after));
    });
  }
  json.key("changes").array(row.changes, [&](const Change& change) {
    json.object([&] {
      if (change.sub_cluster)
        json.key("subCluster").text(comparison.sub_clusters[index(*change.sub_cluster)]);
      json.key("resource").text(comparison.resources[index(change.resource)]);
      json.key("quantity").text(to_string(change.quantity));
      json.key("before").integer(change.before);
      json.key("after").integer(change.after);
    });
  });
}

void write_comparison_members(const Comparison& comparison, JsonOutput& json) {
  if (comparison.partition && !comparison.partition->empty())
    json.key("partition").text(*comparison.partition);
  if (comparison.status != Comparison::Status::kChanged)
    json.key("status").text(to_string(comparison.status));
  json.key("queues").array(comparison.queues, [&](const Comparison::Row& row) {
    json.object_on_new_line([&] { write_changed_row(comparison, row, json); });
  });
  write_unroutable_work(comparison.unroutable_work, json);
  if (comparison.partitions.empty()) return;
  json.key_on_new_line("partitions").array(comparison.partitions, [&](const Comparison& other) {
    json.object_on_new_line([&] { write_comparison_members(other, json); });
  });
}

}  // namespace

Comparison compare(const Result& before, const Result& after, const std::string& label) {
  const Result* const old_one = find_partition(before, label);
  const Result* const new_one = find_partition(after, label);
  if (old_one == nullptr && new_one == nullptr) {
    const std::vector<std::string> known = joined_labels(before, after);
    throw InputError(fmt::format("{} is on neither side{}{}", describe_partition(label),
                                 did_you_mean(label, known), list_partitions(known)));
  }
  const Result absent;
  Comparison comparison =
      compare_top_levels(old_one != nullptr ? *old_one : absent, new_one != nullptr ? *new_one : absent);
  comparison.partition = label;
  if (old_one == nullptr) comparison.status = Comparison::Status::kAdded;
  if (new_one == nullptr) comparison.status = Comparison::Status::kRemoved;
  return comparison;
}

Comparison compare(const Result& before, const Result& after) {
  if (before.partitions.empty() && after.partitions.empty()) return compare_top_levels(before, after);
  const std::vector<std::string> labels = joined_labels(before, after);
  Comparison comparison = compare(before, after, labels.front());
  for (const std::string& label : std::span(labels).subspan(1)) {
    if (Comparison other = compare(before, after, label); other.has_differences())
      comparison.partitions.push_back(std::move(other));
  }
  return comparison;
}

std::string_view to_string(Comparison::Status status) {
  constexpr std::array<std::string_view, 3> kNames{"changed", "added", "removed"};
  return kNames.at(static_cast<std::size_t>(status));
}

void write_comparison(const Comparison& comparison, std::ostream& out) {
  JsonOutput json(out);
  json.object([&] {
    json.key("version").integer(1);
    write_comparison_members(comparison, json);
  });
  json.end_line();
}

}  // namespace fedq
