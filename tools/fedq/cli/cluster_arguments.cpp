#include "cluster_arguments.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/model/messages.h"

#include "measure_arguments.h"
#include "rebalance_options.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

std::string without_outer_spaces(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

struct Assignment {
  std::string id;
  std::vector<std::string> items;
};

/// `ID=ITEM[,ITEM]`. A refusal does not repeat the text, which may hold a secret.
Assignment parse_assignment(const std::string& text, const std::string& usage) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || text.find("://") < equals) throw InputError(usage);
  Assignment assignment{.id = without_outer_spaces(text.substr(0, equals))};
  for (std::size_t start = equals + 1; start < text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    if (std::string item = without_outer_spaces(text.substr(start, end - start)); !item.empty()) {
      assignment.items.push_back(std::move(item));
    }
    start = end + 1;
  }
  if (assignment.id.empty() || assignment.items.empty()) throw InputError(usage);
  return assignment;
}

runtime::LiveSubCluster parse_live(const std::string& argument) {
  Assignment given = parse_assignment(argument, "--rm takes ID=URL[,URL], as in --rm east=http://rm1:8088");
  return {std::move(given.id), std::move(given.items)};
}

runtime::SavedReplies parse_saved(const std::string& argument) {
  if (std::error_code ignored; std::filesystem::is_directory(argument, ignored))
    return runtime::RecordingFolder{argument};
  if (argument.find("://") != std::string::npos)
    throw InputError("--from takes files; a URL belongs in --rm");
  const Assignment given = parse_assignment(
      argument, fmt::format("--from takes ID=FILE[,FILE] or a recording's folder, and {} is neither",
                            in_quotes(argument)));
  return runtime::SavedSubCluster{given.id, {given.items.begin(), given.items.end()}};
}

}  // namespace

void ClusterArguments::declare(Arguments& arguments) {
  const yarn::Connection defaults;
  runtime::ConnectionOverrides& connection = given_.connection;
  arguments.texts({"--rm", "ID=URL[,URL]", "A sub-cluster and its ResourceManagers (repeatable)"}, live_);
  arguments.texts(
      {"--from", "ID=FILE[,FILE]", "A sub-cluster's saved replies, or a recording's folder (repeatable)"},
      saved_);
  arguments.text({"--config", "FILE", "The sub-clusters and settings; other options override it"},
                 config_file_);
  arguments.label({"--partition", "LABEL", "Read only this node partition; '' is the default one"},
                  given_.partition);
  arguments.text({"--router", "URL", "Check the sub-clusters' ids against this Router's"}, given_.router);
  arguments.text({"--user", "NAME", "Send this user.name"}, connection.user);
  arguments.flag("--kerberos", "Sign in with the Kerberos ticket cache", connection.kerberos);
  arguments.text({"--keytab", "FILE", "Sign in with this Kerberos keytab"}, connection.keytab);
  arguments.text({"--ca-file", "FILE", "Trust these certificates (PEM), not the system's"},
                 connection.ca_file);
  declare_duration(arguments, "--timeout",
                   with_default("The longest that one request may take", defaults.timeout),
                   connection.timeout);
  declare_size(arguments, "--max-reply-size",
               with_default("The largest reply to take", size_text(defaults.max_reply_size)),
               connection.max_reply_size);
}

void ClusterArguments::declare_fairness(Arguments& arguments) {
  arguments.choice(
      {"--fairness", "MODE", "each, memory or dominant (default: as the ResourceManagers schedule)"},
      {"each", "memory", "dominant"}, fairness_);
}

void ClusterArguments::declare_jmx_cache(Arguments& arguments) {
  declare_duration(arguments, "--jmx-cache",
                   with_default("How long the ResourceManagers cache /jmx", yarn::AuditOptions().jmx_cache),
                   given_.polling.jmx_cache, Zero::kAllowed);
}

void ClusterArguments::declare_state_folder(Arguments& arguments) {
  const std::string folder = fmt::format("~/{}", runtime::kStateFolderInHome);
  arguments.text({"--state-dir", "DIR", with_default("For remembered needs, and apply's backups", folder)},
                 given_.state_folder);
}

void ClusterArguments::declare_polling(Arguments& arguments) {
  const CoordinatorOptions defaults;
  Config::Polling& polling = given_.polling;
  declare_duration(arguments, "--interval",
                   with_default("Between two polls of a sub-cluster", defaults.poll_interval),
                   polling.interval);
  declare_duration(arguments, "--stale-after",
                   with_default("Data of this age is stale", defaults.stale_after), polling.stale_after);
  declare_duration(arguments, "--down-after",
                   with_default("At this age a sub-cluster leaves the solve", defaults.down_after),
                   polling.down_after);
  declare_duration(arguments, "--longest-backoff",
                   with_default("The longest wait after failed polls", defaults.longest_backoff),
                   polling.longest_backoff);
  declare_duration(
      arguments, "--tree-interval",
      with_default("The longest time between two reads of a queue tree", yarn::FeedOptions().tree_period),
      polling.tree_interval, Zero::kAllowed);
}

void ClusterArguments::declare_apply_limits(Arguments& arguments) {
  const yarn::ApplyOptions defaults;
  declare_rebalancing(arguments, defaults.rebalance, given_.rebalancing);
  declare_fraction(
      arguments, "--max-preemptable",
      fmt::format("The most running work that may lose its guarantee, of a sub-cluster (default {})",
                  defaults.max_preemptable),
      given_.max_preemptable);
  declare_duration(arguments, "--cool-down",
                   with_default("The least time since the last rebalancing", defaults.cool_down),
                   given_.cool_down, Zero::kAllowed);
  declare_duration(arguments, "--min-uptime",
                   with_default("How long each ResourceManager must have run", defaults.min_uptime),
                   given_.min_uptime, Zero::kAllowed);
}

runtime::Overrides ClusterArguments::overrides() const {
  runtime::Overrides all = given_;
  all.fairness = parse_fairness(fairness_);
  for (const std::string& argument : live_) all.live.push_back(parse_live(argument));
  for (const std::string& argument : saved_) all.saved.push_back(parse_saved(argument));
  return all;
}

runtime::Cluster ClusterArguments::open(runtime::RememberedNeeds needs) const {
  Config config = config_file_ ? read_config(*config_file_) : Config();
  return runtime::Cluster(std::move(config),
                          {.overrides = overrides(), .needs = needs, .warn = print_warning});
}

void declare_record(Arguments& arguments, std::optional<std::filesystem::path>& folder) {
  arguments.text({"--record", "DIR", "Keep the raw replies in this folder, for --from"}, folder);
}

}  // namespace fedq::cli
