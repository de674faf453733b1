/* Putting verdicts on commits, and asking whether commits have them. */
#pragma once

#include "goalctl/git/notes.h"
#include "goalctl/git/signature.h"
#include "goalctl/goal.h"

typedef struct {
    const char *revision;  /* the one commit to write on; if NULL, all that have a judged tree */
    const SigningKey *key; /* or NULL */
    bool is_fresh; /* the last verdict was given just now, so it is later than all in the notes */
} ExportOptions;

typedef struct {
    GPtrArray *commits;  /* that now carry a verdict */
    GPtrArray *verdicts; /* the ids of those verdicts */
    int added;           /* paragraphs that were not there before */
    bool differs;        /* the named commit has a tree that was never judged */
    NoteIndex *notes;    /* as they were before */
} Export;

/* Adds to `result`, which starts as zero. */
bool goal_export(Workspace *workspace, const Goal *goal, const ExportOptions *options,
                 Export *result, GError **error);
void export_clear(Export *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Export, export_clear)
/* After the goal's export: why its last verdict is on no commit, and what to do. NULL if it is. */
char *export_shortfall(Workspace *workspace, const Goal *goal, const Export *result);
/* Exports the verdict that a review has just got, and sets `commit` to HEAD. Fails, saying what to
 * do, if HEAD has another tree. `key` may be NULL. */
bool review_export(Workspace *workspace, const Goal *goal, const SigningKey *key, ObjectId *commit,
                   GError **error);
/* The paths in which `tree` differs from HEAD, in a line; NULL if none, or nobody can tell. */
char *workspace_uncommitted(Workspace *workspace, const ObjectId *tree);
/* Names the paths outside the goal's folder in which two trees differ; NULL if there are none. */
char *changes_outside(Store *store, const GoalSpec *spec, const ObjectId *base,
                      const ObjectId *tree);
/* Exports if HEAD has the completed tree, and says what was or can be done. It may give NULL. */
char *export_on_completion(Workspace *workspace, const Goal *goal);

typedef struct {
    const char *revision; /* HEAD if NULL */
    const char *base;     /* if set, all since the merge base with it must be covered */
    const char *signers;  /* an allowed-signers file, or NULL */
    bool requires_model;
} VerifyOptions;

/* The notes alone decide; a ledger only helps to explain a no. That is a result, not an error. */
bool commit_verify(const char *dir, const VerifyOptions *options, Verification *result,
                   GError **error);
