#include "fedq/io/yarn/configuration.h"

#include <map>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "fedq/io/yarn/records.h"
#include "fedq/json/document.h"
#include "fedq/model/messages.h"

#include "yarn/replies/cluster_replies.h"
#include "yarn/replies/reply_document.h"
#include "yarn/replies/reply_parser.h"
#include "yarn/store/json_object.h"
#include "yarn/store/site_settings.h"

namespace fedq::yarn {
namespace {

constexpr std::string_view kFairPreemptionSetting = "yarn.scheduler.fair.preemption";

/// `GET scheduler-conf` came with Hadoop 2.10.0, 3.0.4 and 3.1.2. Without it, fedq cannot have applied.
bool predates_the_page(Source& source, std::string_view failure, const std::stop_token& stop) {
  const RmEpoch epoch = read_epoch(source, stop);
  const std::optional<Release>& release = epoch.release;
  // A vendor may have added the page to a release that has the store, which came with 2.9.
  const bool may_be_added = epoch.is_vendor_build && release >= Release{2, 9, 0};
  // That is Hadoop's own answer to a GET of a page that takes only PUT.
  if (may_be_added && failure.find("(WebApplicationException)") == std::string_view::npos) return false;
  return release &&
         (release < Release{2, 10, 0} || (release >= Release{3, 0, 0} && release < Release{3, 0, 4}) ||
          (release >= Release{3, 1, 0} && release < Release{3, 1, 2}));
}

std::optional<std::string> find_setting(json::Value object, std::string_view name) {
  if (text_of(object, "key") == name) return std::string(json::trimmed(text_of(object, "value")));
  for (const auto& [key, member] : members_of(object)) {
    if (std::optional<std::string> value = find_setting(member, name)) return value;
  }
  return std::nullopt;
}

bool is_fair_preemption_on(const Reply& all_settings) {
  return equal_ignoring_case(json::trimmed(parse_settings(all_settings)[std::string(kFairPreemptionSetting)]),
                             "true");
}

void write_queue_update(JsonOutput& json, const std::string& queue,
                        const std::vector<SettingChange>& changes) {
  json.key("queue-name").text(queue);
  json.key("params").object([&] {
    json.key("entry").array(changes, [&](const SettingChange& change) {
      json.object([&] {
        json.key("key").text(change.key);
        json.key("value").text(change.after);
      });
    });
  });
}

}  // namespace

Properties parse_properties(const Reply& reply) {
  Properties properties;
  const ReplyDocument document(reply);
  for (const json::Value entry : values_of(document.unwrapped("configuration"), "property")) {
    std::string value = text_of(entry, "value");
    if (!value.empty()) properties[text_of(entry, "name")] = std::move(value);
  }
  if (properties.empty()) refuse(reply, "the reply lists no property");
  return properties;
}

std::string update_request(std::span<const SettingChange> changes) {
  std::map<std::string, std::vector<SettingChange>> by_queue;
  for (const SettingChange& change : with_promises(changes)) by_queue[change.queue].push_back(change);
  return json_object([&](JsonOutput& json) {
    json.key("update-queue").array(by_queue, [&](const auto& entry) {
      json.object([&] { write_queue_update(json, entry.first, entry.second); });
    });
  });
}

StoredConfiguration read_configuration(Source& source, const std::stop_token& stop) {
  if (!source.has(Topic::kConfiguration)) return {};
  try {
    return {StoreAccess::kOpen,
            parse_properties(source.get(Topic::kConfiguration, kConfigurationTarget, stop))};
  } catch (const Immutable&) {
    return {};
  } catch (const ClusterError& error) {
    if (stop.stop_requested()) throw;
    if (predates_the_page(source, error.what(), stop)) return {};
    // Hadoop denies the page to all but administrators, and then /conf can only spare a warning.
    const bool is_denied = dynamic_cast<const AccessDenied*>(&error) != nullptr;
    std::optional<std::string> store;
    try {
      store = read_setting(source, kStoreSetting, stop);
    } catch (const ClusterError& other) {
      if (!is_denied || stop.stop_requested())
        throw ClusterError(fmt::format("{}; {}", error.what(), other.what()));
    }
    if (store == "file") return {};
    // A gateway may pass on neither the page nor /conf.
    const bool is_hidden = is_denied || (dynamic_cast<const TurnedAway*>(&error) != nullptr && !store);
    if (!is_hidden) throw;
    return {.access = StoreAccess::kHidden, .refusal = error.what()};
  }
}

std::string read_configuration_version(Source& source, const std::stop_token& stop) {
  const Reply reply =
      source.get(Topic::kConfigurationVersion, fmt::format("{}/version", kConfigurationTarget), stop);
  std::string version = text_of(ReplyDocument(reply).unwrapped("configversion"), "versionID");
  if (version.empty()) refuse(reply, "the reply has no versionID");
  return version;
}

std::optional<std::string> read_setting(Source& source, std::string_view name, const std::stop_token& stop) {
  if (!source.has(Topic::kSettings)) return std::nullopt;
  try {
    // Old releases ignore the name and send all settings, as XML unless the query says otherwise.
    const std::string target = fmt::format("/conf?name={}&format=json", name);
    return find_setting(ReplyDocument(source.get(Topic::kSettings, target, stop)).root(), name);
  } catch (const TurnedAway&) {
    return std::nullopt;
  }
}

Properties parse_settings(const Reply& reply) {
  Properties settings;
  const ReplyDocument document(reply);
  for (const json::Value entry : values_of(document.root(), "properties"))
    settings[text_of(entry, "key")] = text_of(entry, "value");
  if (document.root().find("properties").is_absent()) refuse(reply, "the reply has no list of settings");
  return settings;
}

Properties read_settings(Source& source, const std::stop_token& stop) {
  Properties settings = parse_settings(source.get(Topic::kSettings, "/conf", stop));
  if (settings.empty()) throw ClusterError("/conf lists no setting");
  return settings;
}

std::optional<bool> read_fair_preemption(Source& source, const std::stop_token& stop) {
  if (!source.has(Topic::kAllSettings)) return std::nullopt;
  // Asked for by name, a setting that is not set answers 404, as a gateway that hides the page does.
  return is_fair_preemption_on(source.get(Topic::kAllSettings, "/conf?format=json", stop));
}

std::string fair_preemption_reply(const Reply& all_settings) {
  return json_object([&](JsonOutput& json) {
    json.key("properties").object([&] {
      json.key("key").text(kFairPreemptionSetting);
      json.key("value").text(is_fair_preemption_on(all_settings) ? "true" : "false");
    });
  });
}

}  // namespace fedq::yarn
