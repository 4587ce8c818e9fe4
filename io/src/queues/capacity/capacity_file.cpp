#include "queues/capacity/capacity_file.h"

#include <memory>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/yarn/records.h"
#include "fedq/model/error.h"

#include "queues/capacity/capacity_rules.h"
#include "queues/capacity/cells.h"
#include "queues/capacity/ignored_values.h"
#include "queues/capacity/other_settings.h"
#include "queues/java_text.h"
#include "queues/scheduler_file.h"
#include "yarn/feed/placement.h"

namespace fedq::queues::capacity_scheduler {
namespace {

/// Gives the file's name to an error that has none.
auto in_file(const std::string& source_name, const auto& read) try {
  return read();
} catch (const Error& error) {
  throw InputError(fmt::format("{}: {}", printable(source_name), error.what()));
}

/// The settings as they would be without `fedq apply`. A factor that someone has set since is theirs.
Settings baseline_of(Settings settings, const yarn::Records& records) {
  for (const auto& [queue, record] : records) {
    for (const auto& [key, replaced] : record) {
      if (key.ends_with("user-limit-factor") &&
          yarn::setting(settings.properties, queue, key) != replaced.set)
        continue;
      const std::string name = yarn::property_name(queue, key);
      settings.properties.erase(name);
      if (!replaced.was.empty()) settings.properties[name] = replaced.was;
      settings.places[name] = printable(settings.source_name) + ", in its baseline";
    }
  }
  settings.properties =
      in_file(settings.source_name, [&] { return with_variables_replaced(settings.properties); });
  return settings;
}

Settings with_variables(Settings settings) { return baseline_of(std::move(settings), {}); }

class CapacityFile final : public SchedulerFile {
 public:
  explicit CapacityFile(const Settings& written) : settings_(with_variables(written)), tree_(settings_) {
    release_warning_ = check_capacities(tree_);
    check_other_settings(tree_);
    warnings_ = stray_keys(tree_);
    tree_.oddities.append_to(warnings_);
    const yarn::Records records =
        in_file(written.source_name, [&] { return yarn::read_records(written.properties); });
    if (!records.empty()) read_baseline(written, records);
  }
  /// The trees point into the settings.
  CapacityFile(const CapacityFile&) = delete;
  CapacityFile& operator=(const CapacityFile&) = delete;

  const std::string& source_name() const override { return settings_.source_name; }
  std::vector<std::string> unmodelled_limits() const override { return unmodelled_limits_of(settings_); }

  std::vector<std::string> labels() const override {
    Labels funded;
    for (const Queue& queue : tree_.queues) {
      for (const auto& [label, own] : queue.labels) {
        if (queue.depth > 0 && !label.empty() && own.is_funded) funded.insert(label);
      }
    }
    return {funded.begin(), funded.end()};
  }

  ConfiguredQueues configure(const Federation& partition, SubClusterId sub_cluster) const override {
    const PresentQueues present(partition, sub_cluster);
    ConfiguredQueues configured{.fairness = tree_.calculator};
    if (release_warning_) configured.warnings.push_back(*release_warning_);
    if (present.label().empty())
      configured.warnings.insert(configured.warnings.end(), warnings_.begin(), warnings_.end());
    const Calculator calculator = choose_calculator(present, configured);
    check_amounts(tree_, present.label(), calculator);

    CappedWarnings ignored("values that Hadoop does not heed");
    const DividedTree in_force = divided(tree_, present, calculator, ignored);
    warn_of_ignored_values(in_force.tree, present.label(), present.capacity(), ignored);
    ignored.append_to(configured.warnings);
    if (baseline_tree_) {
      const DividedTree promised = divided(*baseline_tree_, present, calculator, ignored);
      configured.change = to_change(promised, present);
      state_applied(promised, in_force, configured.change);
    } else {
      configured.change = to_change(in_force, present);
    }
    configured.change.id = partition.name(sub_cluster);
    // yarn-site.xml may have rules too, so a file without any proves nothing.
    if (yarn::has_placement_rules(settings_.properties)) configured.change.placement_rules = true;
    return configured;
  }

 private:
  static DividedTree divided(const ConfiguredTree& named, const PresentQueues& present,
                             const Calculator& calculator, CappedWarnings& warnings) {
    DividedTree whole{named};
    present.add_created_to(whole.tree, warnings);
    whole.shares = divide(whole.tree, present.label(), calculator);
    return whole;
  }

  void read_baseline(const Settings& written, const yarn::Records& records) {
    baseline_tree_.emplace(baseline_.emplace(baseline_of(written, records)));
    CappedWarnings edits("edits of what fedq wrote");
    for (const yarn::SettingChange& edit : yarn::edits_since(written.properties, records)) {
      // A rewritten value keeps the white space that stood around the old one.
      if (java::trim(edit.after) == edit.before) continue;
      edits.add([&] {
        return fmt::format(
            "{}: {}; the promise stays as it was until fedq apply --adopt-edits takes the edit",
            printable(source_name()), yarn::describe_edit(edit));
      });
    }
    edits.append_to(warnings_);
  }

  /// A file that names none may leave it to yarn-site.xml.
  Calculator choose_calculator(const PresentQueues& present, ConfiguredQueues& configured) const {
    if (tree_.calculator == Fairness::kMemory && present.has_custom_resources()) {
      configured.fairness.reset();
      configured.warnings.push_back(tree_.global()["resource-calculator"].describe(
          "a ResourceManager that has custom resources does not start with it, so all resources count here"));
    }
    const bool weighs_all = configured.fairness
                                ? configured.fairness == Fairness::kDominant
                                : present.has_custom_resources() || present.is_known_to_weigh_all_resources();
    return {weighs_all || !present.capacity().contains(kMemoryResource), present.capacity()};
  }

  Settings settings_;
  ConfiguredTree tree_;
  /// Only a file that `apply` has rewritten has these two.
  std::optional<Settings> baseline_;
  std::optional<ConfiguredTree> baseline_tree_;
  std::optional<std::string> release_warning_;
  std::vector<std::string> warnings_;
};

}  // namespace
}  // namespace fedq::queues::capacity_scheduler

namespace fedq::queues {

QueueFile capacity_scheduler_file(const XmlDocument& document) {
  XmlProperties found = xml_properties(document);
  capacity_scheduler::Settings settings{std::move(found.values), *document.root.source_name};
  for (const auto& [name, elements] : found.elements)
    settings.places.emplace_hint(settings.places.end(), name, elements.property->place());
  return std::make_shared<const capacity_scheduler::CapacityFile>(settings);
}

QueueFile capacity_scheduler_file(yarn::Properties properties, std::string source_name) {
  return std::make_shared<const capacity_scheduler::CapacityFile>(
      capacity_scheduler::Settings{std::move(properties), std::move(source_name)});
}

}  // namespace fedq::queues
