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

#include "fedq/model/federation.h"

namespace fedq {

class Draft;

/// A resource's name, as one builder knows it. It is not a `ResourceId`: a name only becomes a resource of
/// the federation once some sub-cluster states a capacity for it.
enum class ResourceKey : std::int16_t {};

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
  CellEditor applied(ResourceKey resource, Amount amount) const;
  /// These count on leaves. On a parent they are only compared with the sum of its children's.
  CellEditor used(ResourceKey resource, Amount amount) const;
  CellEditor pending(ResourceKey resource, Amount amount) const;
  /// How many containers those are. They count on leaves, and 0 takes the statement back.
  CellEditor used_containers(Amount count) const;
  CellEditor pending_containers(Amount count) const;
  CellEditor frozen(bool frozen) const;
  /// Whether it and the queues below it reject new applications.
  CellEditor closed(bool closed) const;
  /// Whether a child is created when an application is submitted to it.
  CellEditor auto_create(bool auto_create) const;

  /// These take back what was stated, for every resource.
  CellEditor clear_guaranteed() const;
  CellEditor clear_max() const;
  CellEditor clear_applied() const;
  CellEditor clear_used() const;
  CellEditor clear_pending() const;

  std::string path() const;

 private:
  friend class SubClusterEditor;
  CellEditor(Draft* draft, int column, int node) : draft_(draft), column_(column), node_(node) {}

  Draft* draft_;
  int column_;
  int node_;
};

class SubClusterEditor {
 public:
  SubClusterEditor capacity(ResourceKey resource, Amount amount) const;
  SubClusterEditor frozen(bool frozen) const;
  SubClusterEditor draining(bool draining) const;
  SubClusterEditor tied(bool tied) const;

  /// Its root queue, which takes children and load but no guarantee or max.
  CellEditor root() const { return {draft_, column_, 0}; }
  CellEditor add_queue(std::string_view name) const { return root().add_queue(name); }
  CellEditor queue(std::string_view name) const { return root().queue(name); }
  /// Its queues and their load go with it. `fedq::without` moves the load instead.
  void remove() const;

 private:
  friend class FederationBuilder;
  SubClusterEditor(Draft* draft, int column) : draft_(draft), column_(column) {}

  Draft* draft_;
  int column_;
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

  /// `std::nullopt` takes the statement back.
  GlobalEditor weight(std::optional<double> weight) const;
  GlobalEditor pooled(bool pooled) const;
  /// Refuses an unknown id in `sub_clusters`. Those in `absent` are allowed too, whenever they are there.
  GlobalEditor allowed(std::optional<std::span<const std::string>> sub_clusters,
                       std::span<const std::string> absent = {}) const;
  GlobalEditor needs(std::optional<std::span<const ResourceKey>> resources) const;
  GlobalEditor has_needed(std::span<const ResourceKey> resources) const;

 private:
  friend class FederationBuilder;
  GlobalEditor(Draft* draft, int node) : draft_(draft), node_(node) {}

  Draft* draft_;
  int node_;
};

class FederationBuilder {
 public:
  FederationBuilder();
  /// Starts from what `federation` states. Its `(self)` leaves are folded back into their parents.
  explicit FederationBuilder(const Federation& federation);
  FederationBuilder(FederationBuilder&& other) noexcept;
  FederationBuilder& operator=(FederationBuilder&& other) noexcept;
  ~FederationBuilder();

  FederationBuilder& name(std::string_view name);
  FederationBuilder& partition(std::string_view partition);
  FederationBuilder& fairness(Fairness fairness);
  /// Adds a sentence to the federation's warnings.
  FederationBuilder& warn(std::string warning);
  /// It is dropped once a sub-cluster has that queue.
  FederationBuilder& absent_queue(AbsentQueue queue);

  /// `memory` and `vCores` stand for `memory-mb` and `vcores`.
  ResourceKey resource(std::string_view name);

  /// Refuses an id that is taken.
  SubClusterEditor add_sub_cluster(std::string_view id);
  /// Refuses an unknown id.
  SubClusterEditor sub_cluster(std::string_view id);
  std::optional<SubClusterEditor> find_sub_cluster(std::string_view id);

  /// The root of the global section, which only leads to its children.
  GlobalEditor global_root() { return {draft_.get(), 0}; }
  GlobalEditor global_queue(std::string_view name) { return global_root().queue(name); }

  /// Of what has been stated so far, without `(self)` leaves.
  Dimensions dimensions() const;

  /// Merges the trees by path and sums the parents' load. Throws an `InputError` if there is no resource or a
  /// total is past its limit. The builder can be changed and built again.
  Federation build() const;

 private:
  std::unique_ptr<Draft> draft_;
};

}  // namespace fedq
