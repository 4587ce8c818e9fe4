#pragma once

namespace fedq {

/// The rounds of docs/fairness.md, in the order in which they run. Only `dominant` has Spare.
enum class Round { kKeep, kBaseline, kGuarantee, kBorrow, kSpare };

}  // namespace fedq
