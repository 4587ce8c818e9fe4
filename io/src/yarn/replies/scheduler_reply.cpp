#include "yarn/replies/scheduler_reply.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include "fedq/json/decimal.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

#include "yarn/replies/reply_parser.h"
#include "yarn/replies/units.h"

namespace fedq::yarn {
namespace {

template <typename Type>
struct Field {
  std::string_view key;
  Type PartitionFields::*member;
};

constexpr std::array<Field<Amounts>, 18> kResourceFields{{
    {"configuredMinResource", &PartitionFields::configured_min},
    {"configuredMaxResource", &PartitionFields::configured_max},
    {"effectiveMinResource", &PartitionFields::effective_min},
    {"effectiveMaxResource", &PartitionFields::effective_max},
    {"used", &PartitionFields::used},
    {"reserved", &PartitionFields::reserved},
    {"pending", &PartitionFields::pending},
    {"amLimit", &PartitionFields::am_limit},
    {"resourcesUsed", &PartitionFields::used},
    {"minResources", &PartitionFields::configured_min},
    {"maxResources", &PartitionFields::configured_max},
    {"usedResources", &PartitionFields::used},
    {"demandResources", &PartitionFields::demand},
    {"steadyFairResources", &PartitionFields::steady_share},
    {"fairResources", &PartitionFields::instantaneous_share},
    {"amUsedResources", &PartitionFields::am_used},
    {"amMaxResources", &PartitionFields::am_limit},
    {"clusterResources", &PartitionFields::cluster},
}};

constexpr std::array<Field<std::optional<double>>, 6> kNumberFields{{
    {"capacity", &PartitionFields::capacity},
    {"maxCapacity", &PartitionFields::max_capacity},
    {"absoluteCapacity", &PartitionFields::absolute_capacity},
    {"absoluteMaxCapacity", &PartitionFields::absolute_max_capacity},
    {"absoluteUsedCapacity", &PartitionFields::absolute_used_capacity},
    {"weight", &PartitionFields::weight},
}};

constexpr std::array<std::pair<std::string_view, std::optional<std::int64_t> QueueFields::*>, 13>
    kCountFields{{
        {"numContainers", &QueueFields::all_containers},
        {"allocatedContainers", &QueueFields::used_containers},
        {"pendingContainers", &QueueFields::pending_containers},
        {"numApplications", &QueueFields::applications},
        {"numActiveApplications", &QueueFields::active_applications},
        {"numActiveApps", &QueueFields::active_applications},
        {"numPendingApplications", &QueueFields::pending_applications},
        {"numPendingApps", &QueueFields::pending_applications},
        {"maxApplications", &QueueFields::max_applications},
        {"maxApplicationsPerUser", &QueueFields::max_applications_per_user},
        {"maxParallelApps", &QueueFields::max_runnable},
        {"maxApps", &QueueFields::max_runnable},
        {"queuePriority", &QueueFields::priority},
    }};

/// How often the key `queueName` occurs, wherever it is.
std::size_t count_queue_names(std::string_view body) {
  constexpr std::string_view kKey = R"("queueName")";
  std::size_t count = 0;
  // `find` would stop at every quotation mark.
  while (const void* const found = ::memmem(body.data(), body.size(), kKey.data(), kKey.size())) {
    body.remove_prefix(static_cast<const char*>(found) - body.data() + kKey.size());
    const std::size_t next = body.find_first_not_of(" \t\r\n");
    if (next != std::string_view::npos && body[next] == ':') ++count;
  }
  return count;
}

class SchedulerVisitor final : public ReplyVisitor {
 public:
  explicit SchedulerVisitor(const Reply& reply) : reply_(reply), names_sent_(count_queue_names(reply.body)) {}

  SchedulerReply finish() {
    if (result_.queues.empty()) {
      refuse(reply_, "the reply has no scheduler.schedulerInfo, so it is not from /ws/v1/cluster/scheduler");
    }
    const auto predates_partitions = [](const QueueFields& fields) {
      return fields.own.absolute_capacity && !fields.has_partitions;
    };
    if (result_.type == "capacityScheduler" && std::ranges::any_of(result_.queues, predates_partitions))
      refuse_as_too_old("has no pending resources and miscounts labelled nodes");
    if (names_sent_ > result_.queues.size()) {
      refuse(reply_, fmt::format("the reply names {} queues, but only {} are where the Hadoop versions that "
                                 "fedq reads put them",
                                 names_sent_, result_.queues.size()));
    }
    return std::move(result_);
  }

  bool enter(std::string_view key) override {
    const std::optional<Scope> inner = open(key);
    if (inner) scopes_.push_back(*inner);
    return inner.has_value();
  }

  void leave() override {
    const Scope scope = scopes_.back();
    scopes_.pop_back();
    if (scope == Scope::kQueue) current_ = queue().parent;
    if (scope == Scope::kCapacityEntry) keep_entry(queue().capacities);
    if (scope == Scope::kUsageEntry) keep_entry(queue().usages);
    if (scope == Scope::kUserEntry) user().used[entry_.name] = std::move(entry_.used);
    if (scope == Scope::kResource && !has_memory_) {
      refuse(reply_, fmt::format("{} has no memory", where(resource_key_)));
    }
    if (scope == Scope::kInformation) keep_custom_resource();
    if (scope == Scope::kSetting) keep_child_setting();
  }

  void value(std::string_view key, std::string_view text) override {
    switch (scopes_.back()) {
      case Scope::kQueue:
        return queue_value(key, text);
      case Scope::kChildren:
        if (key == "queueName") refuse_as_too_old(kLosesQueues);
        return;
      case Scope::kUser:
        if (key == "userWeight") user().weight = number(key, text);
        if (key == "isActive") user().asks = text == "true";
        return;
      case Scope::kCapacityEntry:
      case Scope::kUsageEntry:
      case Scope::kUserEntry:
        if (key == "partitionName") entry_.name = text;
        return number_value(entry_, key, text);
      case Scope::kResource:
        has_memory_ |= key == "memory";
        if (key == "memory") (*amounts_)[kMemory] = integer(key, text);
        if (key == "vCores") (*amounts_)[kVcores] = integer(key, text);
        return;
      case Scope::kShare:
        if (key == "resourceName") entry_.shares.back().first = text;
        if (key == "resourceValue") entry_.shares.back().second = text;
        return;
      case Scope::kInformation:
      case Scope::kSetting:
        if (key == "name") information_.name = text;
        if (key == "units") information_.unit = text;
        if (key == "value") information_.value = text;
        return;
      default:
        return;
    }
  }

 private:
  enum class Scope : std::uint8_t {
    kTop,
    kScheduler,
    kQueue,
    kChildren,
    kPartitions,
    kCapacityEntry,
    kUsageEntry,
    kUsers,
    kUser,
    kUserPartitions,
    kUserEntry,
    kResource,
    kInformations,
    kInformation,
    kShares,
    kShare,
    kTemplate,
    kLeafTemplate,
    kSetting,
  };
  struct Information {
    std::string_view name;
    std::string_view unit;
    std::string_view value;
  };

  QueueFields& queue() { return result_.queues[current_]; }
  UserFields& user() { return queue().users.back(); }

  [[noreturn]] void refuse_as_too_old(std::string_view fault) const {
    throw InputError(
        fmt::format("{}: this is the tree of Hadoop 2.7 or older, which {}; fedq reads Hadoop 2.10 and later",
                    escaped(reply_.origin), fault));
  }

  std::optional<Scope> open(std::string_view key) {
    switch (scopes_.back()) {
      case Scope::kTop:
        if (key == "scheduler") return Scope::kScheduler;
        break;
      case Scope::kScheduler:
        if (key == "schedulerInfo") return open_queue();
        break;
      case Scope::kQueue:
        if (key == "rootQueue" && current_ == 0) return Scope::kQueue;
        if (key == "queues" || key == "childQueues") return Scope::kChildren;
        if (key == "capacities" || key == "resources") {
          queue().has_partitions = true;
          return Scope::kPartitions;
        }
        if (key == "users") return Scope::kUsers;
        if (key == "autoQueueTemplateProperties") return Scope::kTemplate;
        if (key == "autoQueueLeafTemplateProperties" || key == "leafQueueTemplate")
          return Scope::kLeafTemplate;
        return open_resource(queue().own, key);
      case Scope::kChildren:
        if (key == "queue") return open_queue();
        break;
      case Scope::kPartitions:
        entry_ = {};
        if (key == "queueCapacitiesByPartition") return Scope::kCapacityEntry;
        if (key == "resourceUsagesByPartition") return Scope::kUsageEntry;
        break;
      case Scope::kCapacityEntry:
      case Scope::kUsageEntry:
        if (key == "queueCapacityVectorInfo") return Scope::kShares;
        return open_resource(entry_, key);
      case Scope::kUsers:
      case Scope::kUser:
      case Scope::kUserPartitions:
      case Scope::kUserEntry:
        return open_in_users(key);
      case Scope::kShares:
        if (key != "capacityVectorEntries") break;
        entry_.shares.reserve(result_.resources.size());
        entry_.shares.emplace_back();
        return Scope::kShare;
      case Scope::kTemplate:
      case Scope::kLeafTemplate:
        information_ = {};
        if (key == "property") return Scope::kSetting;
        break;
      case Scope::kResource:
        if (key == "resourceInformations") return Scope::kInformations;
        break;
      case Scope::kInformations:
        information_ = {};
        if (key == "resourceInformation") return Scope::kInformation;
        break;
      case Scope::kInformation:
      case Scope::kShare:
      case Scope::kSetting:
        break;
    }
    return std::nullopt;
  }

  std::optional<Scope> open_in_users(std::string_view key) {
    const Scope scope = scopes_.back();
    if (scope == Scope::kUsers && key == "user") {
      queue().users.emplace_back();
      return Scope::kUser;
    }
    if (scope == Scope::kUser && key == "resources") return Scope::kUserPartitions;
    if (scope == Scope::kUser && key == "userResourceLimit") return open_amounts(user().limit, key);
    if (scope == Scope::kUserPartitions && key == "resourceUsagesByPartition") {
      entry_ = {};
      return Scope::kUserEntry;
    }
    if (scope == Scope::kUserEntry && key == "used") return open_amounts(entry_.used, key);
    return std::nullopt;
  }

  Scope open_queue() {
    result_.queues.push_back({.parent = current_});
    current_ = result_.queues.size() - 1;
    return Scope::kQueue;
  }

  std::optional<Scope> open_resource(PartitionFields& fields, std::string_view key) {
    const auto* const field = std::ranges::find(kResourceFields, key, &Field<Amounts>::key);
    if (field == kResourceFields.end()) return std::nullopt;
    return open_amounts(fields.*field->member, key);
  }

  Scope open_amounts(Amounts& amounts, std::string_view key) {
    amounts_ = &amounts;
    amounts_->assign(result_.resources.size(), 0);
    resource_key_ = key;
    has_memory_ = false;
    return Scope::kResource;
  }

  void queue_value(std::string_view key, std::string_view text) {
    QueueFields& fields = queue();
    if (key == "queueName") fields.name = text;
    if (key == "mode") fields.mode = text;
    if (key == "schedulingPolicy") fields.policy = text;
    if (key == "orderingPolicyInfo") fields.ordering = text;
    if (key == "userLimitFactor") fields.user_limit_factor = number(key, text);
    if (key == "preemptionDisabled") fields.preemptable = text != "true";
    if (key == "preemptable") fields.preemptable = text == "true";
    if (key == "childQueues" && !text.empty()) refuse_as_too_old(kLosesQueues);
    if (key == "nodeLabels") fields.labels.push_back(text);
    if (key == "defaultNodeLabelExpression") fields.default_label = text;
    if (key == "isAbsoluteResource") fields.absolute = text == "true";
    if (key == "isAutoCreatedLeafQueue") fields.dynamic |= text == "true";
    if (key == "creationMethod") fields.dynamic |= text.starts_with("dynamic");
    if (key == "creationMethod") fields.is_legacy_child = text == "dynamicLegacy";
    if (key == "autoCreateChildQueueEnabled") fields.creates_legacy_children |= text == "true";
    if (key == "autoCreationEligibility") fields.creates_legacy_children |= text == "legacy";
    fields.auto_create |=
        fields.creates_legacy_children || (key == "autoCreationEligibility" && text == "flexible");
    if (key == "state") fields.state = text;
    for (const auto& [name, member] : kCountFields) {
      if (key != name) continue;
      fields.*member = json::to_integer(text);
      if (!(fields.*member))
        refuse(reply_, fmt::format("{} is {}, but should be a whole number", where(key), in_quotes(text)));
    }
    if ((key == "type" || key == "@xsi.type") && scopes_.size() == kSchedulerInfoDepth) result_.type = text;
    number_value(fields.own, key, text);
  }

  /// A share of nothing is NaN, which is no fault until the value is needed.
  static void number_value(PartitionFields& fields, std::string_view key, std::string_view text) {
    const auto* const field = std::ranges::find(kNumberFields, key, &Field<std::optional<double>>::key);
    if (field != kNumberFields.end()) fields.*field->member = json::to_number(text);
  }

  void keep_entry(std::vector<PartitionFields>& entries) {
    if (!entry_.name.empty() && entry_.name != "*") result_.labels.insert(entry_.name);
    queue().has_labelled_capacity |= !entry_.name.empty() && entry_.absolute_capacity > 0;
    entries.push_back(std::move(entry_));
  }

  /// A template for leaves wins over the one for all children.
  void keep_child_setting() {
    constexpr std::string_view kLegacyPrefix = "leaf-queue-template.";
    std::string_view key = information_.name;
    if (key.starts_with(kLegacyPrefix)) key.remove_prefix(kLegacyPrefix.size());
    const auto [setting, is_new] = queue().child_settings.emplace(key, information_.value);
    if (scopes_.back() == Scope::kLeafTemplate) setting->second = information_.value;
  }

  void keep_custom_resource() {
    std::vector<ResourceType>& types = result_.resources;
    if (information_.name.empty()) refuse(reply_, where(resource_key_) + " lists a resource without a name");
    const auto resource = static_cast<std::size_t>(
        std::ranges::find(types, information_.name, &ResourceType::name) - types.begin());
    if (resource < kFirstCustom) return;
    if (resource == limits::kResources) {
      refuse(reply_, fmt::format("the reply has more than {} resources", limits::kResources));
    }
    if (resource == types.size())
      types.push_back({std::string(information_.name), std::string(information_.unit)});
    Amount amount = integer(information_.name, information_.value);
    if (amount > 0 && information_.unit != types[resource].unit) {
      const std::optional<Conversion> conversion =
          Conversion::between(information_.unit, types[resource].unit);
      if (!conversion) {
        refuse(reply_, fmt::format("{} is counted both {} and {}", printable(information_.name),
                                   in_unit(types[resource].unit), in_unit(information_.unit)));
      }
      amount = (*conversion)(amount);
    }
    amounts_->resize(types.size());
    (*amounts_)[resource] = amount;
  }

  Amount integer(std::string_view name, std::string_view text) {
    const std::optional<Amount> amount = json::to_integer(text);
    if (!amount) {
      refuse(reply_, fmt::format("{} in {} is {}, but should be a whole number", printable(name),
                                 where(resource_key_), in_quotes(text)));
    }
    return *amount;
  }

  double number(std::string_view key, std::string_view text) {
    const std::optional<double> number = json::to_number(text);
    if (!number) refuse(reply_, fmt::format("{} is {}, but should be a number", where(key), in_quotes(text)));
    return *number;
  }

  std::string where(std::string_view key) {
    return queue().name.empty() ? fmt::format("a queue's {}", key)
                                : fmt::format("{} of queue {}", key, in_quotes(queue().name));
  }

  static constexpr std::size_t kSchedulerInfoDepth = 3;
  static constexpr std::string_view kLosesQueues = "leaves out some of the Fair Scheduler's queues";

  const Reply& reply_;
  std::size_t names_sent_;
  SchedulerReply result_;
  std::vector<Scope> scopes_{Scope::kTop};
  std::size_t current_ = 0;
  PartitionFields entry_;
  Amounts* amounts_ = nullptr;
  std::string_view resource_key_;
  bool has_memory_ = false;
  Information information_;
};

}  // namespace

bool weighs_all_resources(const SchedulerReply& tree) {
  // The default calculator rounds every limit that it computes to one vcore.
  const auto has_vcores = [](const Amounts& limit) { return !limit.empty() && limit[kVcores] > 1; };
  const auto has_limit_in_vcores = [&](const QueueFields& fields) {
    return std::ranges::any_of(fields.usages, has_vcores, &PartitionFields::am_limit) ||
           std::ranges::any_of(fields.users, has_vcores, &UserFields::limit);
  };
  // The Fair Scheduler checks every resource under every policy. The Capacity Scheduler does not start with
  // custom resources and the default calculator.
  return tree.type == "fairScheduler" || tree.resources.size() > kFirstCustom ||
         std::ranges::any_of(tree.queues, has_limit_in_vcores);
}

SchedulerReply parse_scheduler_reply(Reply& reply) {
  SchedulerVisitor visitor(reply);
  visit(reply, visitor);
  return visitor.finish();
}

}  // namespace fedq::yarn
