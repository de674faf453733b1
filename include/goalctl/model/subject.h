/* What is examined when somebody says that a goal is met, and what the examination finds. Neither
 * knows of sessions, hooks or a goal's state. */
#pragma once

#include "goalctl/base/file.h"
#include "goalctl/model/spec.h"
#include "goalctl/model/verdict.h"

typedef struct {
    GPtrArray *recent;       /* the agent's own, oldest first */
    GPtrArray *baseline;     /* what each check gave on the baseline's tree, where that is known */
    GPtrArray *last_passes;  /* for each command that has passed, the last such run */
    GPtrArray *failures;     /* of checks, on each tree that lately had any */
    GPtrArray *refused;      /* experiments that lacked a service, under today's settings */
    GPtrArray *experiments;  /* the last claim's that had a result, under today's settings */
    GPtrArray *own_baseline; /* the agent's own, on the baseline's tree */
} EarlierRuns;

void earlier_runs_clear(EarlierRuns *earlier);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EarlierRuns, earlier_runs_clear)

/* One file of the tests that the agent never sees. */
typedef struct {
    char *path; /* from the goal's folder */
    FileContent content;
} HiddenFile;

GPtrArray *hidden_files_new(void);
/* Takes over `bytes`. */
void hidden_files_add(GPtrArray *files, const char *path, bool is_executable, GString *bytes);

/* It borrows everything, and is never changed. */
typedef struct {
    const GoalSpec *spec;
    ClaimKind claim;
    const EarlierRuns *earlier;
    const char *base_ignore_rules;
    const GPtrArray *base_skipped;
    GBytes *base_dependencies;   /* from dependencies_capture, or NULL */
    const GPtrArray *hidden;     /* HiddenFiles */
    const GPtrArray *additions;  /* what the user has said since the start */
    const GPtrArray *plan_files; /* or NULL */
} Subject;

/* An old test whose text is no longer what it was. */
typedef struct {
    char *path, *name;
} EditedTest;

void edited_tests_add(GPtrArray *tests, const char *path, const char *name);

typedef struct {
    ObjectId tree;       /* that was submitted, or that a check then reformatted it to */
    ObjectId left;       /* the work tree when it was last looked at */
    GPtrArray *skipped;  /* by that snapshot */
    GPtrArray *changes;  /* from the baseline to that tree, with patches */
    GPtrArray *runs;     /* the checks, and then the experiments */
    int rewritten_tests; /* old ones that were merged with others, or have a new one in their place
                          */
    GPtrArray *findings;
    GPtrArray *fixed;    /* tests that fail without the change and pass with it */
    GPtrArray *changed;  /* old tests that, as they were, fail on the new code */
    GPtrArray *edited;   /* EditedTests */
    GPtrArray *disputed; /* the tests and files that --allow-changed would have to name */
    bool has_proof;      /* there is such a test, though it may have no name */
    GPtrArray *breaches; /* protected paths that changed */
    GPtrArray *moved;    /* paths in which the work tree has since been seen to differ */
    bool is_shared;      /* another goal is at work in the checkout, which excuses those */
} Evidence;

Evidence *evidence_new(void);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)
