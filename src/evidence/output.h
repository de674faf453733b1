/* What test commands look like, and what they print and write. */
#pragma once

#include "goalctl/base/mask.h"
#include "goalctl/base/pattern.h"
#include "goalctl/model/run.h"
#include "goalctl/model/spec.h"

#define MAX_FAILING_NAMES 1000

/* ---- runners.c ---- */

/* A runner that drives others repeats their counts, so only the highest tier seen counts. */
typedef enum { TIER_PROTOCOL, TIER_FRAMEWORK, TIER_HARNESS } Tier;

typedef struct {
    Tier tier;
    const char *pattern;
} Runner;

extern const Runner runners[];
extern const size_t runner_count;

/* ---- reports.c ---- */

/* The reports that `globs` match under `dir`, each with its time of last change. */
GHashTable *reports_list(const char *dir, const GPtrArray *globs);
/* Takes the run's counts from the reports that are not in the list `before`, or differ from it. */
void reports_read(Run *run, const char *dir, const GPtrArray *globs, GHashTable *before,
                  const Masker *masker);

/* ---- commands.c ---- */

bool command_runs_tests(const char *command, const GoalSpec *spec);
bool command_masks_exit(const char *command);
bool command_is_narrowed(const char *command, const GoalSpec *spec);
