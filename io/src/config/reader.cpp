#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/config.h"
#include "fedq/json/shared_rules.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/messages.h"

#include "config/additions.h"
#include "file_kind.h"
#include "scenario/global_section.h"

namespace fedq {
namespace {

using json::Value;
using std::chrono::milliseconds;

/// Refusals quote the value, so whatever looks like a secret is refused first, without it.
void refuse_secrets(Value value, bool is_url = false) {
  if (json::is_remark(value.key()) || equal_ignoring_case(value.key(), "global")) return;
  const auto mentions = [&](std::string_view word) {
    const auto same = [](char left, char right) { return equal_ignoring_case({&left, 1}, {&right, 1}); };
    const std::string_view key = value.key();
    return std::search(key.begin(), key.end(), word.begin(), word.end(), same) != key.end();
  };
  if (mentions("passw") || mentions("secret") || mentions("token")) {
    throw InputError(value.place() + ": a config holds no secrets; fedq signs in with user.name or Kerberos");
  }
  is_url = is_url || mentions("url") || equal_ignoring_case(value.key(), "router");
  if (value.is_object() || value.is_array()) {
    for (const Value inner : value.is_object() ? value.members() : value.elements())
      refuse_secrets(inner, is_url);
  } else if (value.type() == json::Type::kString && value.key() != "$schema" &&
             (is_url || value.text().find("://") != std::string_view::npos)) {
    try {
      yarn::check_url(value.text());
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", value.place(), error.what()));
    }
  }
}

std::string read_text(Value value) {
  if (!value) return {};
  if (escaped(value.text()) != value.text()) value.refuse("expected UTF-8 text without control characters");
  return std::string(value.text());
}

std::optional<milliseconds> read_duration(Value value) {
  if (!value) return std::nullopt;
  const std::string_view text = value.text();
  return value.blame([&] { return parse_duration(text); });
}

std::optional<milliseconds> read_positive_duration(Value value) {
  const auto duration = read_duration(value);
  if (duration == milliseconds(0)) value.refuse("this time must be above 0");
  return duration;
}

Config::Polling read_polling(Value section) {
  const auto [interval, stale_after, down_after, longest_backoff, tree_interval, jmx_cache, weight_damping] =
      section.fields({"interval", "staleAfter", "downAfter", "longestBackoff", "treeInterval", "jmxCache",
                      "weightDamping"});
  const Config::Polling polling{.interval = read_positive_duration(interval),
                                .stale_after = read_positive_duration(stale_after),
                                .down_after = read_positive_duration(down_after),
                                .longest_backoff = read_positive_duration(longest_backoff),
                                .tree_interval = read_duration(tree_interval),
                                .jmx_cache = read_duration(jmx_cache),
                                .weight_damping = read_duration(weight_damping)};
  if (polling.down_after && polling.down_after < polling.stale_after) {
    down_after.refuse("a sub-cluster cannot be down before it is stale; see staleAfter");
  }
  return polling;
}

std::vector<Authority> read_allowed_hosts(Value list) {
  std::vector<Authority> hosts;
  const auto add = [&](Value host) {
    const std::string_view text = host.text();
    hosts.push_back(host.blame([&] { return parse_authority(text); }));
  };
  if (list && !list.is_array()) {
    add(list);
  } else {
    for (const Value host : list.elements()) add(host);
  }
  return hosts;
}

std::vector<std::string> read_queue_paths(Value list) {
  std::vector<std::string> paths;
  const auto add = [&](Value value) {
    const std::string& path = paths.emplace_back(read_text(value));
    if ((path != "root" && !path.starts_with("root.")) || path.ends_with('.') ||
        path.find("..") != std::string::npos)
      value.refuse("expected a queue's whole path, such as \"root.users\"");
  };
  if (!list.is_array()) {
    add(list);
  } else {
    for (const Value path : list.elements()) add(path);
  }
  return paths;
}

/// A label inherits whichever of these two it does not state, so null could take nothing back.
void refuse_null_rules(Value queues) {
  for (const Value queue : queues.elements()) {
    if (const Value allowed = queue.find("allowed"); allowed.is_null())
      allowed.refuse("to allow more in this partition than the top level does, list the sub-clusters");
    if (const Value needs = queue.find("needs"); needs.is_null())
      needs.refuse("to need nothing in this partition, write []");
    refuse_null_rules(queue.find("children"));
  }
}

class ConfigReader {
 public:
  ConfigReader(json::Text text, std::filesystem::path folder)
      : document_(std::make_shared<json::Document>(std::move(text))), folder_(std::move(folder)) {}

  Config read() && {
    const Value root = document_->parse();
    refuse_secrets(root);
    if (!root.is_object())
      root.refuse("a config is an object, such as {\"version\": 1, \"subClusters\": […]}");
    json::check_version(root.find("version"));
    const auto [version, name, partition, fairness, connection, polling, apply, service, sub_clusters, router,
                global, partitions, schema] =
        root.fields({"version", "name", "partition", "fairness", "connection", "polling", "apply", "service",
                     "subClusters", "router", "global", "partitions", "$schema"});
    config_.name = read_text(name);
    if (partition) config_.partition = read_text(partition);
    if (fairness) config_.fairness = json::read_fairness(fairness);
    config_.keytab = read_path(connection.find("keytab"));
    config_.connection = read_connection(connection, {.kerberos = !config_.keytab.empty()});
    config_.polling = read_polling(polling);
    config_.applying = read_applying(apply);
    config_.allowed_hosts = read_allowed_hosts(service.fields({"allowedHosts"})[0]);
    for (const Value entry : sub_clusters.elements()) read_sub_cluster(json::object(entry));
    if (router) config_.router = read_url(router);
    check_global(global);
    if (partitions) read_partitions(partitions);
    keep_additions(global);
    return std::move(config_);
  }

 private:
  void read_partitions(Value list) {
    std::map<std::string, Config::Partition>& partitions = config_.partitions.emplace();
    for (const Value entry : list.elements()) {
      const auto [name, fairness, global] = json::object(entry).fields({"partition", "fairness", "global"});
      const std::string label = read_text(entry.require(name, "partition"));
      if (label.empty()) name.refuse("the default partition's settings go at the top level");
      if (partitions.contains(label)) name.refuse("this partition is repeated");
      partitions[label] = {fairness ? std::optional(json::read_fairness(fairness)) : std::nullopt};
      check_global(global);
      if (!global) continue;
      refuse_null_rules(global.find("queues"));
      global_of_partition_[label] = global;
    }
  }

  void keep_additions(Value global) {
    if (!global && global_of_partition_.empty() && marked_.empty() && config_.auto_create.empty()) return;
    const auto additions = std::make_shared<const ConfigAdditions>(
        ConfigAdditions{document_, global, global_of_partition_, marked_, config_.auto_create});
    config_.finish = std::bind_front(&ConfigAdditions::add_to_top_level, additions);
    config_.finish_partition = std::bind_front(&ConfigAdditions::add_to_label, additions);
  }

  std::filesystem::path read_path(Value value) const {
    const std::string path = read_text(value);
    return path.empty() ? std::filesystem::path() : folder_ / path;
  }

  Config::Applying read_applying(Value section) const {
    const auto [state_dir, max_step, max_preemptable, cool_down, min_uptime, min_gain] =
        section.fields({"stateDir", "maxStep", "maxPreemptable", "coolDown", "minUptime", "minGain"});
    const auto fraction = [](Value value) -> std::optional<double> {
      if (!value) return std::nullopt;
      if (value.number() < 0 || value.number() > 1)
        value.refuse("expected a fraction from 0 to 1, such as 0.1");
      return value.number();
    };
    return {read_path(state_dir),     fraction(max_step),        fraction(max_preemptable),
            read_duration(cool_down), read_duration(min_uptime), fraction(min_gain)};
  }

  /// Null takes a shared user or CA file back.
  yarn::Connection read_connection(Value section, yarn::Connection connection) const {
    const auto [user, kerberos, keytab, ca_file, connect_timeout, timeout, max_reply_size] =
        section.fields({"user", "kerberos", "keytab", "caFile", "connectTimeout", "timeout", "maxReplySize"});
    if (!user.is_absent()) connection.user = read_text(user);
    if (kerberos) connection.kerberos = kerberos.boolean();
    if (!ca_file.is_absent()) connection.ca_file = read_path(ca_file);
    connection.connect_timeout = read_positive_duration(connect_timeout).value_or(connection.connect_timeout);
    connection.timeout = read_positive_duration(timeout).value_or(connection.timeout);
    if (const Value size = max_reply_size) {
      const std::string_view text = size.text();
      connection.max_reply_size = size.blame([&] { return parse_size(text); });
    }
    return connection;
  }

  void read_sub_cluster(Value entry) {
    if (entry.find("capacity")) entry.refuse("this is a scenario's sub-cluster; a config's has \"urls\"");
    const auto [id, urls, connection, frozen, draining, auto_create, queue_file] =
        entry.fields({"id", "urls", "connection", "frozen", "draining", "autoCreate", "queueFile"});
    const std::string name(entry.require(id, "id").text());
    entry.find("id").blame([&] { trial_.add_sub_cluster(name); });
    if (const Value keytab = connection.find("keytab")) {
      keytab.refuse("one keytab serves all sub-clusters; move it to the top-level \"connection\"");
    }
    config_.sub_clusters.push_back(
        {name, read_urls(entry.require(urls, "urls")), read_connection(connection, config_.connection)});
    const SubCluster marks{{.frozen = frozen && frozen.boolean(), .draining = draining && draining.boolean()},
                           name};
    config_.sub_clusters.back().frozen = marks.frozen;
    config_.sub_clusters.back().queue_file = read_path(queue_file);
    if (marks.frozen || marks.draining) marked_.push_back(marks);
    if (auto_create) config_.auto_create[name] = read_queue_paths(auto_create);
  }

  /// `refuse_secrets` has checked every string here.
  static std::string read_url(Value url) {
    if (url.type() != json::Type::kString) url.refuse("expected a URL, such as \"http://host:8088\"");
    return std::string(url.text());
  }

  static std::vector<std::string> read_urls(Value list) {
    if (!list.is_array()) return {read_url(list)};
    std::vector<std::string> urls;
    for (const Value url : list.elements()) urls.push_back(read_url(url));
    if (urls.empty()) list.refuse("a sub-cluster needs the URL of at least one ResourceManager");
    return urls;
  }

  /// No queue is known yet, so every entry is tried out on one stand-in.
  void check_global(Value global) {
    FederationBuilder builder;
    const CellEditor queue = builder.add_sub_cluster("any").add_queue("any");
    const auto stand_in = [&](GlobalEditor /*parent*/, Value name) {
      const std::string_view text = name.text();
      if (text != QueueTree::kSelf) name.blame([&] { queue.queue(text); });
      return builder.global_queue("any");
    };
    const auto check_id = [&](Value id) {
      const std::string_view text = id.text();
      if (!config_.sub_clusters.empty()) id.blame([&] { trial_.sub_cluster(text); });
      return false;
    };
    scenario::ResourceMaps maps(builder);
    scenario::read_global_section(global, maps, {stand_in, check_id});
  }

  std::shared_ptr<json::Document> document_;
  std::filesystem::path folder_;
  Config config_;
  std::vector<SubCluster> marked_;
  std::map<std::string, Value> global_of_partition_;
  FederationBuilder trial_;  ///< Holds ids to the rules of a federation.
};

Config config_in(json::Text text, const std::filesystem::path& folder) {
  const KindCheck check(FileKind::kConfig, {text.data(), text.size()}, text.source_name());
  return check.run([&] { return ConfigReader(std::move(text), folder).read(); });
}

}  // namespace

Config read_config(const std::filesystem::path& path) {
  return config_in(json::Text::read(path), path.parent_path());
}

Config parse_config(std::string_view text, std::string_view source_name) {
  return config_in(json::Text::copy(text, source_name), {});
}

}  // namespace fedq
