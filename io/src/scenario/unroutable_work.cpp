#include "scenario/unroutable_work.h"

#include "fedq/io/unroutable_work.h"
#include "fedq/json/output.h"
#include "fedq/json/shared_rules.h"
#include "fedq/model/federation_builder.h"

#include "scenario/quantities.h"

namespace fedq {
namespace {

AmountMap read_amount_map(json::Value map, CappedWarnings& decimal_units) {
  AmountMap amounts;
  for (const json::Value member : map.members()) {
    if (json::is_remark(member.key())) continue;
    const std::string_view name = resolve_alias(member.key());
    if (!amounts.emplace(name, scenario::read_amount(member, name == kMemoryResource, decimal_units)).second)
      member.refuse("this resource is repeated");
  }
  return amounts;
}

void write_amount_map(const AmountMap& amounts, JsonOutput& json) {
  json.object([&] {
    for (const auto& [resource, amount] : amounts) json.key(resource).integer(amount);
  });
}

}  // namespace

std::vector<UnroutableWork> scenario::read_unroutable_work(json::Value list, json::OtherKeys others,
                                                           CappedWarnings& decimal_units) {
  std::vector<UnroutableWork> all;
  for (const json::Value entry : list.elements()) {
    const auto [queue, sub_cluster, want, guaranteed, reason] =
        object(entry).fields({"queue", "subCluster", "want", "guaranteed", "reason"}, others);
    all.push_back({std::string(entry.require(queue, "queue").text()),
                   std::string(entry.require(sub_cluster, "subCluster").text()),
                   read_amount_map(entry.require(want, "want"), decimal_units),
                   read_amount_map(guaranteed, decimal_units), std::string(reason ? reason.text() : "")});
    // The builder has the rules for names and amounts.
    entry.blame([&] { FederationBuilder().unroutable_work({all.back()}); });
  }
  return all;
}

void write_unroutable_entry(const UnroutableWork& work, std::string_view partition, JsonOutput& json) {
  json.object([&] {
    if (!partition.empty()) json.key("partition").text(partition);
    json.key("queue").text(work.queue);
    json.key("subCluster").text(work.sub_cluster);
    write_amount_map(work.want, json.key("want"));
    write_amount_map(work.guaranteed, json.key("guaranteed"));
    json.key("reason").text(work.reason);
  });
}

void write_unroutable_work(std::span<const UnroutableWork> all, JsonOutput& json, int margin) {
  if (all.empty()) return;
  json.on_new_line(margin).key("unroutableWork").array(all, [&](const UnroutableWork& work) {
    write_unroutable_entry(work, "", json.on_new_line(margin + 2));
  });
}

}  // namespace fedq
