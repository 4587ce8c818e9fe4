#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "fedq/engine/solve.h"
#include "fedq/model/explanation.h"

namespace fedq {

/// Solves as `solve` does, follows one queue through the rounds, and finds what holds it back today. That
/// takes an isolated solve too, if the queue waits. `options.isolated` is refused. Only the top level is
/// solved, so pick another with `only_partition`.
Explanation explain(const Federation& federation, QueueId queue, const SolveOptions& options = {});

/// Explains many queues from one solve. One thread uses it at a time.
class Explainer {
 public:
  /// With `longest_list`, each list of queues keeps only that many of its largest, and a split also the taker
  /// that leads to the queue. A leaf's explanation then takes a time that does not grow with the tree.
  explicit Explainer(const Federation& federation, const SolveOptions& options = {},
                     std::optional<std::size_t> longest_list = {});
  ~Explainer();
  Explainer(const Explainer&) = delete;
  Explainer& operator=(const Explainer&) = delete;

  const Solution& solution() const;
  Explanation explain(QueueId queue);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace fedq
