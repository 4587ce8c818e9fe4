#include "queues/capacity/configured_tree.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/io/yarn/records.h"
#include "fedq/model/limits.h"

#include "queues/capacity/queue_settings.h"
#include "queues/java_text.h"

namespace fedq::queues::capacity_scheduler {
namespace {

constexpr int kStockCreatedLevels = 2;

std::optional<Fairness> read_calculator(const Setting& setting) {
  const std::string_view name = java::trim(setting.text());
  if (name == "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator") return Fairness::kMemory;
  if (name == "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator") return Fairness::kDominant;
  const bool is_hadoops =
      name.starts_with("org.apache.hadoop.") &&
      (name.ends_with(".DefaultResourceCalculator") || name.ends_with(".DominantResourceCalculator"));
  if (setting && (is_hadoops || name.find('.') == std::string_view::npos)) {
    setting.refuse(
        "there is no such class; Hadoop's are DefaultResourceCalculator and DominantResourceCalculator, "
        "both in org.apache.hadoop.yarn.util.resource");
  }
  return std::nullopt;
}

/// Since Hadoop 3.4, the root has all of each label that any key names.
void give_all_labels(const Settings& settings, Queue& root) {
  const std::string marker = fmt::format(".{}.", kLabelsKey);
  for (const std::string_view name : names_after(settings, yarn::kPropertyPrefix)) {
    const std::size_t found = name.find(marker);
    if (found == std::string_view::npos) continue;
    const std::string_view rest = name.substr(found + marker.size());
    const std::string label(rest.substr(0, rest.find('.')));
    if (root.labels.contains(label)) continue;
    if (std::ssize(root.labels) >= limits::kPartitions) {
      Setting(settings, yarn::property_name("", name))
          .refuse(fmt::format("fedq takes at most {} partitions", limits::kPartitions));
    }
    root.labels.emplace(label, read_capacities(root, label));
    root.labels.at(label).is_funded = true;
  }
}

/// The names of a queue's children, each once.
std::vector<std::string_view> child_names(const Scope& scope, CappedWarnings& oddities) {
  const Setting list = scope["queues"];
  std::vector<std::string_view> names;
  std::set<std::string_view> seen;
  for (const std::string_view token : java::tokens(list.text(), ',')) {
    const std::string_view name = java::trim(token);
    if (name.find('.') != std::string_view::npos)
      list.refuse(fmt::format("{} has a dot, but a child is listed by its last name alone", in_quotes(name)));
    if (name.empty()) {
      oddities.add([&] { return list.describe("Hadoop makes a queue without a name of its blank entry"); });
    } else if (seen.insert(name).second) {
      names.push_back(name);
    } else if (java::parse_float(scope[fmt::format("{}.capacity", name)].text()) > 0) {
      list.refuse(fmt::format("{} is listed twice, so its percentage counts twice", in_quotes(name)));
    } else {
      oddities.add([&] { return list.describe(fmt::format("{} is listed twice", in_quotes(name))); });
    }
  }
  return names;
}

Creation creation_of(const Scope& scope) {
  if (scope["auto-create-child-queue.enabled"].flag() == true) return Creation::kLegacy;
  return scope[fmt::format("{}.enabled", kFlexibleCreation)].flag() == true ? Creation::kFlexible
                                                                            : Creation::kNone;
}

/// The scheduler gives a reservable queue one child, which has all that is not reserved.
void add_unreserved_child(ConfiguredTree& tree, std::size_t parent) {
  const Queue& plan = tree.queues[parent];
  const std::string path =
      fmt::format("{}.{}-default", plan.path, plan.path.substr(plan.path.rfind('.') + 1));
  Queue child = tree.completed(
      {.path = path, .parent = parent, .scope = {*tree.settings, {path}}, .labels_path = path});
  Capacities& all = child.labels.at("");
  all.capacity.percent = 100;
  all.capacity.vector = CapacityVector{{QueueMode::kPercentage, 100}};
  all.is_funded = plan.is_funded();
  child.user_limit_factor = read_user_limit_factor(tree, plan);
  tree.add(std::move(child));
}

void add_named_queue(ConfiguredTree& tree, std::size_t parent, const std::string& path) {
  const Scope scope(*tree.settings, {path});
  const std::vector<std::string_view> names = child_names(scope, tree.oddities);
  const Creation creates = creation_of(scope);
  const bool is_parent = !names.empty() || creates != Creation::kNone;
  const bool is_reservable = scope["reservable"].flag() == true;
  if (tree.queues.empty() && !is_parent) scope["queues"].refuse("the root must list its children");
  if (is_reservable && is_parent) scope["reservable"].refuse("only a leaf can be reservable");

  const std::size_t position = tree.add(tree.completed({.path = path,
                                                        .parent = parent,
                                                        .scope = scope,
                                                        .labels_path = path,
                                                        .creates = creates,
                                                        .is_parent = is_parent}));
  if (position == 0) give_all_labels(*tree.settings, tree.queues[0]);
  if (tree.queues[position].depth >= limits::kLevels && !names.empty())
    scope["queues"].refuse(fmt::format("fedq takes at most {} levels of queues", limits::kLevels));
  if (is_reservable) add_unreserved_child(tree, position);
  for (const std::string_view name : names) add_named_queue(tree, position, fmt::format("{}.{}", path, name));
}

/// The path, and then the same with a `*` for one more of its last names at a time.
std::vector<std::string> with_wildcards(const Queue& parent, int most) {
  std::vector<std::string> paths{parent.path};
  std::string_view kept = parent.path;
  std::string stars;
  for (int level = 0; level < std::min(parent.depth, most); ++level) {
    kept = kept.substr(0, kept.rfind('.'));
    stars += ".*";
    paths.push_back(std::string(kept) + stars);
  }
  return paths;
}

}  // namespace

bool Queue::is_funded() const {
  return std::ranges::any_of(labels, [](const auto& entry) { return entry.second.is_funded; });
}

ConfiguredTree::ConfiguredTree(const Settings& all) : settings(&all) {
  is_legacy = global()[yarn::kLegacyModeKey].flag().value_or(true);
  calculator = read_calculator(global()["resource-calculator"]);
  add_named_queue(*this, 0, "root");
}

Queue ConfiguredTree::completed(Queue queue) const {
  read_queue_settings(*this, queue);
  return queue;
}

std::size_t ConfiguredTree::add(Queue queue) {
  const std::size_t position = queues.size();
  if (position > 0) queues[queue.parent].children.push_back(position);
  positions.emplace(queue.path, position);
  queues.push_back(std::move(queue));
  return position;
}

Queue ConfiguredTree::created_child(std::size_t parent, std::string_view name, bool is_parent) const {
  const Queue& above = queues[parent];
  const std::string path = fmt::format("{}.{}", above.path, name);
  std::vector<std::string> paths{path};
  std::string labels_path = fmt::format("{}.{}", above.path, kLegacyTemplate);
  if (above.creates == Creation::kLegacy) {
    paths.insert(paths.begin(), labels_path);
  } else {
    const std::vector<std::string> owners = with_wildcards(above, created_levels(above));
    paths.reserve(1 + 2 * owners.size());
    for (const std::string_view kind : {is_parent ? "parent-template" : "leaf-template", "template"}) {
      for (const std::string& owner : owners)
        paths.push_back(fmt::format("{}.{}.{}", owner, kFlexibleCreation, kind));
    }
    // Hadoop looks for labels in this one template alone.
    labels_path = fmt::format("{}.{}.template", above.path, kFlexibleCreation);
  }
  return {.path = path,
          .parent = parent,
          .scope = {*settings, std::move(paths)},
          .labels_path = labels_under(labels_path).empty() ? path : labels_path,
          .origin = above.creates,
          .creates = is_parent ? Creation::kFlexible : Creation::kNone,
          .is_parent = is_parent};
}

int ConfiguredTree::created_levels(const Queue& parent) const {
  if (parent.creates == Creation::kLegacy) return 1;
  const Scope scope(*settings, {parent.path, ""});
  return scope[fmt::format("{}.maximum-queue-depth", kFlexibleCreation)].integer().value_or(
      kStockCreatedLevels);
}

Labels ConfiguredTree::labels_under(std::string_view path) const {
  const std::string prefix = yarn::property_name(path, kLabelsKey) + '.';
  Labels found;
  for (const std::string_view key : names_after(*settings, prefix)) {
    const std::size_t dot = key.find('.');
    if (dot == std::string_view::npos)
      Setting(*settings, prefix + std::string(key)).refuse("a key, such as capacity, must follow the label");
    found.emplace(key.substr(0, dot));
  }
  return found;
}

}  // namespace fedq::queues::capacity_scheduler
