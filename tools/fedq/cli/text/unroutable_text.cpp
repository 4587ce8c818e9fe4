#include "text/unroutable_text.h"

#include <ostream>

#include "fedq/documents/amounts_text.h"

#include "text/table.h"

namespace fedq::cli {

std::vector<std::string> unroutable_headings() { return {"Nowhere to go", "From", "Work", "Why"}; }

std::vector<std::string> unroutable_row(const UnroutableWork& work) {
  return {work.queue, work.sub_cluster, amounts_text(work.want), work.reason};
}

void print_unroutable_work(std::span<const UnroutableWork> all, std::ostream& out) {
  if (all.empty()) return;
  const std::vector<std::string> headings = unroutable_headings();
  Table table(headings, headings.size());
  for (const UnroutableWork& work : all) table.add_row(unroutable_row(work));
  table.print(out << '\n');
}

}  // namespace fedq::cli
