/* Running checks, reading what test runners print, and deriving findings from runs and diffs. */
#pragma once

#include "goalctl/git.h"
#include "goalctl/model/iteration.h"
#include "goalctl/model/spec.h"

#define MAX_STORED_OUTPUT (8 * MIB)

/* ---- Reading a test runner's output, in linear time and bounded memory ---- */

typedef struct Transcript Transcript;

Transcript *transcript_new(void);
void transcript_feed(Transcript *transcript, const char *bytes, size_t length);
/* Sets the run's counts, failing names and masked output. Unknown output gives no counts. */
void transcript_finish(Transcript *transcript, Run *run, const Masker *masker);
void transcript_free(Transcript *transcript);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcript, transcript_free)

/* Adds one JUnit report to `counts` and `failing`, or changes neither. */
bool junit_read(const char *path, Counts *counts, GPtrArray *failing, GError **error);

/* ---- Commands ---- */

/* The project's usual test command, or NULL. */
char *checks_detect(const char *dir);
/* It runs tests or one of the goal's checks, or it asks after CI. */
bool command_is_observed(const char *command, const GoalSpec *spec);

/* ---- Examining a claim ---- */

typedef struct {
    const GoalSpec *spec;
    const Place *place;
    Store *store;
    const Masker *masker;
    const Watch *watch;
    Millis deadline; /* on the steady clock */
} Lab;

/* Runs `command` in the goal's folder. One that cannot be started is a run with no exit status. */
Run *lab_run(const Lab *lab, const char *command, RunRole role, const ObjectId *tree);

/* What the ledger knows of the goal so far. */
typedef struct {
    GPtrArray *recent_runs, *baseline_runs, *last_passes;
    char *ignore_rules;
} EarlierRuns;

void earlier_runs_clear(EarlierRuns *earlier);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EarlierRuns, earlier_runs_clear)

/* Adds reruns and findings to an iteration whose checks have run. `changes` is the whole diff. */
bool lab_examine(const Lab *lab, Iteration *iteration, const Snapshot *inventory,
                 const GPtrArray *changes, const EarlierRuns *earlier, GError **error);
/* Adds only the findings that the difference between two trees shows. */
void findings_from_diff(GPtrArray *findings, Store *store, const GoalSpec *spec,
                        const ObjectId *tree, const GPtrArray *changes);
/* The tests that the baseline had, or the way that they are run, are no longer the same. */
bool tests_were_edited(Store *store, const GoalSpec *spec, const Iteration *iteration,
                       const GPtrArray *changes);
