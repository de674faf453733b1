/* Examining a claim: running its checks and experiments, reading what they print, and deriving
 * findings from the runs and the diff. It knows nothing of the ledger. */
#pragma once

#include "goalctl/model/run.h"
#include "goalctl/model/subject.h"
#include "goalctl/snapshot.h"
#include "goalctl/toolchain.h"

/* ---- Commands ---- */

/* checks_detect, by the files of the goal's baseline. */
char *checks_detect_at_base(const GoalSpec *spec, Store *store);
/* Says which checks are sure to stop at a failure that `allow_failing` is meant to excuse. */
void allowances_review(const Settings *settings, GPtrArray *warnings);

/* ---- Examining a claim ---- */

/* What an examination works with. The caller keeps gc away from the store. */
typedef struct {
    const Place *place;
    Store *store;
    const Watch *watch; /* once it has cancelled, it must go on doing so */
    Millis deadline;    /* on the steady clock */
    void (*announce)(const char *doing, void *data);
    void *announce_data;
} Examiner;

/* Snapshots the work tree, runs the checks on it, and then the experiments that they call for. A
 * check or an experiment that cannot be run is part of the evidence, and no error. */
Evidence *examine(const Subject *subject, const Examiner *examiner, GError **error);
/* Adds to evidence->moved whatever has changed in the work tree since. */
bool examine_again(Evidence *evidence, const Subject *subject, const Examiner *examiner,
                   GError **error);

/* Runs `command` in the goal's folder. One that cannot be started is a run with no exit status. */
Run *run_in_work_tree(const GoalSpec *spec, const Examiner *examiner, const char *command,
                      RunRole role, const ObjectId *tree);
/* Adds only the findings that the difference between two trees shows. Gives the number of tests
 * that were rewritten, and adds the EditedTests to `edited` unless that is NULL. */
int findings_from_diff(GPtrArray *findings, GPtrArray *edited, Store *store, const GoalSpec *spec,
                       const ObjectId *tree, const GPtrArray *changes);
/* The paths of the baseline's documents that the objective, or an amendment among `additions`,
 * names; at most 20. `plan_files`, which may be NULL, come first and are not counted. */
GPtrArray *documents_named(Store *store, const GoalSpec *spec, const GPtrArray *additions,
                           const GPtrArray *plan_files);
/* The plan's frozen text has all that the document says. */
bool document_is_in_plan(const char *text, const char *plan_text);
/* Gives each change, which has its patch, its Matter. `runs` tell which files hold tests. */
void changes_classify(GPtrArray *changes, const GoalSpec *spec, const GPtrArray *runs);
/* Among the classified changes from spec->base_tree to `tree` is source, and no sign of a test. */
bool changes_are_untested(const GPtrArray *changes, Store *store, const GoalSpec *spec,
                          const ObjectId *tree);
/* Says, for each `protect` pattern, what it cannot guard in the baseline. */
bool protection_review(const GoalSpec *spec, Store *store, const Snapshot *inventory,
                       GPtrArray *warnings, GError **error);
/* What findings will need to know of the ignored dependency folders as they are now; or NULL. */
GBytes *dependencies_capture(const GoalSpec *spec, Store *store, const Snapshot *inventory);
