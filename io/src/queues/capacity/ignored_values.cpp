#include "queues/capacity/ignored_values.h"

#include <algorithm>

#include <fmt/core.h>

namespace fedq::queues::capacity_scheduler {
namespace {

/// Each of these functions returns an empty text if nothing is amiss.
std::string fault_of_value(const StatedCapacity& stated, bool is_legacy, const Sizes& capacity) {
  if (stated.has_unknown_unit) {
    return fmt::format("Hadoop knows units such as Mi and Gi, and ignores {}",
                       is_legacy ? "an amount with any other" : "any other");
  }
  if (is_legacy && stated.is_vector_only())
    return "in legacy queue mode, Hadoop reads only amounts in brackets, with no space around the brackets";
  if (!stated.vector) return "";
  bool names_more = false;
  for (const auto& [resource, part] : stated.vector->named) {
    if (part.value > 0 && !capacity.contains(resource))
      return fmt::format("the partition has no resource {}, so that is left out", in_quotes(resource));
    names_more |= part.value > 0;
  }
  return is_legacy && names_more && stated.amounts.empty() ? "Hadoop ignores amounts without memory" : "";
}

std::string fault_of_capacity(const Queue& queue, const Capacities& own, std::string_view label,
                              bool is_legacy) {
  if (!is_legacy && !own.capacity.vector)
    return "outside legacy queue mode, a queue needs a plain number, a weight or a vector, or it can run "
           "nothing";
  const auto is_lost = [](const auto& entry) {
    return entry.second.has_custom_unit && entry.second.value > 0;
  };
  if (!is_legacy && std::ranges::any_of(own.capacity.vector->named, is_lost))
    return "outside legacy queue mode, Hadoop drops a custom resource's amount that has a unit if the family "
           "states any other amount; use a percentage for it";
  if (own.is_funded && !queue.may_use(label))
    return fmt::format("nobody gets it, since {} omits the label", kLabelsKey);
  return "";
}

std::string fault_of_max(const Capacities& own, bool is_legacy) {
  if (!is_legacy) {
    const bool is_lost = !own.max.vector && own.max.percent < 100;
    return is_lost ? "outside legacy queue mode, Hadoop ignores it unless it and the capacity are plain "
                     "numbers or vectors"
                   : "";
  }
  if (own.max.is_absolute && !own.capacity.is_absolute)
    return "Hadoop ignores a max in amounts unless the capacity is in amounts too";
  if (own.max.percent < 100 && own.capacity.is_absolute)
    return "Hadoop ignores a max in percent where the capacity is in amounts";
  return "";
}

}  // namespace

void warn_of_ignored_values(const ConfiguredTree& tree, std::string_view label, const Sizes& capacity,
                            CappedWarnings& warnings) {
  // Created queues share a template.
  std::set<std::string> said;
  const auto warn = [&](const StatedCapacity& stated, const std::string& particular) {
    const std::string general = fault_of_value(stated, tree.is_legacy, capacity);
    if (general.empty() && particular.empty()) return;
    std::string sentence = stated.setting.describe(general.empty() ? particular : general);
    if (said.insert(sentence).second) warnings.add([&] { return sentence; });
  };
  for (const Queue& queue : tree.queues) {
    const Capacities* const own = queue.on(label);
    if (own == nullptr || queue.depth == 0) continue;
    warn(own->capacity, fault_of_capacity(queue, *own, label, tree.is_legacy));
    warn(own->max, fault_of_max(*own, tree.is_legacy));
  }
}

}  // namespace fedq::queues::capacity_scheduler
