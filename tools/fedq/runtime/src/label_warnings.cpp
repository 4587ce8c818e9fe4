#include "label_warnings.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::runtime {
namespace {

/// The labels of all sub-clusters, beside those that the config lists.
class LabelCensus {
 public:
  LabelCensus(std::size_t feeds, std::vector<std::string> listed)
      : listed_(std::move(listed)), labels_(feeds) {}

  /// One feed speaks for all, so that each warning is given once.
  void add_warnings(std::size_t feed, Poll& poll) {
    if (listed_.empty()) return;
    const std::lock_guard lock(mutex_);
    std::set<std::string>& own = labels_[feed].emplace();
    for (const auto& [label, partition] : poll.partitions) own.insert(label);
    if (speaker_.value_or(feed) != feed) return;
    std::set<std::string> all;
    for (const auto& labels : labels_) {
      if (!labels) return;
      all.insert(labels->begin(), labels->end());
    }
    speaker_ = feed;
    for (const std::string& label : listed_) {
      if (all.contains(label)) continue;
      poll.warnings.push_back(fmt::format("the config lists the partition {}, which no sub-cluster has{}",
                                          in_quotes(label),
                                          did_you_mean(label, std::vector(all.begin(), all.end()))));
    }
  }

 private:
  const std::vector<std::string> listed_;
  std::mutex mutex_;
  /// By feed. Empty until it has been read.
  std::vector<std::optional<std::set<std::string>>> labels_;
  std::optional<std::size_t> speaker_;
};

class LabelWarningFeed final : public Feed {
 public:
  LabelWarningFeed(std::shared_ptr<Feed> feed, std::size_t position, std::shared_ptr<LabelCensus> census,
                   std::string hint)
      : feed_(std::move(feed)), position_(position), census_(std::move(census)), hint_(std::move(hint)) {}

  std::string sub_cluster() const override { return feed_->sub_cluster(); }
  void reset() override { feed_->reset(); }

  Poll poll(const std::stop_token& stop) override try {
    Poll poll = feed_->poll(stop);
    census_->add_warnings(position_, poll);
    return poll;
  } catch (const InputError& error) {
    throw InputError(error.what() + hint_);
  }

 private:
  std::shared_ptr<Feed> feed_;
  std::size_t position_;
  std::shared_ptr<LabelCensus> census_;
  std::string hint_;
};

}  // namespace

std::string hint_at_default_partition(const std::optional<std::string>& label) {
  // The last two are what YARN's pages and commands call it.
  for (const std::string_view name : {"default", "DEFAULT_PARTITION", "<DEFAULT_PARTITION>"}) {
    if (label && equal_ignoring_case(*label, name))
      return "; the default partition has no label, so pick it with --partition ''";
  }
  return "";
}

std::vector<std::shared_ptr<Feed>> with_label_warnings(std::vector<std::shared_ptr<Feed>> feeds,
                                                       const Config& config) {
  std::vector<std::string> listed;
  if (config.partitions && !config.partition) {
    for (const auto& [label, settings] : *config.partitions) listed.push_back(label);
  }
  const auto census = std::make_shared<LabelCensus>(feeds.size(), std::move(listed));
  const std::string hint = hint_at_default_partition(config.partition);
  for (std::size_t position = 0; position < feeds.size(); ++position)
    feeds[position] = std::make_shared<LabelWarningFeed>(feeds[position], position, census, hint);
  return feeds;
}

}  // namespace fedq::runtime
