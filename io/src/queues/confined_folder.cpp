#include "queues/confined_folder.h"

#include <algorithm>
#include <array>
#include <deque>
#include <fstream>

#include "fedq/model/error.h"

namespace fedq::queues {
namespace {

using std::filesystem::file_type;

/// As in Linux.
constexpr int kMostSymbolicLinks = 40;

bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

void refuse_unreadable(const std::error_code& fault) {
  if (fault) throw InputError("it cannot be read: " + fault.message());
}

/// Of a link itself, not of what it leads to.
file_type own_type(const std::filesystem::path& path) {
  std::error_code fault;
  const file_type type = std::filesystem::symlink_status(path, fault).type();
  if (type != file_type::not_found) refuse_unreadable(fault);
  return type;
}

}  // namespace

ConfinedFolder::ConfinedFolder(const std::filesystem::path& folder) {
  std::error_code fault;
  given_ = (std::filesystem::absolute(folder / ".", fault)).lexically_normal().parent_path();
  if (!fault) real_ = std::filesystem::canonical(folder / ".", fault);
  refuse_unreadable(fault);
}

// A folder such as /etc/hadoop/conf is often a link itself.
std::filesystem::path ConfinedFolder::through_real_folder(const std::filesystem::path& name) const {
  return name.is_absolute() && lies_in(name, given_) ? real_ / name.lexically_relative(given_) : name;
}

std::optional<std::filesystem::path> ConfinedFolder::find(const std::filesystem::path& name) const {
  std::deque<std::filesystem::path> steps;
  const auto follow = [&](const std::filesystem::path& way) {
    const std::filesystem::path real_way = through_real_folder(way);
    steps.insert(steps.begin(), real_way.begin(), real_way.end());
  };
  follow(name);
  std::filesystem::path here = real_;
  bool is_absent = false;
  int links = 0;
  while (!steps.empty()) {
    const std::filesystem::path step = std::move(steps.front());
    steps.pop_front();
    if (step.empty() || step == ".") continue;
    here = step == ".." ? here.parent_path() : here / step;
    if (lies_in(real_, here)) continue;  // The way to the folder has no links.
    if (!lies_in(here, real_)) break;
    const file_type type = own_type(here);
    is_absent = is_absent || type == file_type::not_found;
    if (type != file_type::symlink) continue;
    if (++links > kMostSymbolicLinks) throw InputError("it leads through too many symbolic links");
    std::error_code fault;
    follow(std::filesystem::read_symlink(here, fault));
    refuse_unreadable(fault);
    here = here.parent_path();
  }
  if (!lies_in(here, real_)) {
    throw InputError(links > 0 ? "a symbolic link leads from it to outside the file's folder"
                               : "it is outside the file's folder");
  }
  if (is_absent) return std::nullopt;
  if (own_type(here) != file_type::regular) throw InputError("it is no regular file");
  return here;
}

std::string ConfinedFolder::read(const std::filesystem::path& file, std::size_t most) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse_unreadable({errno, std::generic_category()});
  std::string bytes;
  std::array<char, 1 << 14> block{};
  while (stream && bytes.size() <= most) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.bad()) throw InputError("it cannot be read");
  return bytes;
}

}  // namespace fedq::queues
