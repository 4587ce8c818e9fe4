// Names from a C caller. A router meets unknown queues on its hot path, so unlike `Federation::queue` these
// do not search for a name to suggest.
#pragma once

#include <optional>
#include <string>

#include "fedq/model/error.h"
#include "fedq/model/federation.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

namespace fedq::c {

class NotFound : public InputError {
 public:
  using InputError::InputError;
};

template <typename Id>
Id found(std::optional<Id> id, const char* kind, const char* name) {
  if (!id) throw NotFound(std::string("there is no ") + kind + ' ' + in_quotes(name));
  return *id;
}

inline QueueId queue_named(const Federation& federation, const char* path) {
  return found(federation.find_queue(path), "queue", path);
}
inline SubClusterId sub_cluster_named(const Federation& federation, const char* id) {
  return found(federation.find_sub_cluster(id), "sub-cluster", id);
}
inline ResourceId resource_named(const Federation& federation, const char* name) {
  return found(federation.find_resource(name), "resource", name);
}

inline const Federation& partition_named(const Federation& federation, const char* label) {
  const Federation* const partition = find_partition(federation, label);
  if (partition == nullptr) throw NotFound("there is no partition " + in_quotes(label));
  return *partition;
}

/// What holds a queue's own work: its `(self)` if it has one, or else the queue.
inline QueueId leaf_named(const Federation& federation, const char* path) {
  const QueueId queue = queue_named(federation, path);
  if (federation.tree().is_leaf(queue)) return queue;
  return federation.find_queue(std::string(path).append(".").append(QueueTree::kSelf)).value_or(queue);
}

}  // namespace fedq::c
