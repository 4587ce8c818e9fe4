#include "fedq/io/yarn/file_store.h"

#include <cerrno>
#include <ostream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "fedq/io/output.h"
#include "fedq/io/yarn/records.h"
#include "fedq/json/document.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/capacity/capacity_file.h"
#include "queues/confined_folder.h"
#include "queues/edit/rewriting.h"
#include "queues/fair/allocations.h"
#include "queues/fair/fair_file.h"
#include "yarn/store/json_object.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;

std::string bytes_of_queue_file(const fs::path& path) try {
  std::error_code error;
  if (!fs::is_regular_file(path, error))
    throw InputError(error ? error.message() : "it is not a regular file");
  std::string bytes = queues::ConfinedFolder::read(fs::canonical(path, error), queues::kMostXmlBytes);
  if (json::trimmed(bytes).starts_with('{')) throw InputError("it is JSON, and apply rewrites only XML");
  return bytes;
} catch (const InputError& error) {
  throw InputError(fmt::format("cannot read {}: {}", printable(path.string()), error.what()));
}

queues::XmlText text_of_queue_file(const fs::path& path) { return {bytes_of_queue_file(path), path}; }

QueueFile as_hadoop_reads(const queues::XmlText& text) {
  return queues::kind_of_file(text) == SchedulerKind::kFair
             ? queues::fair_scheduler_file(text.document())
             : queues::capacity_scheduler_file(text.document());
}

std::optional<std::string> why_hadoop_refuses(const queues::XmlText& text) try {
  as_hadoop_reads(text);
  return std::nullopt;
} catch (const InputError& error) {
  return error.what();
}

/// Hadoop loads some files and drops their settings, as it does below a queue named `Root`.
void require_heeded(const queues::XmlText& text) {
  const queues::fair::Allocations file = queues::fair::read_allocations(text.document());
  for (const auto& [path, record] : read_records(queues::settings_in(text))) {
    const auto found = file.positions.find(path);
    const queues::fair::AllocatedQueue queue =
        found == file.positions.end() ? queues::fair::AllocatedQueue() : file.queues[found->second];
    for (const auto& [key, replaced] : record) {
      if (replaced.set.empty() || (key == kMinResourcesKey ? queue.min : queue.max)) continue;
      throw InputError(fmt::format("Hadoop would ignore {} of {}{}", printable(key), printable(path),
                                   file.warnings.empty() ? "" : "; " + file.warnings.front()));
    }
  }
}

/// A new file takes the place of the old one, in the folder where its symbolic links lead.
void require_replaceable(const fs::path& path) try {
  const fs::path file = fs::canonical(path);
  if (fs::hard_link_count(file) > 1)
    throw InputError("it has another hard link, which would keep the old text; use a symbolic link");
  for (const fs::path& needed : {file, file.parent_path()}) {
    if (::access(needed.c_str(), W_OK) == 0) continue;
    const std::string cause = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot write to {}: {}", printable(needed.string()), cause));
  }
} catch (const fs::filesystem_error& error) {
  throw InputError(error.code().message());
}

/// The journal must not go before the file's new name is on disk.
void flush_folder_of(const fs::path& path) {
  std::error_code error;
  const int folder =
      ::open(fs::canonical(path, error).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // Some file systems cannot flush a folder, and one that may not be listed cannot be opened.
  if (folder < 0) return;
  const int cause = ::fsync(folder) == 0 ? 0 : errno;
  ::close(folder);
  if (cause != 0 && cause != EINVAL) {
    throw ClusterError(fmt::format("cannot flush the folder of {}: {}", printable(path.string()),
                                   std::generic_category().message(cause)));
  }
}

/// Feeds and audits then find the baseline and the priorities as they do in a mutable store.
class SourceWithFile final : public Source {
 public:
  SourceWithFile(std::shared_ptr<Source> live, std::shared_ptr<FileStore> file)
      : live_(std::move(live)), file_(std::move(file)) {}

  Reply begin_poll(const std::stop_token& stop) override { return live_->begin_poll(stop); }
  bool has(Topic topic) const override { return live_->has(topic); }

  Reply get(Topic topic, std::string_view target, const std::stop_token& stop) override {
    if (topic != Topic::kConfiguration && topic != Topic::kConfigurationVersion)
      return live_->get(topic, target, stop);
    const Properties properties = file_->read().value_or(Properties());
    const auto write_properties = [&](JsonOutput& json) {
      json.key("property").array(properties, [&](const auto& property) {
        json.object([&] {
          json.key("name").text(property.first);
          json.key("value").text(property.second);
        });
      });
    };
    Reply reply{json_object(write_properties), printable(file_->path().string())};
    if (topic == Topic::kConfigurationVersion)
      reply.body = fmt::format(R"({{"versionID":"{}"}})", std::hash<std::string>()(reply.body));
    return reply;
  }

 private:
  std::shared_ptr<Source> live_;
  std::shared_ptr<FileStore> file_;
};

}  // namespace

FileStore::FileStore(fs::path path, std::shared_ptr<ConfigurationStore> live)
    : path_(std::move(path)),
      live_(std::move(live)),
      kind_(queues::kind_of_file(text_of_queue_file(path_))) {}

std::string FileStore::bytes() const { return bytes_of_queue_file(path_); }

QueueFile FileStore::queues() const { return as_hadoop_reads(text_of_queue_file(path_)); }

QueueFile FileStore::queues_in_force() const {
  const queues::XmlText text = text_of_queue_file(path_);
  return as_hadoop_reads(queues::rewritten(text, without_records(queues::settings_in(text), false)));
}

bool FileStore::creates_top_queues() const {
  const auto placement = queues::fair::read_allocations(text_of_queue_file(path_).document()).placement;
  return !placement || placement->creates_children_of("root");
}

bool FileStore::is_ignored() const { return live_ && live_->read().has_value(); }

std::optional<Properties> FileStore::read() try {
  const queues::XmlText text = text_of_queue_file(path_);
  if (queues::kind_of_file(text) != kind_)
    throw InputError(printable(path_.string()) + " has become the file of another scheduler");
  return queues::settings_in(text);
} catch (const InputError& error) {
  throw ClusterError(error.what());
}

FileStore::Write FileStore::prepare(std::span<const SettingChange> changes) const {
  require_replaceable(path_);
  const queues::XmlText text = text_of_queue_file(path_);
  Write write{{changes.begin(), changes.end()}, text.bytes(), last_.before};
  if (write.before == last_.after && write.changes == reversed(last_.changes)) return write;

  const Properties settings = queues::settings_in(text);
  for (const SettingChange& change : changes) {
    if (setting(settings, change.queue, change.key) != change.before)
      throw InputError("it has changed since the plan was made");
  }
  const queues::XmlText result = queues::rewritten(text, changes);
  // A fault that was there before must not stand in the way of a restore.
  const std::optional<std::string> fault = why_hadoop_refuses(result);
  if (fault && !why_hadoop_refuses(text)) throw InputError("Hadoop would not load it afterwards: " + *fault);
  if (!fault && kind_ == SchedulerKind::kFair) require_heeded(result);
  write.after = result.bytes();
  return write;
}

std::optional<std::string> FileStore::why_unwritable(std::span<const SettingChange> changes) const try {
  prepare(changes);
  return std::nullopt;
} catch (const Error& error) {
  return fmt::format("{} cannot be rewritten: {}", printable(path_.string()), error.what());
}

std::optional<std::string> FileStore::write(std::span<const SettingChange> changes) {
  if (changes.empty()) return std::nullopt;
  try {
    Write write = prepare(changes);
    write_output(path_, [&](std::ostream& out) { out << write.after; });
    last_ = std::move(write);
  } catch (const Error& error) {
    return fmt::format("{} cannot be rewritten: {}", printable(path_.string()), error.what());
  }
  flush_folder_of(path_);
  return std::nullopt;
}

ApplyTarget with_queue_file(ApplyTarget target, const fs::path& path) {
  if (path == "-") throw InputError("apply rewrites a file in place, so it cannot be standard input");
  target.file = std::make_shared<FileStore>(path, target.store);
  target.store = target.file;
  std::error_code error;
  target.address = fs::weakly_canonical(fs::absolute(path, error), error).string();
  if (target.source && target.file->kind() == SchedulerKind::kCapacity)
    target.source = std::make_shared<SourceWithFile>(target.source, target.file);
  return target;
}

}  // namespace fedq::yarn
