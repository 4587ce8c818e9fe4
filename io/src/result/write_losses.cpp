#include <ostream>

#include <fmt/core.h>

#include "fedq/io/losses.h"
#include "fedq/io/unroutable_work.h"
#include "fedq/json/output.h"

#include "result/csv_field.h"

namespace fedq {
namespace {

void write_damage(const Damage& damage, JsonOutput& json) {
  json.key("shortfalls").array(damage.shortfalls, [&](const Shortfall& shortfall) {
    json.on_new_line(2).object([&] {
      if (!shortfall.partition.empty()) json.key("partition").text(shortfall.partition);
      json.key("queue").text(shortfall.queue);
      json.key("resource").text(shortfall.resource);
      json.key("due").integer(shortfall.due);
      json.key("gets").integer(shortfall.gets);
      json.key("short").integer(shortfall.missing);
    });
  });
  json.key("unroutableWork").array(damage.unroutable_work, [&](const UnroutableInPartition& entry) {
    write_unroutable_entry(entry.work, entry.partition, json.on_new_line(2));
  });
}

void write_damage_csv(const std::string& lost, const Damage& damage, std::ostream& out) {
  for (const auto& [partition, queue, resource, due, gets, missing] : damage.shortfalls) {
    out << fmt::format("{},{},{},{},{},{},{},,\n", text_field(lost), text_field(partition), text_field(queue),
                       text_field(resource), due, gets, missing);
  }
  for (const auto& [partition, work] : damage.unroutable_work) {
    for (const auto& [resource, amount] : work.want) {
      out << fmt::format("{},{},{},{},,,,{},{}\n", text_field(lost), text_field(partition),
                         text_field(work.queue), text_field(resource), amount, text_field(work.reason));
    }
  }
}

}  // namespace

void write_losses(const Losses& losses, std::ostream& out) {
  JsonOutput json(out);
  json.object([&] {
    json.key("version").integer(1);
    if (losses.isolated) json.key("isolated").boolean(true);
    json.key("losses").array(losses.losses, [&](const Losses::Loss& loss) {
      json.object_on_new_line([&] {
        json.key("subCluster").text(loss.sub_cluster);
        write_damage(loss.damage, json);
      });
    });
    json.key_on_new_line("today").object([&] { write_damage(losses.today, json); });
  });
  json.end_line();
}

void write_losses_csv(const Losses& losses, std::ostream& out) {
  out << "lost,partition,queue,resource,due,gets,short,unroutable,reason\n";
  for (const Losses::Loss& loss : losses.losses) write_damage_csv(loss.sub_cluster, loss.damage, out);
  write_damage_csv("", losses.today, out);
}

}  // namespace fedq
