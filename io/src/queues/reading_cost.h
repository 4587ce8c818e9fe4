// Upper bounds on the bytes that each step of reading a scheduler's file takes, up to and with `with_queues`.
// A short file can stand for long paths and many queues. The service's tests hold these to the real peak.
#pragma once

#include <string_view>

#include "fedq/io/yarn/store.h"

#include "queues/xml.h"

namespace fedq::queues {

/// Of XML without entities, or of JSON.
double parsing_cost(std::string_view text);
double allocations_cost(const XmlElement& root);
/// Of replacing the variables in a Capacity Scheduler's properties, and then of the queues that those name.
double variables_cost(const yarn::Properties& written);
double properties_cost(const yarn::Properties& replaced);

}  // namespace fedq::queues
