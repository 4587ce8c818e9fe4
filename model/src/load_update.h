// The common delta, which only changes the load of known leaves, without building the federation again.
#pragma once

#include "fedq/model/delta.h"
#include "fedq/model/matrices.h"

namespace fedq {

class LoadUpdate {
 public:
  explicit LoadUpdate(const Federation& federation);

  /// Empty if the delta is of another kind or breaks a rule; the builder then applies it, or says why not.
  std::optional<Federation> apply(const Delta& delta) &&;

 private:
  bool change_cell(SubClusterId site, const CellChange& change);
  bool replace(QueueId leaf, SubClusterId site, AmountMatrix Load::*quantity, const AmountMap& amounts);
  bool replace(QueueId leaf, SubClusterId site, Containers containers);

  const Federation& federation_;
  /// By resource, copied when first changed.
  std::vector<std::shared_ptr<Load>> changed_;
  std::shared_ptr<std::vector<Containers>> changed_containers_;
  std::vector<Amount> total_want_;
};

}  // namespace fedq
