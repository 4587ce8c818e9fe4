#include "identity/gate.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "fedq/model/mistaken_identity.h"

#include "identity/twins.h"

namespace fedq::runtime {
namespace {

/// How long the first poll of a ResourceManager waits for the Router. A later answer counts at the next poll.
constexpr std::chrono::seconds kPatienceWithRouter(2);
/// Between two reads of the Router, while it does not list a ResourceManager.
constexpr std::chrono::seconds kAskRouterAgainAfter(30);

/// Any thread may call it, but only one at a time for each member.
class Gate {
 public:
  explicit Gate(Fleet fleet)
      : fleet_(std::move(fleet)), admitted_(fleet_.members().size()), memories_(fleet_.members().size()) {}

  /// After a poll that succeeded. Returns the id of the ResourceManager.
  std::optional<std::int64_t> admit(std::size_t member, const std::stop_token& stop) {
    const std::optional<Sighting> seen = fleet_.members()[member]->sighting();
    if (!seen) return std::nullopt;
    const auto roster = roster_for(member, *seen, stop);
    if (const auto swap = fleet_.describe_swap(id_of(member), *seen, roster.get())) {
      // That it is a twin, if it is one, says more.
      refuse_twin(member, *seen, /*enters=*/false, stop);
      turn_away(member, *swap);
    }
    refuse_twin(member, *seen, /*enters=*/true, stop);
    return seen->rm_id;
  }

  /// After a poll that found only a standby.
  void examine_standby(std::size_t member) {
    const std::optional<Sighting> seen = fleet_.members()[member]->sighting();
    for (std::size_t other = 0; seen && other < admitted_.size(); ++other) {
      const std::optional<Sighting> theirs = fleet_.members()[other]->sighting();
      if (other != member && theirs && may_be_twins(*seen, *theirs) && !are_separate_pairs(member, other))
        turn_away(member, describe_twin(Kinship::kSameHaGroup, id_of(other)));
    }
  }

 private:
  /// It holds until either ResourceManager starts anew.
  struct Comparison {
    std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>> rm_ids;
    Kinship kinship = Kinship::kUnknown;
  };
  /// Only the member's own thread touches it.
  struct Memory {
    /// By the other member.
    std::map<std::size_t, Comparison> comparisons;
    std::optional<std::int64_t> rm_id_put_to_router;
  };

  const std::string& id_of(std::size_t member) const { return fleet_.members()[member]->id(); }

  std::shared_ptr<const yarn::RouterRoster> roster_for(std::size_t member, const Sighting& seen,
                                                       const std::stop_token& stop) {
    RouterWatch* const router = fleet_.router();
    if (router == nullptr || !seen.rm_id) return nullptr;
    auto roster = router->answer({}, stop).roster;
    if (roster && name_in(*roster, seen)) return roster;
    const bool is_new = std::exchange(memories_[member].rm_id_put_to_router, seen.rm_id) != seen.rm_id;
    router->refresh(is_new && seen.is_late ? std::chrono::seconds(0) : kAskRouterAgainAfter);
    return is_new ? router->answer(kPatienceWithRouter, stop).roster : roster;
  }

  /// A member enters under the same lock under which it finds no rival left, so two twins never both do. No
  /// request is sent under that lock.
  void refuse_twin(std::size_t member, const Sighting& seen, bool enters, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (const auto rival = find_rival(member, seen)) {
      lock.unlock();
      const Kinship kinship = compare(member, seen, rival->first, rival->second, stop);
      if (kinship != Kinship::kDistinct) turn_away(member, describe_twin(kinship, id_of(rival->first)));
      lock.lock();
    }
    if (enters) admitted_[member] = seen;
  }

  /// A member in the solve from which this one is not yet known to differ. Precondition: the lock is held.
  std::optional<std::pair<std::size_t, Sighting>> find_rival(std::size_t member, const Sighting& seen) const {
    // Whoever starts anew after this one has entered does the comparing.
    if (const std::optional<Sighting>& own = admitted_[member]; own && own->rm_id == seen.rm_id)
      return std::nullopt;
    const auto& comparisons = memories_[member].comparisons;
    for (std::size_t other = 0; other < admitted_.size(); ++other) {
      const std::optional<Sighting>& theirs = admitted_[other];
      if (other == member || !theirs || !may_be_twins(seen, *theirs)) continue;
      const auto known = comparisons.find(other);
      if (known == comparisons.end() || known->second.kinship != Kinship::kDistinct ||
          known->second.rm_ids != std::pair(seen.rm_id, theirs->rm_id))
        return std::pair(other, *theirs);
    }
    return std::nullopt;
  }

  /// One that cannot be asked is what it was before, and no twin if it never was one.
  Kinship compare(std::size_t member, const Sighting& seen, std::size_t other, const Sighting& theirs,
                  const std::stop_token& stop) {
    Comparison& known = memories_[member]
                            .comparisons.try_emplace(other, Comparison{.kinship = Kinship::kDistinct})
                            .first->second;
    Kinship found = compare_members(*fleet_.members()[member], seen, *fleet_.members()[other], theirs, stop);
    if (found == Kinship::kSameHaGroup && are_separate_pairs(member, other)) found = Kinship::kDistinct;
    if (found == Kinship::kDistinct && seen.names.ha_group == theirs.names.ha_group &&
        !seen.names.ha_group.empty()) {
      const std::lock_guard lock(mutex_);
      separate_pairs_.insert(std::minmax(member, other));
    }
    known = {{seen.rm_id, theirs.rm_id}, found == Kinship::kUnknown ? known.kinship : found};
    return known.kinship;
  }

  bool are_separate_pairs(std::size_t member, std::size_t other) {
    const std::lock_guard lock(mutex_);
    return separate_pairs_.contains(std::minmax(member, other));
  }

  [[noreturn]] void turn_away(std::size_t member, const std::string& why) {
    const std::lock_guard lock(mutex_);
    admitted_[member].reset();
    throw MistakenIdentity(why);
  }

  const Fleet fleet_;
  std::mutex mutex_;
  /// By member, whose data it has in the solve.
  std::vector<std::optional<Sighting>> admitted_;
  /// They were active at once although they name the same HA addresses, as cloned configs do.
  std::set<std::pair<std::size_t, std::size_t>> separate_pairs_;
  std::vector<Memory> memories_;
};

class GatedFeed final : public Feed {
 public:
  GatedFeed(std::shared_ptr<Feed> feed, std::size_t member, std::shared_ptr<Gate> gate)
      : feed_(std::move(feed)), member_(member), gate_(std::move(gate)) {}

  std::string sub_cluster() const override { return feed_->sub_cluster(); }
  void reset() override { feed_->reset(); }

  Poll poll(const std::stop_token& stop) override {
    Poll poll = read(stop);
    try {
      poll.health.resource_manager_id = gate_->admit(member_, stop);
    } catch (...) {
      feed_->reset();  // This poll's changes are lost.
      throw;
    }
    return poll;
  }

 private:
  Poll read(const std::stop_token& stop) try { return feed_->poll(stop); } catch (const yarn::OnlyStandby&) {
    gate_->examine_standby(member_);
    throw;
  }

  std::shared_ptr<Feed> feed_;
  std::size_t member_;
  std::shared_ptr<Gate> gate_;
};

}  // namespace

std::vector<std::shared_ptr<Feed>> behind_gate(std::vector<std::shared_ptr<Feed>> feeds, Fleet fleet) {
  const auto gate = std::make_shared<Gate>(std::move(fleet));
  for (std::size_t member = 0; member < feeds.size(); ++member)
    feeds[member] = std::make_shared<GatedFeed>(feeds[member], member, gate);
  return feeds;
}

}  // namespace fedq::runtime
