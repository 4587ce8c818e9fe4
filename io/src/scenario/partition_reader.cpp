#include "scenario/partition_reader.h"

#include <utility>

#include <fmt/core.h>

#include "fedq/io/time.h"
#include "fedq/json/shared_rules.h"
#include "fedq/model/inferred_fairness.h"
#include "fedq/model/messages.h"
#include "fedq/model/steady_shares.h"

#include "scenario/applied_shares.h"
#include "scenario/global_section.h"
#include "scenario/settings.h"
#include "scenario/unroutable_work.h"

namespace fedq::scenario {
namespace {

using json::OtherKeys;
using json::Value;

void refuse_repeat(std::unordered_set<std::string_view>& seen, Value name, std::string_view kind) {
  if (!seen.insert(name.text()).second) name.refuse(fmt::format("this {} is repeated", kind));
}

/// In an overlay, null takes a flag back.
bool flag(Value value) { return value && value.boolean(); }

void read_containers(Value counts, CellEditor cell) {
  if (counts && !counts.is_object()) counts.refuse(R"(expected counts, such as {"used": 40, "pending": 8})");
  const auto [used, pending] = counts.fields({"used", "pending"});
  const auto read = [&](Value count, CellEditor (CellEditor::*state)(Amount) const) {
    if (count.is_absent() && counts) return;
    const Amount stated = count ? count.amount() : 0;
    count.blame([&] { (cell.*state)(stated); });
  };
  read(used, &CellEditor::used_containers);
  read(pending, &CellEditor::pending_containers);
}

/// Null is the empty text.
template <typename Use>
std::invoke_result_t<Use, std::string_view> read_text(Value value, const Use& use) {
  const std::string_view text = value ? value.text() : "";
  return value.blame([&] { return use(text); });
}

/// It was worked out for one promised limit, one baseline and one guarantee in force.
void drop_applied_user_limit(CellEditor cell) {
  CellSettings settings = cell.settings();
  settings.applied_user_limit.reset();
  cell.settings(settings);
}

/// The `user-limit-factor` stays, so the limit follows the count of users.
void scale_user_limits(CellEditor cell, double users_before) {
  CellSettings settings = cell.settings();
  for (std::optional<double>* const limit : {&settings.user_limit, &settings.applied_user_limit}) {
    if (*limit) **limit = **limit / users_before * settings.users.value_or(1);
  }
  cell.settings(settings);
}

}  // namespace

PartitionReader::PartitionReader(std::optional<Federation> base, Scope scope, ReadProgress progress)
    : base_(std::move(base)),
      scope_(scope),
      progress_(std::move(progress)),
      builder_(base_ ? FederationBuilder(*base_) : FederationBuilder()) {}

Federation PartitionReader::finish(Value scenario, const std::string& place) && {
  check_version(scenario.find("version"));
  for (const Value entry : scenario.find("subClusters").elements()) read_sub_cluster(entry);
  if (sub_cluster_ids_.empty() && scenario.find("queueName")) read_sub_cluster(scenario);
  read_own_keys(scenario);

  for (const CappedWarnings* warnings : {&maps_.decimal_units(), &new_queues_}) {
    for (std::string& warning : warnings->sentences()) builder_.warn(std::move(warning));
  }
  const bool is_inferred = flag(scenario.find("fairnessInferred"));
  try {
    Federation built = with_derived_quotas(std::move(builder_).build());
    return is_inferred && scope_ != Scope::kCapacities ? with_inferred_fairness(built, built.fairness())
                                                       : built;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", place, error.what()));
  }
}

Federation PartitionReader::with_derived_quotas(Federation built) const {
  if (base_) return with_fair_maxima_kept(std::move(built), *base_, stated_maxima_);
  std::vector<SubClusterId> unstated;
  unstated.reserve(with_unstated_shares_.size());
  for (const std::string& id : with_unstated_shares_) unstated.push_back(built.sub_cluster(id));
  return with_missing_steady_shares(built, unstated);
}

void PartitionReader::read_own_keys(Value scenario) {
  const bool is_hadoop = dialect_ == Dialect::kHadoop && !has_own_dialect_;
  const auto [version, name, partition, time, fairness, inferred, sub_clusters, global, partitions,
              unroutable, schema] =
      scenario.fields({"version", "name", "partition", "time", "fairness", "fairnessInferred", "subClusters",
                       "global", "partitions", "unroutableWork", "$schema"},
                      is_hadoop ? OtherKeys::kIgnore : OtherKeys::kRefuse);
  if (sub_cluster_ids_.empty() && !is_overlay())
    scenario.require(sub_clusters, "subClusters").refuse("a scenario needs at least one sub-cluster");
  if (!name.is_absent()) read_text(name, [&](std::string_view text) { builder_.name(text); });
  if (!partition.is_absent()) read_text(partition, [&](std::string_view text) { builder_.partition(text); });
  if (scope_ == Scope::kCapacities) return;
  // Hadoop's own files may use the word for something else.
  if (!time.is_absent() && !is_hadoop)
    builder_.time(time ? std::optional(read_text(time, parse_time)) : std::nullopt);
  if (!fairness.is_absent()) builder_.fairness(read_fairness(fairness));
  if (!unroutable.is_absent())
    builder_.unroutable_work(read_unroutable_work(unroutable, OtherKeys::kRefuse, maps_.decimal_units()));
  read_global(global);
}

void PartitionReader::read_global(Value global) {
  GlobalNames names = names_known_to(builder_);
  if (scope_ == Scope::kKnownQueues)
    names.find_queue = [](GlobalEditor parent, Value name) { return parent.find_queue(name.text()); };
  maps_.use_hadoop_names(false);
  read_global_section(global, maps_, names);
}

void PartitionReader::read_sub_cluster(Value entry) {
  object(entry);
  dialect_ = entry.find("queueName") ? Dialect::kHadoop : Dialect::kOwn;
  maps_.use_hadoop_names(dialect_ == Dialect::kHadoop);
  if (dialect_ == Dialect::kHadoop) {
    const auto [scope, capacity] = entry.fields({"scope", "totCap"}, OtherKeys::kIgnore);
    Value id = entry.require(scope, "scope");
    if (id.is_object()) id = id.require(id.fields({"id"}, OtherKeys::kIgnore)[0], "id");
    const SubClusterEditor editor = start_sub_cluster(entry, id, capacity, "totCap");
    if (scope_ != Scope::kCapacities) read_hadoop_queue(entry, editor.root());
    return;
  }
  has_own_dialect_ = true;
  const auto members =
      members_of<SubClusterSettings>(entry, {"id", "capacity", "queues", "autoCreate", "closed"});
  const auto& [id, capacity, queues, auto_create, closed] = members.others;
  const SubClusterEditor editor = start_sub_cluster(entry, entry.require(id, "id"), capacity, "capacity");
  if (scope_ == Scope::kCapacities) return;
  members.state_settings(editor);
  if (!closed.is_absent()) editor.root().closed(flag(closed));
  if (!auto_create.is_absent()) editor.root().auto_create(flag(auto_create));
  read_queues(queues, editor.root());
}

SubClusterEditor PartitionReader::start_sub_cluster(Value entry, Value id, Value capacity,
                                                    std::string_view capacity_key) {
  refuse_repeat(sub_cluster_ids_, id, "sub-cluster id");
  if (!is_overlay()) entry.require(capacity, capacity_key);
  const SubClusterEditor editor = read_text(id, [&](std::string_view text) {
    // Only a capacity tells a new sub-cluster from a slip of the pen.
    return capacity && !builder_.find_sub_cluster(text) ? builder_.add_sub_cluster(text)
                                                        : builder_.sub_cluster(text);
  });
  sub_cluster_id_ = id.text();
  if (scope_ == Scope::kAllButCapacities) return editor;
  const auto known = is_overlay() ? base_->find_sub_cluster(id.text()) : std::nullopt;
  maps_.read_amounts(capacity, [&](ResourceKey resource, Amount amount) {
    editor.capacity(resource, amount);
    if (known) scale_applied_shares(*base_, *known, builder_, resource, amount);
  });
  tell_progress();
  return editor;
}

CellEditor PartitionReader::start_queue(CellEditor parent, Value name, Seen& siblings) {
  if (!is_overlay()) return read_text(name, [&](std::string_view text) { return parent.add_queue(text); });
  refuse_repeat(siblings, name, "queue");
  if (const auto known = parent.find_queue(name.text())) return *known;
  const CellEditor added = read_text(name, [&](std::string_view text) { return parent.add_queue(text); });
  const auto known_parent = base_->find_queue(parent.path());
  if (known_parent && !base_->find_queue(added.path())) {
    new_queues_.add([&] {
      std::vector<std::string> known;
      for (const QueueId child : base_->tree().children(*known_parent))
        known.emplace_back(base_->tree().name(child));
      return fmt::format("{} adds the new queue {}{}", name.place(), printable(added.path()),
                         did_you_mean(name.text(), known));
    });
  }
  return added;
}

void PartitionReader::read_queues(Value list, CellEditor parent) {
  Seen siblings;
  for (const Value queue : list.elements()) {
    const auto members =
        members_of<CellSettings>(object(queue), {"name", "guaranteed", "used", "pending", "max", "children",
                                                 "min", "applied", "appliedMax", "containers"});
    const auto& [name, guaranteed, used, pending, max, children, min, applied, applied_max, containers] =
        members.others;
    const CellEditor cell = start_queue(parent, queue.require(name, "name"), siblings);
    tell_progress();
    maps_.read_quotas(guaranteed, max, cell);
    note_max(max, cell);
    read_load(used, pending, cell);
    if (!containers.is_absent()) read_containers(containers, cell);
    read_amounts(min, cell, &CellEditor::clear_min, &CellEditor::min);
    read_amounts(applied, cell, &CellEditor::clear_applied, &CellEditor::applied);
    // An edit of the max replaces the one in force, as it does in a scheduler.
    if (is_overlay() && !max.is_absent()) cell.clear_applied_max();
    read_amounts(applied_max, cell, &CellEditor::clear_applied_max, &CellEditor::applied_max);
    if (is_overlay() && (!applied.is_absent() || !guaranteed.is_absent() || members.mentions("userLimit")))
      drop_applied_user_limit(cell);
    // A guarantee that an overlay states no longer follows from the weight.
    if (is_overlay() && guaranteed && cell.settings().steady_share)
      state_setting(cell, &CellSettings::steady_share, std::nullopt);
    const bool recounts_users = is_overlay() && members.mentions("users") && !members.mentions("userLimit");
    const double users_before = recounts_users ? cell.settings().users.value_or(1) : 0;
    members.state_settings(cell);
    if (users_before > 0) queue.blame([&] { scale_user_limits(cell, users_before); });
    if (!is_overlay() && !guaranteed && cell.settings().steady_share)
      with_unstated_shares_.insert(sub_cluster_id_);
    if (children) read_queues(children, cell);
  }
}

void PartitionReader::read_hadoop_queue(Value queue, CellEditor cell) {
  const auto [used, pending, children] =
      queue.fields({"usedCap", "demandCap", "children"}, OtherKeys::kIgnore);
  read_load(used, pending, cell);
  Seen siblings;
  for (const Value child : children.elements()) {
    const auto [name, guaranteed, max] =
        object(child).fields({"queueName", "guarCap", "maxCap"}, OtherKeys::kIgnore);
    const CellEditor below = start_queue(cell, child.require(name, "queueName"), siblings);
    tell_progress();
    maps_.read_quotas(guaranteed, max, below);
    note_max(max, below);
    read_hadoop_queue(child, below);
  }
}

void PartitionReader::note_max(Value max, CellEditor cell) {
  if (!is_overlay() || max.is_absent()) return;
  StatedMaxima& stated = stated_maxima_[sub_cluster_id_];
  if (!max.is_object() || dialect_ == Dialect::kHadoop) {
    stated.emplace(cell.path(), "");
    return;
  }
  for (const Value member : max.members()) {
    if (!json::is_remark(member.key())) stated.emplace(cell.path(), member.key());
  }
}

void PartitionReader::read_load(Value used, Value pending, CellEditor cell) {
  read_amounts(used, cell, &CellEditor::clear_used, &CellEditor::used);
  read_amounts(pending, cell, &CellEditor::clear_pending, &CellEditor::pending);
}

void PartitionReader::read_amounts(Value map, CellEditor cell, CellEditor (CellEditor::*clear)() const,
                                   CellEditor (CellEditor::*state)(ResourceKey, Amount) const) {
  if (map.is_null()) (cell.*clear)();
  maps_.read_amounts(map, [&](ResourceKey resource, Amount amount) { (cell.*state)(resource, amount); });
}

}  // namespace fedq::scenario
