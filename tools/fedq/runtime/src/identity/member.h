// One sub-cluster as the identity checks see it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "fedq/io/config.h"
#include "fedq/io/yarn/identity.h"

namespace fedq::runtime {

/// What a ResourceManager has said about itself.
struct Sighting {
  std::optional<std::int64_t> rm_id;
  yarn::RmNames names;
  /// Why the names are missing, if /conf has failed and may answer another time.
  std::string names_failure;
  bool is_active = true;
  /// It was not the first attempt to read the sub-cluster. What the others have said may then be from before
  /// this ResourceManager started.
  bool is_late = false;
  /// The sub-cluster's own URLs, and the one to which its standby has last redirected. Where /conf is closed,
  /// only these tie the halves of an HA pair together.
  std::set<std::string> urls;
  std::string redirect;
};

/// A check must not hold up a poll for as long as a large reply may take.
yarn::Connection for_checks(yarn::Connection connection);

/// A source that notes who answers each poll. It asks for the names once per start of a ResourceManager.
class Member final : public yarn::Source {
 public:
  /// `live` is empty for saved replies.
  Member(std::string id, std::shared_ptr<yarn::Source> source, std::optional<Config::SubCluster> live);

  yarn::Reply begin_poll(const std::stop_token& stop) override;
  bool has(yarn::Topic topic) const override { return source_->has(topic); }
  yarn::Reply get(yarn::Topic topic, std::string_view target, const std::stop_token& stop) override {
    return source_->get(topic, target, stop);
  }

  /// Any thread may call the rest.
  const std::string& id() const { return id_; }
  bool is_live() const { return live_.has_value(); }
  /// The latest. Empty while no ResourceManager has answered.
  std::optional<Sighting> sighting() const;
  /// False while its last poll has failed to begin, or has been beginning for long.
  bool is_answering() const { return Clock::now() < answering_until_.load(); }
  /// A source that can be read beside this one.
  std::shared_ptr<yarn::Source> open_another() const;

 private:
  using Clock = std::chrono::steady_clock;

  void note_active(const yarn::Reply& info, bool is_late, const std::stop_token& stop);
  void note_standby(const std::stop_token& stop);
  yarn::RmNames ask_names(yarn::Source& source, const std::stop_token& stop);
  void ask_redirect(const Config::SubCluster& live, const std::stop_token& stop);
  void publish(Sighting sighting);

  const std::string id_;
  const std::shared_ptr<yarn::Source> source_;
  const std::optional<Config::SubCluster> live_;
  std::set<std::string> urls_;
  std::string redirect_;
  bool has_begun_ = false;
  /// When to ask again, if /conf has failed.
  Clock::time_point names_due_ = Clock::time_point::max();
  std::string names_failure_;
  std::atomic<Clock::time_point> answering_until_ = Clock::time_point::max();

  mutable std::mutex mutex_;
  std::optional<Sighting> sighting_;
};

}  // namespace fedq::runtime
