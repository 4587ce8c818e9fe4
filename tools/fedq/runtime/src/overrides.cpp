#include "fedq/runtime/overrides.h"

#include <algorithm>

#include "lay_over.h"

namespace fedq::runtime {
namespace {

std::vector<Config::SubCluster> live_entries(const std::vector<LiveSubCluster>& live, const Config& config) {
  std::vector<Config::SubCluster> entries;
  for (const auto& [id, urls] : live) {
    const auto known = std::ranges::find(config.sub_clusters, id, &Config::SubCluster::id);
    const Config::SubCluster unknown{.id = id, .connection = config.connection};
    entries.emplace_back(known != config.sub_clusters.end() ? *known : unknown).urls = urls;
  }
  return entries;
}

void lay_over_connection(yarn::Connection& connection, const ConnectionOverrides& stated) {
  lay_over(connection.user, stated.user);
  lay_over(connection.ca_file, stated.ca_file);
  lay_over(connection.timeout, stated.timeout);
  lay_over(connection.max_reply_size, stated.max_reply_size);
  if (stated.kerberos || stated.keytab) connection.kerberos = true;
}

void lay_over_polling(Config::Polling& polling, const Config::Polling& stated) {
  // The binding fails to compile if a new field is not named here.
  const auto& [interval, stale_after, down_after, longest_backoff, tree_interval, jmx_cache, weight_damping] =
      stated;
  lay_over(polling.interval, interval);
  lay_over(polling.stale_after, stale_after);
  lay_over(polling.down_after, down_after);
  lay_over(polling.longest_backoff, longest_backoff);
  lay_over(polling.tree_interval, tree_interval);
  lay_over(polling.jmx_cache, jmx_cache);
  lay_over(polling.weight_damping, weight_damping);
}

}  // namespace

RebalanceOptions RebalanceOverrides::laid_over(RebalanceOptions options) const {
  lay_over(options.objective, objective);
  lay_over(options.floor, floor);
  lay_over(options.max_step, max_step);
  lay_over(options.epsilon, epsilon);
  lay_over(options.min_gain, min_gain);
  return options;
}

Config Overrides::laid_over(Config config) const {
  if (!live.empty() || !saved.empty()) config.sub_clusters = live_entries(live, config);
  for (Config::SubCluster& entry : config.sub_clusters) lay_over_connection(entry.connection, connection);
  for (Config::SubCluster& entry : config.sub_clusters) {
    if (queue_files.contains(entry.id)) entry.queue_file = queue_files.at(entry.id);
  }
  lay_over_connection(config.connection, connection);
  // Saved replies are read where the cluster cannot be reached.
  if (router || config.sub_clusters.empty()) config.router = router;
  lay_over(config.keytab, connection.keytab);
  if (partition) config.partition = partition;
  lay_over(config.fairness, fairness);
  if (config.partitions) {
    for (auto& [label, own] : *config.partitions) lay_over(own.fairness, fairness);
  }
  lay_over_polling(config.polling, polling);
  lay_over(config.applying.state_folder, state_folder);
  lay_over(config.applying.max_preemptable, max_preemptable);
  lay_over(config.applying.cool_down, cool_down);
  lay_over(config.applying.min_uptime, min_uptime);
  return config;
}

}  // namespace fedq::runtime
