/* fedq for C99, and for any language that can call it. Link the CMake target fedq::c, or -lfedq_c.
 *
 * Text is UTF-8. A queue is a path such as "root.ml.train". No pointer may be NULL unless its function says
 * so, and none is kept after the call. A function that fails changes nothing, writes no result, and leaves
 * its reason in fedq_last_error().
 *
 * A function that takes no label is about the scenario's top level. The default partition's label is "". */
#ifndef FEDQ_FEDQ_C_H
#define FEDQ_FEDQ_C_H

/* NOLINTBEGIN(modernize-*) */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add more. Treat any other value as a failure. */
typedef enum {
  FEDQ_OK = 0,
  FEDQ_BAD_INPUT = 1,
  FEDQ_SOLVER_FAILED = 2,
  FEDQ_OUT_OF_MEMORY = 3,
  FEDQ_NOT_SOLVED = 4,
  FEDQ_NOWHERE_TO_GO = 5,
  FEDQ_INTERNAL_ERROR = 6,
  FEDQ_NOT_FOUND = 7 /* An argument names a queue, sub-cluster, resource or partition that is not there. */
} fedq_status;

/* One thread at a time may change a solver or solve. Any thread may call fedq_solver_latest at any time. */
typedef struct fedq_solver fedq_solver;
/* It never changes, may be read from any thread, and outlives its solver. */
typedef struct fedq_solution fedq_solution;

/* Start from FEDQ_OPTIONS_INIT. Its size lets later releases add fields at the end. */
typedef struct {
  size_t size;
  const char* fairness; /* "each", "memory" or "dominant"; NULL for the scenario's own. */
  int threads;          /* 0 for every core. */
  bool keep_running;    /* Protect running work within a queue's claim before anything else is divided. */
  bool isolated;        /* Report what each ResourceManager gives when it acts alone. */
} fedq_options;

#define FEDQ_OPTIONS_INIT \
  { sizeof(fedq_options), NULL, 0, true, false }

typedef struct {
  const char* sub_cluster;
  const char* queue;
  const char* resource;
  int64_t used;
  int64_t pending;
} fedq_load;

/* One of a scenario's settings, under its key there.
 *
 *   sub_cluster and queue  userLimit, appliedUserLimit, priority, weight, users, preemptable, atAmLimit,
 *                          atApplicationLimit, closed, frozen, autoCreate, unlabelled
 *   sub_cluster alone      schedulesBy, ranksBy, frozen, draining, tied, shareable, placementRules
 *   queue alone            the global priority, weight and pooled
 *
 * The name that does not apply is NULL. A flag is 0 or 1. schedulesBy and ranksBy are a
 * fedq_schedules_by. */
typedef struct {
  const char* sub_cluster;
  const char* queue;
  const char* key;
  double value;
  bool clear; /* Take the setting back, whatever `value` is. */
} fedq_setting;

typedef enum { FEDQ_SCHEDULES_BY_ALL = 0, FEDQ_SCHEDULES_BY_MEMORY = 1 } fedq_schedules_by;

/* Of one queue and resource, in the whole federation. */
typedef struct {
  int64_t guaranteed;
  int64_t max;
  int64_t used;
  int64_t pending;
  int64_t ideal;
  int64_t preempt;
} fedq_amounts;

/* Of one queue and resource, in one sub-cluster. */
typedef struct {
  int64_t used;
  int64_t pending;
  int64_t ideal;
  int64_t preempt;
} fedq_cell;

typedef enum {
  FEDQ_QUEUES = 0, /* Paths, parents first. */
  FEDQ_SUB_CLUSTERS = 1,
  FEDQ_RESOURCES = 2,
  FEDQ_WARNINGS = 3,
  FEDQ_PARTITIONS = 4 /* Labels, the top level's first. */
} fedq_list;

/* Of the library that is loaded, such as "0.1.0". */
const char* fedq_version(void);
/* Why this thread's last failed call failed, or "". It stays valid until the thread's next failure. */
const char* fedq_last_error(void);

/* From a scenario file ("-" is standard input), or its text. `options` may be NULL. */
fedq_status fedq_solver_read(const char* path, const fedq_options* options, fedq_solver** solver);
fedq_status fedq_solver_parse(const char* scenario, size_t length, const fedq_options* options,
                              fedq_solver** solver);
/* Takes NULL too. */
void fedq_solver_free(fedq_solver* solver);

/* Sets the load of leaves that exist, and leaves their other resources alone. Of two loads for the same thing
 * the later counts. The next solve is warm. `loads` may be NULL if `count` is 0. */
fedq_status fedq_solver_set_loads(fedq_solver* solver, const fedq_load* loads, size_t count);
/* The same in the partition that has this label. */
fedq_status fedq_solver_set_partition_loads(fedq_solver* solver, const char* label, const fedq_load* loads,
                                            size_t count);
/* Of two values for the same thing the later counts. After a change of cells alone the next solve is warm.
 * `settings` may be NULL if `count` is 0. */
fedq_status fedq_solver_set_settings(fedq_solver* solver, const fedq_setting* settings, size_t count);
/* Adds or changes anything else, given as the text of an overlay. */
fedq_status fedq_solver_overlay(fedq_solver* solver, const char* overlay, size_t length);
/* Starts from another scenario, which is how queues and sub-clusters are removed. Readers keep the latest
 * solution until the next solve. */
fedq_status fedq_solver_replace(fedq_solver* solver, const char* scenario, size_t length);

/* Solves, and computes router weights. `solution` may be NULL; one that is returned must be freed. */
fedq_status fedq_solver_solve(fedq_solver* solver, fedq_solution** solution);
/* The last solution, which must be freed, or FEDQ_NOT_SOLVED. It never waits for a solve. */
fedq_status fedq_solver_latest(const fedq_solver* solver, fedq_solution** solution);
/* One partition alone, which must be freed. Its weights are for an application that names this label; those
 * of the whole are for one that names none. */
fedq_status fedq_solution_partition(const fedq_solution* solution, const char* label,
                                    fedq_solution** partition);
/* Takes NULL too. */
void fedq_solution_free(fedq_solution* solution);

/* `list` is a fedq_list. The array and its strings live as long as the solution. */
fedq_status fedq_solution_list(const fedq_solution* solution, int list, const char* const** entries,
                               size_t* count);
fedq_status fedq_solution_amounts(const fedq_solution* solution, const char* queue, const char* resource,
                                  fedq_amounts* amounts);
fedq_status fedq_solution_cell(const fedq_solution* solution, const char* queue, const char* sub_cluster,
                               const char* resource, fedq_cell* cell);

/* The router weight of a leaf, not damped. Those of "root" are for queues that are FEDQ_NOT_FOUND. */
fedq_status fedq_solution_weight(const fedq_solution* solution, const char* queue, const char* sub_cluster,
                                 double* weight);
/* The sub-cluster that a uniform draw from [0, 1) selects by those weights, or FEDQ_NOWHERE_TO_GO. Its name
 * lives as long as the solution. */
fedq_status fedq_solution_pick(const fedq_solution* solution, const char* queue, double draw,
                               const char** sub_cluster);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*) */

#endif
