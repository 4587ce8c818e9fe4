// The replies that several routes give, and the way that a route hands work to a worker.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "http/message.h"
#include "status.h"
#include "threads/worker_pool.h"

namespace fedq::service {

/// The refusal for the exception that is being handled. Precondition: it is called in a catch block.
Reply refusal_for_exception();

/// The 503 of a route that needs a solution, while there is none.
Reply no_solution(const Status& status);

/// The 404 for something that the solution lacks. It is a 503 while a sub-cluster is left out of the solve,
/// since it may be there. `known` ends the message.
Reply not_found(const Publication& publication, std::string_view cause, std::string_view known = "");

/// The refusal if there is no solution, or it lacks the partition.
std::optional<Reply> refusal_unless_solved(const Status& status, const PickedPartition& partition);

/// Runs `make` on one of `workers`, and responds with its reply. `make` is destroyed before the reply is
/// sent, and with it the request's body.
void reply_from(WorkerPool& workers, std::function<Reply()> make, const Respond& respond);

}  // namespace fedq::service
