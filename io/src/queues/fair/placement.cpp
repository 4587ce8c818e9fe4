#include "queues/fair/placement.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "queues/fair/field.h"
#include "queues/java_text.h"

namespace fedq::queues::fair {
namespace {

bool is_rule(const XmlElement& element) {
  return is_seen(element) && equal_ignoring_case(element.name, "rule");
}

/// `nestedUserQueue` is the rule `user` with a parent.
std::string_view kind_of_rule(std::string_view name) { return name == "nestedUserQueue" ? "user" : name; }

std::string_view path_above(std::string_view path) { return path.substr(0, path.rfind('.')); }

}  // namespace

bool PlacementPolicy::Step::is_terminal() const {
  return name == "reject" || (creates && name != "specified" && name != "secondaryGroupExistingQueue");
}

bool PlacementPolicy::Step::may_choose(std::string_view path) const {
  if (name == "specified") return true;
  return name == "default" ? path == queue : path != "root" && path_above(path) == "root";
}

bool PlacementPolicy::Rule::creates_children_of(std::string_view path) const {
  if (!creates || name == "default" || name == "reject" || name == "secondaryGroupExistingQueue")
    return false;
  return parent ? parent->may_choose(path) : name == "specified" || path == "root";
}

PlacementPolicy::Step PlacementPolicy::read_step(const XmlElement& element) {
  const auto names =
      std::to_array<std::string>({"specified", "user", "primaryGroup", "secondaryGroupExistingQueue",
                                  "nestedUserQueue", "default", "reject"});
  const std::string_view name = attribute_of(element, "name");
  if (std::ranges::count(names, name) == 0)
    Field(element).refuse(
        fmt::format("no rule has the name {}{}", in_quotes(name), did_you_mean(name, names)));
  const std::string_view create = attribute_of(element, "create");
  std::string_view queue = attribute_of(element, "queue");
  if (queue.empty() || queue != java::trim(queue)) queue = "default";
  return {std::string(name), create.empty() || equal_ignoring_case(create, "true"),
          fmt::format("{}{}", queue == "root" || queue.starts_with("root.") ? "" : "root.", queue)};
}

PlacementPolicy::Rule PlacementPolicy::read_rule(const XmlElement& element) {
  Rule rule{read_step(element)};
  const auto inner = std::find_if(element.children.rbegin(), element.children.rend(), is_rule);
  if (inner == element.children.rend()) {
    if (rule.name == "nestedUserQueue")
      Field(element).refuse("nestedUserQueue needs a rule inside it, which chooses the parent queue");
    return rule;
  }
  const std::string& inside = rule.parent.emplace(read_step(*inner)).name;
  if (rule.name == "specified" || rule.name == "default" || rule.name == "reject" || inside == "reject" ||
      inside == "nestedUserQueue" || inside == kind_of_rule(rule.name))
    Field(*inner).refuse(fmt::format("the rule {} may not be inside the rule {}", inside, rule.name));
  return rule;
}

std::optional<PlacementPolicy> PlacementPolicy::read(const XmlElement& policy) {
  if (policy.children.empty() && policy.text.empty()) Field(policy).refuse("it may not be empty");
  PlacementPolicy read;
  const XmlElement* last = nullptr;
  bool has_ended = false;
  for (const XmlElement& element : policy.children) {
    if (!is_rule(element)) continue;
    if (has_ended) {
      Field(element).refuse(
          fmt::format("it is never reached, since the rule {} of line {} decides every submission",
                      read.rules_.back().name, last->line));
    }
    const Rule& rule = read.rules_.emplace_back(read_rule(element));
    has_ended = rule.is_terminal() && (!rule.parent || rule.parent->is_terminal());
    last = &element;
  }
  if (last == nullptr) return std::nullopt;
  if (!has_ended)
    Field(*last).refuse(
        R"(the last rule must decide every submission, as "reject" or a "default" that creates does)");
  return read;
}

bool PlacementPolicy::creates_children_of(std::string_view parent) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) { return rule.creates_children_of(parent); });
}

bool PlacementPolicy::creates(std::string_view leaf, bool has_parent) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    if (rule.name == "default") return rule.creates && rule.queue == leaf;
    const bool finds_parent = has_parent || !rule.parent ||
                              (rule.parent->creates && rule.parent->name != "secondaryGroupExistingQueue");
    return finds_parent && rule.creates_children_of(path_above(leaf));
  });
}

bool PlacementPolicy::moves_submissions() const {
  // `specified` passes over such a submission, and is never the last rule.
  const Rule& first =
      *std::ranges::find_if(rules_, [](const Rule& rule) { return rule.name != "specified"; });
  return first.name != "default" || first.queue != "root.default" || !first.creates;
}

}  // namespace fedq::queues::fair
