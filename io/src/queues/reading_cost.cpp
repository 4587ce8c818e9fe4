#include "queues/reading_cost.h"

#include <algorithm>

namespace fedq::queues {
namespace {

constexpr double kPerFileByte = 16;
constexpr double kPerXmlNode = 800;
constexpr double kPerProperty = 1'500;
constexpr double kPerNamedQueue = 5'000;
/// Trees, indexes and changes each keep a queue's whole path.
constexpr double kPerPathByte = 16;
/// Hadoop replaces at most this many variables in one value.
constexpr double kReplacementsPerValue = 20;

double length_of(std::string_view text) { return static_cast<double>(text.size()); }

double cost_of_queues_below(const XmlElement& parent, double parents_path) {
  double cost = 0;
  for (const XmlElement& child : parent.children) {
    const auto name = child.attributes.find("name");
    const bool is_named = name != child.attributes.end();
    const double path = parents_path + (is_named ? length_of(name->second) + 1 : 0);
    cost += (is_named ? kPerNamedQueue + kPerPathByte * path : 0) + cost_of_queues_below(child, path);
  }
  return cost;
}

}  // namespace

double parsing_cost(std::string_view text) {
  const auto nodes = std::ranges::count_if(text, [](char letter) {
    return letter == '<' || letter == '=' || letter == '{' || letter == '[' || letter == ',';
  });
  return kPerFileByte * length_of(text) + kPerXmlNode * static_cast<double>(nodes);
}

double allocations_cost(const XmlElement& root) { return cost_of_queues_below(root, 0); }

double variables_cost(const yarn::Properties& written) {
  double longest = 0;
  double with_variables = 0;
  for (const auto& [name, value] : written) {
    longest = std::max(longest, length_of(value));
    if (value.find("${") != std::string::npos) ++with_variables;
  }
  return kPerProperty * static_cast<double>(written.size()) +
         2 * kReplacementsPerValue * with_variables * longest;
}

double properties_cost(const yarn::Properties& replaced) {
  double cost = 0;
  double queues = 0;
  double longest_label = 0;
  for (const auto& [name, value] : replaced) {
    const auto entries = static_cast<double>(1 + std::ranges::count(value, ','));
    cost += kPerFileByte * length_of(value) + kPerXmlNode * entries;
    if (name.ends_with(".default-node-label-expression"))
      longest_label = std::max(longest_label, length_of(value));
    if (!name.ends_with(".queues")) continue;
    queues += entries;
    cost += entries * kPerPathByte * length_of(name);
  }
  // Every queue may inherit a default label.
  return cost + queues * (kPerNamedQueue + kPerPathByte * longest_label);
}

}  // namespace fedq::queues
