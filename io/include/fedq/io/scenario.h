// Scenario files, as docs/formats.md describes them. Bad input throws an `InputError` that names the file,
// the JSON path, the value and the rule. What is only odd is in the federation's `warnings()`.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "fedq/model/federation.h"

namespace fedq {

/// Is told the dimensions so far after each queue and sub-cluster, before any matrix is allocated. The
/// queues of all partitions add up. It may throw to end the reading.
using ReadProgress = std::function<void(const Dimensions&)>;

/// Reads fedq's own format or Hadoop's. "-" is standard input.
Federation read_scenario(const std::filesystem::path& path);
/// `source_name` stands for the file in messages.
Federation parse_scenario(std::string_view text, std::string_view source_name = "scenario",
                          const ReadProgress& progress = {});

/// Lays a partial scenario over `base`, matched by partition, sub-cluster id and queue path. Ids may change.
/// One that names no partition is for `partition`, or else for the top level.
Federation read_overlay(const Federation& base, const std::filesystem::path& path,
                        const std::optional<std::string>& partition = {});
Federation parse_overlay(const Federation& base, std::string_view text,
                         std::string_view source_name = "overlay", const ReadProgress& progress = {},
                         const std::optional<std::string>& partition = {});

/// Writes a scenario that reads back as the same federation, apart from its warnings.
void write_scenario(const Federation& federation, std::ostream& out);

}  // namespace fedq
