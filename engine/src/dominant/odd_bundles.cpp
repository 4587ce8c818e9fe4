#include "dominant/odd_bundles.h"

#include <fmt/core.h>

#include "fedq/model/messages.h"

namespace fedq::detail {
namespace {

std::string describe(const Federation& federation, const OddBundle& bundle) {
  const std::string whose =
      fmt::format("{} in {}", federation.path(bundle.queue), federation.name(bundle.sub_cluster));
  const std::string_view state = bundle.running ? "running" : "pending";
  if (bundle.containers == bundle.all_containers) return fmt::format("the {} work of {}", state, whose);
  return fmt::format("the work of {} of the {} {} containers of {}", bundle.containers, bundle.all_containers,
                     state, whose);
}

}  // namespace

void append_warnings(const Federation& federation, std::span<const OddBundle> bundles,
                     std::vector<std::string>& warnings) {
  CappedWarnings left_out("bundles of work that ask for a resource of which their max is 0");
  CappedWarnings too_fine("bundles of work under a billionth of the federation");
  for (const OddBundle& bundle : bundles) {
    (bundle.lacking ? left_out : too_fine).add([&] {
      if (bundle.lacking) {
        return fmt::format("{} asks for {}, of which its max there is 0; it is granted nothing",
                           describe(federation, bundle), federation.name(*bundle.lacking));
      }
      return fmt::format(
          "{} is under a billionth of the federation in every resource, and may be granted too little; "
          "fairness each has no such limit",
          describe(federation, bundle));
    });
  }
  left_out.append_to(warnings);
  too_fine.append_to(warnings);
}

}  // namespace fedq::detail
