// Finds out whether two sub-clusters are one ResourceManager, or one HA pair, under two names.
#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <string>

#include "fedq/io/config.h"
#include "fedq/io/yarn/feed.h"

#include "identity/member.h"

namespace fedq::runtime {

enum class Kinship : std::uint8_t {
  kDistinct,
  kSameRm,
  kSameHaGroup,
  /// Nothing ties them, but one could not be asked.
  kUnknown,
};

/// Whether `compare_members` could find anything but `kDistinct`. It sends nothing.
bool may_be_twins(const Sighting& ours, const Sighting& theirs);

/// Asks both again, on connections of its own. Precondition: `may_be_twins`.
Kinship compare_members(const Member& one, const Sighting& ours, const Member& other, const Sighting& theirs,
                        const std::stop_token& stop);

/// A sentence about a sub-cluster that is the twin of `other`. It has no full stop.
std::string describe_twin(Kinship kinship, const std::string& other);

/// These throw an `InputError` for what shows without a request: a URL, or the file with a queue tree, that
/// two sub-clusters share.
void refuse_shared_urls(std::span<const Config::SubCluster> live);
void refuse_shared_files(std::span<const yarn::SubClusterSource> saved);

}  // namespace fedq::runtime
