// The key `unroutableWork`, which scenarios, results and several documents share.
#pragma once

#include <span>
#include <string_view>

#include "fedq/model/unroutable_work.h"

namespace fedq {

class JsonOutput;

/// The key and its list, or nothing if the list is empty. Each entry starts a line, indented from `margin`.
void write_unroutable_work(std::span<const UnroutableWork> all, JsonOutput& json, int margin = 0);
/// One entry, which names its partition unless that is the default one.
void write_unroutable_entry(const UnroutableWork& work, std::string_view partition, JsonOutput& json);

}  // namespace fedq
