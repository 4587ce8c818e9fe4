#include "picked_partition.h"

#include <array>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::service {

PickedPartition picked_partition(const Target& target) {
  const std::array<std::string, 1> known{"partition"};
  PickedPartition picked;
  for (const auto& [name, value] : target.parameters) {
    if (name == known.front()) {
      if (picked) throw InputError("the parameter partition is repeated");
      picked = value;
    } else if (nearest_name(name, known)) {
      // The default partition's figures would pass for the label's.
      throw InputError(fmt::format("there is no parameter {}{}", in_quotes(name), did_you_mean(name, known)));
    }
  }
  return picked;
}

}  // namespace fedq::service
