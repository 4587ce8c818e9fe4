#pragma once

#include <utility>
#include <vector>

#include "fedq/model/federation_builder.h"

#include "scenario/quantities.h"

namespace fedq::scenario {

/// Reads maps from resource names to amounts or percentages, in one builder's terms.
class ResourceMaps {
 public:
  explicit ResourceMaps(FederationBuilder& builder) : builder_(builder) {}

  FederationBuilder& builder() const { return builder_; }
  CappedWarnings& decimal_units() { return decimal_units_; }
  void use_hadoop_names(bool use) { hadoop_names_ = use; }

  template <typename Editor>
  void read_quotas(json::Value guaranteed, json::Value max, Editor editor) {
    if (guaranteed.is_null()) editor.clear_guaranteed();
    if (max.is_null()) editor.clear_max();
    if (guaranteed) read_quota(guaranteed, [&](auto... stated) { editor.guaranteed(stated...); });
    if (max) read_quota(max, [&](auto... stated) { editor.max(stated...); });
  }

  void read_amounts(json::Value map, const auto& state) {
    if (!map) return;
    if (!map.is_object()) map.refuse("expected a map of amounts, such as {\"memory-mb\": 4096}");
    for_each_resource(map, [&](ResourceKey resource, json::Value member) {
      const Amount stated = amount(resource, member);
      member.blame([&] { state(resource, stated); });
    });
  }

 private:
  void read_quota(json::Value value, const auto& state) {
    if (const auto percentage = read_percentage(value)) return state(*percentage);
    if (!value.is_object())
      value.refuse("expected a percentage, such as \"40%\", or a map, such as {\"memory-mb\": 4096}");
    for_each_resource(value, [&](ResourceKey resource, json::Value member) {
      const auto percentage = read_percentage(member);
      state(resource, percentage ? Quota::of(*percentage)
                      : member   ? Quota::of(amount(resource, member))
                                 : Quota());
    });
  }

  Amount amount(ResourceKey resource, json::Value member) {
    return read_amount(member, resource == memory_, decimal_units_);
  }

  void for_each_resource(json::Value map, const auto& read_member) {
    ++map_count_;
    for (const json::Value member : map.members()) {
      std::string_view name = member.key();
      if (json::is_remark(name)) continue;
      if (hadoop_names_) name = hadoop_resource(name);
      const ResourceKey resource = member.blame([&] { return builder_.resource(name); });
      const auto slot = static_cast<std::size_t>(resource);
      if (slot >= last_map_of_.size()) last_map_of_.resize(slot + 1);
      if (std::exchange(last_map_of_[slot], map_count_) == map_count_)
        member.refuse("this resource is repeated");
      read_member(resource, member);
    }
  }

  /// In Hadoop's format these two are keys like any other, so their case does not count.
  static std::string_view hadoop_resource(std::string_view key) {
    for (const std::string_view alias : {"memory", "vCores"}) {
      if (equal_ignoring_case(key, alias)) return alias;
    }
    return key;
  }

  FederationBuilder& builder_;
  ResourceKey memory_ = builder_.resource(kMemoryResource);
  bool hadoop_names_ = false;
  std::size_t map_count_ = 0;
  std::vector<std::size_t> last_map_of_;  ///< By resource key, to find repeats without a set per map.
  CappedWarnings decimal_units_{"amounts in powers of 1000"};
};

}  // namespace fedq::scenario
