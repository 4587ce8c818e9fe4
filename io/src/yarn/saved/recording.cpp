// A recording is a folder with an index, and a folder of replies for each sub-cluster.
#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include <fmt/core.h>

#include "fedq/io/output.h"
#include "fedq/io/time.h"
#include "fedq/io/yarn/configuration.h"
#include "fedq/io/yarn/records.h"
#include "fedq/io/yarn/saved.h"
#include "fedq/json/output.h"
#include "fedq/json/shared_rules.h"
#include "fedq/model/messages.h"
#include "fedq/model/system_fault.h"

#include "yarn/feed/placement.h"
#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kIndex = "recording.json";
constexpr std::array<std::pair<Topic, std::string_view>, 11> kFiles{{
    {Topic::kClusterInfo, "cluster-info.json"},
    {Topic::kScheduler, "scheduler.json"},
    {Topic::kClusterMetrics, "cluster-metrics.json"},
    {Topic::kQueueBeans, "queue-beans.json"},
    {Topic::kLabelBeans, "partition-beans.json"},
    {Topic::kHealthBeans, "health-beans.json"},
    {Topic::kEventBeans, "event-beans.json"},
    {Topic::kConfiguration, "baseline.json"},
    {Topic::kNodes, "nodes.json"},
    {Topic::kNodeLabels, "node-labels.json"},
    {Topic::kAllSettings, "settings.json"},
}};

/// Percent-encoded, dots too, so that no id can name another folder or the index.
std::string folder_name(std::string_view id) {
  std::string name;
  for (const unsigned char byte : id) {
    const bool is_plain = (byte < 0x80 && std::isalnum(byte) != 0) || byte == '-' || byte == '_';
    name += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return name;
}

/// An empty list does not show what kind of reply it is.
bool lists_nothing(Topic topic, std::string_view body) {
  const auto lacks = [&](std::string_view text) { return body.find(text) == std::string_view::npos; };
  return (topic == Topic::kNodeLabels && lacks("nodeLabelInfo")) ||
         (topic == Topic::kLabelBeans && lacks("name=PartitionQueueMetrics"));
}

class RecordingSource final : public Source {
 public:
  explicit RecordingSource(std::shared_ptr<Source> original) : original_(std::move(original)) {}

  Reply begin_poll(const std::stop_token& stop) override {
    return keep(Topic::kClusterInfo, original_->begin_poll(stop));
  }
  bool has(Topic topic) const override { return original_->has(topic); }
  Reply get(Topic topic, std::string_view target, const std::stop_token& stop) override try {
    // If the next beans cannot be had, older ones must not pass for them.
    if (topic == Topic::kQueueBeans) bodies_.erase(Topic::kLabelBeans);
    return keep(topic, original_->get(topic, target, stop));
  } catch (const Immutable&) {
    has_read_store_ = true;
    throw;
  } catch (const Forbidden&) {
    if (topic == Topic::kQueueBeans) {
      is_jmx_closed_ = true;
      bodies_.erase(topic);
    }
    throw;
  }

  /// Without its queues' beans it would be read back as a sub-cluster that has only REST's numbers.
  bool has_answered() const {
    return bodies_.contains(Topic::kScheduler) &&
           (bodies_.contains(Topic::kQueueBeans) || !has(Topic::kQueueBeans) || is_jmx_closed_);
  }

  /// Reads the store if nothing has yet, as after an audit, and returns whether that worked. Without its
  /// baseline, a sub-cluster would be read back as one that was never rebalanced.
  bool fetch_baseline() try {
    if (has_read_store_) return true;
    Reply tree{bodies_.at(Topic::kScheduler), "the queue tree"};
    if (parse_scheduler_reply(tree).type == "fairScheduler") return true;
    // If the store has given this caller its version, a refusal is a failure and no lack of rights.
    return read_configuration(*this, {}).access != StoreAccess::kHidden ||
           !bodies_.contains(Topic::kConfigurationVersion);
  } catch (const Error&) {
    return false;
  }

  void save(const fs::path& folder) const {
    fs::create_directories(folder);
    for (const auto& [topic, file] : kFiles) {
      if (const auto body = bodies_.find(topic); body != bodies_.end()) {
        write_output(folder / file, [&](std::ostream& out) { out << body->second; });
      } else {
        fs::remove(folder / file);
      }
    }
  }

 private:
  /// The rest of a configuration could hold a secret.
  std::string part_to_keep(Topic topic, const Reply& reply) {
    if (topic == Topic::kConfiguration) return baseline_reply(store_.emplace(parse_properties(reply)));
    if (topic != Topic::kAllSettings) return reply.body;
    // Only a live store has its placement rules.
    const bool has_rules = store_ && has(Topic::kConfigurationVersion);
    return has_rules ? placement_reply(reply, *store_) : fair_preemption_reply(reply);
  }

  Reply keep(Topic topic, Reply reply) {
    std::string body = part_to_keep(topic, reply);
    has_read_store_ |= topic == Topic::kConfiguration;
    bodies_.erase(topic);
    if (!body.empty() && !lists_nothing(topic, body)) bodies_[topic] = std::move(body);
    return reply;
  }

  std::shared_ptr<Source> original_;
  std::map<Topic, std::string> bodies_;
  std::optional<Properties> store_;
  bool has_read_store_ = false;
  bool is_jmx_closed_ = false;
};

/// A sub-cluster that did not answer when the recording was made.
class UnreadSource final : public Source {
 public:
  Reply begin_poll(const std::stop_token& /*stop*/) override {
    throw ClusterError("it could not be read when the recording was made");
  }
  bool has(Topic /*topic*/) const override { return false; }
  Reply get(Topic /*topic*/, std::string_view /*target*/, const std::stop_token& stop) override {
    return begin_poll(stop);
  }
};

/// A sub-cluster that answered, but whose store did not. It can still be audited.
class UnreadStoreSource final : public Source {
 public:
  explicit UnreadStoreSource(std::shared_ptr<Source> saved) : saved_(std::move(saved)) {}

  Reply begin_poll(const std::stop_token& stop) override { return saved_->begin_poll(stop); }
  bool has(Topic topic) const override { return topic == Topic::kConfiguration || saved_->has(topic); }
  Reply get(Topic topic, std::string_view target, const std::stop_token& stop) override {
    if (topic == Topic::kConfiguration)
      throw ClusterError("its scheduler-conf could not be read when the recording was made");
    return saved_->get(topic, target, stop);
  }

 private:
  std::shared_ptr<Source> saved_;
};

}  // namespace

Recording read_recording(const fs::path& folder) {
  if (std::error_code ignored; !fs::exists(folder / kIndex, ignored)) {
    throw InputError(fmt::format("{} is not a recording: it has no {}", printable(folder.string()), kIndex));
  }
  json::Document document(json::Text::read(folder / kIndex));
  const json::Value root = json::object(document.parse());
  json::check_version(root.find("version"));
  const auto [partition, ids, unread, unread_stores, time] =
      root.fields({"partition", "subClusters", "unread", "unreadStores", "time"}, json::OtherKeys::kIgnore);
  Recording recording;
  if (partition) recording.partition = partition.text();
  try {
    if (time) recording.time = parse_time(time.text());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable((folder / kIndex).string()), error.what()));
  }
  for (const json::Value id : root.require(ids, "subClusters").elements()) {
    recording.sources.push_back(
        {std::string(id.text()), saved_source(std::array{folder / folder_name(id.text())})});
  }
  for (const json::Value id : unread_stores.elements()) {
    const auto entry = std::ranges::find(recording.sources, id.text(), &SubClusterSource::id);
    if (entry != recording.sources.end()) entry->source = std::make_shared<UnreadStoreSource>(entry->source);
  }
  for (const json::Value id : unread.elements())
    recording.sources.push_back({std::string(id.text()), std::make_shared<UnreadSource>()});
  return recording;
}

Recorder::Recorder(fs::path folder, Recording original)
    : folder_(std::move(folder)), recording_(std::move(original)) {
  std::error_code ignored;
  const bool is_unused =
      !fs::exists(folder_, ignored) || (fs::is_directory(folder_, ignored) && fs::is_empty(folder_, ignored));
  if (!is_unused && !fs::exists(folder_ / kIndex, ignored)) {
    throw InputError(
        fmt::format("cannot record into {}: it is neither an empty folder nor an earlier recording",
                    printable(folder_.string())));
  }
  for (SubClusterSource& entry : recording_.sources)
    entry.source = std::make_shared<RecordingSource>(entry.source);
}

void Recorder::save(bool allow_partial, std::optional<Time> time) const try {
  std::vector<std::string> ids;
  std::vector<std::string> unread;
  std::vector<std::string> unread_stores;
  for (const SubClusterSource& entry : recording_.sources) {
    auto& source = static_cast<RecordingSource&>(*entry.source);
    if (!source.has_answered()) {
      if (!allow_partial) unread.push_back(entry.id);
      continue;
    }
    if (!source.fetch_baseline()) {
      if (allow_partial) continue;
      unread_stores.push_back(entry.id);
    }
    source.save(folder_ / folder_name(entry.id));
    ids.push_back(entry.id);
  }
  if (ids.empty()) return;
  write_output(folder_ / kIndex, [&](std::ostream& out) {
    JsonOutput json(out);
    json.object([&] {
      json.key("version").integer(1);
      if (recording_.partition) json.key("partition").text(*recording_.partition);
      if (time) json.key("time").text(time_text(*time));
      const auto write_id = [&](const std::string& id) { json.text(id); };
      json.key("subClusters").array(ids, write_id);
      if (!unread.empty()) json.key("unread").array(unread, write_id);
      if (!unread_stores.empty()) json.key("unreadStores").array(unread_stores, write_id);
    });
    json.end_line();
  });
} catch (const fs::filesystem_error& error) {
  throw_system_fault("cannot record into " + printable(error.path1().string()), error.code().value());
}

}  // namespace fedq::yarn
