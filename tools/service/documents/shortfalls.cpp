// What each leaf is short of: the waiting containers that it could start, whole, without passing its ideal or
// its guarantee in any resource. So a leaf is not short of memory when GPUs hold it back, nor of half a
// container. Under `memory` fairness only memory counts, since no other guarantee is enforced.
#include <algorithm>
#include <vector>

#include "fedq/model/matrices.h"

#include "documents/documents.h"
#include "documents/family.h"

namespace fedq::service {
namespace {

using Wide = __int128;

/// Where it is not stated, each container has at least one unit of all that the cell asks for.
Amount waiting_containers(const Federation& federation, QueueId leaf, SubClusterId site) {
  if (const Amount stated = federation.containers(leaf, site).pending; stated > 0) return stated;
  Amount count = 0;
  for (const ResourceId resource : federation.resources()) {
    const Amount asked = federation.pending(leaf, site, resource);
    if (asked > 0 && (count == 0 || asked < count)) count = asked;
  }
  return count;
}

/// What more a leaf is owed of one resource.
struct Room {
  ResourceId resource;
  Amount left;
  Amount taken = 0;

  /// With fewer units than containers, that many containers have one each, and the others none.
  Amount containers_that_fit(Amount asked, Amount containers) const {
    if (asked <= left) return containers;
    return asked < containers ? containers - (asked - left)
                              : static_cast<Amount>(Wide{containers} * left / asked);
  }

  void take(Amount asked, Amount started, Amount containers) {
    const Amount amount = std::min(left, static_cast<Amount>(Wide{asked} * started / containers));
    left -= amount;
    taken += amount;
  }
};

std::vector<Room> rooms_of(const Solution& solution, QueueId leaf) {
  const Federation& federation = solution.federation();
  std::vector<Room> rooms;
  for (const ResourceId resource : federation.resources()) {
    if (solution.fairness() == Fairness::kMemory && federation.name(resource) != kMemoryResource) continue;
    const Amount ideal = solution.ideal(leaf, resource);
    const Amount guarantee = solution.guaranteed(leaf, resource);
    // A queue that was promised only GPUs borrows the memory that goes with them.
    const Amount owed = guarantee > 0 ? std::min(ideal, guarantee) : ideal;
    rooms.push_back({resource, std::max<Amount>(owed - solution.used(leaf, resource), 0)});
  }
  return rooms;
}

void start_waiting_containers(const Federation& federation, QueueId leaf, std::vector<Room>& rooms) {
  if (std::ranges::all_of(rooms, [](const Room& room) { return room.left == 0; })) return;
  for (const SubClusterId site : federation.sub_clusters()) {
    const Amount containers = waiting_containers(federation, leaf, site);
    if (containers == 0) continue;
    const auto asked = [&](const Room& room) { return federation.pending(leaf, site, room.resource); };
    Amount started = containers;
    for (const Room& room : rooms)
      started = std::min(started, room.containers_that_fit(asked(room), containers));
    for (Room& room : rooms) room.take(asked(room), started, containers);
  }
}

std::vector<SubClusterId> stale_sub_clusters(const Publication& publication, const Federation& federation) {
  std::vector<SubClusterId> stale;
  for (const SubClusterStatus& one : publication.sub_clusters) {
    const std::optional<SubClusterId> site = federation.find_sub_cluster(one.id);
    if (site && one.state == SubClusterStatus::State::kStale) stale.push_back(*site);
  }
  return stale;
}

}  // namespace

// What is not known gets no series: a 0 would say that the leaf has its due.
void write_shortfalls(const Status& status, std::ostream& out) {
  const Publication& publication = *status.publication;
  if (!status.edition || publication.solve_error || first_unknown(publication) != nullptr) return;
  const Solution& solution = status.edition->solution();
  const Federation& federation = solution.federation();
  const std::vector<SubClusterId> stale = stale_sub_clusters(publication, federation);

  Family family("queue_short", "What a leaf could start now within its guarantee and its ideal.");
  for (const QueueId leaf : federation.queues()) {
    const auto has_work_in = [&](SubClusterId site) {
      return std::ranges::any_of(federation.resources(), [&](ResourceId resource) {
        return federation.used(leaf, site, resource) > 0 || federation.pending(leaf, site, resource) > 0;
      });
    };
    if (!federation.tree().is_leaf(leaf) || std::ranges::any_of(stale, has_work_in)) continue;
    std::vector<Room> rooms = rooms_of(solution, leaf);
    start_waiting_containers(federation, leaf, rooms);
    const std::string path = federation.path(leaf);
    for (const Room& room : rooms) {
      if (solution.guaranteed(leaf, room.resource) == 0) continue;
      family.add({{"queue", path}, {"resource", federation.name(room.resource)}, {"leaf", "true"}},
                 room.taken);
    }
  }
  family.write(out);
}

}  // namespace fedq::service
