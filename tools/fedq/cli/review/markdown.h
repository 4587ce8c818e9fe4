// Puts users' text into GitHub Flavored Markdown, where it must not become markup, a link or a mention.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace fedq::cli {

/// A name as code, which may stand in a table.
std::string markdown_code(std::string_view name);

/// A block of plain lines.
std::string markdown_block(std::span<const std::string> lines);

}  // namespace fedq::cli
