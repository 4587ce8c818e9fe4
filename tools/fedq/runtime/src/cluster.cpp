#include "fedq/runtime/cluster.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/yarn/live.h"
#include "fedq/io/yarn/saved.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/messages.h"

#include "lay_over.h"
#include "needs_keeper.h"

namespace fedq::runtime {
namespace {

template <typename Open>
yarn::SubClusterSource open_source(const std::string& id, const Open& open) {
  try {
    return {id, open()};
  } catch (const InputError& error) {
    throw InputError(fmt::format("sub-cluster {}: {}", printable(id), error.what()));
  }
}

yarn::SubClusterSource connect_to(const Config::SubCluster& entry) {
  return open_source(entry.id, [&] { return yarn::live_source(entry.urls, entry.connection); });
}

std::filesystem::path folder_in_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string joined_sentences(const std::vector<SnapshotError::Failure>& failures) {
  std::string text;
  for (const SnapshotError::Failure& failure : failures)
    text += (text.empty() ? "" : "; ") + failure.sentence;
  return text;
}

}  // namespace

SnapshotError::SnapshotError(std::vector<Failure> failures, bool others_were_read)
    : ClusterError(joined_sentences(failures)),
      failures_(std::move(failures)),
      others_were_read_(others_were_read) {}

Cluster::Cluster(Config config, const ClusterOptions& options)
    : overrides_(options.overrides), config_(overrides_.laid_over(std::move(config))) {
  if (options.keytab_in_use && config_.keytab != *options.keytab_in_use) {
    throw InputError("another keytab needs a restart, unless it replaces the old file");
  }
  if (!config_.keytab.empty() && !config_.sub_clusters.empty()) yarn::use_keytab(config_.keytab);
  for (const Config::SubCluster& entry : config_.sub_clusters) sources_.push_back(connect_to(entry));
  for (const SavedReplies& saved : overrides_.saved) add_saved(saved);
  if (sources_.empty()) {
    throw InputError(
        "no sub-cluster to read: give --rm ID=URL, --from ID=FILE, or a --config with subClusters");
  }
  // The builder refuses an id that is repeated or that no federation may have.
  FederationBuilder builder;
  for (const yarn::SubClusterSource& source : sources_) builder.add_sub_cluster(source.id);
  needs_ = open_needs(options);
}

void Cluster::add_saved(const SavedReplies& saved) {
  if (const auto* const one = std::get_if<SavedSubCluster>(&saved)) {
    sources_.push_back(open_source(one->id, [&] { return yarn::saved_source(one->files); }));
    return;
  }
  const std::filesystem::path& folder = std::get<RecordingFolder>(saved).path;
  const yarn::Recording recording = yarn::read_recording(folder);
  const bool partition_is_chosen = config_.partition || !sources_.empty();
  if (partition_is_chosen && recording.partition.value_or("") != config_.partition.value_or("")) {
    throw InputError(fmt::format("{} is a recording of the partition {}, not of {}",
                                 printable(folder.string()), in_quotes(recording.partition.value_or("")),
                                 in_quotes(config_.partition.value_or(""))));
  }
  config_.partition = recording.partition;
  sources_.insert(sources_.end(), recording.sources.begin(), recording.sources.end());
}

std::shared_ptr<NeedsMemory> Cluster::open_needs(const ClusterOptions& options) const {
  if (options.needs == RememberedNeeds::kIgnore || !is_all_live()) return nullptr;
  const std::filesystem::path folder = state_folder();
  if (folder.empty()) {
    options.warn("there is no home folder to remember the queues' needs in; give --state-dir");
    return nullptr;
  }
  std::vector<std::string> urls;
  for (const Config::SubCluster& entry : config_.sub_clusters)
    urls.insert(urls.end(), entry.urls.begin(), entry.urls.end());
  const NeedsFile file(folder, std::move(urls), config_.partition.value_or(""));
  return options.needs == RememberedNeeds::kReadOnly ? recall_needs(file, options.warn)
                                                     : keep_needs(file, options.warn);
}

Cluster Cluster::with_own_connections() const {
  Cluster copy = *this;
  std::ranges::transform(config_.sub_clusters, copy.sources_.begin(), connect_to);
  return copy;
}

Federation Cluster::snapshot(const SnapshotOptions& options) const {
  std::optional<yarn::Recorder> recorder;
  if (options.record_folder)
    recorder.emplace(*options.record_folder, yarn::Recording{config_.partition, sources_});
  const auto feeds = yarn::make_feeds(recorder ? recorder->sources() : sources_, feed_options());
  const Snapshot taken = take_snapshot(feeds, federation_settings());
  if (recorder) recorder->save(options.allow_partial);

  std::vector<SnapshotError::Failure> failures;
  for (const Snapshot::Reading& reading : taken.readings) {
    if (!reading.error) continue;
    failures.push_back({fmt::format("cannot read sub-cluster {}: {}", reading.sub_cluster, *reading.error),
                        reading.bad_input || !is_live(reading.sub_cluster)});
  }
  if (taken.federation && (failures.empty() || options.allow_partial)) return *taken.federation;
  throw SnapshotError(std::move(failures), taken.federation.has_value());
}

yarn::Audit Cluster::audit(const std::optional<std::filesystem::path>& record_folder,
                           const std::stop_token& stop) const {
  yarn::AuditOptions options{.partition = config_.partition, .auto_create = config_.auto_create};
  lay_over(options.jmx_cache, config_.polling.jmx_cache);
  if (config_.sub_clusters.empty()) options.jmx_cache = {};  // Files say the same however long one waits.
  if (!record_folder) return yarn::audit(sources_, options, stop);

  const yarn::Recorder recorder(*record_folder, {config_.partition, sources_});
  yarn::Audit result = yarn::audit(recorder.sources(), options, stop);
  recorder.save();
  return result;
}

std::unique_ptr<Coordinator> Cluster::start_coordinator() const {
  return std::make_unique<Coordinator>(yarn::make_feeds(sources_, feed_options()), coordinator_options());
}

bool Cluster::is_live(const std::string& sub_cluster) const {
  return std::ranges::count(config_.sub_clusters, sub_cluster, &Config::SubCluster::id) > 0;
}

std::filesystem::path Cluster::state_folder() const {
  if (!config_.applying.state_folder.empty()) return config_.applying.state_folder;
  if (const auto state = folder_in_variable("XDG_STATE_HOME"); state.is_absolute()) return state / "fedq";
  if (const auto home = folder_in_variable("HOME"); home.is_absolute()) return home / kStateFolderInHome;
  return {};
}

yarn::FeedOptions Cluster::feed_options() const {
  yarn::FeedOptions options{.partition = config_.partition};
  lay_over(options.tree_period, config_.polling.tree_interval);
  return options;
}

FederationSettings Cluster::federation_settings() const {
  return {.name = config_.name,
          .partition = config_.partition.value_or(""),
          .fairness = config_.fairness,
          .finish = config_.finish,
          .needs = needs_,
          .finish_partition = config_.finish_partition};
}

CoordinatorOptions Cluster::coordinator_options() const {
  const Config::Polling& polling = config_.polling;
  CoordinatorOptions options{.federation = federation_settings(), .solve = {.threads = overrides_.threads}};
  lay_over(options.poll_interval, polling.interval);
  lay_over(options.longest_backoff, polling.longest_backoff);
  lay_over(options.weight_damping, polling.weight_damping);
  // The defaults give way to what is stated: slow polling alone must not make every sub-cluster stale.
  options.stale_after =
      polling.stale_after.value_or(std::max(options.stale_after, 3 * options.poll_interval));
  options.down_after = polling.down_after.value_or(std::max(options.down_after, 2 * options.stale_after));
  if (!polling.stale_after) options.stale_after = std::min(options.stale_after, options.down_after);
  return options;
}

}  // namespace fedq::runtime
