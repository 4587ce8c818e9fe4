// Reads one partition of a scenario or an overlay into a builder.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

#include "fedq/io/scenario.h"
#include "fedq/json/document.h"
#include "fedq/model/federation_builder.h"

#include "scenario/fair_maxima.h"
#include "scenario/reading.h"
#include "scenario/resource_maps.h"

namespace fedq::scenario {

class PartitionReader {
 public:
  /// `base` is empty unless an overlay changes that partition.
  PartitionReader(std::optional<Federation> base, Scope scope, ReadProgress progress);

  /// For a caller that streams them, before `finish`.
  void read_sub_cluster(json::Value entry);
  /// Reads all else but `partitions`. `place` stands for its sub-clusters in messages.
  Federation finish(json::Value scenario, const std::string& place) &&;

 private:
  using Value = json::Value;
  enum class Dialect : std::uint8_t { kOwn, kHadoop };
  /// Names that one list has had so far.
  using Seen = std::unordered_set<std::string_view>;

  bool is_overlay() const { return base_.has_value(); }
  void tell_progress() const { progress_(builder_.dimensions()); }

  void read_own_keys(Value scenario);
  void read_global(Value global);
  SubClusterEditor start_sub_cluster(Value entry, Value id, Value capacity, std::string_view capacity_key);
  CellEditor start_queue(CellEditor parent, Value name, Seen& siblings);
  void read_queues(Value list, CellEditor parent);
  /// Reads the load and children of `queue`, and all of those children.
  void read_hadoop_queue(Value queue, CellEditor cell);
  void note_max(Value max, CellEditor cell);
  /// Works out what the Fair Scheduler derives from the keys that were read.
  Federation with_derived_quotas(Federation built) const;
  void read_load(Value used, Value pending, CellEditor cell);
  void read_amounts(Value map, CellEditor cell, CellEditor (CellEditor::*clear)() const,
                    CellEditor (CellEditor::*state)(ResourceKey, Amount) const);

  std::optional<Federation> base_;
  Scope scope_;
  ReadProgress progress_;
  FederationBuilder builder_;
  ResourceMaps maps_{builder_};

  Dialect dialect_ = Dialect::kOwn;  ///< Of the sub-cluster that is being read.
  std::string sub_cluster_id_;       ///< Likewise.
  bool has_own_dialect_ = false;
  Seen sub_cluster_ids_;
  CappedWarnings new_queues_{"new queues"};
  OverlaysMaxima stated_maxima_;
  /// The sub-clusters in which a scenario's cell has `steadyShare` and no `guaranteed`.
  std::set<std::string> with_unstated_shares_;
};

}  // namespace fedq::scenario
