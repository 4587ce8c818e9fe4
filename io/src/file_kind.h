// Tells a user who gave a file to the wrong option where it belongs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fedq/model/error.h"

namespace fedq {

enum class FileKind : std::uint8_t { kScenario, kOverlay, kConfig, kResult, kReply, kQueues };

/// Looks at the start of a UTF-8 text, since a parser may overwrite it.
class KindCheck {
 public:
  KindCheck(FileKind expected, std::string_view text, std::string_view source_name);

  /// Throws an `InputError` if the text has marks of another kind, and none of the expected one.
  void refuse_other_kind() const {
    if (!complaint_.empty()) throw InputError(complaint_);
  }
  /// Only a file that `read` refuses is taken for one of another kind.
  template <typename Read>
  auto run(const Read& read) const {
    try {
      return read();
    } catch (const InputError&) {
      refuse_other_kind();
      throw;
    }
  }

 private:
  std::string complaint_;
};

}  // namespace fedq
