// Where a ResourceManager keeps its scheduler's configuration, and what is in it.
//
// A store that cannot be changed, one that is broken and one behind a gateway all answer with errors. An
// error counts as "there is no store" only on evidence: Hadoop's own words, its settings, or its version.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "fedq/io/yarn/apply.h"
#include "fedq/io/yarn/source.h"

namespace fedq::yarn {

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

/// Changes with every change to a mutable store. Throws an `Immutable`, or another `ClusterError`.
std::string read_configuration_version(Source& source, const std::stop_token& stop);

/// One of the ResourceManager's own settings, from /conf. Empty if that page does not have it or turns the
/// caller away, which proves nothing. Throws a `ClusterError` on any other failure.
std::optional<std::string> read_setting(Source& source, std::string_view name, const std::stop_token& stop);
/// All of them. Throws a `ClusterError` on any failure.
Properties read_settings(Source& source, const std::stop_token& stop);

}  // namespace fedq::yarn
