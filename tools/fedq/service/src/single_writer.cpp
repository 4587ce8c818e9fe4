#include "single_writer.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "log.h"

namespace fedq::service {
namespace {

/// A lock on a file that was removed or replaced keeps nobody out.
bool is_open_as(const std::filesystem::path& file, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return ::stat(file.c_str(), &named) == 0 && ::fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

documents::ApplyRun called_off() {
  return {documents::ApplyRun::Outcome::kUnchanged, "the service was stopped or reloaded"};
}

/// Nobody reads a periodic run's plan, so its outcome tells which labels it could not move.
std::string with_labels_left_alone(std::string outcome, const yarn::ApplyPlan& plan) {
  for (const yarn::ApplyPlan::Partition& partition : plan.partitions) {
    if (partition.left_alone)
      outcome +=
          fmt::format("; {} is left alone: {}", describe_partition(partition.label), *partition.left_alone);
  }
  return outcome;
}

}  // namespace

SingleWriter::~SingleWriter() {
  if (lock_ >= 0) ::close(lock_);
}

bool SingleWriter::is_the_writer(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  const fs::path state_folder = file.parent_path();
  if (lock_ >= 0 && !is_open_as(file, lock_)) ::close(std::exchange(lock_, -1));
  if (lock_ < 0) {
    if (fs::create_directories(state_folder)) fs::permissions(state_folder, fs::perms::owner_all);
    lock_ = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  }
  if (lock_ >= 0 && ::flock(lock_, LOCK_EX | LOCK_NB) == 0) return true;
  if (const int cause = errno; cause != EWOULDBLOCK) {
    throw Error(
        fmt::format("cannot lock {}: {}", printable(file.string()), std::generic_category().message(cause)));
  }
  return false;
}

documents::ApplyRun SingleWriter::run(const runtime::Applier& applier, const std::stop_token& stop) try {
  using Outcome = documents::ApplyRun::Outcome;
  const std::lock_guard turn(running_);
  if (stop.stop_requested()) return called_off();
  const std::filesystem::path lock_file = applier.options().state_folder / "service.lock";
  if (!is_the_writer(lock_file)) {
    return {Outcome::kStandby, fmt::format("another service holds {}", printable(lock_file.string()))};
  }
  const yarn::ApplyPlan plan = applier.plan();
  if (!plan.refusals.empty()) return {Outcome::kRefused, fmt::format("{}", fmt::join(plan.refusals, "; "))};
  if (!plan.has_changes() && !plan.is_recovery())
    return {Outcome::kUnchanged, with_labels_left_alone("there was nothing to change", plan)};

  const std::lock_guard lock(changing_);
  if (is_retired_ || stop.stop_requested()) return called_off();
  applier.carry_out(plan, {.on_step = [](const std::string& step) { log_note("apply: " + step); }});
  return {Outcome::kApplied, plan.is_recovery() ? "an unfinished run was settled"
                                                : with_labels_left_alone("guarantees were rebalanced", plan)};
} catch (const std::exception& error) {
  return {documents::ApplyRun::Outcome::kFailed, error.what()};
}

void SingleWriter::retire() {
  const std::lock_guard lock(changing_);
  is_retired_ = true;
}

}  // namespace fedq::service
