#pragma once

#include <string_view>

#include "fedq/json/output.h"
#include "fedq/model/federation.h"

namespace fedq::documents {

/// A member whose value maps resources to amounts, and leaves out those of 0.
template <typename AmountOf>
void write_amounts(std::string_view key, const Federation& federation, const AmountOf& amount_in,
                   JsonOutput& json) {
  json.key(key).object([&] {
    for (const ResourceId resource : federation.resources()) {
      if (const Amount amount = amount_in(resource); amount != 0)
        json.key(federation.name(resource)).integer(amount);
    }
  });
}

}  // namespace fedq::documents
