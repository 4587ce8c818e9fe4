#include "fedq/model/steady_shares.h"

#include <algorithm>
#include <utility>

#include "fedq/model/editor_of.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/partitions.h"

#include "change/fair_family.h"

namespace fedq {
namespace {

using model::FairChild;
using model::FairFamily;
using model::ParentsShare;
using model::ShareStatement;

bool has_steady_shares(const Federation& federation, SubClusterId sub_cluster) {
  const auto queues = federation.queues();
  return std::any_of(queues.begin(), queues.end(), [&](QueueId queue) {
    return federation.settings(queue, sub_cluster).steady_share.has_value();
  });
}

bool has_same_inputs(const FairFamily& now, const FairFamily& earlier) {
  const auto is_same = [](const FairChild& left, const FairChild& right) {
    return left.name == right.name && left.steady_share == right.steady_share &&
           left.weight == right.weight && left.stated == right.stated;
  };
  return now.parent == earlier.parent && std::ranges::equal(now.children, earlier.children, is_same);
}

/// In the resources that both families have.
bool states_same_guarantee(const FairFamily& now, const FairChild& child, const FairFamily& earlier,
                           const FairChild& former) {
  for (std::size_t resource = 0; resource < now.parent.size(); ++resource) {
    const auto old =
        std::ranges::find(earlier.parent, now.parent[resource].resource, &ParentsShare::resource);
    if (old != earlier.parent.end() &&
        child.stated[resource].guaranteed != former.stated[old - earlier.parent.begin()].guaranteed)
      return false;
  }
  return true;
}

void fix_edited_guarantees(FairFamily& now, const FairFamily& earlier) {
  const std::vector<bool> followed = earlier.follows_weights();
  const std::vector<bool> follows = now.follows_weights();
  for (std::size_t position = 0; position < now.children.size(); ++position) {
    FairChild& child = now.children[position];
    const FairChild* const former = earlier.find(child.name);
    const bool is_as_before = former != nullptr && states_same_guarantee(now, child, earlier, *former);
    if (!(is_as_before ? followed[former - earlier.children.data()] : follows[position]))
      child.steady_share.reset();
  }
}

bool states_no_guarantee(const FairChild& child) {
  return std::ranges::none_of(child.stated,
                              [](const ShareStatement& stated) { return stated.guaranteed.is_stated(); });
}

/// `inherited` is the parent's own, which stands in for its policy while it has had no children.
void adopt_new_queues(FairFamily& now, const FairFamily& earlier, std::optional<SchedulesBy> inherited) {
  std::optional<SchedulesBy> policy = earlier.children.empty() ? inherited : std::nullopt;
  for (const FairFamily* const family : {&earlier, &std::as_const(now)}) {
    for (const FairChild& child : family->children) {
      if (child.steady_share) policy = child.steady_share;
    }
  }
  for (FairChild& child : now.children) {
    if (!child.steady_share && earlier.find(child.name) == nullptr && states_no_guarantee(child))
      child.steady_share = policy;
  }
}

/// Walks down one sub-cluster, and states on a builder what has to change.
class SteadyShareUpdate {
 public:
  SteadyShareUpdate(const Federation& federation, SubClusterId sub_cluster,
                    std::optional<FederationBuilder>& builder)
      : federation_(federation), sub_cluster_(sub_cluster), builder_(builder) {}

  void restate_all() { restate_below(kRoot, model::roots_shares(federation_, sub_cluster_)); }

  void state_missing() { state_missing_below(kRoot, model::roots_shares(federation_, sub_cluster_)); }

  /// `before` is null for a new partition.
  void restate_changes(const Federation* before) {
    FairFamily earlier;
    if (const auto id =
            before != nullptr ? before->find_sub_cluster(federation_.name(sub_cluster_)) : std::nullopt) {
      before_ = before;
      former_id_ = *id;
      earlier = model::read_family(*before, *id, kRoot, model::roots_shares(*before, *id));
    }
    update_below(kRoot, model::roots_shares(federation_, sub_cluster_), earlier, std::nullopt);
  }

 private:
  void restate_below(QueueId parent, std::vector<ParentsShare> own) {
    FairFamily family = model::read_family(federation_, sub_cluster_, parent, std::move(own));
    restate(family, FairFamily(family));
    std::vector<std::vector<ParentsShare>> shares = family.shares();
    for (std::size_t child = 0; child < shares.size(); ++child)
      restate_below(family.children[child].queue, std::move(shares[child]));
  }

  void state_missing_below(QueueId parent, std::vector<ParentsShare> own) {
    FairFamily family = model::read_family(federation_, sub_cluster_, parent, std::move(own));
    const auto is_missing = [](const FairChild& child) {
      return child.steady_share && states_no_guarantee(child);
    };
    if (std::ranges::any_of(family.children, is_missing)) {
      const FairFamily as_stated = family;
      fix_edited_guarantees(family, {});
      restate(family, as_stated);
    }
    std::vector<std::vector<ParentsShare>> shares = family.shares();
    for (std::size_t child = 0; child < shares.size(); ++child)
      state_missing_below(family.children[child].queue, std::move(shares[child]));
  }

  void update_below(QueueId parent, std::vector<ParentsShare> own, const FairFamily& earlier,
                    std::optional<SchedulesBy> inherited) {
    FairFamily family = model::read_family(federation_, sub_cluster_, parent, std::move(own));
    if (!has_same_inputs(family, earlier)) {
      const FairFamily as_stated = family;
      adopt_new_queues(family, earlier, inherited);
      fix_edited_guarantees(family, earlier);
      restate(family, as_stated);
    }
    std::vector<std::vector<ParentsShare>> shares = family.shares();
    std::vector<std::vector<ParentsShare>> former_shares = earlier.shares();
    for (std::size_t position = 0; position < shares.size(); ++position) {
      const FairChild& child = family.children[position];
      if (federation_.tree().is_leaf(child.queue)) continue;
      FairFamily below;
      if (const FairChild* const former = earlier.find(child.name)) {
        below = model::read_family(*before_, former_id_, former->queue,
                                   std::move(former_shares[former - earlier.children.data()]));
      }
      update_below(child.queue, std::move(shares[position]), below, child.steady_share);
    }
  }

  void restate(FairFamily& family, const FairFamily& as_stated) {
    family.restate_shares();
    for (std::size_t position = 0; position < family.children.size(); ++position) {
      const FairChild& child = family.children[position];
      const FairChild& stated = as_stated.children[position];
      if (child.steady_share != stated.steady_share) state_policy(child);
      if (child.stated != stated.stated) state_share(family, child, stated);
    }
  }

  CellEditor cell_of(const FairChild& child) {
    if (!builder_) builder_.emplace(federation_);
    return model::editor_of(federation_.tree(), child.queue,
                            builder_->sub_cluster(federation_.name(sub_cluster_)).root());
  }

  void state_policy(const FairChild& child) {
    state_setting(cell_of(child), &CellSettings::steady_share, child.steady_share).weight(child.weight);
  }

  /// The first percentage stands for the resources that the sub-cluster lacks, so that one is often enough.
  void state_share(const FairFamily& family, const FairChild& child, const FairChild& before) {
    const CellEditor cell = cell_of(child).clear_guaranteed();
    const auto first = std::ranges::find_if(
        child.stated, [](const ShareStatement& stated) { return stated.guaranteed.is_percentage(); });
    if (first != child.stated.end()) cell.guaranteed(first->guaranteed.percentage());
    for (std::size_t resource = 0; resource < child.stated.size(); ++resource) {
      const ResourceKey key = builder_->resource(family.parent[resource].resource);
      cell.guaranteed(key, child.stated[resource].guaranteed);
      if (child.stated[resource].max != before.stated[resource].max)
        cell.max(key, child.stated[resource].max);
    }
  }

  const Federation& federation_;
  SubClusterId sub_cluster_;
  std::optional<FederationBuilder>& builder_;
  const Federation* before_ = nullptr;
  SubClusterId former_id_{};
};

/// Empty if no share changes.
std::optional<Federation> partition_with_steady_shares(const Federation& changed, const Federation* before) {
  std::optional<FederationBuilder> builder;
  for (const SubClusterId sub_cluster : changed.sub_clusters()) {
    if (has_steady_shares(changed, sub_cluster))
      SteadyShareUpdate(changed, sub_cluster, builder).restate_changes(before);
  }
  if (!builder) return std::nullopt;
  return std::move(*builder).build();
}

}  // namespace

Federation with_steady_shares(const Federation& federation, std::span<const SubClusterId> sub_clusters) {
  std::optional<FederationBuilder> builder;
  for (const SubClusterId sub_cluster : sub_clusters)
    SteadyShareUpdate(federation, sub_cluster, builder).restate_all();
  return builder ? std::move(*builder).build() : federation;
}

Federation with_missing_steady_shares(const Federation& federation,
                                      std::span<const SubClusterId> sub_clusters) {
  std::optional<FederationBuilder> builder;
  for (const SubClusterId sub_cluster : sub_clusters)
    SteadyShareUpdate(federation, sub_cluster, builder).state_missing();
  return builder ? std::move(*builder).build() : federation;
}

Federation with_steady_shares_after(const Federation& changed, const Federation& before) {
  // An overlay may give the top level another label.
  Federation result = partition_with_steady_shares(changed, &before).value_or(changed);
  for (const Federation& other : changed.partitions()) {
    if (const std::optional<Federation> updated =
            partition_with_steady_shares(other, find_partition(before, other.partition())))
      result = with_partition(result, *updated);
  }
  return result;
}

}  // namespace fedq
