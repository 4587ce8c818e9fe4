#include "queues/edit/rewritten_fair_file.h"

#include <utility>

#include "fedq/io/yarn/local_shares.h"
#include "fedq/model/steady_shares.h"

#include "queues/scheduler_file.h"

namespace fedq::queues {
namespace {

yarn::LocalShares shares_after(SubClusterChange change, const Federation& partition,
                               SubClusterId sub_cluster) {
  change.id = partition.name(sub_cluster);
  AmountMap& capacity = change.capacity.emplace();
  for (const ResourceId resource : partition.resources())
    capacity[partition.name(resource)] = partition.capacity(sub_cluster, resource);
  const Federation alone = make_federation({.sub_clusters = {change}});
  const SubClusterId only = alone.sub_cluster(change.id);
  return yarn::local_shares(with_steady_shares(alone, only), only);
}

class RewrittenFairFile final : public SchedulerFile {
 public:
  RewrittenFairFile(QueueFile baseline, QueueFile in_force)
      : baseline_(std::move(baseline)), in_force_(std::move(in_force)) {}

  const std::string& source_name() const override { return baseline_->source_name(); }
  std::vector<std::string> labels() const override { return baseline_->labels(); }
  std::vector<std::string> unmodelled_limits() const override { return baseline_->unmodelled_limits(); }

  ConfiguredQueues configure(const Federation& partition, SubClusterId sub_cluster) const override {
    ConfiguredQueues configured = baseline_->configure(partition, sub_cluster);
    const yarn::LocalShares promised = shares_after(configured.change, partition, sub_cluster);
    const yarn::LocalShares now =
        shares_after(in_force_->configure(partition, sub_cluster).change, partition, sub_cluster);
    const auto has_other_max = [&](const std::string& path) {
      return promised.contains(path) && now.contains(path) && now.at(path).max != promised.at(path).max;
    };
    for (CellChange& cell : configured.change.cells) {
      if (!promised.contains(cell.queue) || !now.contains(cell.queue)) continue;
      const yarn::LocalShare& share = now.at(cell.queue);
      if (share.guaranteed != promised.at(cell.queue).guaranteed) cell.applied = share.guaranteed;
      // The scheduler's percentage does not follow its parent's max down, as the scenario's would.
      if (has_other_max(cell.queue) || has_other_max(cell.queue.substr(0, cell.queue.rfind('.'))))
        cell.applied_max = share.max;
    }
    return configured;
  }

 private:
  QueueFile baseline_;
  QueueFile in_force_;
};

}  // namespace

QueueFile rewritten_fair_file(QueueFile baseline, QueueFile in_force) {
  return std::make_shared<const RewrittenFairFile>(std::move(baseline), std::move(in_force));
}

}  // namespace fedq::queues
