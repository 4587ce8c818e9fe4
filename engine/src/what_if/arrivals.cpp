#include "what_if/arrivals.h"

#include <algorithm>
#include <limits>
#include <set>

#include "fedq/model/editor_of.h"
#include "fedq/model/steady_shares.h"
#include "fedq/model/unroutable_sums.h"

namespace fedq::detail {
namespace {

/// The Router spreads one queue's users over its sub-clusters, so the two groups are taken to overlap.
void admit_users(CellEditor cell, double users) {
  CellSettings settings = cell.settings();
  const double present = settings.users.value_or(1);
  if (!settings.user_limit || present == 0 || users <= present) return;
  settings.users = users;
  for (std::optional<double>* const limit : {&settings.user_limit, &settings.applied_user_limit}) {
    if (*limit) *limit = std::min(**limit / present * users, std::numeric_limits<double>::max());
  }
  cell.settings(settings);
}

/// Empty if the queue went with the lost sub-clusters.
std::optional<GlobalEditor> remaining_global_queue(const QueueTree& tree, QueueId queue, GlobalEditor root) {
  if (queue == kRoot) return root;
  const std::optional<GlobalEditor> parent = remaining_global_queue(tree, tree.parent(queue), root);
  return parent ? parent->find_queue(tree.name(queue)) : std::nullopt;
}

}  // namespace

void Arrivals::Arrival::add(const Work& more) {
  if (more.asked() == 0) return;
  work.amounts.resize(more.amounts.size());
  std::ranges::transform(work.amounts, more.amounts, work.amounts.begin(), saturated_sum);
  work.containers = saturated_sum(work.containers, more.pieces());
  is_counted = is_counted || more.containers > 0;
}

void Arrivals::add(const Destination& destination, const Federation& source, const Work& work, double users) {
  if (work.asked() == 0) return;
  Arrival& arrival = arrivals_[destination];
  arrival.add(&source == &partition_.federation ? work : work.in_terms_of(partition_.federation, source));
  arrival.users = std::max(arrival.users, users);
}

void Arrivals::add_unroutable(const Origin& origin, const Work& work, const std::string& reason) {
  AmountMap& want = unroutable_[{origin.leaf, origin.sub_cluster, reason}];
  for (const ResourceId resource : partition_.federation.resources()) {
    if (work.amounts[index(resource)] == 0) continue;
    Amount& sum = want[partition_.federation.name(resource)];
    sum = saturated_sum(sum, work.amounts[index(resource)]);
  }
}

bool Arrivals::create_queues(FederationBuilder& builder) const {
  std::map<std::pair<SubClusterId, QueueId>, std::vector<std::string_view>> names;
  for (const auto& [to, arrival] : arrivals_) {
    if (!to.new_child.empty()) names[{to.sub_cluster, to.queue}].push_back(to.new_child);
  }
  for (const auto& [place, children] : names)
    partition_.new_queues.create({place.second, place.first}, children, builder);
  return !names.empty();
}

void Arrivals::state_load(const Destination& destination, Arrival arrival, FederationBuilder& builder) const {
  const Federation& federation = partition_.federation;
  CellEditor cell = model::editor_of(federation.tree(), destination.queue,
                                     builder.sub_cluster(federation.name(destination.sub_cluster)).root());
  if (destination.new_child.empty()) {
    arrival.add(pending_work(federation, {destination.queue, destination.sub_cluster}));
  } else {
    cell = cell.queue(destination.new_child);
  }
  for (const ResourceId resource : federation.resources()) {
    if (const Amount amount = arrival.work.amounts[index(resource)]; amount > 0)
      cell.pending(builder.resource(federation.name(resource)), amount);
  }
  if (arrival.is_counted) cell.pending_containers(arrival.work.containers);
  admit_users(cell, arrival.users);
}

/// The work that showed them is in no cell now, and the leaf's next application must not be sent astray.
void Arrivals::remember_needs(QueueId leaf, FederationBuilder& builder) const {
  const Federation& federation = partition_.federation;
  const ResourceSet needs = partition_.admission.needs(leaf) & partition_.admission.custom();
  if (federation.needs(leaf) || needs == 0) return;
  const std::optional<GlobalEditor> queue =
      remaining_global_queue(federation.tree(), leaf, builder.global_root());
  if (!queue) return;
  std::set<ResourceKey> keys;
  for (const std::string& name : federation.policy(leaf).has_needed) keys.insert(builder.resource(name));
  for (const ResourceId resource : federation.resources()) {
    if ((needs & only(resource)) != 0) keys.insert(builder.resource(federation.name(resource)));
  }
  queue->has_needed(std::vector(keys.begin(), keys.end()));
}

Federation Arrivals::finish(FederationBuilder builder) const {
  const bool has_new_queues = create_queues(builder);
  for (const auto& [destination, arrival] : arrivals_) state_load(destination, arrival, builder);

  std::vector<UnroutableWork> unroutable = partition_.federation.unroutable_work();
  unroutable.reserve(unroutable.size() + unroutable_.size());
  for (const auto& [key, want] : unroutable_) {
    const auto& [leaf, sub_cluster, reason] = key;
    unroutable.push_back({partition_.federation.path(leaf), std::string(sub_cluster), want, {}, reason});
    remember_needs(leaf, builder);
  }
  builder.unroutable_work(std::move(unroutable));

  Federation after = std::move(builder).build();
  if (!has_new_queues) return after;
  return with_steady_shares_after(after, partition_.federation);
}

}  // namespace fedq::detail
