// A federation that keeps changing at random, told both as single changes and as its whole state.
#pragma once

#include <random>

#include "fedq/model/delta.h"

namespace fedq::testing {

class RandomChanges {
 public:
  explicit RandomChanges(unsigned seed) : random_(seed), sub_clusters_(3) {
    for (SubClusterState& sub_cluster : sub_clusters_) {
      sub_cluster.capacity = amounts(200);
      for (int queue = 0; queue < 6; ++queue) add_queue(sub_cluster);
    }
  }

  Delta whole() const {
    Delta delta;
    for (std::size_t sub_cluster = 0; sub_cluster < sub_clusters_.size(); ++sub_cluster)
      delta.sub_clusters.push_back(whole(sub_cluster));
    return delta;
  }

  /// The sub-cluster's position, and its change.
  std::pair<std::size_t, SubClusterChange> next() {
    const std::size_t position = random_() % sub_clusters_.size();
    SubClusterState& sub_cluster = sub_clusters_[position];
    SubClusterChange change{.id = id(position)};
    switch (sub_cluster.cells.empty() ? 0 : random_() % 13) {
      case 0:
        change.cells = add_queue(sub_cluster);
        break;
      case 1:
        change.removed_queues = {remove_queue(sub_cluster)};
        break;
      case 2:
        change.capacity = sub_cluster.capacity = amounts(200);
        break;
      case 3:
        remove_queue(sub_cluster);
        add_queue(sub_cluster);
        change = whole(position);
        break;
      case 4: {
        CellChange& cell = any_cell(sub_cluster);
        cell.max = QuotaMap{{"memory-mb", Quota::of(below(150))}};
        change.cells = {{.queue = cell.queue, .max = cell.max}};
        break;
      }
      case 5:
      case 6:
      case 7:
        change.cells = {change_rule(any_cell(sub_cluster))};
        break;
      default:
        if (CellChange& cell = any_cell(sub_cluster); !has_children(sub_cluster, cell.queue)) {
          change.cells = {
              {.queue = cell.queue, .used = cell.used = amounts(40), .pending = cell.pending = amounts(90)}};
        }
    }
    return {position, change};
  }

 private:
  struct SubClusterState {
    AmountMap capacity;
    std::map<std::string, CellChange> cells;
  };

  static std::string id(std::size_t sub_cluster) { return "sc" + std::to_string(sub_cluster); }
  Amount below(Amount end) { return static_cast<Amount>(random_() % end); }
  AmountMap amounts(Amount end) {
    return {{"memory-mb", below(end)}, {"yarn.io/gpu", below(2) * below(end / 10)}};
  }
  CellChange& any_cell(SubClusterState& sub_cluster) {
    return std::next(sub_cluster.cells.begin(), below(std::ssize(sub_cluster.cells)))->second;
  }

  CellChange change_rule(CellChange& cell) {
    std::optional<double> number;
    if (below(4) > 0) number = static_cast<double>(below(6)) / 2;
    CellChange change{.queue = cell.queue};
    switch (below(4)) {
      case 0:
        change.priority = cell.priority = static_cast<std::int32_t>(below(3) - 1);
        change.at_am_limit = cell.at_am_limit = below(2) == 0;
        break;
      case 1:
        change.weight.emplace(cell.weight.emplace(number));
        break;
      default:
        change.user_limit.emplace(cell.user_limit.emplace(number));
    }
    return change;
  }

  static bool has_children(const SubClusterState& sub_cluster, const std::string& path) {
    const auto next = sub_cluster.cells.lower_bound(path + '.');
    return next != sub_cluster.cells.end() && next->first.starts_with(path + '.');
  }

  SubClusterChange whole(std::size_t sub_cluster) const {
    SubClusterChange change{
        .id = id(sub_cluster), .whole = true, .capacity = sub_clusters_[sub_cluster].capacity};
    for (const auto& [path, cell] : sub_clusters_[sub_cluster].cells) change.cells.push_back(cell);
    return change;
  }

  std::vector<CellChange> add_queue(SubClusterState& sub_cluster) {
    std::vector<CellChange> changed;
    std::string parent = "root";
    if (!sub_cluster.cells.empty() && below(2) == 0) {
      CellChange& above = any_cell(sub_cluster);
      above.used = above.pending = AmountMap();
      parent = above.queue;
      changed.push_back(above);
    }
    const std::string path = parent + ".q" + std::to_string(below(3));
    if (sub_cluster.cells.contains(path)) return changed;
    const Quota share = Quota::of(Percentage{below(60)});
    changed.push_back(
        sub_cluster.cells[path] = {.queue = path,
                                   .guaranteed = QuotaMap{{"memory-mb", share}, {"yarn.io/gpu", share}},
                                   .used = amounts(40),
                                   .pending = amounts(90)});
    return changed;
  }

  std::string remove_queue(SubClusterState& sub_cluster) {
    std::string path = any_cell(sub_cluster).queue;
    std::erase_if(sub_cluster.cells,
                  [&](const auto& cell) { return cell.first == path || cell.first.starts_with(path + '.'); });
    return path;
  }

  std::mt19937 random_;
  std::vector<SubClusterState> sub_clusters_;
};

}  // namespace fedq::testing
