#include "text/explanation_text.h"

#include <algorithm>
#include <ostream>
#include <utility>

#include <fmt/core.h>

#include "fedq/documents/explanation_text.h"
#include "fedq/model/messages.h"

#include "text/partition_text.h"
#include "text/table.h"

namespace fedq::cli {
namespace {

template <typename Row>
std::size_t longest_of(const std::vector<Row>& rows, std::string Row::*field) {
  std::size_t longest = 0;
  for (const Row& row : rows) longest = std::max(longest, (row.*field).size());
  return longest;
}

void print_figures(const std::vector<documents::FigureText>& figures, std::ostream& out) {
  const std::size_t name_width = longest_of(figures, &documents::FigureText::name);
  const std::size_t value_width = longest_of(figures, &documents::FigureText::value);
  for (const auto& [name, value, meaning] : figures) {
    out << fmt::format("  {:<{}}  {:>{}}  {}\n", name, name_width, value, value_width, escaped(meaning));
  }
}

void print_table_text(const documents::TableText& text, std::size_t name_columns, int indent,
                      std::ostream& out) {
  Table table(text.headings, name_columns);
  for (const std::vector<std::string>& row : text.rows) table.add_row(row);
  table.print(out, indent);
}

void print_list_text(const documents::ListText& list, std::string_view prefix, std::ostream& out) {
  out << prefix << escaped(list.sentence) << '\n';
  const std::size_t width = longest_of(list.entries, &documents::ListText::Entry::amount);
  for (const auto& [amount, name] : list.entries) {
    out << fmt::format("      {:>{}}  {}\n", amount, width, escaped(name));
  }
}

/// Breaks lines at spaces, though not between a figure and its unit, and indents them as far as `prefix`
/// reaches.
void print_wrapped(const std::string& text, std::string_view prefix, std::ostream& out) {
  constexpr std::size_t kWidth = 100;
  std::string_view rest = text;
  out << prefix;
  while (prefix.size() + rest.size() > kWidth) {
    std::size_t space = rest.rfind(' ', kWidth - prefix.size());
    const auto follows_digit = [&] { return space > 0 && rest[space - 1] >= '0' && rest[space - 1] <= '9'; };
    if (space != std::string_view::npos && follows_digit()) space = rest.rfind(' ', space - 1);
    if (space == std::string_view::npos) break;
    out << rest.substr(0, space) << '\n' << std::string(prefix.size(), ' ');
    rest.remove_prefix(space + 1);
  }
  out << rest << '\n';
}

void print_derivation(const documents::DerivationText& text, std::ostream& out) {
  out << '\n' << escaped(text.heading) << '\n';
  if (text.unlabelled) print_wrapped(escaped(*text.unlabelled), "  ", out << '\n');
  if (!text.figures.empty()) {
    print_figures(text.figures, out << '\n');
    print_table_text(text.rounds, /*name_columns=*/2, /*indent=*/2, out << '\n');
  }
  for (const documents::SourcesText& sources : text.sources) {
    if (sources.lenders) print_list_text(*sources.lenders, "\n  ", out);
    for (const documents::SplitText& split : sources.splits) {
      out << "\n  " << escaped(split.sentence) << '\n';
      print_table_text(split.takers, /*name_columns=*/1, /*indent=*/6, out);
    }
  }
  if (!text.stops.empty()) out << "\n  " << text.stops_heading << '\n';
  for (const documents::ListText& stop : text.stops) print_list_text(stop, "  - ", out);
}

void print_present(const documents::PresentText& text, std::ostream& out) {
  out << '\n' << text.heading << '\n';
  if (text.nothing) out << "\n  " << *text.nothing << '\n';
  for (const documents::CauseText& cause : text.causes) {
    out << "\n  " << cause.title << '\n';
    for (const documents::PlaceText& place : cause.places) {
      print_wrapped(escaped(place.sub_cluster + ": " + place.sentences), "  - ", out);
      for (const documents::ListText& list : place.lists)
        print_list_text({list.sentence + ':', list.entries}, "    ", out);
    }
    print_wrapped(cause.advice, "  To do: ", out);
  }
  if (!text.unpreemptable.empty()) out << '\n';
  for (const std::string& sentence : text.unpreemptable) out << escaped(sentence) << '\n';
}

void print_explanation(const Federation& federation, const Explanation& explanation, std::ostream& out) {
  const documents::ExplanationText text = documents::explanation_text(federation, explanation);
  out << escaped(text.heading) << '\n';
  for (const documents::DerivationText& derivation : text.derivations) print_derivation(derivation, out);
  if (text.other_resources) out << '\n' << *text.other_resources << '\n';
  print_present(text.present, out);
}

}  // namespace

void print_explanations(std::span<const ExplainedPartition> partitions, bool with_headings,
                        std::ostream& out) {
  std::string_view gap;
  for (const auto& [federation, explanation] : partitions) {
    if (with_headings) out << std::exchange(gap, "\n") << section_heading(federation.partition()) << '\n';
    print_explanation(federation, explanation, out);
  }
}

}  // namespace fedq::cli
