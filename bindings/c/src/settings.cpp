#include "settings.h"

#include <string>
#include <vector>

#include <fmt/format.h>

#include "fedq/model/federation_builder.h"
#include "fedq/model/scheduler_rules.h"

#include "names.h"

namespace fedq::c {
namespace {

void assign(double number, bool& setting) {
  if (number != 0 && number != 1) throw InputError("a flag is 0 or 1");
  setting = number == 1;
}
void assign(double number, std::optional<double>& setting) { setting = number == 0 ? 0 : number; }  // Not -0.
void assign(double number, std::int32_t& setting) { setting = priority_of(number); }
void assign(double number, std::optional<std::int32_t>& setting) { setting = priority_of(number); }
void assign(double /*number*/, std::optional<std::string>& /*setting*/) {
  throw InputError("it is a text, which only a scenario can state");
}
void assign(double number, SchedulesBy& setting) {
  const bool by_memory = number == int{FEDQ_SCHEDULES_BY_MEMORY};
  if (!by_memory && number != int{FEDQ_SCHEDULES_BY_ALL})
    throw InputError("expected FEDQ_SCHEDULES_BY_ALL or FEDQ_SCHEDULES_BY_MEMORY");
  setting = by_memory ? SchedulesBy::kMemory : SchedulesBy::kAll;
}
void assign(double number, std::optional<SchedulesBy>& setting) { assign(number, setting.emplace()); }

void state_on(const auto& editor, const fedq_setting& given) {
  auto settings = editor.settings();
  const decltype(settings) defaults;
  std::vector<std::string> keys;
  bool is_known = false;
  const auto lay_over = [&](std::string_view key, auto& setting, const auto& by_default) {
    keys.emplace_back(key);
    if (!equal_ignoring_case(key, given.key)) return;
    is_known = true;
    setting = by_default;
    if (!given.clear) assign(given.value, setting);
  };
  for_each_setting(settings, lay_over, defaults);
  if (!is_known) {
    throw InputError(fmt::format("unknown key{}; the keys here are {}", did_you_mean(given.key, keys),
                                 fmt::join(keys, ", ")));
  }
  editor.settings(settings);
}

template <typename Editor>
Editor editor_below(Editor root, const QueueTree& tree, QueueId queue) {
  return queue == kRoot ? root : editor_below(root, tree, tree.parent(queue)).queue(tree.name(queue));
}

void state(const Federation& federation, const fedq_setting& given, FederationBuilder& builder) {
  if (given.sub_cluster == nullptr) {
    const QueueId queue = queue_named(federation, given.queue);
    return state_on(editor_below(builder.global_root(), federation.tree(), queue), given);
  }
  const SubClusterId sub_cluster = sub_cluster_named(federation, given.sub_cluster);
  const SubClusterEditor editor = builder.sub_cluster(given.sub_cluster);
  if (given.queue == nullptr) return state_on(editor, given);
  const QueueId queue = queue_named(federation, given.queue);
  if (!federation.exists(queue, sub_cluster)) {
    throw NotFound(
        fmt::format("there is no queue {} in {}", in_quotes(given.queue), printable(given.sub_cluster)));
  }
  state_on(editor_below(editor.root(), federation.tree(), queue), given);
}

}  // namespace

Federation with_settings(const Federation& federation, std::span<const fedq_setting> settings) {
  FederationBuilder builder(federation);
  for (const fedq_setting& given : settings) {
    if (given.key == nullptr || (given.sub_cluster == nullptr && given.queue == nullptr))
      throw InputError("a setting needs a key, and a sub-cluster or a queue; one is NULL");
    try {
      state(federation, given, builder);
    } catch (const NotFound&) {
      throw;
    } catch (const InputError& error) {
      throw InputError(fmt::format("settings[{}], {}, is {}: {}", &given - settings.data(),
                                   in_quotes(given.key), given.value, error.what()));
    }
  }
  return std::move(builder).build();
}

}  // namespace fedq::c
