// All that it takes to read a scenario, solve it and write the result. Link the CMake target fedq::fedq.
#pragma once

#include "fedq/engine/explain.h"
#include "fedq/engine/rebalance.h"
#include "fedq/engine/shortfalls.h"
#include "fedq/engine/solve.h"
#include "fedq/engine/solver.h"
#include "fedq/engine/weights.h"
#include "fedq/engine/what_if.h"
#include "fedq/io/scenario.h"
#include "fedq/io/solution.h"
#include "fedq/io/weights.h"
#include "fedq/model/error.h"
#include "fedq/model/honoured.h"
#include "fedq/model/partitions.h"
#include "fedq/model/stranded.h"
#include "fedq/model/unpreemptable.h"
