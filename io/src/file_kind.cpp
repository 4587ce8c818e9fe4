#include "file_kind.h"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include "fedq/json/document.h"
#include "fedq/model/messages.h"

namespace fedq {
namespace {

/// The keys that tell the kinds apart come early.
constexpr std::size_t kProbedBytes = std::size_t{1} << 16;

/// A top-level key or an XML root, or a key in the entries of a top-level list.
struct KindMark {
  std::string_view outer;
  std::string_view inner;
  FileKind kind;
};

constexpr std::array kKindMarks{
    KindMark{"subClusters", "capacity", FileKind::kScenario},
    KindMark{"subClusters", "queues", FileKind::kScenario},
    KindMark{"subClusters", "queueName", FileKind::kScenario},
    KindMark{"queueName", "", FileKind::kScenario},
    KindMark{"subClusters", "urls", FileKind::kConfig},
    KindMark{"connection", "", FileKind::kConfig},
    KindMark{"polling", "", FileKind::kConfig},
    KindMark{"queues", "path", FileKind::kResult},
    KindMark{"allocations", "", FileKind::kQueues},
    KindMark{"configuration", "", FileKind::kQueues},
    KindMark{"property", "", FileKind::kQueues},
    KindMark{"scheduler", "", FileKind::kReply},
    KindMark{"beans", "", FileKind::kReply},
    KindMark{"clusterInfo", "", FileKind::kReply},
    KindMark{"clusterMetrics", "", FileKind::kReply},
    KindMark{"nodes", "", FileKind::kReply},
    KindMark{"nodeLabelInfo", "", FileKind::kReply},
    KindMark{"nodeLabelsInfo", "", FileKind::kReply},
    KindMark{"properties", "", FileKind::kReply},
};

std::optional<FileKind> kind_marked_by(std::string_view outer, std::string_view inner) {
  const auto* const found = std::ranges::find_if(kKindMarks, [&](const KindMark& mark) {
    return equal_ignoring_case(mark.outer, outer) && equal_ignoring_case(mark.inner, inner);
  });
  return found == kKindMarks.end() ? std::nullopt : std::optional(found->kind);
}

/// Stops at a mark of the expected kind.
struct KindProbe : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, KindProbe> {
  explicit KindProbe(FileKind wanted) : expected(wanted) {}

  // RapidJSON calls these.
  bool StartObject() { return ++depth < kDeepest; }
  bool StartArray() { return StartObject(); }
  bool EndObject(unsigned /*count*/) { return --depth > 0; }
  bool EndArray(unsigned count) { return EndObject(count); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    const std::string_view key = json::trimmed({text, size});
    if (depth == 1) outer = key;
    if (depth != 1 && depth != 3) return true;
    const std::optional<FileKind> kind = kind_marked_by(outer, depth == 1 ? "" : key);
    if (kind && (!found || kind == expected)) found = kind;
    return found != expected;
  }

  static constexpr int kDeepest = 256;
  FileKind expected;
  std::optional<FileKind> found;
  std::string outer;
  int depth = 0;
};

/// Empty if the text is not XML.
std::string_view xml_root_name(std::string_view text) {
  if (!json::trimmed(text).starts_with('<')) return {};
  while (true) {
    const std::size_t tag = text.find('<');
    if (tag == std::string_view::npos) return {};
    text.remove_prefix(tag + 1);
    if (text.starts_with("!--")) {
      text.remove_prefix(std::min(text.find("-->"), text.size()));
    } else if (!text.starts_with('?') && !text.starts_with('!')) {
      return text.substr(0, text.find_first_of(" \t\r\n/>"));
    }
  }
}

std::optional<FileKind> kind_of_json(std::string_view text, FileKind expected) {
  KindProbe probe(expected);
  rapidjson::MemoryStream stream(text.data(), text.size());
  rapidjson::Reader()
      .Parse<rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
             rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag>(stream, probe);
  return probe.found;
}

struct KindWords {
  std::string_view noun;
  std::string_view advice;
};

KindWords words_for(FileKind kind) {
  switch (kind) {
    case FileKind::kScenario:
      return {"a scenario", "give it as the SCENARIO of a command such as fedq solve, or to --overlay"};
    case FileKind::kOverlay:
      return {"an overlay", "give it to --overlay"};
    case FileKind::kConfig:
      return {"a config", "give it to --config, as in fedq snapshot --config FILE"};
    case FileKind::kResult:
      return {"a result", "only fedq diff reads results"};
    case FileKind::kReply:
      return {"a ResourceManager's reply",
              "fedq snapshot --from ID=FILE makes a scenario of replies in JSON"};
    case FileKind::kQueues:
      break;
  }
  return {"a scheduler's configuration", "give it to --queues ID=FILE, with a scenario"};
}

/// What the option does take, where that is easily confused with the file.
std::string_view hint_for(FileKind expected, FileKind found) {
  if (expected == FileKind::kReply && found == FileKind::kQueues)
    return "; --from takes replies as JSON, so save them with curl -H 'Accept: application/json'";
  if (expected == FileKind::kQueues && found == FileKind::kReply)
    return "; the reply that --queues takes is that of /ws/v1/cluster/scheduler-conf";
  return "";
}

}  // namespace

KindCheck::KindCheck(FileKind expected, std::string_view text, std::string_view source_name) {
  text = text.substr(0, kProbedBytes);
  const FileKind format = expected == FileKind::kOverlay ? FileKind::kScenario : expected;
  const std::string_view root = xml_root_name(text);
  const std::optional<FileKind> found = root.empty() ? kind_of_json(text, format) : kind_marked_by(root, "");
  // As JSON, `scheduler-conf` is one of the replies too.
  const bool is_stored_reply = root.empty() && found == FileKind::kQueues && expected == FileKind::kReply;
  if (!found || found == format || is_stored_reply) return;
  const KindWords words = words_for(*found);
  complaint_ = fmt::format("{}: is {}{}, not {}; {}{}", printable(source_name), words.noun,
                           root.empty() ? "" : " in XML", words_for(expected).noun, words.advice,
                           hint_for(expected, *found));
}

}  // namespace fedq
