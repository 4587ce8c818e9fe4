#pragma once

#include "fedq/model/federation_builder.h"

namespace fedq::model {

/// The editor of a queue, from the root's. A `(self)` leaf is edited through its parent.
template <typename Editor>
Editor editor_of(const QueueTree& tree, QueueId queue, Editor root) {
  if (queue == kRoot) return root;
  const Editor parent = editor_of(tree, tree.parent(queue), root);
  return tree.name(queue) == QueueTree::kSelf ? parent : parent.queue(tree.name(queue));
}

}  // namespace fedq::model
