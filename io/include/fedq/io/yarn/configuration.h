// Where a ResourceManager keeps its scheduler's configuration, and what is in it.
//
// A store that cannot be changed, one that is broken and one behind a gateway all answer with errors. An
// error counts as "there is no store" only on evidence: Hadoop's own words, its settings, or its version.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "fedq/io/yarn/source.h"
#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

inline constexpr std::string_view kConfigurationTarget = "/ws/v1/cluster/scheduler-conf";

enum class StoreAccess : std::uint8_t {
  kOpen,
  /// Its queues cannot be changed by REST, so fedq has left nothing in it.
  kNone,
  /// There may be a store, but this caller is turned away from it.
  kHidden,
};

struct StoredConfiguration {
  StoreAccess access = StoreAccess::kNone;
  /// Empty unless it is open.
  Properties properties;
  /// Why it is hidden.
  std::string refusal;
};

/// Throws a `ClusterError` if there is a store that does not answer, or nothing tells whether there is one.
StoredConfiguration read_configuration(Source& source, const std::stop_token& stop);

/// The properties in a reply of `kConfigurationTarget`. Throws a `ClusterError` if it has none.
Properties parse_properties(const Reply& reply);
/// The body of a PUT to `kConfigurationTarget` that makes these changes.
std::string update_request(std::span<const SettingChange> changes);

/// Empty if the store is of another kind. Throws a `ClusterError` if its limits cannot be read.
std::optional<ZooKeeperStore> read_zookeeper_store(Source& source);

/// Changes with every change to a mutable store. Throws an `Immutable`, or another `ClusterError`.
std::string read_configuration_version(Source& source, const std::stop_token& stop);

/// One of the ResourceManager's own settings, from /conf. Empty if that page does not have it or turns the
/// caller away, which proves nothing. Throws a `ClusterError` on any other failure.
std::optional<std::string> read_setting(Source& source, std::string_view name, const std::stop_token& stop);
/// All of them. Throws a `ClusterError` on any failure.
Properties read_settings(Source& source, const std::stop_token& stop);

/// Whether `yarn.scheduler.fair.preemption` is on. Empty for saved replies without /conf. Throws a
/// `ClusterError` on any failure.
std::optional<bool> read_fair_preemption(Source& source, const std::stop_token& stop);
/// A reply of /conf with nothing left but that setting, since another could hold a secret.
std::string fair_preemption_reply(const Reply& all_settings);

}  // namespace fedq::yarn
