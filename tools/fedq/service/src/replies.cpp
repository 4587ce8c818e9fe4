#include "replies.h"

#include <algorithm>
#include <cassert>
#include <exception>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "what_if/budget.h"

namespace fedq::service {
namespace {

Reply reply_or_refusal(const std::function<Reply()>& make) try {
  return make();
} catch (const std::exception&) {
  return refusal_for_exception();
}

}  // namespace

Reply refusal_for_exception() {
  assert(std::current_exception());
  try {
    throw;
  } catch (const InputError& error) {
    return refusal(400, error.what());
  } catch (const TooCostly& error) {
    return refusal(413, error.what());
  } catch (const SolverError& error) {
    return refusal(422, error.what());
  } catch (const std::bad_alloc&) {
    return refusal(503, "out of memory");
  } catch (const std::exception& error) {
    return refusal(500, error.what());
  }
}

Reply no_solution(const Status& status) {
  return refusal(503, "there is no solution: " + documents::why_unsolved(*status.publication));
}

Reply not_found(const Publication& publication, std::string_view cause, std::string_view known) {
  const auto unknown = std::ranges::find_if(publication.sub_clusters, documents::is_unknown);
  if (unknown == publication.sub_clusters.end()) return refusal(404, fmt::format("{}{}", cause, known));
  return refusal(503, fmt::format("{}, unless it is in {}, which is {}{}", cause, printable(unknown->id),
                                  to_string(unknown->state), known));
}

std::optional<Reply> refusal_unless_solved(const Status& status, const PickedPartition& partition) {
  if (!status.responses) return no_solution(status);
  const Federation& federation = status.responses->solution().federation();
  if (!partition || find_partition(federation, *partition) != nullptr) return std::nullopt;
  std::vector<std::string> labels{federation.partition()};
  for (const Federation& other : federation.partitions()) labels.push_back(other.partition());
  return not_found(*status.publication,
                   describe_partition(*partition) + " is not there" + did_you_mean(*partition, labels),
                   list_partitions(labels));
}

void reply_from(WorkerPool& workers, std::function<Reply()> make, const Respond& respond) {
  const bool is_taken = workers.offer([job = std::move(make), respond]() mutable {
    Reply reply = reply_or_refusal(job);
    job = nullptr;
    respond(std::move(reply));
  });
  if (!is_taken) respond(refusal(503, "too many requests are waiting"));
}

}  // namespace fedq::service
