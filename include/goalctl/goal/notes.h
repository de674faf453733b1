/* Putting verdicts on commits, and asking whether a commit has one. */
#pragma once

#include "goalctl/goal.h"
#include "goalctl/model/attestation.h"

typedef struct {
    GPtrArray *commits; /* that now carry a verdict */
    int added;          /* paragraphs that were not there before */
    bool differs;       /* the named commit has a tree that was never judged */
} Export;

/* Adds to `result`. With no `revision`, notes go on the goal's commits with a judged tree. */
bool goal_export(Workspace *workspace, const Goal *goal, const char *revision, Export *result,
                 GError **error);
void export_clear(Export *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Export, export_clear)
/* The paths in which `tree` differs from HEAD, in a line; NULL if none, or nobody can tell. */
char *workspace_uncommitted(Workspace *workspace, const ObjectId *tree);
/* Reads only the notes. A commit that does not verify is a result, not an error. */
bool commit_verify(const char *dir, const char *revision, Verification *result, GError **error);
