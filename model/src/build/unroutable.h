// The rules and warnings of work with nowhere to go.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fedq/model/unroutable_work.h"

namespace fedq::model {

/// Throws an `InputError` if a name or an amount breaks a rule.
void check_unroutable_work(const UnroutableWork& work);

void warn_of_unroutable_work(std::span<const UnroutableWork> all, std::vector<std::string>& warnings);

}  // namespace fedq::model
