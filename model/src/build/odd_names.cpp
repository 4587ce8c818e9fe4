#include "build/odd_names.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <unordered_map>

#include <fmt/core.h>
#include <utf8proc.h>

#include "fedq/model/messages.h"

namespace fedq::model {
namespace {

/// Unicode's compatibility form (NFKC) without invisible characters, with `options` on top. Precondition: the
/// name is UTF-8.
std::string composed(std::string_view name, int options = 0) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &mapped,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                                  UTF8PROC_IGNORE | options));
  if (size < 0) throw std::bad_alloc();
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, &std::free);
  return {mapped, mapped + size};
}

/// It is the same for names that a reader would take for the same.
std::string folded(std::string_view name) { return composed(name, UTF8PROC_CASEFOLD); }

/// Calls `report` with the index of each name that folds to the same as an earlier one, and of that one.
void find_twins(std::size_t count, const auto& name_at, const auto& report) {
  if (count < 2) return;
  std::unordered_map<std::string, std::size_t> seen;
  for (std::size_t at = 0; at < count; ++at) {
    if (const auto [first, is_new] = seen.emplace(folded(name_at(at)), at); !is_new)
      report(first->second, at);
  }
}

/// With each character beyond ASCII as its code point, since two forms of a name look the same.
std::string spelled_out(std::string_view name) {
  std::string spelled;
  while (!name.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &point);
    spelled += size > 1 ? fmt::format("<U+{:04X}>", point) : std::string(1, name.front());
    name.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
  return spelled;
}

std::string describe_twins(std::string_view first, std::string_view second, std::string_view kind) {
  if (composed(first) != composed(second)) {
    return fmt::format("{} and {} differ only by case, and count as two {}", printable(first),
                       printable(second), kind);
  }
  return fmt::format("{} and {} differ only in their Unicode form, and count as two {}",
                     printable(spelled_out(first)), printable(spelled_out(second)), kind);
}

CappedWarnings twin_names(const Structure& structure, const QueueTree& tree) {
  CappedWarnings twins("names that differ only by case or Unicode form");
  for (const QueueId parent : tree.queues()) {
    const auto children = tree.children(parent);
    find_twins(
        children.size(), [&](std::size_t at) { return tree.name(children[at]); },
        [&](std::size_t first, std::size_t second) {
          twins.add([&] {
            return describe_twins(tree.path(children[first]), tree.path(children[second]), "queues");
          });
        });
  }
  const auto id_at = [&](std::size_t at) -> std::string_view {
    return structure.sub_clusters()[at].details.id;
  };
  find_twins(structure.sub_clusters().size(), id_at, [&](std::size_t first, std::size_t second) {
    twins.add([&] { return describe_twins(id_at(first), id_at(second), "sub-clusters"); });
  });
  return twins;
}

CappedWarnings unknown_resources(const Structure& structure, const UnknownResources& unknown,
                                 const Skeleton& skeleton) {
  const QueueTree& tree = skeleton.layout.tree;
  std::vector<std::string> known;
  for (const ResourceKey key : structure.resources()) known.push_back(structure.resource_names[key]);
  CappedWarnings warnings("resources that no sub-cluster has");
  std::set<std::string_view> seen;
  const auto mention = [&](const std::string& name, QueueId queue, std::string_view consequence) {
    if (!seen.insert(name).second) return;
    warnings.add([&] {
      return fmt::format("no sub-cluster has the resource {}, which {} {}{}", in_quotes(name),
                         printable(tree.path(queue)), consequence, did_you_mean(name, known));
    });
  };
  for (const QueueId queue : tree.queues()) {
    for (const std::string& name : skeleton.policies[index(queue)].absent_needs)
      mention(name, queue, "needs; that queue gets no router weights");
  }
  for (const auto& [where, names] : unknown) {
    for (const std::string& name : names) mention(name, std::get<QueueId>(where), "names; it is ignored");
  }
  return warnings;
}

}  // namespace

void warn_of_odd_names(const Structure& structure, const UnknownResources& unknown, Skeleton& skeleton) {
  const QueueTree& tree = skeleton.layout.tree;
  twin_names(structure, tree).append_to(skeleton.warnings);
  if (tree.find("root.root"))
    skeleton.warnings.emplace_back("the root is implicit, so the top-level queue named root is root.root");
  unknown_resources(structure, unknown, skeleton).append_to(skeleton.warnings);
}

}  // namespace fedq::model
