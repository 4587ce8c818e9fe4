#pragma once

#include <string>

#include "fedq/documents/units.h"
#include "fedq/model/delta.h"

namespace fedq {

/// Such as "400 GiB, 40 vcores, 8 yarn.io/gpu". Names are not escaped.
inline std::string amounts_text(const AmountMap& amounts,
                                std::string (*wording)(Amount, std::string_view) = rounded_amount) {
  std::string text;
  for (const auto& [resource, amount] : amounts) {
    text.append(text.empty() ? "" : ", ").append(wording(amount, resource));
    if (resource != kMemoryResource) text.append(" ").append(resource);
  }
  return text.empty() ? "nothing" : text;
}

}  // namespace fedq
