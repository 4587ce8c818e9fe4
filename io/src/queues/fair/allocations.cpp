#include "queues/fair/allocations.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

namespace fedq::queues::fair {
namespace {

/// What the text of a setting must be.
enum class Syntax : std::uint8_t { kAny, kText, kInt32, kInt64, kNumber, kResources, kPolicy };

struct Tag {
  std::string_view name;
  Syntax syntax = Syntax::kAny;
};

constexpr auto kTopLevelTags = std::to_array<Tag>({{"queue"},
                                                   {"pool"},
                                                   {"user"},
                                                   {"queuePlacementPolicy"},
                                                   {"defaultQueueSchedulingPolicy", Syntax::kPolicy},
                                                   {"defaultQueueSchedulingMode", Syntax::kPolicy},
                                                   {"queueMaxResourcesDefault", Syntax::kResources},
                                                   {"queueMaxAppsDefault", Syntax::kInt32},
                                                   {"userMaxAppsDefault", Syntax::kInt32},
                                                   {"queueMaxAMShareDefault", Syntax::kNumber},
                                                   {"defaultFairSharePreemptionThreshold", Syntax::kNumber},
                                                   {"defaultFairSharePreemptionTimeout", Syntax::kInt64},
                                                   {"fairSharePreemptionTimeout", Syntax::kInt64},
                                                   {"defaultMinSharePreemptionTimeout", Syntax::kInt64},
                                                   {"reservation-planner", Syntax::kText},
                                                   {"reservation-agent", Syntax::kText},
                                                   {"reservation-policy", Syntax::kText}});

constexpr auto kQueueTags = std::to_array<Tag>({{"queue"},
                                                {"pool"},
                                                {"reservation"},
                                                {"weight", Syntax::kNumber},
                                                {"minResources", Syntax::kResources},
                                                {"maxResources", Syntax::kResources},
                                                {"maxChildResources", Syntax::kResources},
                                                {"maxContainerAllocation", Syntax::kResources},
                                                {"maxRunningApps", Syntax::kInt32},
                                                {"maxAMShare", Syntax::kNumber},
                                                {"schedulingPolicy", Syntax::kPolicy},
                                                {"schedulingMode", Syntax::kPolicy},
                                                {"allowPreemptionFrom", Syntax::kText},
                                                {"minSharePreemptionTimeout", Syntax::kInt64},
                                                {"fairSharePreemptionTimeout", Syntax::kInt64},
                                                {"fairSharePreemptionThreshold", Syntax::kNumber},
                                                {"aclSubmitApps", Syntax::kText},
                                                {"aclAdministerApps", Syntax::kText},
                                                {"aclAdministerReservations", Syntax::kText},
                                                {"aclListReservations", Syntax::kText},
                                                {"aclSubmitReservations", Syntax::kText}});

Policy read_policy(const Field& field) {
  constexpr std::string_view kPackage =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.";
  const std::string_view text = field.text();
  const auto is = [&](std::string_view name, std::string_view java_class) {
    return equal_ignoring_case(text, name) ||
           (text.starts_with(kPackage) && text.substr(kPackage.size()) == java_class);
  };
  if (is("fair", "FairSharePolicy")) return Policy::kFair;
  if (is("drf", "DominantResourceFairnessPolicy")) return Policy::kDrf;
  if (is("fifo", "FifoPolicy")) return Policy::kFifo;
  if (text.find('.') == std::string_view::npos || text.starts_with("org.apache.hadoop."))
    field.refuse_value("expected fair, drf, fifo or the whole name of a policy's class");
  return Policy::kCustom;
}

void check_syntax(const Field& field, Syntax syntax) {
  switch (syntax) {
    case Syntax::kAny:
      break;
    case Syntax::kText:
      field.text();
      break;
    case Syntax::kInt32:
      field.int32();
      break;
    case Syntax::kInt64:
      field.int64();
      break;
    case Syntax::kNumber:
      field.number();
      break;
    case Syntax::kResources:
      read_resources(field);
      break;
    case Syntax::kPolicy:
      read_policy(field);
      break;
  }
}

/// The scheduler gives a queue whose weight is 0 or less only its min.
double read_weight(const Field& field) {
  const double weight = field.number();
  if (weight > limits::kMostWeight)
    field.refuse_value(fmt::format("a weight is at most {}", limits::kMostWeight));
  return weight <= 0 ? 0 : std::max(weight, limits::kLeastWeight);
}

class AllocationReader {
 public:
  Allocations read(const XmlDocument& document) && {
    const XmlElement& top = document.root;
    if (top.name != "allocations" || !is_seen(top))
      Field(top).refuse("the top-level element of an allocation file must be <allocations>");
    file_.source_name = top.source_name ? *top.source_name : "";
    if (document.has_doctype) {
      file_.warnings.push_back(fmt::format(
          "{} has a DOCTYPE, for which a Fair Scheduler refuses it since Hadoop 3.3.5", file_.source_name));
    }
    file_.queues.push_back({.path = "root", .place = file_.source_name, .is_parent = true});
    file_.positions.emplace("root", 0);
    for (const XmlElement& element : top.children) read_top_level(element);
    for (const XmlElement* const element : top_queues_) read_top_queue(*element);
    read_defaults();
    for (const CappedWarnings* warnings : {&ambiguous_, &without_vcores_, &ignored_})
      warnings->append_to(file_.warnings);
    return std::move(file_);
  }

 private:
  /// Warns of an element that the scheduler passes over, and then returns null.
  const Tag* tag_of(const XmlElement& element, std::span<const Tag> tags, std::string_view queue) {
    const auto found = std::ranges::find(tags, element.name, &Tag::name);
    if (found != tags.end() && is_seen(element)) return &*found;
    ignored_.add([&] {
      const std::string place = Field(element, queue).place();
      if (element.name == "include")
        return place + " is ignored, since the Fair Scheduler follows no include";
      std::vector<std::string> names;
      names.reserve(tags.size());
      for (const Tag& tag : tags) names.emplace_back(tag.name);
      return fmt::format("{} is ignored, as Hadoop ignores it there{}", place,
                         did_you_mean(element.name, names));
    });
    return nullptr;
  }

  void read_top_level(const XmlElement& element) {
    const Tag* const tag = tag_of(element, kTopLevelTags, {});
    if (tag == nullptr) return;
    const Field field(element);
    if (is_queue_element(element)) {
      top_queues_.push_back(&element);
    } else if (element.name == "user") {
      read_user(element);
    } else if (tag->syntax == Syntax::kPolicy) {
      if (equal_ignoring_case(field.text(), "fifo")) field.refuse_value("the default policy may not be fifo");
      file_.default_policy = policy_in(field);
    } else {
      if (tag->syntax != Syntax::kAny) field.text();
      last_of_[tag->name] = &element;
    }
  }

  void read_user(const XmlElement& user) {
    constexpr std::array kUserTags{Tag{"maxRunningApps", Syntax::kInt32}};
    for (const XmlElement& element : user.children) {
      if (tag_of(element, kUserTags, {}) == nullptr) continue;
      Field(element).int32();
      file_.unmodelled_limits.insert("a user's maxRunningApps");
    }
  }

  void read_defaults() {
    if (last_of_.contains("defaultFairSharePreemptionTimeout")) last_of_.erase("fairSharePreemptionTimeout");
    for (const auto& [name, element] : last_of_) {
      const Field field(*element);
      check_syntax(field, std::ranges::find(kTopLevelTags, name, &Tag::name)->syntax);
      if (name == "queuePlacementPolicy") file_.placement = PlacementPolicy::read(*element);
      if (name == "queueMaxResourcesDefault") file_.default_max = read_max(field);
      if (name == "queueMaxAppsDefault") file_.default_most_running_applications = field.int32();
      note_unmodelled(name, field);
    }
  }

  void read_top_queue(const XmlElement& element) {
    const std::string_view name = attribute_of(element, "name");
    if (!equal_ignoring_case(name, "root")) return read_queue(element, add_queue(element, 0), 1);
    if (top_queues_.size() > 1)
      Field(element, name).refuse("if root is named, all other queues must be inside it");
    if (name == "root") return read_queue(element, 0, 0);
    // Hadoop files their settings under paths such as Root.a, and creates them as root.Root.a.
    read_queue(element, add_queue(element, 0), 1);
    for (AllocatedQueue& queue : file_.queues)
      queue = {
          .path = queue.path, .parent = queue.parent, .place = queue.place, .is_parent = queue.is_parent};
    file_.warnings.push_back(fmt::format(
        "{}: Hadoop makes {} a child of root, and drops the settings of all queues; write it in lower case",
        element.place(), in_quotes(name)));
  }

  std::size_t add_queue(const XmlElement& element, std::size_t parent) {
    const std::string_view name = trimmed_queue_name(attribute_of(element, "name"));
    const Field field(element, file_.queues[parent].path);
    if (name.empty()) field.refuse(R"(a queue needs a name, as in <queue name="etl">)");
    if (name.find('.') != std::string_view::npos)
      field.refuse(fmt::format("the name {} has a dot; put one <queue> inside the other", in_quotes(name)));
    const auto [entry, is_new] =
        file_.positions.emplace(fmt::format("{}.{}", file_.queues[parent].path, name), file_.queues.size());
    if (is_new) file_.queues.push_back({.path = entry->first, .parent = parent, .place = element.place()});
    return entry->second;
  }

  void read_queue(const XmlElement& queue, std::size_t position, int level) {
    const std::string path = file_.queues[position].path;
    if (level > limits::kLevels)
      Field(queue, path)
          .refuse(fmt::format("queues are nested deeper than the limit of {}", limits::kLevels));
    bool is_parent = attribute_of(queue, "type") == "parent";
    const XmlElement* only_for_leaves = nullptr;
    for (const XmlElement& element : queue.children) {
      const Tag* const tag = tag_of(element, kQueueTags, path);
      if (tag == nullptr) continue;
      if (is_queue_element(element)) {
        is_parent = true;
        read_queue(element, add_queue(element, position), level + 1);
        continue;
      }
      if (tag->name == "reservation" || tag->name == "maxAMShare") only_for_leaves = &element;
      read_setting(*tag, Field(element, path), file_.queues[position]);
    }
    if (is_parent && only_for_leaves != nullptr)
      Field(*only_for_leaves, path).refuse(R"(a queue with children or type="parent" may not have it)");
    if (is_parent) file_.queues[position].is_parent = true;
    if (position > 0 && was_parent_.emplace(position, is_parent).first->second != is_parent) {
      ambiguous_.add([&] {
        return fmt::format(
            "{}: {} is both a leaf and a parent, so Hadoop may drop any of the leaves below it",
            queue.place(), printable(path));
      });
    }
  }

  void read_setting(const Tag& tag, const Field& field, AllocatedQueue& queue) {
    check_syntax(field, tag.syntax);
    if (tag.name == "weight") queue.weight = read_weight(field);
    if (tag.name == "minResources") queue.min = read_min(field);
    if (tag.name == "maxResources") queue.max = read_max(field);
    if (tag.name == "maxChildResources") queue.childrens_max = read_max(field);
    if (tag.name == "maxRunningApps") queue.most_running_applications = field.int32();
    if (tag.syntax == Syntax::kPolicy) queue.policy = policy_in(field);
    if (tag.name == "allowPreemptionFrom" && !equal_ignoring_case(field.text(), "true"))
      queue.preemptable = false;
    if (tag.name == "reservation") queue.is_parent = true;
    note_unmodelled(tag.name, field);
  }

  std::optional<Resources> read_min(const Field& field) {
    Resources min = read_resources(field);
    if (!min.has_percentages()) return min;
    ignored_.add([&] { return field.place() + " is ignored, since Hadoop takes no percentage as a min"; });
    return std::nullopt;
  }

  Resources read_max(const Field& field) {
    Resources max = read_resources(field);
    if (max.omits_vcores)
      without_vcores_.add(
          [&] { return field.place() + " leaves out vcores, so Hadoop allows none above the min"; });
    return max;
  }

  Policy policy_in(const Field& field) {
    const Policy policy = read_policy(field);
    if (policy == Policy::kCustom) file_.unmodelled_limits.insert("the policy " + printable(field.text()));
    return policy;
  }

  void note_unmodelled(std::string_view tag, const Field& field) {
    // A share of -1 is no limit, and a queue that may run no application is modelled as closed.
    if (tag == "reservation" || tag == "maxContainerAllocation" || tag == "userMaxAppsDefault" ||
        ((tag == "maxAMShare" || tag == "queueMaxAMShareDefault") && field.number() != -1) ||
        ((tag == "maxRunningApps" || tag == "queueMaxAppsDefault") && field.int32() > 0))
      file_.unmodelled_limits.emplace(tag);
  }

  Allocations file_;
  std::vector<const XmlElement*> top_queues_;
  std::map<std::string_view, const XmlElement*> last_of_;
  /// By position, in the queue's first element.
  std::map<std::size_t, bool> was_parent_;
  CappedWarnings ambiguous_{"queues that are both a leaf and a parent"};
  CappedWarnings without_vcores_{"maxima that leave out vcores"};
  CappedWarnings ignored_{"ignored elements"};
};

}  // namespace

std::string_view trimmed_queue_name(std::string_view name) {
  constexpr auto kSpaces = std::to_array<std::string_view>(
      {" ",      "\t",     "\n",     "\r",     "\u0085", "\u00a0", "\u1680", "\u2000",
       "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
       "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"});
  for (std::size_t size = 0; std::exchange(size, name.size()) != name.size();) {
    for (const std::string_view space : kSpaces) {
      if (name.starts_with(space)) name.remove_prefix(space.size());
      if (name.ends_with(space)) name.remove_suffix(space.size());
    }
  }
  return name;
}

bool is_queue_element(const XmlElement& element) { return element.name == "queue" || element.name == "pool"; }

Allocations read_allocations(const XmlDocument& document) { return AllocationReader().read(document); }

}  // namespace fedq::queues::fair
