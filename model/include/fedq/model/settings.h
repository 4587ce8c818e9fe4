// What a sub-cluster, a cell or a global queue can state besides amounts.
//
// Each struct is followed by the list of its members, under their keys in a scenario. The builder, deltas,
// the coordinator and the scenario reader and writer all go by that list, so a new setting needs no code in
// any of them. docs/development.md has the steps.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

namespace fedq {

template <typename Given, typename Settings>
concept ConstOrNot = std::same_as<std::remove_const_t<Given>, Settings>;

/// The resources that a sub-cluster's scheduler looks at.
enum class SchedulesBy : std::uint8_t { kAll, kMemory };

struct SubClusterSettings {
  bool frozen = false;    ///< Rebalancing changes nothing here.
  bool draining = false;  ///< Guarantees and new applications go elsewhere.
  bool tied = false;      ///< A queue's guarantee is one fraction of every resource.
  /// Those that can make it refuse a container, and those by which it picks the next queue.
  SchedulesBy schedules_by = SchedulesBy::kAll;
  SchedulesBy ranks_by = SchedulesBy::kAll;
  /// Its nodes in this partition have a non-exclusive label, so unlabelled work may use them while they idle.
  bool shareable = false;
  /// A placement rule may choose the queue of a submission that names none.
  bool placement_rules = false;
  /// A percentage of a guarantee is of what the siblings' amounts leave, as in mixed queue modes.
  bool amounts_first = false;

  bool operator==(const SubClusterSettings&) const = default;
};

/// Calls `visit` with each setting's key, its value, and the member of the same name in each of `others`. The
/// structured binding fails to compile until it names every member.
constexpr void for_each_setting(ConstOrNot<SubClusterSettings> auto& settings, const auto& visit,
                                auto&... others) {
  auto& [frozen, draining, tied, schedules_by, ranks_by, shareable, placement_rules, amounts_first] =
      settings;
  visit("frozen", frozen, others.frozen...);
  visit("draining", draining, others.draining...);
  visit("tied", tied, others.tied...);
  visit("schedulesBy", schedules_by, others.schedules_by...);
  visit("ranksBy", ranks_by, others.ranks_by...);
  visit("shareable", shareable, others.shareable...);
  visit("placementRules", placement_rules, others.placement_rules...);
  visit("amountsFirst", amounts_first, others.amounts_first...);
}

/// Of one queue in one sub-cluster.
struct CellSettings {
  bool closed = false;       ///< The queue and those below it reject new applications.
  bool frozen = false;       ///< Rebalancing leaves the cell alone.
  bool auto_create = false;  ///< A child is created when an application is submitted to it.
  bool preemptable = true;   ///< The scheduler may kill containers of the queue, and of those below it.
  /// Applications that were accepted do not start: their masters would pass the AM limit, or too many run.
  bool at_am_limit = false;
  bool at_application_limit = false;
  /// The queue may not use this partition's label. What it and those below it hold is unlabelled work on idle
  /// nodes, which gives way to all other work. For labelled work its max is 0, whatever it states.
  bool unlabelled = false;
  /// Its guarantee is the Fair Scheduler's steady share, which follows from its weight, min and max. Its
  /// parent's policy divides these resources, and the others follow memory.
  std::optional<SchedulesBy> steady_share;
  std::int32_t priority = 0;  ///< Among siblings that have their guarantees, the highest borrows first.
  /// Of a leaf: the multiple of its guarantee that its present users may hold together.
  std::optional<double> user_limit;
  /// The user limit now in force, where that differs from the promised one. The ideal never reads it.
  std::optional<double> applied_user_limit;
  /// Its part among its siblings, as in the Fair Scheduler: the guarantee is a floor, and no head start.
  std::optional<double> weight;
  /// Of a leaf: its user limit divided by the `user-limit-factor`, which is about how many users it has.
  std::optional<double> users;
  /// The partition in which its applications run unless they name one. Those below it inherit it.
  std::optional<std::string> default_label;

  std::optional<double> user_limit_in_force() const {
    return applied_user_limit ? applied_user_limit : user_limit;
  }
  bool operator==(const CellSettings&) const = default;
};

constexpr void for_each_setting(ConstOrNot<CellSettings> auto& settings, const auto& visit, auto&... others) {
  auto& [closed, frozen, auto_create, preemptable, at_am_limit, at_application_limit, unlabelled,
         steady_share, priority, user_limit, applied_user_limit, weight, users, default_label] = settings;
  visit("closed", closed, others.closed...);
  visit("frozen", frozen, others.frozen...);
  visit("autoCreate", auto_create, others.auto_create...);
  visit("preemptable", preemptable, others.preemptable...);
  visit("atAmLimit", at_am_limit, others.at_am_limit...);
  visit("atApplicationLimit", at_application_limit, others.at_application_limit...);
  visit("unlabelled", unlabelled, others.unlabelled...);
  visit("steadyShare", steady_share, others.steady_share...);
  visit("priority", priority, others.priority...);
  visit("userLimit", user_limit, others.user_limit...);
  visit("appliedUserLimit", applied_user_limit, others.applied_user_limit...);
  visit("weight", weight, others.weight...);
  visit("users", users, others.users...);
  visit("defaultLabel", default_label, others.default_label...);
}

/// Of one queue in the whole federation.
struct GlobalSettings {
  std::optional<double> weight;          ///< Its part, among its siblings, of what their parent lends.
  bool pooled = false;                   ///< Its whole guarantee is enforced, whichever children use it.
  std::optional<std::int32_t> priority;  ///< In place of the highest of its cells'.

  bool operator==(const GlobalSettings&) const = default;
};

constexpr void for_each_setting(ConstOrNot<GlobalSettings> auto& settings, const auto& visit,
                                auto&... others) {
  auto& [weight, pooled, priority] = settings;
  visit("weight", weight, others.weight...);
  visit("pooled", pooled, others.pooled...);
  visit("priority", priority, others.priority...);
}

}  // namespace fedq
