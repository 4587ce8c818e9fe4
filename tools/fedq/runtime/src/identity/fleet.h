// The sub-clusters of one snapshot, audit, apply or coordinator, whose identities are checked together.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/config.h"
#include "fedq/io/yarn/feed.h"

#include "identity/member.h"
#include "identity/router_watch.h"

namespace fedq::runtime {

class Fleet {
 public:
  /// The config's live sub-clusters come first in `sources`. It begins to read the Router, if there is one.
  Fleet(std::span<const yarn::SubClusterSource> sources, const Config& config);

  /// To be read in place of the given ones.
  std::vector<yarn::SubClusterSource> sources() const;
  const std::vector<std::shared_ptr<Member>>& members() const { return members_; }
  bool has(const std::string& id) const;
  /// Null without a Router's address.
  RouterWatch* router() const { return router_.get(); }

  /// A sentence without a full stop, if the ResourceManager that was seen under `id` is another
  /// sub-cluster's. `roster` may be null. It takes a match with that other name: a lack of one proves
  /// nothing.
  std::optional<std::string> describe_swap(const std::string& id, const Sighting& seen,
                                           const yarn::RouterRoster* roster) const;

 private:
  std::vector<std::shared_ptr<Member>> members_;
  std::unique_ptr<RouterWatch> router_;
};

/// The name under which the Router has that ResourceManager.
std::optional<std::string> name_in(const yarn::RouterRoster& roster, const Sighting& seen);
/// The id of the active ResourceManager that the Router has under that name.
std::optional<std::int64_t> rm_id_in(const yarn::RouterRoster& roster, const std::string& id);

}  // namespace fedq::runtime
