// Reads amounts in a small reply, as the queue tree orders and counts its resources.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/json/document.h"

namespace fedq::yarn {

/// Both functions throw a `ClusterError` if an amount is no whole number.
class ResourceReader {
 public:
  ResourceReader(const Reply& reply, std::span<const ResourceType> types) : reply_(reply), types_(types) {}

  Amount number(json::Value object, std::string_view key) const;
  /// Of the resource object under `key`. Empty unless there is one with all of the tree's resources.
  std::optional<Amounts> amounts(json::Value object, std::string_view key) const;

 private:
  const Reply& reply_;
  std::span<const ResourceType> types_;
};

}  // namespace fedq::yarn
