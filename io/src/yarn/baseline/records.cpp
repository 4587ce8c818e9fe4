#include "fedq/io/yarn/records.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/json/decimal.h"
#include "fedq/json/document.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "yarn/replies/reply_document.h"
#include "yarn/store/json_object.h"

namespace fedq::yarn {
namespace {

[[noreturn]] void refuse_damaged(std::string_view name) {
  throw ClusterError(fmt::format("{} is not as fedq wrote it; a backup has its value", printable(name)));
}

QueueRecord parse_record(const std::string& name, const std::string& text) {
  QueueRecord record;
  const ReplyDocument document({text, printable(name)});
  for (const auto& [key, entry] : members_of(document.root())) {
    if (texts_of(entry, "was").size() != 1 || texts_of(entry, "set").size() != 1) refuse_damaged(name);
    record[std::string(key)] = {text_of(entry, "was"), text_of(entry, "set")};
  }
  return record;
}

/// The value of `kPromiseKey` for a record. It stays the same from run to run, so it is written once.
std::string promise_in(const std::string& queue, const std::string& record_text) {
  if (record_text.empty()) return "";
  QueueRecord record = parse_record(property_name(queue, kBaselineKey), record_text);
  std::erase_if(record,
                [](const auto& entry) { return !is_capacity(entry.first) && !is_maximum(entry.first); });
  if (record.empty()) return "";
  return json_object([&](JsonOutput& json) {
    for (const auto& [key, replaced] : record) json.key(key).text(replaced.was);
  });
}

}  // namespace

bool SettingChange::is_record() const { return key == kBaselineKey || key == kRunKey || key == kPromiseKey; }

std::vector<SettingChange> with_promises(std::span<const SettingChange> changes) {
  std::vector<SettingChange> sent;
  for (const SettingChange& change : changes) {
    sent.push_back(change);
    if (change.key != kBaselineKey) continue;
    SettingChange promise{change.queue, std::string(kPromiseKey), promise_in(change.queue, change.before),
                          promise_in(change.queue, change.after)};
    if (promise.before != promise.after) sent.push_back(std::move(promise));
  }
  return sent;
}

std::vector<SettingChange> missing_promises(const Properties& properties,
                                            std::span<const SettingChange> changes) {
  const Properties after = changed(properties, with_promises(changes));
  std::vector<SettingChange> missing;
  for (const auto& [queue, record] : read_records(after)) {
    SettingChange promise{queue, std::string(kPromiseKey), setting(after, queue, kPromiseKey),
                          promise_in(queue, to_text(record))};
    if (promise.before != promise.after) missing.push_back(std::move(promise));
  }
  return missing;
}

Records read_records(const Properties& properties) {
  const std::string suffix = fmt::format(".{}", kBaselineKey);
  Records records;
  for (const auto& [name, text] : properties) {
    if (!name.starts_with(kPropertyPrefix) || !name.ends_with(suffix)) continue;
    records[name.substr(kPropertyPrefix.size(), name.size() - kPropertyPrefix.size() - suffix.size())] =
        parse_record(name, text);
  }
  return records;
}

QueueRecord parse_promise(const std::string& queue, const std::string& text) {
  QueueRecord record;
  const ReplyDocument document({text, printable(property_name(queue, kPromiseKey))});
  for (const auto& [key, was] : members_of(document.root())) record[std::string(key)].was = text_of(was);
  return record;
}

std::string to_text(const QueueRecord& record) {
  if (record.empty()) return "";
  return json_object([&](JsonOutput& json) {
    for (const auto& entry : record) {
      json.key(entry.first).object([&] {
        json.key("was").text(entry.second.was);
        json.key("set").text(entry.second.set);
      });
    }
  });
}

std::string original(const Properties& properties, const Records& records, const std::string& queue,
                     const std::string& key) {
  const auto record = records.find(queue);
  if (record != records.end() && record->second.contains(key)) return record->second.at(key).was;
  return setting(properties, queue, key);
}

std::optional<RaisedFactor> raised_factor(const Properties& properties, const Records& records,
                                          const std::string& queue, const std::string& key) {
  const auto record = records.find(queue);
  if (record == records.end() || !record->second.contains(key)) return std::nullopt;
  const Replaced& replaced = record->second.at(key);
  const auto number = [](const std::string& text) { return json::to_number(json::trimmed(text)); };
  const double of_every_queue = number(setting(properties, "", "user-limit-factor")).value_or(1);
  const RaisedFactor factor{number(replaced.was).value_or(of_every_queue), number(replaced.set).value_or(0)};
  if (factor.promised <= 0 || factor.in_force <= 0 || setting(properties, queue, key) != replaced.set)
    return std::nullopt;
  return factor;
}

std::vector<SettingChange> without_records(const Properties& properties, bool put_back) {
  std::vector<SettingChange> changes;
  const auto change = [&](const std::string& queue, std::string_view key, const std::string& value) {
    std::string before = setting(properties, queue, key);
    if (before != value) changes.push_back({queue, std::string(key), std::move(before), value});
  };
  for (const auto& [queue, record] : read_records(properties)) {
    for (const auto& [key, replaced] : record) {
      if (put_back) change(queue, key, replaced.was);
    }
    change(queue, kBaselineKey, "");
  }
  change("root", kRunKey, "");
  return changes;
}

std::string baseline_reply(const Properties& properties) {
  Properties kept;
  for (const auto& [queue, record] : read_records(properties)) {
    kept[property_name(queue, kBaselineKey)] = to_text(record);
    for (const auto& [key, replaced] : record)
      kept[property_name(queue, key)] = setting(properties, queue, key);
  }
  const bool has_baseline = !kept.empty();
  for (const auto& [name, value] : properties) {
    if (has_baseline && name.starts_with(kPropertyPrefix) &&
        (is_capacity(name) || is_maximum(name) || name == property_name("root", "queues") ||
         name == property_name("", kLegacyModeKey) || name == property_name("", "user-limit-factor"))) {
      kept[name] = value;
    }
    if (name.starts_with(kPropertyPrefix) &&
        (name.ends_with(".priority") || name.ends_with(".ordering-policy")))
      kept[name] = value;
  }
  for (const std::string& name :
       {property_name("", "maximum-applications"), property_name("root", "state")}) {
    if (const auto found = properties.find(name); found != properties.end()) kept.insert(*found);
  }
  if (kept.empty()) return "";
  return json_object([&](JsonOutput& json) {
    json.key("property").array(kept, [&](const auto& property) {
      json.object_on_new_line([&] {
        json.key("name").text(property.first);
        json.key("value").text(property.second);
      });
    });
  });
}

std::vector<SettingChange> edits_since(const Properties& properties, const Records& records) {
  std::vector<SettingChange> edits;
  for (const auto& [queue, record] : records) {
    for (const auto& [key, replaced] : record) {
      std::string now = setting(properties, queue, key);
      if (now != replaced.set) edits.push_back({queue, key, replaced.set, std::move(now)});
    }
  }
  return edits;
}

std::string describe_edit(const SettingChange& edit) {
  const auto shown = [](const std::string& value) { return value.empty() ? "nothing" : in_quotes(value); };
  return fmt::format("someone has changed {} of {} from {}, which fedq wrote, to {}", printable(edit.key),
                     printable(edit.queue), shown(edit.before), shown(edit.after));
}

std::optional<RunRecord> read_run(const Properties& properties) {
  const std::string text = setting(properties, "root", kRunKey);
  if (text.empty()) return std::nullopt;
  const std::string name = property_name("root", kRunKey);
  const ReplyDocument document({text, name});
  const json::Value run = document.root();
  const std::int64_t time = json::to_integer(text_of(run, "time")).value_or(-1);
  if (time < 0) refuse_damaged(name);
  return RunRecord{time, texts_of(run, "members"), texts_of(run, "changed"), texts_of(run, "files"),
                   text_of(run, "owner")};
}

std::string to_text(const RunRecord& run) {
  return json_object([&](JsonOutput& json) {
    const auto write_id = [&](const std::string& id) { json.text(id); };
    json.key("time").integer(run.time_ms);
    json.key("members").array(run.members, write_id);
    json.key("changed").array(run.changed, write_id);
    if (!run.files.empty()) json.key("files").array(run.files, write_id);
    if (!run.owner.empty()) json.key("owner").text(run.owner);
  });
}

}  // namespace fedq::yarn
