#include "identity/member.h"

#include <algorithm>
#include <utility>

#include "fedq/io/yarn/live.h"

namespace fedq::runtime {
namespace {

constexpr std::chrono::milliseconds kLongestCheck = std::chrono::seconds(15);
constexpr std::chrono::minutes kAskNamesAgainAfter(1);
constexpr std::chrono::seconds kPromptAnswer(2);

}  // namespace

yarn::Connection for_checks(yarn::Connection connection) {
  connection.timeout = std::min(connection.timeout, kLongestCheck);
  return connection;
}

Member::Member(std::string id, std::shared_ptr<yarn::Source> source, std::optional<Config::SubCluster> live)
    : id_(std::move(id)), source_(std::move(source)), live_(std::move(live)) {
  if (!live_) return;
  for (const std::string& url : live_->urls) urls_.insert(yarn::canonical_url(url));
}

yarn::Reply Member::begin_poll(const std::stop_token& stop) try {
  const bool is_late = std::exchange(has_begun_, true);
  if (is_answering()) answering_until_ = Clock::now() + kPromptAnswer;
  yarn::Reply info = source_->begin_poll(stop);
  answering_until_ = Clock::time_point::max();
  note_active(info, is_late, stop);
  return info;
} catch (const yarn::OnlyStandby&) {
  note_standby(stop);
  throw;
}

std::optional<Sighting> Member::sighting() const {
  const std::lock_guard lock(mutex_);
  return sighting_;
}

std::shared_ptr<yarn::Source> Member::open_another() const {
  return live_ ? yarn::live_source(live_->urls, for_checks(live_->connection)) : source_;
}

void Member::note_active(const yarn::Reply& info, bool is_late, const std::stop_token& stop) {
  const std::optional<std::int64_t> rm_id = yarn::parse_rm_id(info);
  const std::optional<Sighting> last = sighting();
  const bool is_known = last && last->is_active && last->rm_id == rm_id;
  if (is_known && Clock::now() < names_due_) return;
  publish({.rm_id = rm_id, .names = ask_names(*source_, stop), .is_late = is_late});
}

/// A standby answers /conf, which shows whose standby it is.
void Member::note_standby(const std::stop_token& stop) {
  const std::optional<Sighting> last = sighting();
  if (!live_ || (last && !last->is_active && Clock::now() < names_due_)) return;
  const auto standby = yarn::standby_source(live_->urls, for_checks(live_->connection));
  yarn::RmNames names = ask_names(*standby, stop);
  if (names.ha_group.empty()) ask_redirect(*live_, stop);
  publish({.names = std::move(names), .is_active = false});
}

/// During an election a standby redirects nowhere, so it is asked again later.
void Member::ask_redirect(const Config::SubCluster& live, const std::stop_token& stop) try {
  names_due_ = Clock::now() + kAskNamesAgainAfter;
  std::string redirect = yarn::read_standby_redirect(live.urls, for_checks(live.connection), stop);
  if (!redirect.empty()) redirect_ = std::move(redirect);
} catch (const ClusterError&) {
  if (stop.stop_requested()) throw;
}

/// The load can be read without them, so a failure costs no poll.
yarn::RmNames Member::ask_names(yarn::Source& source, const std::stop_token& stop) try {
  names_due_ = Clock::time_point::max();
  names_failure_.clear();
  return yarn::read_names(source, stop);
} catch (const ClusterError& error) {
  if (stop.stop_requested()) throw;
  if (dynamic_cast<const yarn::TurnedAway*>(&error) == nullptr) names_failure_ = error.what();
  names_due_ = Clock::now() + kAskNamesAgainAfter;
  return {};
}

void Member::publish(Sighting sighting) {
  sighting.names_failure = names_failure_;
  sighting.urls = urls_;
  sighting.redirect = redirect_;
  const std::lock_guard lock(mutex_);
  sighting_ = std::move(sighting);
}

}  // namespace fedq::runtime
