#include "fedq/io/yarn/state_folder.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include "fedq/io/output.h"
#include "fedq/json/decimal.h"
#include "fedq/json/output.h"
#include "fedq/json/text.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "yarn/replies/reply_document.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kJournalName = "unfinished.json";
constexpr std::string_view kFailureName = "failed-at";
constexpr std::string_view kBackupPrefix = "backup-";

[[noreturn]] void fail(const fs::path& folder, std::string_view cause) {
  throw Error(fmt::format("cannot use the state folder {}: {}", printable(folder.string()), cause));
}

void write_sub_cluster(JsonOutput& json, const Journal::Entry& part) {
  json.key("id").text(part.id);
  json.key("address").text(part.address);
  json.key("changes").array(part.changes, [&](const SettingChange& change) {
    json.object_on_new_line([&] {
      json.key("queue").text(change.queue);
      json.key("key").text(change.key);
      json.key("before").text(change.before);
      json.key("after").text(change.after);
    });
  });
  json.key("property").array(part.properties, [&](const auto& property) {
    json.object_on_new_line([&] {
      json.key("name").text(property.first);
      json.key("value").text(property.second);
    });
  });
}

void write_run(const fs::path& file, const Journal& run) {
  write_output(file, [&](std::ostream& out) {
    JsonOutput json(out);
    json.object([&] {
      json.key("version").integer(1);
      json.key("time").integer(run.time_ms);
      json.key("rebalancing").boolean(run.is_rebalancing);
      json.key("padded").boolean(run.is_padded);
      json.key("subClusters").array(run.entries, [&](const Journal::Entry& part) {
        json.object_on_new_line([&] { write_sub_cluster(json, part); });
      });
    });
    json.end_line();
  });
}

/// Reads a journal or a backup, which are alike.
Journal read_run_file(const fs::path& file) try {
  const json::Text text = json::Text::read(file);
  const ReplyDocument document({{text.data(), text.size()}, text.source_name()});
  const json::Value root = document.root();
  const auto require = [&](bool holds) {
    if (!holds) throw InputError(text.source_name() + ": this is not as fedq wrote it");
  };
  // A member that is lost must not pass for an empty one, which would unset a key.
  const auto member = [&](json::Value object, std::string_view name) {
    require(texts_of(object, name).size() == 1);
    return text_of(object, name);
  };
  Journal journal{.file = file,
                  .time_ms = json::to_integer(member(root, "time")).value_or(0),
                  .is_rebalancing = member(root, "rebalancing") == "true",
                  .is_padded = text_of(root, "padded") == "true"};
  for (const json::Value part : values_of(root, "subClusters")) {
    Journal::Entry entry{member(part, "id"), member(part, "address")};
    for (const json::Value change : values_of(part, "changes")) {
      entry.changes.push_back({member(change, "queue"), member(change, "key"), member(change, "before"),
                               member(change, "after")});
    }
    if (!entry.changes.empty()) journal.entries.push_back(std::move(entry));
  }
  require(member(root, "version") == "1" && journal.time_ms > 0 && !journal.entries.empty() &&
          (journal.is_rebalancing || member(root, "rebalancing") == "false"));
  return journal;
} catch (const ClusterError& error) {
  throw InputError(error.what());
}

/// False only if it is known not to be there. A link that leads nowhere may be a disk that is not mounted.
bool is_there(const fs::path& folder) {
  if (!fs::exists(fs::symlink_status(folder))) return false;
  if (!fs::is_directory(folder)) fail(folder, "it is not a folder");
  return true;
}

/// The oldest first, since their names sort by time.
std::vector<fs::path> backups_in(const fs::path& folder) {
  if (!is_there(folder)) return {};
  std::vector<fs::path> backups;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.filename().string().starts_with(kBackupPrefix) && file.filename().string().ends_with("Z.json"))
      backups.push_back(file);
  }
  std::ranges::sort(backups);
  return backups;
}

std::string backup_stem(std::int64_t time_ms) {
  return fmt::format("{}{:%Y%m%dT%H%M%S}.{:03}Z", kBackupPrefix, fmt::gmtime(time_ms / 1000), time_ms % 1000);
}

}  // namespace

std::optional<Journal> read_last_backup(const fs::path& folder) try {
  const std::vector<fs::path> backups = backups_in(folder);
  return backups.empty() ? std::nullopt : std::optional(read_run_file(backups.back()));
} catch (const fs::filesystem_error& error) {
  fail(folder, error.code().message());
}

std::optional<Journal> read_journal(const fs::path& folder) try {
  if (!is_there(folder) || !fs::exists(fs::symlink_status(folder / kJournalName))) return std::nullopt;
  return read_run_file(folder / kJournalName);
} catch (const fs::filesystem_error& error) {
  fail(folder, error.code().message());
}

std::vector<std::vector<SettingChange>> unpadded_changes(const fs::path& folder, const std::string& address,
                                                         std::int64_t runs) try {
  const std::vector<fs::path> backups = backups_in(folder);
  // Those without padding are the oldest.
  auto next = std::ranges::partition_point(
      backups, [](const fs::path& file) { return !read_run_file(file).is_padded; });
  std::vector<std::vector<SettingChange>> changes;
  while (next != backups.begin() && std::ssize(changes) < runs) {
    for (Journal::Entry& entry : read_run_file(*--next).entries) {
      if (entry.address == address) changes.push_back(std::move(entry.changes));
    }
  }
  return changes;
} catch (const fs::filesystem_error& error) {
  fail(folder, error.code().message());
}

StateFolder::StateFolder(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  // A scheduler's configuration says who may do what, so it is not for everyone to read.
  const bool is_new = fs::create_directories(folder_, error);
  if (is_new) fs::permissions(folder_, fs::perms::owner_all, error);
  if (error) fail(folder_, error.message());
  descriptor_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ >= 0 && ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 &&
      (!is_new || ::syncfs(descriptor_) == 0)) {
    return;
  }
  const int cause = errno;
  if (descriptor_ >= 0) ::close(descriptor_);
  fail(folder_, cause == EWOULDBLOCK ? "another run is under way" : std::generic_category().message(cause));
}

StateFolder::~StateFolder() { ::close(descriptor_); }

fs::path StateFolder::write_backup(const Journal& run) const {
  fs::path file = folder_ / (backup_stem(run.time_ms) + ".json");
  write_run(file, run);
  sync();
  return file;
}

fs::path StateFolder::write_copy(const Journal& run, std::size_t position, std::string_view bytes) const {
  fs::path file = folder_ / fmt::format("{}-{}.xml", backup_stem(run.time_ms), position + 1);
  write_output(file, [&](std::ostream& out) { out << bytes; });
  sync();
  return file;
}

void StateFolder::open_journal(const Journal& run) const {
  write_run(folder_ / kJournalName, run);
  sync();
}

void StateFolder::close_journal() const { remove(kJournalName); }

std::string StateFolder::last_failure() const {
  // It only sets the order of the writes, so a file that cannot be read does no harm.
  std::ifstream in(folder_ / kFailureName);
  std::string id;
  std::getline(in, id);
  return id;
}

void StateFolder::note_failure(const std::string& id) const {
  std::ofstream(folder_ / kFailureName) << id << '\n';
}

void StateFolder::forget_failure() const { remove(kFailureName); }

void StateFolder::remove(std::string_view name) const {
  std::error_code error;
  fs::remove(folder_ / name, error);
  if (error) fail(folder_, error.message());
  sync();
}

void StateFolder::sync() const {
  if (::fsync(descriptor_) != 0) fail(folder_, std::generic_category().message(errno));
}

}  // namespace fedq::yarn
