#include <algorithm>
#include <bitset>
#include <map>
#include <unordered_set>

#include <fmt/core.h>
#include <rapidjson/reader.h>

#include "fedq/io/draft_or_result.h"
#include "fedq/io/result.h"
#include "fedq/io/scenario.h"
#include "fedq/json/document.h"
#include "fedq/json/shared_rules.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "scenario/quantities.h"
#include "scenario/unroutable_work.h"

namespace fedq {
namespace {

using json::OtherKeys;
using json::Value;

/// Reads up to the first top-level key that only one of the two formats has.
struct FormatProbe : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, FormatProbe> {
  bool StartObject() { return ++depth < kDeepest; }
  bool StartArray() { return StartObject(); }
  bool EndObject(unsigned /*count*/) { return --depth > 0; }
  bool EndArray(unsigned count) { return EndObject(count); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    if (depth != 1) return true;
    const auto is = [&](std::string_view key) {
      return equal_ignoring_case(json::trimmed({text, size}), key);
    };
    is_result = is("queues");
    return !is_result && !is("subClusters") && !is("queueName");
  }

  static constexpr int kDeepest = 4 * limits::kLevels;
  int depth = 0;
  bool is_result = false;
};

bool is_result(const json::Text& text) {
  FormatProbe probe;
  rapidjson::StringStream stream(text.data());
  rapidjson::Reader()
      .Parse<rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
             rapidjson::kParseNumbersAsStringsFlag>(stream, probe);
  return probe.is_result;
}

std::string_view checked_name(std::string_view name, Value source) {
  if (name.empty() || !is_utf8(name)) source.refuse("a name is UTF-8 text, and not empty");
  return name;
}

/// Numbers names in the order in which they first appear.
template <typename Id>
class NameTable {
 public:
  NameTable(std::vector<std::string>& list, int most, std::string_view plural)
      : list_(list), most_(most), plural_(plural) {}

  Id id(std::string_view name, Value source) {
    if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
    if (std::ssize(list_) == most_) source.refuse(fmt::format("a result has at most {} {}", most_, plural_));
    const auto added = static_cast<Id>(list_.size());
    return ids_[list_.emplace_back(checked_name(name, source))] = added;
  }

 private:
  std::vector<std::string>& list_;
  int most_;
  std::string_view plural_;
  std::map<std::string, Id, std::less<>> ids_;
};

/// Reads one partition's result.
class ResultReader {
 public:
  /// `root` has been read, but for the rows that went to `read_row` meanwhile.
  Result finish(Value root) && {
    const auto [version, partition, fairness, isolated, queues, unroutable] = root.fields(
        {"version", "partition", "fairness", "isolated", "queues", "unroutableWork"}, OtherKeys::kIgnore);
    check_version(version);
    for (const Value row : queues.elements()) read_row(object(row));
    if (paths_.empty())
      (queues.is_absent() ? root : queues).refuse("a result has a row for every queue, root included");
    if (partition && !partition.text().empty()) result_.partition = checked_name(partition.text(), partition);
    result_.fairness = read_fairness(fairness);
    result_.isolated = isolated && isolated.boolean();
    result_.unroutable_work = scenario::read_unroutable_work(unroutable, OtherKeys::kIgnore, decimal_units_);
    result_.omits_shares = result_.isolated && !first_without_share_.empty();
    if (result_.has_shares() && !first_without_share_.empty()) {
      fairness.refuse(fmt::format("under this fairness every row has a \"share\", and {} has none",
                                  printable(first_without_share_)));
    }
    return std::move(result_);
  }

  void read_row(Value row) {
    // The quantities come first, in their order.
    const auto fields = row.fields(
        {"guaranteed", "max", "used", "pending", "ideal", "preempt", "path", "share", "subClusters"},
        OtherKeys::kIgnore);
    const Value path = row.require(fields[kQuantities.size()], "path");
    if (!paths_.insert(path.text()).second) path.refuse("this queue is repeated");
    result_.queues.push_back({std::string(checked_name(path.text(), path))});
    read_share(fields[kQuantities.size() + 1]);

    // Unknown keys are skipped, so only its absence gives a misspelt one away.
    for (const Quantity quantity : kQuantities) {
      const Value map = fields[static_cast<std::size_t>(quantity)];
      read_amounts(map.is_null() ? map : row.require(map, to_string(quantity)), std::nullopt, quantity);
    }
    for (const Value cell : fields.back().entries()) {
      if (json::is_remark(cell.key()) && !cell.is_object()) continue;
      const SubClusterId sub_cluster = sub_clusters_.id(cell.key(), cell);
      const auto [ideal, preempt] = cell.fields({"ideal", "preempt"}, OtherKeys::kIgnore);
      read_amounts(ideal, sub_cluster, Quantity::kIdeal);
      read_amounts(preempt, sub_cluster, Quantity::kPreempt);
    }
  }

 private:
  void read_share(Value share) {
    Result::Row& row = result_.queues.back();
    if (!share) {
      if (first_without_share_.empty()) first_without_share_ = row.path;
      return;
    }
    row.share = share.number();
    if (row.share < 0 || row.share > limits::kResources + 1)
      share.refuse("a share lies between 0 and the number of resources");
  }

  void read_amounts(Value map, std::optional<SubClusterId> sub_cluster, Quantity quantity) {
    std::bitset<limits::kResources> seen;
    for (const Value member : map.members()) {
      if (json::is_remark(member.key())) continue;
      const std::string_view name = resolve_alias(member.key());
      const ResourceId resource = resources_.id(name, member);
      if (seen[index(resource)]) member.refuse("this resource is repeated");
      seen.set(index(resource));
      const Amount amount = scenario::read_amount(member, name == kMemoryResource, decimal_units_);
      result_.queues.back().figures.push_back({sub_cluster, resource, quantity, amount});
    }
  }

  Result result_;
  NameTable<ResourceId> resources_{result_.resources, limits::kResources, "resources"};
  NameTable<SubClusterId> sub_clusters_{result_.sub_clusters, limits::kSubClusters, "sub-clusters"};
  std::unordered_set<std::string_view> paths_;
  /// Whether that is a fault is known only at the end, since `fairness` may follow the rows.
  std::string first_without_share_;
  CappedWarnings decimal_units_{"amounts in powers of 1000"};
};

void add_partition(Value entry, std::vector<Result>& others) {
  const Value label = entry.require(entry.find("partition"), "partition");
  if (label.text().empty()) label.refuse("the default partition goes at the top level");
  if (std::ranges::count(others, label.text(), &Result::partition) > 0)
    label.refuse("this partition is repeated");
  if (std::ssize(others) + 1 >= limits::kPartitions)
    label.refuse(fmt::format("there are more than {} partitions", limits::kPartitions));
  if (const Value nested = entry.find("partitions")) nested.refuse("only the top level has partitions");
  others.push_back(ResultReader().finish(entry));
}

Result read_result(json::Text text) {
  json::Document document(std::move(text));
  ResultReader top;
  std::vector<Result> others;
  const auto read_row = [&](Value so_far, Value row) {
    check_version(so_far.find("version"));
    top.read_row(object(row));
  };
  const auto read_other = [&](Value so_far, Value entry) {
    check_version(so_far.find("version"));
    add_partition(object(entry), others);
  };
  const Value root = document.parse({{"queues", read_row}, {"partitions", read_other}});
  const auto [partitions] = root.fields({"partitions"}, OtherKeys::kIgnore);
  partitions.elements();  // It refuses what is no list.
  Result result = std::move(top).finish(root);
  if (std::ranges::count(others, result.partition, &Result::partition) > 0)
    partitions.refuse(describe_partition(result.partition) + " is repeated");
  result.partitions = std::move(others);
  return result;
}

}  // namespace

std::variant<Federation, Result> read_scenario_or_result(const std::filesystem::path& path) {
  json::Text text = json::Text::read(path);
  if (is_result(text)) return read_result(std::move(text));
  return parse_scenario({text.data(), text.size()}, text.source_name());
}

std::variant<ScenarioDraft, Result> read_draft_or_result(const std::filesystem::path& path) {
  json::Text text = json::Text::read(path);
  if (is_result(text)) return read_result(std::move(text));
  return parse_draft({text.source_name(), {text.data(), text.size()}});
}

}  // namespace fedq
