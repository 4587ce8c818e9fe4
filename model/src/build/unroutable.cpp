#include "build/unroutable.h"

#include <fmt/format.h>

#include "fedq/model/error.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

#include "build/names.h"

namespace fedq::model {

void check_unroutable_work(const UnroutableWork& work) {
  if (!work.queue.starts_with("root.") || !is_utf8(work.queue))
    throw InputError(fmt::format("{} is no path of a queue, such as \"root.etl\"", in_quotes(work.queue)));
  check_name("sub-cluster id", work.sub_cluster);
  check_text("reason", work.reason);
  for (const AmountMap* const amounts : {&work.want, &work.guaranteed}) {
    for (const auto& [resource, amount] : *amounts) {
      check_name("resource name", resource);
      if (amount < 0 || amount > limits::kTotal)
        throw InputError(fmt::format("its amount of {} must be from 0 to 2^62", printable(resource)));
    }
  }
}

void warn_of_unroutable_work(std::span<const UnroutableWork> all, std::vector<std::string>& warnings) {
  CappedWarnings unroutable("cases of work with nowhere to go");
  for (const UnroutableWork& work : all) {
    unroutable.add([&] {
      std::vector<std::string> amounts;
      amounts.reserve(work.want.size());
      for (const auto& [resource, amount] : work.want)
        amounts.push_back(fmt::format("{} {}", amount, printable(resource)));
      return fmt::format("{} has nowhere to run {} from {}{}{}", printable(work.queue),
                         fmt::join(amounts, ", "), printable(work.sub_cluster),
                         work.reason.empty() ? "" : ": ", escaped(work.reason));
    });
  }
  unroutable.append_to(warnings);
}

}  // namespace fedq::model
