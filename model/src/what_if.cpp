#include "fedq/model/what_if.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/limits.h"
#include "fedq/model/matrices.h"
#include "fedq/model/messages.h"

namespace fedq {
namespace {

using Wide = __int128;

Amount local_max(Quota stated, Amount parents) {
  if (!stated.is_stated()) return parents;
  if (stated.is_amount()) return std::min(stated.amount(), parents);
  const Percentage percentage = stated.percentage();
  Wide hundred = 100;
  for (int decimal = 0; decimal < percentage.decimals; ++decimal) hundred *= 10;
  return static_cast<Amount>(std::min<Wide>(parents, Wide{parents} * percentage.digits / hundred));
}

/// Every cell's max, with none in `lost`.
AmountMatrix remaining_maxima(const QueueTree& tree, const Quotas& quotas, SubClusterId lost) {
  AmountMatrix maxima(quotas.max.rows(), quotas.max.cols());
  std::copy(quotas.capacity.begin(), quotas.capacity.end(), maxima.data());
  maxima(0, index(lost)) = 0;
  for (int row = 1; row < maxima.rows(); ++row) {
    for (int place = 0; place < maxima.cols(); ++place) {
      maxima(row, place) =
          local_max(Quota::from_word(quotas.max(row, place)), maxima(tree.parents()[row], place));
    }
  }
  return maxima;
}

/// Splits `amount` in proportion to `weights` by largest remainder. Empty if all weights are 0.
std::vector<Amount> apportion(Amount amount, std::span<const Amount> weights) {
  const Amount total = std::accumulate(weights.begin(), weights.end(), Amount{0});
  if (total == 0) return {};
  std::vector<Amount> shares;
  std::vector<std::pair<Amount, std::size_t>> shortfalls;
  Amount left = amount;
  for (const Amount weight : weights) {
    const Wide scaled = Wide{amount} * weight;
    shortfalls.emplace_back(total - static_cast<Amount>(scaled % total), shares.size());
    shares.push_back(static_cast<Amount>(scaled / total));
    left -= shares.back();
  }
  std::sort(shortfalls.begin(), shortfalls.end());
  for (Amount extra = 0; extra < left; ++extra) ++shares[shortfalls[extra].second];
  return shares;
}

CellEditor editor_of(const QueueTree& tree, QueueId queue, CellEditor root) {
  if (queue == kRoot) return root;
  const CellEditor parent = editor_of(tree, tree.parent(queue), root);
  return tree.name(queue) == QueueTree::kSelf ? parent : parent.queue(tree.name(queue));
}

/// The containers follow the first resource, which is memory in a live fleet.
void move_containers(const Federation& federation, SubClusterId lost,
                     std::span<const SubClusterEditor> editors) {
  const QueueTree& tree = federation.tree();
  const AmountMatrix maxima = remaining_maxima(tree, federation.quotas(ResourceId{0}), lost);
  for (const QueueId queue : tree.queues()) {
    const Containers gone = federation.containers(queue, lost);
    if (gone == Containers()) continue;
    const std::vector<Amount> shares =
        apportion(gone.used + std::min(gone.pending, limits::kTotal - gone.used),
                  {&maxima(index(queue), 0), editors.size()});
    for (int place = 0; place < std::ssize(shares); ++place) {
      if (shares[place] == 0) continue;
      const Amount waiting = federation.containers(queue, SubClusterId{place}).pending;
      editor_of(tree, queue, editors[place].root())
          .pending_containers(waiting + std::min(shares[place], limits::kTotal - waiting));
    }
  }
}

}  // namespace

Federation without(const Federation& federation, SubClusterId lost) {
  if (federation.sub_clusters().size() == 1) {
    throw InputError(
        fmt::format("{} is the only sub-cluster, and cannot be removed", in_quotes(federation.name(lost))));
  }
  const QueueTree& tree = federation.tree();
  FederationBuilder builder(federation);
  std::vector<SubClusterEditor> editors;
  for (const SubClusterId id : federation.sub_clusters())
    editors.push_back(builder.sub_cluster(federation.name(id)));
  editors[index(lost)].remove();
  move_containers(federation, lost, editors);

  CappedWarnings stranded("amounts that have nowhere to go");
  for (const ResourceId resource : federation.resources()) {
    const ResourceKey key = builder.resource(federation.name(resource));
    const AmountMatrix maxima = remaining_maxima(tree, federation.quotas(resource), lost);
    for (const QueueId queue : tree.queues()) {
      const Amount want = federation.used(queue, lost, resource) + federation.pending(queue, lost, resource);
      if (want == 0 || !tree.is_leaf(queue)) continue;
      const std::vector<Amount> shares = apportion(want, {&maxima(index(queue), 0), editors.size()});
      if (shares.empty()) {
        stranded.add([&] {
          return fmt::format("{} wants {} {} in {} and can have none elsewhere; that want is dropped",
                             printable(tree.path(queue)), want, printable(federation.name(resource)),
                             printable(federation.name(lost)));
        });
      }
      for (int place = 0; place < std::ssize(shares); ++place) {
        if (shares[place] == 0) continue;
        editor_of(tree, queue, editors[place].root())
            .pending(key, federation.pending(queue, SubClusterId{place}, resource) + shares[place]);
      }
    }
  }
  for (std::string& warning : stranded.sentences()) builder.warn(std::move(warning));
  return builder.build();
}

}  // namespace fedq
