#include "yarn/replies/resource_reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/json/decimal.h"
#include "fedq/model/messages.h"

#include "yarn/replies/reply_document.h"
#include "yarn/replies/reply_parser.h"

namespace fedq::yarn {

Amount ResourceReader::number(json::Value object, std::string_view key) const {
  // The bound keeps a sum over all nodes within 64 bits.
  constexpr Amount kLargest = Amount{1} << 40;
  const std::optional<Amount> amount = json::to_integer(text_of(object, key));
  if (!amount || *amount > kLargest || *amount < -kLargest)
    refuse(reply_,
           fmt::format("{} is {}, but should be a whole number", key, in_quotes(text_of(object, key))));
  return *amount;
}

std::optional<Amounts> ResourceReader::amounts(json::Value object, std::string_view key) const {
  const std::vector<json::Value> resources = values_of(object, key);
  if (resources.empty()) return std::nullopt;
  Amounts read(types_.size());
  read[kMemory] = number(resources[0], "memory");
  read[kVcores] = number(resources[0], "vCores");
  std::size_t found = kFirstCustom;
  for (const json::Value list : values_of(resources[0], "resourceInformations")) {
    for (const json::Value entry : values_of(list, "resourceInformation")) {
      const ResourceType type{text_of(entry, "name"), text_of(entry, "units")};
      const auto resource = static_cast<std::size_t>(std::ranges::find(types_, type) - types_.begin());
      if (resource < kFirstCustom || resource == types_.size()) continue;
      read[resource] = number(entry, "value");
      ++found;
    }
  }
  return found == types_.size() ? std::optional(read) : std::nullopt;
}

}  // namespace fedq::yarn
