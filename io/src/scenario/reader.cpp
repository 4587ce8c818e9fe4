// Reads scenarios and overlays. One sub-cluster or partition at a time is tokenised and handed on, so keys
// may come in any order while memory stays near the size of the file.
#include <algorithm>
#include <new>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/scenario.h"
#include "fedq/json/document.h"
#include "fedq/json/shared_rules.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/model/steady_shares.h"

#include "file_kind.h"
#include "scenario/partition_reader.h"
#include "scenario/reading.h"

namespace fedq {
namespace {

using json::Value;
using scenario::PartitionReader;
using scenario::Scope;

std::vector<std::string> unknown_default_labels(const Federation& whole) {
  std::vector<std::string> labels{"", whole.partition()};
  for (const Federation& other : whole.partitions()) labels.push_back(other.partition());
  std::set<std::string_view> seen(labels.begin(), labels.end());
  CappedWarnings unknown("default labels that are no partition");
  for (const QueueId queue : whole.queues()) {
    for (const SubClusterId sub_cluster : whole.sub_clusters()) {
      const std::optional<std::string>& label = whole.settings(queue, sub_cluster).default_label;
      if (!label || !seen.insert(*label).second) continue;
      unknown.add([&] {
        return fmt::format(
            "the default label {} of {} in {} is no partition{}, so no application is sent there",
            in_quotes(*label), printable(whole.path(queue)), printable(whole.name(sub_cluster)),
            did_you_mean(*label, labels));
      });
    }
  }
  return unknown.sentences();
}

/// The overlay would have no effect on them.
void refuse_lifting_inherited_marks(const Federation& top, Value part) {
  for (const Value entry : part.find("subClusters").elements()) {
    const Value id = entry.find("id");
    const std::optional<SubClusterId> above = id ? top.find_sub_cluster(id.text()) : std::nullopt;
    if (!above) continue;
    for (const auto& [key, is_set] :
         {std::pair{"frozen", top.details(*above).frozen}, {"draining", top.details(*above).draining}}) {
      if (const Value mark = entry.find(key); is_set && !mark.is_absent() && !(mark && mark.boolean()))
        mark.refuse(
            R"(the top level sets it for every partition, so take it back there too, under "partition": "")");
    }
  }
}

class ScenarioReader {
 public:
  ScenarioReader(json::Text text, Scope scope, ReadProgress progress)
      : document_(std::move(text)), scope_(scope), progress_(std::move(progress)) {}

  Federation read_scenario() && {
    return within_memory([&] {
      PartitionReader top = reader_of(std::nullopt);
      std::vector<Federation> others;
      const auto read_other = [&](Value so_far, Value entry) {
        if (so_far.find("queueName")) return;  // Hadoop's other keys are ignored.
        check_version(so_far.find("version"));
        label_of_entry(entry);
        others.push_back(finish(reader_of(std::nullopt), entry));
        if (!entry.find("fairness")) without_fairness_.push_back(others.back().partition());
      };
      const Value root = parse({streaming_into(top), {"partitions", read_other}});
      const Value partitions = root.find("partitions");
      if (!root.find("queueName")) partitions.elements();  // It refuses what is no list.
      Federation alone = finish(std::move(top), root);
      if (others.empty()) return alone;
      return with_warnings(partitions.blame([&] { return with_partitions(alone, others); }));
    });
  }

  Federation read_overlay(const Federation& base, const std::optional<std::string>& picked) && {
    return within_memory([&] {
      // Where it may be meant for another partition, that is known only once all its keys are read.
      const bool is_plain = base.partitions().empty() && base.partition().empty();
      PartitionReader top = reader_of(base);
      const Value root = is_plain ? parse({streaming_into(top)}) : parse({});
      if (const Value label = root.find("partition");
          is_plain && label && !label.text().empty() && root.find("partitions"))
        label.blame([&] { only_partition(base, label.text()); });
      Federation result = is_plain ? finish(std::move(top), root) : lay_top_level(base, root, picked);
      for (const Value entry : root.find("partitions").elements())
        result = lay_over(result, entry, label_of_entry(entry));
      return with_steady_shares_after(result, base);
    });
  }

 private:
  Federation within_memory(const auto& read) const {
    try {
      return read();
    } catch (const std::bad_alloc&) {
      throw MemoryError(fmt::format("{}: there is not enough memory for a federation of this size",
                                    document_.source_name()));
    }
  }

  Value parse(const std::vector<json::Document::StreamedArray>& streamed) {
    const Value root = document_.parse(streamed);
    if (!root.is_object())
      root.refuse(R"(a scenario is an object, such as {"version": 1, "subClusters": […]})");
    return root;
  }

  static json::Document::StreamedArray streaming_into(PartitionReader& reader) {
    return {"subClusters", [&reader](Value so_far, Value entry) {
              check_version(so_far.find("version"));
              reader.read_sub_cluster(entry);
            }};
  }

  /// Progress counts the partitions together, as if their queues were those of one.
  PartitionReader reader_of(std::optional<Federation> base) {
    const std::size_t own = sizes_.size();
    sizes_.emplace_back();
    return {std::move(base), scope_, [this, own](const Dimensions& now) {
              Dimensions& size = sizes_[own];
              entries_ += entries_of(now) - entries_of(size);
              total_ = {total_.queues + now.queues - size.queues,
                        std::max(total_.sub_clusters, now.sub_clusters),
                        std::max(total_.resources, now.resources)};
              size = now;
              if (entries_ > limits::kEntries && sizes_.size() > 1) refuse_size();
              if (progress_) progress_(total_);
            }};
  }

  static std::int64_t entries_of(const Dimensions& size) {
    return std::int64_t{size.queues} * size.sub_clusters * size.resources;
  }

  [[noreturn]] void refuse_size() const {
    throw InputError(fmt::format(
        "{}: $.partitions: together they have more than the limit of {} entries (queues × sub-clusters × "
        "resources)",
        document_.source_name(), limits::kEntries));
  }

  Federation finish(PartitionReader&& reader, Value scenario) const {
    const Value label = scenario.find("partition");
    return std::move(reader).finish(scenario,
                                    label && labels_.contains(label.text())
                                        ? fmt::format("{}: $.partitions, in {}", document_.source_name(),
                                                      describe_partition(label.text()))
                                        : fmt::format("{}: $.subClusters", document_.source_name()));
  }

  /// Of an entry of `partitions`.
  std::string label_of_entry(Value entry) {
    const Value partition = object(entry).require(entry.find("partition"), "partition");
    if (partition.text().empty()) partition.refuse("the default partition goes at the top level");
    if (!labels_.insert(partition.text()).second) partition.refuse("this partition is repeated");
    if (std::ssize(labels_) >= limits::kPartitions)
      partition.refuse(fmt::format("there are more than {} partitions", limits::kPartitions));
    if (const Value nested = entry.find("partitions")) nested.refuse("only the top level has partitions");
    return std::string(partition.text());
  }

  Federation with_warnings(const Federation& whole) const {
    std::vector<std::string> warnings = unknown_default_labels(whole);
    // Each partition is a scenario of its own, which is easy to overlook.
    if (!without_fairness_.empty() && whole.fairness() != Fairness::kEach) {
      warnings.push_back(fmt::format("{} states no fairness, so it has each, and not the top level's {}",
                                     describe_partition(without_fairness_.front()),
                                     to_string(whole.fairness())));
    }
    if (warnings.empty()) return whole;
    FederationBuilder builder(whole);
    for (std::string& warning : warnings) builder.warn(std::move(warning));
    return std::move(builder).build();
  }

  Federation lay_top_level(const Federation& base, Value root, const std::optional<std::string>& picked) {
    const Value named = root.find("partition");
    const bool has_list = static_cast<bool>(root.find("partitions"));
    if (base.partitions().empty() && !has_list) return finish(reader_of(base), root);
    if (!named.is_absent()) return lay_over(base, root, named ? std::string(named.text()) : "");
    const bool changes_queues = root.find("subClusters") || root.find("global");
    if (!has_list) return lay_over(base, root, picked.value_or(base.partition()));
    return lay_over(base, root, changes_queues ? "" : base.partition());
  }

  Federation lay_over(const Federation& base, Value part, const std::string& label) {
    if (const Federation* const known = find_partition(base, label)) {
      const Federation changed = finish(reader_of(with_partitions(*known, {})), part);
      if (known != &base && scope_ != Scope::kCapacities) refuse_lifting_inherited_marks(base, part);
      return with_partition(base, changed);
    }
    // Only a capacity tells a new partition from a slip of the pen.
    const json::Values entries = part.find("subClusters").elements();
    const bool is_new = !label.empty() && !entries.empty() && (*entries.begin()).find("capacity");
    if (!is_new) part.blame([&] { only_partition(base, label); });
    std::vector<std::string> labels;
    for (const Federation& other : base.partitions()) labels.push_back(other.partition());
    const Federation added = finish(reader_of(std::nullopt), part);
    FederationBuilder builder(added);
    builder.warn(
        fmt::format("{} adds {}{}", part.place(), describe_partition(label), did_you_mean(label, labels)));
    return part.blame([&] { return with_partition(base, std::move(builder).build()); });
  }

  json::Document document_;
  Scope scope_;
  ReadProgress progress_;
  std::set<std::string_view> labels_;
  std::vector<std::string> without_fairness_;
  /// By reader.
  std::vector<Dimensions> sizes_;
  Dimensions total_;
  std::int64_t entries_ = 0;
};

}  // namespace

Federation scenario::scenario_in(json::Text text, Scope scope, const ReadProgress& progress) {
  const KindCheck check(FileKind::kScenario, {text.data(), text.size()}, text.source_name());
  return check.run([&] { return ScenarioReader(std::move(text), scope, progress).read_scenario(); });
}

Federation scenario::overlay_in(json::Text text, Scope scope, const Federation& base,
                                const std::optional<std::string>& partition, const ReadProgress& progress) {
  const KindCheck check(FileKind::kOverlay, {text.data(), text.size()}, text.source_name());
  return check.run(
      [&] { return ScenarioReader(std::move(text), scope, progress).read_overlay(base, partition); });
}

Federation read_scenario(const std::filesystem::path& path) {
  return scenario::scenario_in(json::Text::read(path), Scope::kAll, {});
}

Federation parse_scenario(std::string_view text, std::string_view source_name, const ReadProgress& progress) {
  return scenario::scenario_in(json::Text::copy(text, source_name), Scope::kAll, progress);
}

Federation read_overlay(const Federation& base, const std::filesystem::path& path,
                        const std::optional<std::string>& partition) {
  return scenario::overlay_in(json::Text::read(path), Scope::kAll, base, partition, {});
}

Federation parse_overlay(const Federation& base, std::string_view text, std::string_view source_name,
                         const ReadProgress& progress, const std::optional<std::string>& partition) {
  return scenario::overlay_in(json::Text::copy(text, source_name), Scope::kAll, base, partition, progress);
}

}  // namespace fedq
