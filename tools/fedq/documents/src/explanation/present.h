// The words for what holds a queue back today. `explain` and the dashboard show the same ones.
#pragma once

#include <string>
#include <string_view>

#include "fedq/documents/explanation_text.h"

namespace fedq::documents {

using AmountWording = std::string (*)(Amount amount, std::string_view resource);

PresentText present_text(const Federation& federation, const Explanation& explanation, AmountWording wording);

}  // namespace fedq::documents
