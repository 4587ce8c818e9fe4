#include "batch/golden.h"

#include <optional>
#include <sstream>

#include <fmt/core.h>

#include "fedq/io/comparison.h"
#include "fedq/io/output.h"
#include "fedq/io/solution.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "text/comparison_text.h"

namespace fedq::cli {
namespace {

const Result& as_result(const std::variant<Federation, Result>& content,
                        const std::filesystem::path& golden) {
  if (const Result* const result = std::get_if<Result>(&content)) return *result;
  throw InputError(golden.string() + " is a scenario, not a golden file; give --golden a folder of its own");
}

std::string mode_of(const Result& result) {
  return fmt::format("fairness {}{}", to_string(result.fairness), result.isolated ? ", isolated" : "");
}

void print_other_mode(const Result& expected, const Result& found, const std::string& prefix,
                      std::ostream& out) {
  if (mode_of(expected) != mode_of(found))
    out << detail_line(fmt::format("{}expected {}; found {}", prefix, mode_of(expected), mode_of(found)));
}

/// Empty if there are none.
std::string mismatches(const Result& expected, const Solution& solution,
                       const std::optional<std::string>& picked) {
  const Result found = to_result(solution);
  const Comparison comparison = picked ? compare(expected, found, *picked) : compare(expected, found);
  std::ostringstream text;
  if (!comparison.partition && labels_of(expected) != labels_of(found)) {
    text << detail_line(fmt::format("expected {}; found {}", describe_partition(labels_of(expected).front()),
                                    describe_partition(labels_of(found).front())));
  }
  if (comparison.partition) {
    for (const std::string& label : labels_of(found)) {
      if (const Result* const same = find_partition(expected, label))
        print_other_mode(*same, *find_partition(found, label), "in " + describe_partition(label) + ": ",
                         text);
    }
  } else {
    print_other_mode(expected, found, "", text);
  }
  print_mismatches(comparison, text);
  return text.str();
}

}  // namespace

Verdict check_golden(const Solution& solution, const std::filesystem::path& golden,
                     const std::optional<std::string>& picked) {
  if (!std::filesystem::exists(golden)) {
    return {Verdict::Kind::kFailed, detail_line(golden.string() + " is missing; --update writes it")};
  }
  std::string details = mismatches(as_result(read_scenario_or_result(golden), golden), solution, picked);
  return {details.empty() ? Verdict::Kind::kPassed : Verdict::Kind::kFailed, std::move(details)};
}

Verdict update_golden(const Solution& solution, const std::filesystem::path& golden,
                      const std::optional<std::string>& picked) {
  std::optional<std::variant<Federation, Result>> old;
  try {
    old = read_scenario_or_result(golden);
  } catch (const InputError&) {
    if (picked && std::filesystem::exists(golden))
      throw InputError(golden.string() +
                       " is damaged, and may hold other partitions; update it without --partition");
    old.reset();  // Missing or damaged, as after a merge conflict: that is what an update is for.
  }
  if (old && mismatches(as_result(*old, golden), solution, picked).empty()) return {};
  if (old && picked && labels_of(as_result(*old, golden)) != std::vector{*picked})
    throw InputError(golden.string() + " differs, but holds other partitions; update it without --partition");
  std::filesystem::create_directories(golden.parent_path());
  write_output(golden, [&](std::ostream& out) { write_result(solution, out); });
  return {Verdict::Kind::kUpdated};
}

std::string detail_line(std::string_view text) { return "    " + escaped(text) + '\n'; }

}  // namespace fedq::cli
