// What the feed states of a shareable label, on trees that the recordings do not have.
#include <gmock/gmock.h>

#include "yarn/feed/lending.h"

namespace fedq::yarn {
namespace {

/// On a label of 60, `p` has a max of 10. Below it `logs` may not use the label and holds 20, and `etl` may.
Scheduler nested_borrower(Amount etl_used, Amount etl_pending) {
  Scheduler scheduler{.resources = {{"memory-mb", "Mi"}, {"vcores", ""}}};
  scheduler.partition = "spare";
  scheduler.is_shareable = true;
  scheduler.capacity = {60, 60};
  const auto add = [&](const char* path, std::size_t parent, Amount max, Amount used, Amount pending) {
    SchedulerQueue& queue = scheduler.queues.emplace_back();
    queue.path = path;
    queue.parent = parent;
    queue.max = {max, max};
    queue.used = {used, used};
    queue.pending = {pending, pending};
    scheduler.queues[parent].has_children = true;
  };
  add("root", 0, 60, 0, 0);
  add("root.p", 0, 10, 0, 0);
  add("root.p.logs", 1, 0, 20, 0);
  add("root.p.etl", 1, 10, etl_used, etl_pending);
  return scheduler;
}

Amount max_of_parent(const Scheduler& scheduler) {
  const Lending lending = find_lending(scheduler, LeafLoad(scheduler, std::nullopt), false);
  return lending.raised_maxima.contains(1) ? lending.raised_maxima.at(1)[kMemory]
                                           : scheduler.queues[1].max[kMemory];
}

TEST(YarnLending, AParentsMaxIsRaisedUnlessLabelledWorkWaitsForRoomUnderIt) {
  EXPECT_EQ(max_of_parent(nested_borrower(4, 0)), 4 + 20);
  EXPECT_EQ(max_of_parent(nested_borrower(4, 20)), 10);
  EXPECT_EQ(max_of_parent(nested_borrower(10, 20)), 10 + 20);
}

TEST(YarnLending, ALabelWithoutNodesBarsNoQueue) {
  Scheduler scheduler = nested_borrower(0, 16);
  std::vector<CellSettings> cells(scheduler.queues.size());
  note_labels(scheduler, {.is_shareable = true}, cells);
  EXPECT_TRUE(cells[2].unlabelled);
  EXPECT_FALSE(cells[3].unlabelled);

  scheduler.capacity = scheduler.queues[3].max = {0, 0};
  cells.assign(cells.size(), {});
  note_labels(scheduler, {.is_shareable = true}, cells);
  EXPECT_FALSE(cells[3].unlabelled);
}

}  // namespace
}  // namespace fedq::yarn
