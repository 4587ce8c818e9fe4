// The files in which operators keep their queues. docs/planning.md says how they are read.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "fedq/model/federation.h"

namespace fedq {

namespace queues {
class SchedulerFile;
}

/// A `capacity-scheduler.xml`, the same properties as the JSON of `scheduler-conf`, or a Fair Scheduler's
/// allocation file. It is immutable.
using QueueFile = std::shared_ptr<const queues::SchedulerFile>;

/// "-" is standard input. Entities and includes may name files in the same folder, or below it. What Hadoop
/// would refuse throws an `InputError` that names the file, the property and the rule.
QueueFile read_queue_file(const std::filesystem::path& path);
/// This text can include no file. `source_name` stands for it in messages.
QueueFile parse_queue_file(std::string_view text, std::string_view source_name = "queues");

/// Replaces one sub-cluster's queues, in every partition, and keeps its capacity and load. Ids change.
Federation with_queues(const Federation& federation, std::string_view sub_cluster, const QueueFile& file);

}  // namespace fedq
