#include "yarn/feed/placement.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "fedq/json/document.h"

#include "yarn/replies/reply_document.h"
#include "yarn/store/json_object.h"
#include "yarn/store/site_settings.h"

namespace fedq::yarn {
namespace {

constexpr std::string_view kRuleEngines = "yarn.scheduler.queue-placement-rules";
constexpr std::string_view kNameMappings = "yarn.scheduler.queue-placement-rules.app-name";
constexpr std::string_view kUserMappings = "yarn.scheduler.capacity.queue-mappings";
constexpr std::string_view kRuleFormat = "yarn.scheduler.capacity.mapping-rule-format";
constexpr std::string_view kJsonRules = "yarn.scheduler.capacity.mapping-rule-json";
constexpr std::string_view kJsonRuleFile = "yarn.scheduler.capacity.mapping-rule-json-file";
/// It stands in a recording for all the others.
constexpr std::string_view kRecordedVerdict = "fedq.placement-rules";

constexpr auto kPlacementKeys = std::to_array<std::string_view>(
    {kRuleEngines, kNameMappings, kUserMappings, kRuleFormat, kJsonRules, kJsonRuleFile, kRecordedVerdict,
     "yarn.scheduler.capacity.queue-mappings-override.enable",
     "yarn.resourcemanager.application-tag-based-placement.enable",
     "yarn.resourcemanager.application-tag-based-placement.username.whitelist"});

/// Lays what `more` says of placement over `settings`, as the scheduler lays its store over yarn-site.xml.
Properties with_placement(Properties settings, const Properties& more) {
  for (const std::string_view key : kPlacementKeys) {
    if (const auto found = more.find(key); found != more.end()) settings[found->first] = found->second;
  }
  std::erase_if(settings, [](const auto& entry) { return json::trimmed(entry.second).empty(); });
  return settings;
}

std::string_view placement_value(const Properties& settings, std::string_view key) {
  const auto found = settings.find(key);
  return found == settings.end() ? std::string_view() : json::trimmed(found->second);
}

bool names_rule_class(std::string_view engines) {
  while (!engines.empty()) {
    const std::size_t end = std::min(engines.find(','), engines.size());
    const std::string_view engine = json::trimmed(engines.substr(0, end));
    if (!engine.empty() && engine != "user-group" && engine != "app-name") return true;
    engines.remove_prefix(std::min(end + 1, engines.size()));
  }
  return false;
}

/// The policy `specified` passes over a submission that names no queue.
bool json_rules_may_move(std::string_view text) try {
  const ReplyDocument document(Reply{.body = std::string(text), .origin = std::string(kJsonRules)});
  return std::ranges::any_of(values_of(document.root(), "rules"), [](json::Value rule) {
    return text_of(rule, "policy") != "specified" || text_of(rule, "fallbackResult") == "reject";
  });
} catch (const ClusterError&) {
  return true;
}

bool rules_may_move(const Properties& settings) {
  if (names_rule_class(placement_value(settings, kRuleEngines))) return true;
  // Releases before 3.4 read the mappings whatever the format is.
  if (settings.contains(kUserMappings) || settings.contains(kNameMappings)) return true;
  if (placement_value(settings, kRuleFormat) != "json") return false;
  return settings.contains(kJsonRules) ? json_rules_may_move(placement_value(settings, kJsonRules))
                                       : settings.contains(kJsonRuleFile);
}

}  // namespace

void PlacementWatch::read(Source& source, const RmEpoch& epoch, SchedulerKind kind,
                          const StoredConfiguration& stored, const std::stop_token& stop) {
  if (std::exchange(epoch_, epoch) != epoch) {
    site_.reset();
    is_site_closed_ = false;
  }
  const bool is_open = stored.access == StoreAccess::kOpen;
  const bool is_saved = !source.has(Topic::kConfigurationVersion);
  if (kind == SchedulerKind::kCapacity && (is_open || is_saved)) read_site(source, stop);
  settings_.reset();
  may_move_ = !site_ || placement_value(*site_, kRecordedVerdict) != "false";
  // A saved store has lost its rules.
  if (!site_ || !is_open || is_saved) return;
  const Properties settings = with_placement(*site_, stored.properties);
  may_move_ = rules_may_move(settings);
  settings_.emplace(settings.begin(), settings.end());
  if (const std::optional<Release>& release = epoch.release)
    settings_->emplace("hadoop.version", fmt::format("{}", fmt::join(*release, ".")));
}

/// A failure leaves the rules unknown. It costs only the precision of routing, so the poll goes on.
void PlacementWatch::read_site(Source& source, const std::stop_token& stop) {
  if (site_ || is_site_closed_ || !source.has(Topic::kAllSettings)) return;
  try {
    site_ = with_placement({}, parse_settings(source.get(Topic::kAllSettings, "/conf?format=json", stop)));
  } catch (const TurnedAway&) {
    is_site_closed_ = true;
  } catch (const ClusterError&) {
    if (stop.stop_requested()) throw;
  }
}

void PlacementWatch::report(Poll& poll) {
  poll.health.placement_settings = settings_;
  const bool is_news = std::exchange(reported_, may_move_) != may_move_;
  const auto note = [&](SubClusterChange& change) {
    if (is_news || change.whole) change.placement_rules = may_move_;
  };
  note(poll.change);
  for (auto& [label, partition] : poll.partitions) note(partition.change);
}

bool has_placement_rules(const Properties& settings) { return rules_may_move(with_placement({}, settings)); }

std::string placement_reply(const Reply& all_settings, const Properties& store) {
  const bool may_move =
      rules_may_move(with_placement(with_placement({}, parse_settings(all_settings)), store));
  return json_object([&](JsonOutput& json) {
    json.key("properties").object([&] {
      json.key("key").text(kRecordedVerdict);
      json.key("value").text(may_move ? "true" : "false");
    });
  });
}

}  // namespace fedq::yarn
