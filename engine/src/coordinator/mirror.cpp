#include "coordinator/mirror.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

namespace fedq::detail {
namespace {

std::vector<std::string> ids_of(std::span<const std::shared_ptr<Feed>> feeds) {
  std::vector<std::string> ids;
  for (const std::shared_ptr<Feed>& feed : feeds) {
    std::string id = feed->sub_cluster();
    if (std::ranges::count(ids, id) > 0)
      throw InputError(fmt::format("the sub-cluster id {} is repeated", in_quotes(id)));
    ids.push_back(std::move(id));
  }
  return ids;
}

PartitionMirror::Report report_of(const Poll& poll, const PartitionPoll& partition) {
  return {partition.change, poll.fairness, partition.warnings};
}

}  // namespace

Mirror::Mirror(std::span<const std::shared_ptr<Feed>> feeds, FederationSettings settings)
    : settings_(std::move(settings)),
      ids_(ids_of(feeds)),
      reports_{.top = {ids_, settings_}, .members = std::vector<Member>(feeds.size())} {}

bool Mirror::take(std::size_t feed, const Poll& poll) {
  if (!is_news(feed, poll)) return false;
  Reports reports = reports_;
  note(reports, feed, poll);
  commit(std::move(reports));
  return true;
}

void Mirror::leave_out(std::size_t feed, const std::string& reason) {
  Reports reports = reports_;
  note_absence(reports, feed, reason);
  commit(std::move(reports));
}

void Mirror::take_all(std::span<const PollResult> polls) {
  Reports reports = reports_;
  for (std::size_t feed = 0; feed < polls.size(); ++feed) {
    if (const Poll* const poll = std::get_if<Poll>(&polls[feed])) {
      note(reports, feed, *poll);
    } else {
      note_absence(reports, feed, std::get<PollFailure>(polls[feed]).why);
    }
  }
  commit(std::move(reports));
}

bool Mirror::remember() {
  if (is_given_whole()) return false;
  bool has_changed = reports_.top.remember();
  for (auto& [label, partition] : reports_.others) has_changed = partition.remember() || has_changed;
  if (has_changed) commit(reports_);
  return has_changed;
}

bool Mirror::is_news(std::size_t feed, const Poll& poll) const {
  if (poll.federation) return true;
  if (is_given_whole()) return !poll.change.empty() || poll.change.id != ids_[feed];
  const auto is_gone = [&](const auto& known) {
    return known.second.has_state(feed) && !poll.partitions.contains(known.first);
  };
  const auto has_news = [&](const auto& reported) {
    const auto known = reports_.others.find(reported.first);
    return known == reports_.others.end() || known->second.is_news(feed, report_of(poll, reported.second));
  };
  return reports_.top.is_news(feed, {poll.change, poll.fairness, poll.warnings}) ||
         std::ranges::any_of(reports_.others, is_gone) || std::ranges::any_of(poll.partitions, has_news);
}

void Mirror::note(Reports& reports, std::size_t feed, const Poll& poll) const {
  if (poll.federation) {
    if (ids_.size() > 1) throw InputError("a feed of a whole federation must be the only feed");
    reports.given = with_fairness(*poll.federation, settings_.fairness);
    return;
  }
  if (reports.given) throw InputError("a feed of a whole federation sent a change of one sub-cluster");
  const auto take_news = [&](PartitionMirror& partition, const PartitionMirror::Report& report) {
    if (partition.is_news(feed, report)) partition.take(feed, report);
  };
  take_news(reports.top, {poll.change, poll.fairness, poll.warnings});

  Member& member = reports.members[feed];
  member.why_absent.reset();
  if (!member.nothing) member.nothing.emplace();
  for (const auto& [name, amount] : poll.change.capacity.value_or(AmountMap()))
    member.nothing->emplace(name, 0);
  for (const auto& [label, partition] : poll.partitions) {
    if (!reports.others.contains(label)) reports.others.emplace(label, start_partition(reports, label));
    take_news(reports.others.at(label), report_of(poll, partition));
  }
  for (auto& [label, partition] : reports.others) {
    if (!poll.partitions.contains(label) && !partition.lacks_it(feed))
      partition.note_lack(feed, *member.nothing);
  }
  std::erase_if(reports.others, [](const auto& other) { return !other.second.is_anywhere(); });
}

void Mirror::note_absence(Reports& reports, std::size_t feed, const std::string& reason) {
  reports.given.reset();
  reports.members[feed] = {.why_absent = reason};
  reports.top.note_absence(feed, reason);
  for (auto& [label, partition] : reports.others) partition.note_absence(feed, reason);
}

PartitionMirror Mirror::start_partition(const Reports& reports, const std::string& label) const {
  FederationSettings own{.name = settings_.name, .partition = label, .fairness = settings_.fairness};
  if (settings_.finish_partition)
    own.finish = [finish = settings_.finish_partition, label](FederationBuilder& builder) {
      finish(builder, label);
    };
  if (settings_.needs_of_partition) own.needs = settings_.needs_of_partition(label);
  PartitionMirror partition(ids_, std::move(own));
  for (std::size_t feed = 0; feed < ids_.size(); ++feed) {
    const Member& member = reports.members[feed];
    if (member.nothing) partition.note_lack(feed, *member.nothing);
    if (member.why_absent) partition.note_absence(feed, *member.why_absent);
  }
  return partition;
}

void Mirror::commit(Reports reports) {
  reports.top.build();
  std::vector<Federation> others;
  for (auto& [label, partition] : reports.others) {
    partition.build();
    if (partition.federation()) others.push_back(*partition.federation());
  }
  const std::optional<Federation>& top = reports.top.federation();
  federation_ = top && !reports.given ? with_partitions(*top, std::move(others)) : reports.given;
  reports_ = std::move(reports);
}

}  // namespace fedq::detail
