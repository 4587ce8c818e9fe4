// Divides a leaf's work among sub-clusters without breaking a container.
//
// A bundle is cut into layers as under dominant fairness, so that all containers of a layer ask for the same
// resources. A layer's containers are dealt out by the largest-remainder method, and their amounts go with
// them. The remainders carry over to the next layer that asks for the same resources (error diffusion), or
// else every lone container would go to the largest sub-cluster.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "fedq/model/unlabelled.h"

#include "weights/needs.h"

namespace fedq::detail {

struct Work {
  std::vector<Amount> amounts;  ///< By resource.
  Amount containers = 0;        ///< 0 if they are not counted.

  ResourceSet asked() const;
  /// Its containers, or else the most pieces that each have some of all that it asks for.
  Amount pieces() const;
  /// By the resources of another partition. Precondition: that has all that it asks for.
  Work in_terms_of(const Federation& other, const Federation& own) const;
};

/// The two bundles of a leaf cell.
Work used_work(const Federation& federation, Cell cell);
Work pending_work(const Federation& federation, Cell cell);

/// Their amounts add up to the bundle's. One that is not counted is a single layer, and an empty one has
/// none.
std::vector<Work> cut_into_layers(const Work& bundle);

class Dealer {
 public:
  struct Taker {
    int id = 0;  ///< The same from layer to layer.
    double weight = 0;
  };

  /// By taker. Each has the floor or the ceiling of its part of the pieces, and the amounts add up exactly.
  /// Precondition: there is a taker.
  std::vector<Work> deal(const Work& layer, std::span<const Taker> takers);

 private:
  std::vector<Amount> deal_pieces(const Work& layer, std::span<const Taker> takers);

  /// By the resources asked for, and then by taker: how many pieces it has had less than its exact parts.
  std::map<ResourceSet, std::map<int, double>> owed_;
};

}  // namespace fedq::detail
