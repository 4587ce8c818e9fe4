#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "fedq/io/yarn/saved.h"
#include "fedq/json/document.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "file_kind.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;

/// Just enough of a reply to tell what it is.
struct ReplyOutline : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ReplyOutline> {
  std::set<std::string, std::less<>> top_keys;
  std::vector<std::string> bean_names;
  std::string ha_state;
  int depth = 0;
  std::string key;

  // RapidJSON calls these.
  bool StartObject() { return ++depth > 0; }
  bool EndObject(rapidjson::SizeType /*members*/) { return --depth >= 0; }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key.assign(text, size);
    if (depth == 1) top_keys.insert(key);
    return true;
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (depth == 2 && key == "name") bean_names.emplace_back(text, size);
    if (depth == 2 && key == "haState") ha_state.assign(text, size);
    return true;
  }
};

ReplyOutline outline_of(const Reply& reply) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", reply.origin, cause));
  };
  const std::size_t first = reply.body.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) throw refusal("is empty, but should hold a ResourceManager's reply");
  if (reply.body[first] == '<') {
    throw refusal("is XML or HTML, not JSON; save it with curl -H 'Accept: application/json'");
  }
  if (reply.body.starts_with("HTTP/")) throw refusal("begins with HTTP headers; save the body alone");
  if (reply.body.starts_with("This is standby RM")) throw refusal("comes from a standby ResourceManager");

  constexpr unsigned kOutlineFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
  ReplyOutline outline;
  rapidjson::StringStream stream(reply.body.c_str());
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kOutlineFlags>(stream, outline);
  const std::size_t stop = std::min(result.IsError() ? result.Offset() : stream.Tell(), reply.body.size());
  if (!result.IsError() && stop == reply.body.size()) return outline;
  if (stop == reply.body.size()) throw refusal("is cut off: the file ends in the middle of its JSON");
  const std::string_view before = std::string_view(reply.body).substr(0, stop);
  throw InputError(
      fmt::format("{}:{}: not valid JSON at column {}: {}", reply.origin,
                  1 + std::ranges::count(before, '\n'), stop - before.rfind('\n'),
                  result.IsError() ? rapidjson::GetParseError_En(result.Code()) : "a zero byte"));
}

std::optional<Topic> topic_of_bean(std::string_view name) {
  const auto is = [&](std::string_view kind) {
    return name.starts_with("Hadoop:") && name.find(kind) != std::string_view::npos;
  };
  if (is("name=QueueMetrics,") || is("name=PartitionQueueMetrics,")) return Topic::kQueueBeans;
  if (is("name=ClusterMetrics")) return Topic::kHealthBeans;
  if (is("name=GenericEventTypeMetrics")) return Topic::kEventBeans;
  return std::nullopt;
}

/// Both are `{"beans": […]}`, and neither list is empty.
void append_beans(Reply& reply, const Reply& more) {
  reply.body.erase(reply.body.rfind(']'));
  reply.body.append(",").append(more.body, more.body.find('[') + 1);
  reply.origin += " and " + more.origin;
}

std::vector<fs::path> json_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (!is_hidden && equal_ignoring_case(entry.path().extension().string(), ".json")) files.push_back(entry);
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("{}: {}", printable(folder.string()), error ? error.message() : "holds no .json file"));
  }
  std::ranges::sort(files);
  return files;
}

class SavedSource final : public Source {
 public:
  void add(const fs::path& file) {
    const json::Text text = json::Text::read(file);
    const Reply reply{{text.data(), text.size()}, text.source_name()};
    const KindCheck check(FileKind::kReply, reply.body, reply.origin);
    const ReplyOutline outline = check.run([&] { return outline_of(reply); });
    if (outline.top_keys.contains("beans")) return add_beans(reply, outline);

    const Topic topic = check.run([&] { return topic_of(reply, outline); });
    if (topic == Topic::kClusterInfo && !outline.ha_state.empty() && outline.ha_state != "ACTIVE") {
      throw InputError(fmt::format("{}: this ResourceManager was {}; save the replies of the active one",
                                   reply.origin, printable(outline.ha_state)));
    }
    if (const auto [known, is_new] = replies_.emplace(topic, reply); !is_new) {
      throw InputError(fmt::format("{} and {} are the same kind of reply; a sub-cluster takes one of each",
                                   known->second.origin, reply.origin));
    }
  }

  Reply begin_poll(const std::stop_token& stop) override {
    return has(Topic::kClusterInfo) ? get(Topic::kClusterInfo, "", stop) : Reply{};
  }
  bool has(Topic topic) const override { return replies_.contains(topic); }
  Reply get(Topic topic, std::string_view target, const std::stop_token& /*stop*/) override {
    if (!has(topic)) throw ClusterError(fmt::format("the reply to {} was not saved", printable(target)));
    return replies_.at(topic);
  }

 private:
  static Topic topic_of(const Reply& reply, const ReplyOutline& outline) {
    const auto has_key = [&](std::string_view key) { return outline.top_keys.contains(key); };
    if (has_key("scheduler")) return Topic::kScheduler;
    if (has_key("clusterMetrics")) return Topic::kClusterMetrics;
    if (has_key("clusterInfo")) return Topic::kClusterInfo;
    if (has_key("versionID") || has_key("configversion")) return Topic::kConfigurationVersion;
    if (has_key("property") || has_key("configuration")) return Topic::kConfiguration;
    if (has_key("properties")) return Topic::kAllSettings;
    if (has_key("nodes")) return Topic::kNodes;
    if (has_key("nodeLabelInfo") || has_key("nodeLabelsInfo")) return Topic::kNodeLabels;
    if (has_key("RemoteException"))
      throw InputError(reply.origin + ": holds an error from the server, not data");
    if (has_key("subClusters")) {
      throw InputError(reply.origin +
                       ": is a scenario, a config or a whole recording, not one sub-cluster's reply");
    }
    throw InputError(reply.origin +
                     ": is not a reply from /jmx, /conf or /ws/v1/cluster/scheduler, metrics, nodes, info, "
                     "get-node-labels or scheduler-conf");
  }

  void add_beans(const Reply& reply, const ReplyOutline& outline) {
    std::set<Topic> topics;
    for (const std::string& name : outline.bean_names) {
      const std::optional<Topic> topic = topic_of_bean(name);
      if (!topic) continue;
      topics.insert(*topic);
      if (const auto [known, is_new] = file_of_bean_.emplace(name, reply.origin); !is_new) {
        throw InputError(fmt::format("{} and {} both hold the bean {}; keep one", known->second, reply.origin,
                                     in_quotes(name)));
      }
    }
    if (topics.empty() && !outline.bean_names.empty()) {
      throw InputError(reply.origin + ": holds none of a ResourceManager's queue or cluster beans");
    }
    for (const Topic topic : topics) {
      if (const auto [known, is_new] = replies_.emplace(topic, reply); !is_new)
        append_beans(known->second, reply);
    }
  }

  std::map<Topic, Reply> replies_;
  std::unordered_map<std::string, std::string> file_of_bean_;
};

}  // namespace

std::shared_ptr<Source> saved_source(std::span<const fs::path> paths) {
  auto source = std::make_shared<SavedSource>();
  for (const fs::path& path : paths) {
    std::error_code ignored;
    for (const fs::path& file : fs::is_directory(path, ignored) ? json_files_in(path) : std::vector{path}) {
      source->add(file);
    }
  }
  if (!source->has(Topic::kScheduler)) {
    throw InputError("the queue tree is missing: add the reply from /ws/v1/cluster/scheduler");
  }
  return source;
}

}  // namespace fedq::yarn
