// Settings from a C caller, which names them by their keys in a scenario and gives each as a number.
#pragma once

#include <span>

#include "fedq/fedq_c.h"
#include "fedq/model/federation.h"

namespace fedq::c {

Federation with_settings(const Federation& federation, std::span<const fedq_setting> settings);

}  // namespace fedq::c
