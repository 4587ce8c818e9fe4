// The files that an XML file may name: those in its own folder, or below it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace fedq::queues {

/// Nothing outside the folder is looked at, so no answer depends on what is there. Each `InputError` has only
/// a clause, such as "it is outside the file's folder".
class ConfinedFolder {
 public:
  explicit ConfinedFolder(const std::filesystem::path& folder);

  /// The file's path without symbolic links. Empty only if the name stays inside and no file has it. `name`
  /// is absolute, or relative to the folder.
  std::optional<std::filesystem::path> find(const std::filesystem::path& name) const;
  /// Of a file that `find` returned. It stops once it has more than `most` bytes.
  static std::string read(const std::filesystem::path& file, std::size_t most);

 private:
  std::filesystem::path through_real_folder(const std::filesystem::path& name) const;

  std::filesystem::path given_;
  std::filesystem::path real_;
};

}  // namespace fedq::queues
