#pragma once

#include "goalctl/evidence.h"
#include "goalctl/model/comparison.h"
#include "goalctl/scratch.h"

/* ---- check.c ---- */

/* Fills in `run`, from the work tree or from a `scratch`. Sets its remark if it never started.
 * Several threads may call it at once, while the others do nothing. */
void run_execute(Run *run, const GoalSpec *spec, const Examiner *examiner, Scratch *scratch);
void examiner_announce(const Examiner *examiner, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool examiner_is_cancelled(const Examiner *examiner);

/* ---- flaky.c ---- */

#define REPEATS 3 /* of a gate that passes where it failed before */

/* A failure of the same check, in the same view of the same tree; or NULL. */
const Run *earlier_failure(const Subject *subject, const Run *pass);
/* The last time that it passed was on a tree on which it has also failed. */
bool check_is_flaky(const EarlierRuns *earlier, const char *command);
/* If all checks passed, runs again each that has failed on the same tree, and adds those runs. */
void repeat_doubtful_gates(Evidence *evidence, const Subject *subject, const Examiner *examiner);

/* ---- protect.c and ignored.c ---- */

bool find_breaches(Evidence *evidence, const Subject *subject, GError **error);
/* Caches, virtualenvs and build folders ignore themselves, and say what they are. */
bool is_made_by_a_tool(const char *root, const char *path);
bool findings_from_ignore_rules(GPtrArray *findings, const Subject *subject, Store *store,
                                const Snapshot *inventory, GError **error);

/* ---- documents.c ---- */

bool path_is_document(const char *path);

/* ---- The findings ---- */

typedef struct {
    Source *old, *new;
} Revision;

/* All that reading evidence->changes shows. */
void findings_from_change(Evidence *evidence, const Subject *subject, Store *store);
/* Adds to `edited` the EditedTests, and gives the number of tests that were rewritten. */
int findings_from_tests(GPtrArray *findings, GPtrArray *edited, const GArray *revisions);
void findings_from_documents(Evidence *evidence, const Subject *subject, Store *store);
/* --allow-changed covers the test that the source at `path` calls `name`. */
bool is_allowed_change(const GoalSpec *spec, const char *path, const char *name);
/* Once the experiments are among evidence->runs, weakens the findings that they answer. */
void findings_weigh(Evidence *evidence, const Subject *subject);
/* From the checks and the agent's own runs, with no experiment. */
void findings_from_runs(Evidence *evidence, const Subject *subject);
void findings_from_dependencies(Evidence *evidence, const Subject *subject, Store *store,
                                const Snapshot *inventory);
