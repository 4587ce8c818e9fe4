#include "yarn/replies/cluster_replies.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "fedq/json/decimal.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "yarn/replies/reply_parser.h"

namespace fedq::yarn {
namespace {

constexpr std::string_view kHealthTarget = "/jmx?qry=Hadoop:service=ResourceManager,name=ClusterMetrics";
constexpr std::string_view kEventTarget =
    "/jmx?qry=Hadoop:service=ResourceManager,name=GenericEventTypeMetrics*";
constexpr std::string_view kRpcTarget = "/jmx?qry=Hadoop:service=ResourceManager,name=RpcDetailedActivity*";
constexpr std::string_view kEventBean = ",name=GenericEventTypeMetrics";
constexpr std::string_view kCountSuffix = "_event_count";
constexpr std::array<std::string_view, 6> kReshapingEvents{"NODE_ADDED",           "NODE_REMOVED",
                                                           "NODE_RESOURCE_UPDATE", "NODE_LABELS_UPDATE",
                                                           "MANAGE_QUEUE",         "AUTO_QUEUE_DELETION"};

/// An object's plain members.
class FlatObject {
 public:
  std::map<std::string_view, std::string_view> members;

  std::string_view text(std::string_view key) const {
    const auto found = members.find(key);
    return found == members.end() ? std::string_view() : found->second;
  }
  std::optional<std::int64_t> integer(std::string_view key) const { return json::to_integer(text(key)); }
};

/// Every object under one key at the top of a reply.
class FlatObjectVisitor final : public ReplyVisitor {
 public:
  explicit FlatObjectVisitor(std::string_view key) : key_(key) {}

  bool enter(std::string_view key) override {
    if (inside_ || key != key_) return false;
    objects.emplace_back();
    return inside_ = true;
  }
  void leave() override { inside_ = false; }
  void value(std::string_view key, std::string_view text) override {
    if (inside_) objects.back().members[key] = text;
    if (!inside_ && key == "message") complaint = text;
  }

  std::vector<FlatObject> objects;
  /// /jmx reports a failure in a reply with the status 200.
  std::string_view complaint;

 private:
  std::string_view key_;
  bool inside_ = false;
};

std::vector<FlatObject> objects_under(Reply& reply, std::string_view key) {
  FlatObjectVisitor visitor(key);
  visit(reply, visitor);
  if (!visitor.complaint.empty())
    refuse(reply, fmt::format("the reply is an error: {}", in_quotes(visitor.complaint)));
  return std::move(visitor.objects);
}

FlatObject only_object_under(Reply& reply, std::string_view key) {
  std::vector<FlatObject> objects = objects_under(reply, key);
  if (objects.size() != 1) refuse(reply, fmt::format("the reply should hold one {}", key));
  return std::move(objects.front());
}

std::optional<Release> release_of(std::string_view text) {
  Release release{};
  for (int& number : release) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) return std::nullopt;
    text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  }
  return release;
}

/// The mean is 0 until there has been a sample. An unmanaged application master is never launched, so its
/// delay is counted from 1970 and spoils the mean.
std::optional<double> mean(const FlatObject& bean, const std::string& name) {
  constexpr double kLongestBelievableMs = 3'600'000;
  if (bean.integer(name + "NumOps").value_or(0) <= 0) return std::nullopt;
  const std::optional<double> delay = json::to_number(bean.text(name + "AvgTime"));
  return delay >= 0 && delay <= kLongestBelievableMs ? delay : std::nullopt;
}

void note_cluster_bean(const FlatObject& bean, HealthReading& reading) {
  if (!bean.text("name").ends_with(",name=ClusterMetrics")) return;
  Health& health = reading.health;
  health.am_launch_delay_ms = mean(bean, "AMLaunchDelay");
  health.am_register_delay_ms = mean(bean, "AMRegisterDelay");
  for (const auto& [key, text] : bean.members) {
    const std::optional<std::int64_t> number = json::to_integer(text);
    if (!number) continue;
    if (key.ends_with("DispatcherEventQueueSize")) {
      health.event_backlog =
          health.event_backlog.value_or(0) + std::clamp<std::int64_t>(*number, 0, INT32_MAX);
    }
    if (key.starts_with("Capability") || key == "NumActiveNMs") reading.change_counters.emplace(key, *number);
  }
}

void note_event_bean(const FlatObject& bean, HealthReading& reading) {
  const std::string_view name = bean.text("name");
  if (name.find(kEventBean) == std::string_view::npos) return;
  const std::string dispatcher(name.substr(name.find_last_of(". ") + 1));
  for (const auto& [key, text] : bean.members) {
    const std::optional<std::int64_t> count = json::to_integer(text);
    if (!count || !key.ends_with(kCountSuffix)) continue;
    const std::string type(key.substr(0, key.size() - kCountSuffix.size()));
    const double milliseconds = json::to_number(bean.text(type + "_processing_time")).value_or(0);
    reading.health.events.push_back({dispatcher, type, *count, milliseconds / 1000});
    if (dispatcher == "RMAppEventType" && type == "APP_REJECTED") reading.rejections = count;
    if (dispatcher == "SchedulerEventType" &&
        std::ranges::find(kReshapingEvents, type) != kReshapingEvents.end()) {
      reading.change_counters.emplace(type, *count);
    }
  }
}

}  // namespace

RmEpoch read_epoch(Source& source, const std::stop_token& stop) {
  constexpr std::int64_t kLatestMs = 9'000'000'000'000;  // Later times overflow the system clock.
  Reply reply = source.begin_poll(stop);
  RmEpoch epoch{.origin = reply.origin};
  if (reply.body.empty()) return epoch;
  const FlatObject info = only_object_under(reply, "clusterInfo");
  const std::string_view state = info.text("haState");
  if (!state.empty() && state != "ACTIVE") {
    refuse(reply, fmt::format("this ResourceManager is {}, not ACTIVE", printable(state)));
  }
  const std::optional<std::int64_t> started = info.integer("startedOn");
  if (started > 0 && started < kLatestMs) epoch.started_ms = started;
  const std::string_view version = info.text("resourceManagerVersion");
  epoch.release = release_of(version);
  epoch.is_vendor_build = std::ranges::count(version, '.') > 2 || version.find('-') != std::string_view::npos;
  return epoch;
}

HealthReading read_health(Source& source, const std::stop_token& stop) {
  HealthReading reading;
  const auto read = [&](Topic topic, std::string_view target,
                        void (*note)(const FlatObject&, HealthReading&)) {
    if (!source.has(topic)) return;
    try {
      Reply reply = source.get(topic, target, stop);
      for (const FlatObject& bean : objects_under(reply, "beans")) note(bean, reading);
    } catch (const ClusterError& error) {
      if (stop.stop_requested()) throw;
      reading.warnings.push_back(fmt::format("part of its health is unknown: {}", error.what()));
    }
  };
  read(Topic::kHealthBeans, kHealthTarget, note_cluster_bean);
  read(Topic::kEventBeans, kEventTarget, note_event_bean);
  std::ranges::sort(reading.health.events, {},
                    [](const EventCount& event) { return std::tie(event.dispatcher, event.type); });
  return reading;
}

std::optional<std::string> read_refreshes(Source& source, const std::stop_token& stop) try {
  if (!source.has(Topic::kRpcBeans)) return std::nullopt;
  Reply reply = source.get(Topic::kRpcBeans, kRpcTarget, stop);
  std::optional<std::string> counts;
  for (const FlatObject& bean : objects_under(reply, "beans")) {
    if (bean.text("name").find(",name=RpcDetailedActivity") == std::string_view::npos) continue;
    // The administrators' port lists its methods only after its first call.
    if (!counts) counts = "refreshes";
    if (bean.text("RefreshQueuesNumOps").empty()) continue;
    // A refresh that fails is counted by its exception, and may have stopped a queue all the same.
    for (const std::string_view key :
         {"RefreshQueuesNumOps", "YarnExceptionNumOps", "TransitionToActiveNumOps"})
      *counts += fmt::format(" {}", bean.text(key));
  }
  return counts;
} catch (const ClusterError&) {
  if (stop.stop_requested()) throw;
  return std::nullopt;
}

}  // namespace fedq::yarn
