#include "what_if/route.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/error.h"

#include "replies.h"

namespace fedq::service {
namespace {

std::chrono::milliseconds default_what_if_timeout(const Status& status) {
  constexpr double kLeastSeconds = RouteOptions::kLeastWhatIfTimeout.count();
  constexpr double kSolves = 10;
  return std::chrono::ceil<std::chrono::seconds>(
      std::chrono::duration<double>(std::max(kLeastSeconds, kSolves * status.longest_solve_seconds)));
}

}  // namespace

WhatIfRoute::WhatIfRoute(const StatusHolder& status_holder, const RouteOptions& options,
                         std::optional<int> threads)
    : status_holder_(status_holder),
      options_(options),
      threads_(threads),
      slots_(std::make_shared<WhatIfSlots>(options.most_what_ifs, options.release_memory)),
      solvers_(options.most_what_ifs) {}

std::variant<Reply, DeferredReply> WhatIfRoute::answer(const Target& target, const Status& status) {
  const WhatIfRequest request(target);
  const std::shared_ptr<void> slot = slots_->take();
  if (!slot) {
    return refusal(429, fmt::format("as many what-ifs are under way as --max-what-ifs allows ({})",
                                    options_.most_what_ifs));
  }
  const std::chrono::milliseconds timeout =
      options_.what_if_timeout.value_or(default_what_if_timeout(status));
  const auto start = [=, this](std::string received, const Respond& respond, const std::stop_token& stop) {
    auto make = [=, this, body = std::move(received)] {
      Reply reply = reply_to(request, body, timeout, stop);
      // A result may be large, so it keeps the slot until it is sent.
      if (reply.status == 200) reply.held = slot;
      return reply;
    };
    reply_from(solvers_, std::move(make), respond);
  };
  return DeferredReply{.takes_body = true, .time_limit = timeout, .start = start};
}

Reply WhatIfRoute::reply_to(const WhatIfRequest& request, const std::string& body,
                            std::chrono::milliseconds timeout, const std::stop_token& stop) const {
  const auto status = status_holder_.read();
  if (request.needs_served_solution(body)) {
    if (std::optional<Reply> refused = refusal_unless_solved(*status, request.partition))
      return std::move(*refused);
  }
  try {
    return {.own = request.answer(body, status->responses.get(), {options_.what_if_memory, threads_, stop})};
  } catch (const SolverError&) {
    if (!stop.stop_requested()) throw;
    return refusal(422, fmt::format("the what-if was stopped after {} s (--what-if-timeout)",
                                    std::chrono::duration<double>(timeout).count()));
  }
}

}  // namespace fedq::service
