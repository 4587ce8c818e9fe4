#include "queues/capacity/other_settings.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include <fmt/core.h>

#include "queues/java_text.h"

namespace fedq::queues::capacity_scheduler {
namespace {

using Keys = std::initializer_list<std::string_view>;

constexpr std::string_view kUserPercentKey = "minimum-user-limit-percent";
constexpr std::string_view kAmPercentKey = "maximum-am-resource-percent";

/// A variable in one of these is left to the ResourceManager.
void check_numbers(const Scope& scope, Keys whole, Keys fractional) {
  for (const std::string_view key : whole) {
    if (const Setting setting = scope[key]; setting.is_known()) setting.integer();
  }
  for (const std::string_view key : fractional) {
    if (const Setting setting = scope[key]; setting.is_known()) setting.number();
  }
}

double number_or(const Setting& setting, double usual) {
  return setting.is_known() ? *setting.number() : usual;
}

void check_user_weights(const ConfiguredTree& tree, const Queue& leaf) {
  const std::string prefix = yarn::property_name(leaf.path, "user-settings.");
  const double percent =
      std::min(number_or(Scope(*tree.settings, {leaf.path, ""})[kUserPercentKey], 100), 100.0);
  for (const std::string_view key : names_after(*tree.settings, prefix)) {
    if (!key.ends_with(".weight")) continue;
    const Setting setting(*tree.settings, prefix + std::string(key));
    const auto weight = static_cast<float>(std::clamp(number_or(setting, 1), -1e30, 1e30));
    if (weight < 0 || (percent > 0 && weight > static_cast<float>(100 / percent)))
      setting.refuse(
          fmt::format("a user's weight must be from 0 to 100 ÷ {}, which is {}", kUserPercentKey, percent));
  }
}

void check_limits(const ConfiguredTree& tree, const Queue& queue) {
  check_numbers(queue.scope,
                {"priority", "maximum-allocation-mb", "maximum-allocation-vcores", "max-parallel-apps"},
                {kAmPercentKey});
  if (queue.is_parent) return;
  check_numbers(queue.scope, {"maximum-applications", "default-application-priority"}, {kUserPercentKey});
  check_user_weights(tree, queue);
  const Setting lifetime = queue.scope["default-application-lifetime"];
  const double longest = number_or(queue.scope["maximum-application-lifetime"], -1);
  if (longest > 0 && number_or(lifetime, -1) > longest)
    lifetime.refuse("it exceeds maximum-application-lifetime");
}

/// A target is refused only if no release could find or create it.
void check_mappings(const ConfiguredTree& tree) {
  const Setting mappings = tree.global()["queue-mappings"];
  const Setting format = tree.global()["mapping-rule-format"];
  if (!mappings.is_known() || (format && (!format.is_known() || format.text() != "legacy"))) return;
  std::set<std::string_view> leaves;
  bool creates_queues = false;
  for (const Queue& queue : tree.queues) {
    if (!queue.is_parent) leaves.insert(std::string_view(queue.path).substr(queue.path.rfind('.') + 1));
    creates_queues |= queue.creates != Creation::kNone;
  }
  std::string list(mappings.text());
  std::ranges::replace(list, '\n', ',');
  for (const std::string_view entry : java::tokens(list, ',')) {
    const std::string_view rule = java::trim(entry);
    if (rule.empty()) continue;
    const std::vector<std::string_view> parts = java::tokens(rule, ':');
    if (parts.size() != 3 || (java::trim(parts[0]) != "u" && java::trim(parts[0]) != "g"))
      mappings.refuse(fmt::format("{} is neither u:USER:QUEUE nor g:GROUP:QUEUE", in_quotes(rule)));
    const std::string_view target = java::trim(parts[2]);
    if (!creates_queues && target.find('%') == std::string_view::npos &&
        !leaves.contains(target.substr(target.rfind('.') + 1)))
      mappings.refuse(fmt::format("{} is not a leaf", in_quotes(target)));
  }
}

/// The keys of a queue that decide its share.
const std::vector<std::string>& share_keys() {
  static const std::vector<std::string> kKeys{"capacity",
                                              "maximum-capacity",
                                              "queues",
                                              "user-limit-factor",
                                              "state",
                                              "priority",
                                              "ordering-policy",
                                              "disable_preemption",
                                              "default-node-label-expression",
                                              std::string(kLabelsKey),
                                              "auto-create-child-queue.enabled",
                                              "auto-queue-creation-v2.enabled"};
  return kKeys;
}

/// Empty unless `key` is likely a slip for one of `known`.
std::string slip_for(std::string_view key, std::span<const std::string> known) {
  if (std::ranges::find(known, key) != known.end()) return "";
  const std::optional<std::string> meant =
      key == "max-capacity" ? "maximum-capacity" : nearest_name(key, known);
  // A much longer key is another setting, and one with more dots is another queue's.
  if (!meant || key.size() > meant->size() + 2 ||
      std::ranges::count(key, '.') > std::ranges::count(*meant, '.'))
    return "";
  return fmt::format("Hadoop ignores this key (did you mean {}?)", in_quotes(*meant));
}

bool gives_capacity(std::string_view key) { return key.ends_with(".capacity") || key.ends_with(".queues"); }

/// Why Hadoop ignores `yarn.scheduler.capacity.NAME`, if that is likely to surprise.
std::string stray_remark(const ConfiguredTree& tree, std::string_view name) {
  static const std::vector<std::string> kOwnKeys{"resource-calculator", "user-limit-factor",
                                                 "legacy-queue-mode.enabled"};
  if (!name.starts_with("root."))
    return gives_capacity(name) ? "Hadoop ignores it, since a queue's path begins with root"
                                : slip_for(name, kOwnKeys);
  std::size_t end = name.find('.');
  while (end != name.rfind('.') && tree.positions.contains(name.substr(0, name.find('.', end + 1))))
    end = name.find('.', end + 1);
  const Queue& queue = tree.queues[tree.positions.find(name.substr(0, end))->second];
  const std::string_view key = name.substr(end + 1);
  const std::string_view first = key.substr(0, key.find('.'));
  if (first == kLabelsKey && key != first) {
    const std::string_view last = key.substr(key.rfind('.') + 1);
    return slip_for(last, std::span(share_keys()).first(2));
  }
  if (key == "priority" && !tree.queues[queue.parent].orders_by_priority && queue.scope[key].is_known() &&
      queue.scope[key].integer() != 0)
    return "it orders no queues unless the parent's ordering-policy is priority-utilization";
  if (first == kLegacyTemplate && key.ends_with(".capacity") && queue.creates != Creation::kLegacy)
    return "Hadoop ignores it without auto-create-child-queue.enabled";
  if (first == kLegacyTemplate || key.find(kFlexibleCreation) != std::string_view::npos) return "";
  if (!gives_capacity(key)) return first == "user-settings" ? "" : slip_for(key, share_keys());
  if (queue.creates != Creation::kNone) return "";
  return fmt::format("Hadoop ignores it, since {}.queues does not list {}", printable(queue.path),
                     in_quotes(first));
}

}  // namespace

void check_other_settings(const ConfiguredTree& tree) {
  check_numbers(tree.global(),
                {"maximum-applications", "global-queue-max-application", "node-locality-delay"},
                {kAmPercentKey, kUserPercentKey});
  for (const Queue& queue : tree.queues) check_limits(tree, queue);
  check_mappings(tree);
}

std::vector<std::string> stray_keys(const ConfiguredTree& tree) {
  CappedWarnings warnings("keys that Hadoop ignores");
  for (const auto& entry : tree.settings->properties) {
    const std::string_view name = entry.first;
    std::string remark;
    if (name.starts_with(yarn::kPropertyPrefix)) {
      remark = stray_remark(tree, name.substr(yarn::kPropertyPrefix.size()));
    } else if (name.find(".root.") != std::string_view::npos && gives_capacity(name)) {
      remark =
          fmt::format("Hadoop ignores it, since it does not begin with {}", in_quotes(yarn::kPropertyPrefix));
    }
    if (!remark.empty()) warnings.add([&] { return Setting(*tree.settings, entry.first).describe(remark); });
  }
  return warnings.sentences();
}

std::vector<std::string> unmodelled_limits_of(const Settings& settings) {
  static constexpr auto kLimits = std::to_array<std::string_view>(
      {"maximum-applications", "global-queue-max-application", "max-parallel-apps", kAmPercentKey,
       kUserPercentKey, "maximum-allocation", "maximum-allocation-mb", "maximum-allocation-vcores",
       "maximum-application-lifetime", "default-application-lifetime", "max-queues", "reservable"});
  std::set<std::string> found;
  for (const std::string_view name : names_after(settings, yarn::kPropertyPrefix)) {
    const std::string_view last = name.substr(name.rfind('.') + 1);
    const std::string_view value = java::trim(settings.properties.at(yarn::property_name("", name)));
    const bool is_off = value == "-1" || value == "false" || (last == kUserPercentKey && value == "100");
    if (!is_off && std::ranges::count(kLimits, last) > 0) found.emplace(last);
    if (last == "weight" && name.find(".user-settings.") != std::string_view::npos)
      found.emplace("user-settings");
  }
  return {found.begin(), found.end()};
}

}  // namespace fedq::queues::capacity_scheduler
