// Makes a Federation, from nothing or by changing another:
//
//   fedq::FederationBuilder builder;
//   const auto memory = builder.resource("memory-mb");
//   const auto east = builder.add_sub_cluster("east").capacity(memory, 4096);
//   const auto ml = east.add_queue("ml").guaranteed(fedq::Percentage{40});
//   ml.add_queue("train").used(memory, 1024).pending(memory, 512);
//   builder.global_queue("ml").weight(2);
//   const fedq::Federation federation = builder.build();
//
// A call that breaks a rule or a limit throws an `InputError` and changes nothing. A later statement replaces
// an earlier one. Editors are small handles that stay valid while their builder lives, unless what they edit
// is removed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

namespace model {
class Statements;
enum class Number : std::uint8_t;
}  // namespace model

/// A resource's name, as one builder knows it. It is not a `ResourceId`: a name only becomes a resource of
/// the federation once some sub-cluster states a capacity for it.
enum class ResourceKey : std::int16_t {};

/// Replaces one of an editor's settings, as in `state_setting(cell, &CellSettings::frozen, true)`.
template <typename Editor, typename Settings, typename Value>
Editor state_setting(const Editor& editor, Value Settings::*setting, std::type_identity_t<Value> value) {
  Settings settings = editor.settings();
  settings.*setting = value;
  return editor.settings(settings);
}

/// One queue in one sub-cluster.
class CellEditor {
 public:
  /// Refuses a name that this cell already has a child of.
  CellEditor add_queue(std::string_view name) const;
  /// The child of that name, which is added if need be.
  CellEditor queue(std::string_view name) const;
  std::optional<CellEditor> find_queue(std::string_view name) const;
  /// Takes the queue and all below it out of this sub-cluster.
  void remove() const;

  /// For every resource.
  CellEditor guaranteed(Percentage percentage) const;
  CellEditor max(Percentage percentage) const;
  /// `Quota()` takes the statement back.
  CellEditor guaranteed(ResourceKey resource, Quota quota) const;
  CellEditor max(ResourceKey resource, Quota quota) const;
  CellEditor min(ResourceKey resource, Amount amount) const;
  CellEditor applied(ResourceKey resource, Amount amount) const;
  CellEditor applied_max(ResourceKey resource, Amount amount) const;
  /// These count on leaves. On a parent they are only compared with the sum of its children's.
  CellEditor used(ResourceKey resource, Amount amount) const;
  CellEditor pending(ResourceKey resource, Amount amount) const;
  /// How many containers those are. They count on leaves, and 0 takes the statement back.
  CellEditor used_containers(Amount count) const;
  CellEditor pending_containers(Amount count) const;

  CellSettings settings() const;
  CellEditor settings(const CellSettings& settings) const;
  CellEditor frozen(bool frozen) const { return state_setting(*this, &CellSettings::frozen, frozen); }
  CellEditor closed(bool closed) const { return state_setting(*this, &CellSettings::closed, closed); }
  CellEditor auto_create(bool creates) const {
    return state_setting(*this, &CellSettings::auto_create, creates);
  }
  CellEditor preemptable(bool preemptable) const {
    return state_setting(*this, &CellSettings::preemptable, preemptable);
  }
  CellEditor priority(std::int32_t priority) const {
    return state_setting(*this, &CellSettings::priority, priority);
  }
  /// In these two, `std::nullopt` takes the statement back.
  CellEditor user_limit(std::optional<double> factor) const {
    return state_setting(*this, &CellSettings::user_limit, factor);
  }
  CellEditor weight(std::optional<double> weight) const {
    return state_setting(*this, &CellSettings::weight, weight);
  }

  /// These take back what was stated, for every resource.
  CellEditor clear_guaranteed() const;
  CellEditor clear_max() const;
  CellEditor clear_min() const;
  CellEditor clear_applied() const;
  CellEditor clear_applied_max() const;
  CellEditor clear_used() const;
  CellEditor clear_pending() const;

  std::string path() const;

 private:
  friend class SubClusterEditor;
  CellEditor(model::Statements* statements, int slot, int node)
      : statements_(statements), slot_(slot), node_(node) {}
  CellEditor state(model::Number number, Quota value, std::optional<ResourceKey> resource = {}) const;

  model::Statements* statements_;
  int slot_;
  int node_;
};

class SubClusterEditor {
 public:
  SubClusterEditor capacity(ResourceKey resource, Amount amount) const;
  /// The federation keeps its resources, even those of which it then has none.
  SubClusterEditor clear_capacity() const;

  SubClusterSettings settings() const;
  SubClusterEditor settings(const SubClusterSettings& settings) const;
  SubClusterEditor frozen(bool frozen) const {
    return state_setting(*this, &SubClusterSettings::frozen, frozen);
  }
  SubClusterEditor draining(bool drains) const {
    return state_setting(*this, &SubClusterSettings::draining, drains);
  }
  SubClusterEditor tied(bool tied) const { return state_setting(*this, &SubClusterSettings::tied, tied); }
  SubClusterEditor schedules_by(SchedulesBy resources) const {
    return state_setting(*this, &SubClusterSettings::schedules_by, resources);
  }
  SubClusterEditor ranks_by(SchedulesBy resources) const {
    return state_setting(*this, &SubClusterSettings::ranks_by, resources);
  }

  /// Its root queue, which takes children and load but no guarantee or max.
  CellEditor root() const { return {statements_, slot_, 0}; }
  CellEditor add_queue(std::string_view name) const { return root().add_queue(name); }
  CellEditor queue(std::string_view name) const { return root().queue(name); }
  /// Removes all its queues, and the root's settings. A queue that is added again keeps its position.
  SubClusterEditor clear_queues() const;
  /// Its queues and their load go with it. `fedq::without` moves the load instead.
  void remove() const;

 private:
  friend class FederationBuilder;
  SubClusterEditor(model::Statements* statements, int slot) : statements_(statements), slot_(slot) {}

  model::Statements* statements_;
  int slot_;
};

/// What holds for one queue across the whole federation.
class GlobalEditor {
 public:
  /// Refuses a name that no sub-cluster has under this queue, so add the sub-clusters first.
  GlobalEditor queue(std::string_view name) const;
  std::optional<GlobalEditor> find_queue(std::string_view name) const;

  GlobalEditor guaranteed(Percentage percentage) const;
  GlobalEditor max(Percentage percentage) const;
  GlobalEditor guaranteed(ResourceKey resource, Quota quota) const;
  GlobalEditor max(ResourceKey resource, Quota quota) const;
  GlobalEditor clear_guaranteed() const;
  GlobalEditor clear_max() const;

  GlobalSettings settings() const;
  GlobalEditor settings(const GlobalSettings& settings) const;
  /// `std::nullopt` takes the statement back.
  GlobalEditor weight(std::optional<double> weight) const {
    return state_setting(*this, &GlobalSettings::weight, weight);
  }
  GlobalEditor pooled(bool pooled) const { return state_setting(*this, &GlobalSettings::pooled, pooled); }
  GlobalEditor priority(std::optional<std::int32_t> priority) const {
    return state_setting(*this, &GlobalSettings::priority, priority);
  }
  /// Refuses an unknown id in `sub_clusters`. Those in `absent` are allowed too, whenever they are there.
  GlobalEditor allowed(std::optional<std::span<const std::string>> sub_clusters,
                       std::span<const std::string> absent = {}) const;
  GlobalEditor needs(std::optional<std::span<const ResourceKey>> resources) const;
  GlobalEditor has_needed(std::span<const ResourceKey> resources) const;

 private:
  friend class FederationBuilder;
  GlobalEditor(model::Statements* statements, int node) : statements_(statements), node_(node) {}
  GlobalEditor state(model::Number number, Quota value, std::optional<ResourceKey> resource = {}) const;

  model::Statements* statements_;
  int node_;
};

class FederationBuilder {
 public:
  FederationBuilder();
  /// Goes on from the statements that made `federation`. A `(self)` leaf is edited through its parent. It
  /// edits the top level, and keeps the other partitions as they are.
  explicit FederationBuilder(const Federation& federation);
  FederationBuilder(const FederationBuilder& other);
  FederationBuilder(FederationBuilder&& other) noexcept;
  FederationBuilder& operator=(FederationBuilder&& other) noexcept;
  ~FederationBuilder();

  FederationBuilder& name(std::string_view name);
  FederationBuilder& partition(std::string_view partition);
  FederationBuilder& fairness(Fairness fairness);
  FederationBuilder& time(std::optional<Time> time);
  /// Adds a sentence to the federation's warnings.
  FederationBuilder& warn(std::string warning);
  /// It is dropped once a sub-cluster has that queue.
  FederationBuilder& absent_queue(AbsentQueue queue);
  /// Replaces the list.
  FederationBuilder& unroutable_work(std::vector<UnroutableWork> work);

  /// `memory` and `vCores` stand for `memory-mb` and `vcores`.
  ResourceKey resource(std::string_view name);
  /// Whether some capacity has named it, so that it is a resource of the federation.
  bool has_resource(std::string_view name) const;

  /// Refuses an id that is taken.
  SubClusterEditor add_sub_cluster(std::string_view id);
  /// Refuses an unknown id.
  SubClusterEditor sub_cluster(std::string_view id);
  std::optional<SubClusterEditor> find_sub_cluster(std::string_view id);

  /// The root of the global section, which only leads to its children.
  GlobalEditor global_root() { return {statements_.get(), 0}; }
  GlobalEditor global_queue(std::string_view name) { return global_root().queue(name); }

  /// Of what has been stated so far, without `(self)` leaves.
  Dimensions dimensions() const;

  /// Makes the order independent of the order in which things were stated. Sub-clusters follow the given ids,
  /// siblings their names, and resources the capacities as they are now. Editors are no longer valid.
  void sort(std::span<const std::string> sub_clusters);
  /// For a builder that lives long: forgets statements that later ones have replaced, and makes copies cheap.
  void compact();

  /// Merges the trees by path and sums the parents' load. Throws an `InputError` if there is no resource or a
  /// total is past its limit. If only the load of leaves and the settings of cells were stated since the
  /// federation that it started from, ids stay as they are and everything else is shared.
  Federation build() const&;
  /// The same, without copying the statements.
  Federation build() &&;

 private:
  std::unique_ptr<model::Statements> statements_;
  std::optional<Federation> base_;
};

}  // namespace fedq
