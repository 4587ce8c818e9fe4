// The schedulers' own rules, which cells state among their settings: user limits, priorities and weights.
#pragma once

#include <cstdint>

namespace fedq {

class Federation;
struct SubClusterChange;

/// Which rules at least one cell states. A priority of 0 counts as none, and an applied user limit as a user
/// limit.
struct StatedRules {
  bool user_limit = false;
  bool priority = false;
  bool weight = false;
  bool unlabelled = false;
  bool default_label = false;
};

/// It takes time only for the number of sub-clusters.
StatedRules stated_rules(const Federation& federation);

/// Whether it sets nothing but cells' load and what a scheduler reports of them: user limits, `priority`,
/// `weight`, `preemptable`, `at_am_limit` and `at_application_limit`.
bool changes_only_load_and_rules(const SubClusterChange& change);

/// A priority that was given as any number. Throws an `InputError` if it is none.
std::int32_t priority_of(double number);

}  // namespace fedq
