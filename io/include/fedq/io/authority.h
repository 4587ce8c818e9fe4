#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fedq {

/// A host and a port, as a URL has them, in one spelling so that they can be compared.
struct Authority {
  /// In lower case and without a final dot. An IPv6 address keeps its brackets.
  std::string host;
  /// Empty for 80 and 443 too, which browsers leave out.
  std::optional<std::uint16_t> port;

  std::string text() const { return port ? host + ':' + std::to_string(*port) : host; }
  bool operator==(const Authority&) const = default;
};

/// From "fedq.example.com", "[::1]:8750" or "https://fedq.example.com:8443/any/path". Empty for other text.
std::optional<Authority> find_authority(std::string_view text);
/// The same for what an operator has typed. Throws an `InputError`.
Authority parse_authority(std::string_view text);

}  // namespace fedq
