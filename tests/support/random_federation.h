// Small seeded federations with every hard feature: uneven trees, tight maxima, zero guarantees, overload,
// the schedulers' own rules.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "fedq/model/federation_builder.h"

namespace fedq::testing {

struct RandomShape {
  /// Every amount of memory is multiplied by this.
  Amount memory_factor = 1;
  bool gpus = true;
  /// User limits count as maxima.
  bool maxima = true;
  bool global_section = true;
  /// No cell wants more than its sub-cluster has.
  bool modest_wants = false;
  /// Other than 0, it lists the same queues and sub-clusters in another order.
  unsigned shuffle = 0;
  /// Odd seeds state user limits, priorities and local weights.
  bool rules = true;
};

class RandomFederation {
 public:
  RandomFederation(unsigned seed, RandomShape shape) : seed_(seed), shape_(shape), order_(shape.shuffle) {}

  Federation build() {
    resources_ = {builder_.resource("memory-mb")};
    if (shape_.gpus) resources_.push_back(builder_.resource("yarn.io/gpu"));
    Dice dice = dice_for("federation");
    const Amount scale = dice.pick(std::array<Amount, 3>{5, 100, 1'000'000});
    for (const int number : in_order(dice.between(1, 5))) {
      const std::string id = "sc" + std::to_string(number);
      Dice own = dice_for(id);
      capacity_ = {own.between(1, 3) * scale, own.pick(std::array<Amount, 3>{0, 3, 8})};
      const SubClusterEditor sub_cluster = builder_.add_sub_cluster(id);
      for (std::size_t r = 0; r < resources_.size(); ++r)
        sub_cluster.capacity(resources_[r], capacity_[r] * factor(r));
      add_children(sub_cluster.root(), id, "root", 0);
    }
    if (shape_.global_section) declare(builder_.global_root(), "root", 0);
    return builder_.build();
  }

 private:
  struct Dice {
    std::mt19937_64 engine;

    int between(int low, int high) { return low + static_cast<int>(engine() % (high - low + 1)); }
    bool chance(int percent) { return between(0, 99) < percent; }
    template <typename Options>
    typename Options::value_type pick(const Options& options) {
      return options[engine() % options.size()];
    }
  };

  /// Each place rolls its own dice, so that the order in which places are visited changes nothing.
  Dice dice_for(const std::string& place) const {
    std::uint64_t hash = seed_;
    for (const char letter : place) hash = hash * 1'000'003 + static_cast<unsigned char>(letter);
    return {std::mt19937_64(hash)};
  }

  std::vector<int> in_order(int count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (shape_.shuffle != 0) std::shuffle(order.begin(), order.end(), order_);
    return order;
  }

  int child_count(const std::string& path, int depth) const {
    Dice dice = dice_for(path);
    if (depth == 0) return dice.between(2, 4);
    return depth < 4 && dice.chance(45) ? dice.between(1, 3) : 0;
  }

  Amount factor(std::size_t resource) const { return resource == 0 ? shape_.memory_factor : 1; }

  template <typename Set>
  void some_amounts(Dice& dice, int most_percent, Set set) const {
    for (std::size_t r = 0; r < resources_.size(); ++r) {
      const Amount amount =
          (std::max<Amount>(capacity_[r], 2) * dice.between(0, most_percent * 10) + 500) / 1000;
      if (dice.chance(75)) set(resources_[r], amount * factor(r));
    }
  }

  int add_children(CellEditor parent, const std::string& sub_cluster, const std::string& path, int depth) {
    int added = 0;
    for (const int child : in_order(child_count(path, depth))) {
      const std::string name = "q" + std::to_string(child);
      const std::string below = std::string(path).append(".").append(name);
      Dice dice = dice_for(sub_cluster + below);
      if (dice.chance(12)) continue;
      ++added;
      const CellEditor cell = parent.add_queue(name);
      state_quotas(cell, dice);
      const bool is_leaf = add_children(cell, sub_cluster, below, depth + 1) == 0;
      if (has_rules()) state_rules(cell, sub_cluster, below, is_leaf);
      if (!is_leaf || dice.chance(25)) continue;
      some_amounts(dice, 35, [&](ResourceKey key, Amount amount) { cell.used(key, amount); });
      some_amounts(dice, shape_.modest_wants ? 55 : 90,
                   [&](ResourceKey key, Amount amount) { cell.pending(key, amount); });
    }
    return added;
  }

  void state_quotas(CellEditor cell, Dice& dice) const {
    if (dice.chance(50)) {
      cell.guaranteed(dice.pick(std::array<Percentage, 6>{{{0}, {10}, {25}, {333, 1}, {50}, {60}}}));
    } else {
      some_amounts(dice, 50,
                   [&](ResourceKey key, Amount amount) { cell.guaranteed(key, Quota::of(amount)); });
    }
    if (!shape_.maxima) return;
    if (dice.chance(15)) {
      cell.max(Percentage{dice.pick(std::array{30, 50, 80})});
    } else if (dice.chance(20)) {
      some_amounts(dice, 90, [&](ResourceKey key, Amount amount) { cell.max(key, Quota::of(amount)); });
    }
  }

  bool has_rules() const { return shape_.rules && seed_ % 2 == 1; }

  void state_rules(CellEditor cell, const std::string& sub_cluster, const std::string& path,
                   bool is_leaf) const {
    Dice dice = dice_for("rules" + sub_cluster + path);
    if (dice.chance(35)) cell.priority(dice.pick(std::array{-1, 1, 2}));
    const bool is_weighted = dice_for("weights").chance(30) || dice_for("weights" + sub_cluster).chance(20);
    if (dice.chance(80) && is_weighted) cell.weight(dice.pick(std::array{0.0, 1.0, 2.5, 5.0}));
    if (dice.chance(70) && is_leaf && shape_.maxima)
      cell.user_limit(dice.pick(std::array{0.5, 1.0, 1.1, 4.0}));
  }

  void declare(GlobalEditor parent, const std::string& path, int depth) const {
    for (int child = 0; child < child_count(path, depth); ++child) {
      const std::string name = "q" + std::to_string(child);
      const std::optional<GlobalEditor> queue = parent.find_queue(name);
      if (!queue) continue;
      const std::string below = std::string(path).append(".").append(name);
      Dice dice = dice_for("global" + below);
      if (dice.chance(15)) queue->guaranteed(Percentage{dice.pick(std::array{0, 20, 70})});
      if (dice.chance(15) && shape_.maxima) queue->max(Percentage{45});
      if (dice.chance(15)) queue->weight(dice.pick(std::array{0.0, 1.0, 3.0}));
      if (dice.chance(15)) queue->pooled(true);
      if (dice.chance(15) && has_rules()) queue->priority(dice.pick(std::array{0, 3}));
      declare(*queue, below, depth + 1);
    }
  }

  unsigned seed_;
  RandomShape shape_;
  std::mt19937 order_;
  FederationBuilder builder_;
  std::vector<ResourceKey> resources_;
  std::array<Amount, 2> capacity_{};
};

inline Federation random_federation(unsigned seed, RandomShape shape = {}) {
  return RandomFederation(seed, shape).build();
}

}  // namespace fedq::testing
