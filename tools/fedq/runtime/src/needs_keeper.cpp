#include "needs_keeper.h"

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/needs_file.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLookEvery(1);
constexpr std::chrono::minutes kWriteEvery(1);

/// Empty if the file may be sound but is out of reach just now. It must then be left as it is.
std::optional<NeedsHistory> read_or_set_aside(const NeedsFile& file, const Warn& warn) try {
  return file.read();
} catch (const InputError& error) {
  const std::filesystem::path aside = file.path().string() + ".damaged";
  std::error_code failure;
  std::filesystem::rename(file.path(), aside, failure);
  warn(fmt::format("the queues' needs must be learnt anew: {}{}", error.what(),
                   failure ? "" : "; that file is now " + printable(aside.string())));
  return NeedsHistory();
} catch (const Error& error) {
  warn(fmt::format("this run neither recalls nor keeps the queues' needs: {}", error.what()));
  return std::nullopt;
}

class NeedsKeeper {
 public:
  NeedsKeeper(NeedsFile file, NeedsHistory history, Warn warn)
      : file_(std::move(file)), warn_(std::move(warn)), memory_(std::move(history)) {}

  NeedsMemory& memory() { return memory_; }

 private:
  void run(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    Clock::time_point due = Clock::now() + kWriteEvery;
    for (bool is_last = false; !is_last;) {
      pause.wait_for(lock, stop, kLookEvery, [] { return false; });
      is_last = stop.stop_requested();
      NeedsMemory::Needs needs = memory_.needs();
      if (!is_last && needs == needs_ && Clock::now() < due) continue;
      needs_ = std::move(needs);
      due = Clock::now() + kWriteEvery;
      write();
    }
  }

  void write() try {
    const NeedsHistory history = memory_.history();
    if (history.observed_ms == written_ms_) return;
    file_.write(history);
    written_ms_ = history.observed_ms;
    failure_.clear();
  } catch (const std::exception& error) {
    if (std::exchange(failure_, error.what()) != error.what())
      warn_("the queues' needs will be forgotten at the end of this run: " + failure_);
  }

  const NeedsFile file_;
  const Warn warn_;
  NeedsMemory memory_;
  /// The needs at the last attempt to write.
  NeedsMemory::Needs needs_ = memory_.needs();
  std::int64_t written_ms_ = memory_.history().observed_ms;
  std::string failure_;
  /// The thread is the last member, so it ends before the members that it uses.
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

std::shared_ptr<NeedsMemory> recall_needs(const NeedsFile& file, const Warn& warn) {
  return std::make_shared<NeedsMemory>(read_or_set_aside(file, warn).value_or(NeedsHistory()));
}

std::shared_ptr<NeedsMemory> keep_needs(const NeedsFile& file, const Warn& warn) {
  std::optional<NeedsHistory> history = read_or_set_aside(file, warn);
  if (!history) return std::make_shared<NeedsMemory>();
  const auto keeper = std::make_shared<NeedsKeeper>(file, *std::move(history), warn);
  return {keeper, &keeper->memory()};
}

struct OpenMemories {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<NeedsMemory>> by_label;
};

}  // namespace

std::function<std::shared_ptr<NeedsMemory>(const std::string&)> remembered_needs(
    std::filesystem::path folder, std::vector<std::string> urls, RememberedNeeds use, Warn warn) {
  return [folder = std::move(folder), urls = std::move(urls), use, warn = std::move(warn),
          open = std::make_shared<OpenMemories>()](const std::string& label) {
    const std::lock_guard lock(open->mutex);
    std::shared_ptr<NeedsMemory>& memory = open->by_label[label];
    if (memory) return memory;
    const NeedsFile file(folder, urls, label);
    memory = use == RememberedNeeds::kReadOnly ? recall_needs(file, warn) : keep_needs(file, warn);
    return memory;
  };
}

}  // namespace fedq::runtime
