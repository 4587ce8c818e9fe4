// Writes a scenario with one line per queue, so that two of them compare well line by line.
#include <algorithm>
#include <ostream>

#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "fedq/io/scenario.h"
#include "fedq/model/matrices.h"

#include "scenario/quantities.h"

namespace fedq {
namespace {

std::string json_string(std::string_view text) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer>(buffer).String(text.data(), text.size());
  return {buffer.GetString(), buffer.GetSize()};
}

std::string json_value(Quota quota) {
  return quota.is_amount() ? fmt::to_string(quota.amount()) : '"' + scenario::spell(quota.percentage()) + '"';
}

class Writer {
 public:
  Writer(const Federation& federation, std::ostream& out)
      : federation_(federation), tree_(federation.tree()), out_(out) {
    for (const ResourceId resource : federation.resources())
      resource_names_.push_back(json_string(federation.name(resource)));
  }

  void write() {
    out_ << "{\n  \"version\": 1,";
    if (!federation_.name().empty()) out_ << "\n  \"name\": " << json_string(federation_.name()) << ',';
    if (!federation_.partition().empty())
      out_ << "\n  \"partition\": " << json_string(federation_.partition()) << ',';
    out_ << "\n  \"fairness\": " << json_string(to_string(federation_.fairness()))
         << ",\n  \"subClusters\": [";
    for (const SubClusterId sub_cluster : federation_.sub_clusters()) write_sub_cluster(sub_cluster);
    out_ << "\n  ]";
    write_global();
    out_ << "\n}\n";
  }

 private:
  void write_sub_cluster(SubClusterId sub_cluster) {
    const SubCluster& details = federation_.details(sub_cluster);
    out_ << (index(sub_cluster) > 0 ? "," : "") << "\n    {\"id\": " << json_string(details.id)
         << resource_field(
                "capacity",
                [&](ResourceId resource) { return Quota::of(federation_.capacity(sub_cluster, resource)); })
         << flag_field("frozen", details.frozen) << flag_field("draining", details.draining)
         << flag_field("tied", details.tied)
         << flag_field("closed", federation_.flags().closed(index(kRoot), index(sub_cluster)))
         << flag_field("autoCreate", federation_.flags().auto_create(index(kRoot), index(sub_cluster)));
    write_children(
        kRoot, ", \"queues\": [",
        [&](QueueId queue) {
          return federation_.exists(queue, sub_cluster) && tree_.name(queue) != QueueTree::kSelf;
        },
        [&](QueueId queue, bool is_leaf) { return cell_fields(queue, sub_cluster, is_leaf); });
    out_ << '}';
  }

  void write_global() {
    std::vector<std::string> fields;
    for (const QueueId queue : tree_.queues()) fields.push_back(global_fields(queue));
    std::vector<bool> is_written(fields.size());
    for (int row = tree_.size() - 1; row > 0; --row) {
      if (is_written[row] || !fields[row].empty()) is_written[row] = is_written[tree_.parents()[row]] = true;
    }
    if (!is_written[index(kRoot)]) return;
    write_children(
        kRoot, ",\n  \"global\": {\"queues\": [",
        [&](QueueId queue) -> bool { return is_written[index(queue)]; },
        [&](QueueId queue, bool /*is_leaf*/) { return fields[index(queue)]; });
    out_ << '}';
  }

  /// Writes nothing if no child is written.
  void write_children(QueueId parent, std::string_view opening, const auto& is_written,
                      const auto& fields_of) {
    bool is_first = true;
    for (const QueueId queue : tree_.children(parent)) {
      if (!is_written(queue)) continue;
      const auto children = tree_.children(queue);
      out_ << (is_first ? opening : ",")
           << fmt::format("\n{:{}}{{\"name\": {}{}", "", 4 + 2 * tree_.depth(queue),
                          json_string(tree_.name(queue)),
                          fields_of(queue, std::none_of(children.begin(), children.end(), is_written)));
      write_children(queue, ", \"children\": [", is_written, fields_of);
      out_ << '}';
      is_first = false;
    }
    if (!is_first) out_ << ']';
  }

  std::string cell_fields(QueueId queue, SubClusterId sub_cluster, bool is_leaf) const {
    const auto quota_field = [&](std::string_view key, QuotaMatrix Quotas::*member) {
      return resource_field(key, [&](ResourceId resource) {
        const QuotaMatrix& matrix = federation_.quotas(resource).*member;
        return matrix.size() == 0 ? Quota() : Quota::from_word(matrix(index(queue), index(sub_cluster)));
      });
    };
    const auto load_field = [&](std::string_view key, AmountMatrix Load::*member) {
      return resource_field(key, [&](ResourceId resource) {
        const Amount amount = (federation_.load(resource).*member)(index(queue), index(sub_cluster));
        return is_leaf && amount > 0 ? Quota::of(amount) : Quota();
      });
    };
    return quota_field("guaranteed", &Quotas::guaranteed) + quota_field("max", &Quotas::max) +
           quota_field("applied", &Quotas::applied) + load_field("used", &Load::used) +
           load_field("pending", &Load::pending) + (is_leaf ? containers_field(queue, sub_cluster) : "") +
           flag_field("closed", federation_.flags().closed(index(queue), index(sub_cluster))) +
           flag_field("frozen", federation_.flags().frozen(index(queue), index(sub_cluster))) +
           flag_field("autoCreate", federation_.flags().auto_create(index(queue), index(sub_cluster)));
  }

  std::string global_fields(QueueId queue) const {
    const auto quota_field = [&](std::string_view key, std::vector<Quota> Quotas::*member) {
      return resource_field(
          key, [&](ResourceId resource) { return (federation_.quotas(resource).*member)[index(queue)]; });
    };
    const GlobalPolicy& policy = federation_.policy(queue);
    return quota_field("guaranteed", &Quotas::global_guaranteed) + quota_field("max", &Quotas::global_max) +
           (policy.weight ? fmt::format(", \"weight\": {}", *policy.weight) : "") +
           flag_field("pooled", policy.pooled) + names_field("allowed", policy.allowed) +
           names_field("needs", policy.needs, policy.absent_needs) +
           (policy.has_needed.empty() ? "" : list_field("hasNeeded", policy.has_needed));
  }

  // Each of these returns a comma and one member, or nothing if there is nothing to state.

  template <typename QuotaOf>
  std::string resource_field(std::string_view key, const QuotaOf& quota_of) const {
    const Quota first = quota_of(ResourceId{0});
    const auto resources = federation_.resources();
    if (!first.is_amount() && std::all_of(resources.begin(), resources.end(),
                                          [&](ResourceId resource) { return quota_of(resource) == first; })) {
      return first.is_stated() ? fmt::format(", \"{}\": {}", key, json_value(first)) : "";
    }
    std::vector<std::string> members;
    for (const ResourceId resource : resources) {
      const Quota quota = quota_of(resource);
      if (quota.is_stated()) members.push_back(resource_names_[index(resource)] + ": " + json_value(quota));
    }
    return fmt::format(", \"{}\": {{{}}}", key, fmt::join(members, ", "));
  }

  template <typename Id>
  std::string names_field(std::string_view key, const std::optional<std::vector<Id>>& ids,
                          std::vector<std::string> names = {}) const {
    if (!ids) return "";
    for (const Id id : *ids) names.push_back(federation_.name(id));
    return list_field(key, std::move(names));
  }

  static std::string list_field(std::string_view key, std::vector<std::string> names) {
    for (std::string& name : names) name = json_string(name);
    return fmt::format(", \"{}\": [{}]", key, fmt::join(names, ", "));
  }

  std::string containers_field(QueueId queue, SubClusterId sub_cluster) const {
    QueueId leaf = queue;
    for (const QueueId child : tree_.children(queue)) {
      if (tree_.name(child) == QueueTree::kSelf) leaf = child;
    }
    const Containers counts = federation_.containers(leaf, sub_cluster);
    if (counts == Containers()) return "";
    return fmt::format(R"(, "containers": {{"used": {}, "pending": {}}})", counts.used, counts.pending);
  }

  static std::string flag_field(std::string_view key, bool is_set) {
    return is_set ? fmt::format(", \"{}\": true", key) : "";
  }

  const Federation& federation_;
  const QueueTree& tree_;
  std::ostream& out_;
  std::vector<std::string> resource_names_;  ///< As JSON strings.
};

}  // namespace

void write_scenario(const Federation& federation, std::ostream& out) { Writer(federation, out).write(); }

}  // namespace fedq
