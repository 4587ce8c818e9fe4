#include "fedq/io/scenario_feed.h"

#include <cstdlib>
#include <ctime>
#include <utility>

#include <sys/stat.h>

#include "fedq/io/scenario.h"
#include "fedq/json/text.h"
#include "fedq/model/error.h"
#include "fedq/model/partitions.h"

namespace fedq {
namespace {

/// What `stat` says of a file. It changes with the content.
struct FileStamp {
  ino_t inode = 0;
  off_t size = 0;
  time_t changed_seconds = 0;

  bool operator==(const FileStamp&) const = default;
};

/// A file that cannot be looked at has the empty stamp. Reading it then says why.
FileStamp stamp_of(const std::filesystem::path& path) {
  struct stat details {};
  ::stat(path.c_str(), &details);
  return {details.st_ino, details.st_size, details.st_ctime};
}

class ScenarioFeed final : public Feed {
 public:
  ScenarioFeed(std::filesystem::path path, std::optional<std::string> partition)
      : path_(std::move(path)), partition_(std::move(partition)) {
    read_if_changed();
  }

  std::string sub_cluster() const override { return path_.string(); }

  Poll poll(const std::stop_token& /*stop*/) override {
    // The constructor's reading is given as it is, so that the first poll cannot fail.
    if (std::exchange(was_polled_, true)) read_if_changed();
    return {.change = {.id = sub_cluster()},
            .federation = std::exchange(is_reported_, true) ? std::nullopt : federation_};
  }

  void reset() override { is_reported_ = false; }

 private:
  /// Throws for as long as the file is bad or cannot be read.
  void read_if_changed() {
    const FileStamp stamp = stamp_of(path_);
    if (!is_read_once_ && stamp != trusted_stamp_) {
      // A second change within the clock's grain leaves the same stamp, so a young stamp is not trusted.
      const bool is_young = std::abs(std::time(nullptr) - stamp.changed_seconds) <= 2;
      trusted_stamp_.reset();
      read();
      if (!is_young) trusted_stamp_ = stamp;
    }
    if (error_) throw InputError(*error_);
  }

  void read() {
    const json::Text text = json::Text::read(path_);
    is_read_once_ = path_ == "-" || std::filesystem::is_fifo(path_);
    const std::string_view content(text.data(), text.size());
    const std::size_t hash = std::hash<std::string_view>{}(content);
    if (hash == content_hash_) return;
    try {
      const Federation whole = parse_scenario(content, text.source_name());
      federation_ = partition_ ? only_partition(whole, *partition_) : whole;
      is_reported_ = false;
      error_.reset();
    } catch (const InputError& error) {
      error_ = error.what();
    }
    content_hash_ = hash;
  }

  std::filesystem::path path_;
  std::optional<std::string> partition_;
  bool is_read_once_ = false;
  std::optional<FileStamp> trusted_stamp_;
  std::optional<std::size_t> content_hash_;
  /// Why the present content was refused. `federation_` is then of an earlier one.
  std::optional<std::string> error_;
  std::optional<Federation> federation_;
  bool is_reported_ = false;
  bool was_polled_ = false;
};

}  // namespace

std::shared_ptr<Feed> scenario_feed(const std::filesystem::path& path,
                                    const std::optional<std::string>& partition) {
  return std::make_shared<ScenarioFeed>(path, partition);
}

}  // namespace fedq
