// Reads the Router's list of sub-clusters beside the polls. The Router asks every ResourceManager for it, so
// it can be slow, and it fails while one of them is down.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "fedq/io/yarn/connection.h"
#include "fedq/io/yarn/identity.h"

namespace fedq::runtime {

/// Any thread may call it.
class RouterWatch {
 public:
  struct Answer {
    /// The last list that was read, or null. An id stands for one start of one ResourceManager, so an old
    /// list can lack a match, but has no false one.
    std::shared_ptr<const yarn::RouterRoster> roster;
    /// Why the last read failed.
    std::string failure;
  };

  /// Begins the first read.
  RouterWatch(std::string url, yarn::Connection connection);

  /// Begins another read, unless one is under way or the last began less than `gap` ago.
  void refresh(std::chrono::milliseconds gap = {});
  /// Waits for the read that is under way, but for no longer than `patience`.
  Answer answer(std::chrono::milliseconds patience, const std::stop_token& stop);

 private:
  void read(const std::stop_token& stop);

  const std::string url_;
  const yarn::Connection connection_;
  std::mutex mutex_;
  std::condition_variable_any ended_;
  bool is_reading_ = false;
  std::chrono::steady_clock::time_point begun_;
  Answer answer_;
  /// The thread is the last member, so it ends before the members that it uses.
  std::jthread thread_;
};

}  // namespace fedq::runtime
