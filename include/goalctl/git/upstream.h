/* Upstream's work: what a pull, merge or rebase brings from a remote's default branch. */
#pragma once

#include "goalctl/base/time.h"
#include "goalctl/git.h"

/* The commit, in hex, at each ref that tracks such a branch: that of `origin`, of `upstream`, or of
 * the only remote. */
GHashTable *store_remote_tips(Store *store);

/* How things stood when a goal began. */
typedef struct {
    Millis time;
    ObjectId head, tree;
    GHashTable *remote_tips;
} Outset;

typedef struct {
    ObjectId tree;    /* the outset's, with upstream's work in it */
    GString *commits; /* that work, a line for each commit, newest first */
    GString *doubt;   /* a line for each thing that could not be told from the work done here */
} UpstreamWork;

/* What HEAD, or a merge under way, has gained from upstream since the outset. A commit that was
 * made here since then is never part of it. Whatever goes wrong is a doubt, and no error. */
UpstreamWork upstream_work_find(Store *store, const Outset *outset);
void upstream_work_clear(UpstreamWork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UpstreamWork, upstream_work_clear)
