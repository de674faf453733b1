/* What upstream.c uses: reach.c, authorship.c, unreachable.c and merge_trees.c. */
#pragma once

#include "store.h"

#include "goalctl/git/upstream.h"

/* A commit of the remote's default branch that HEAD has gained since the outset. */
typedef struct {
    char *id;
    GStrv parents;
    Millis time;
    char *author, *committer; /* addresses */
    char *line;               /* its short id and subject */
    bool is_new;              /* the remote was not known to have it at the outset */
    bool is_ours;             /* it does not count as upstream's */
} Arrival;

/* `revisions` are one a line, as `git rev-list` takes them. Parents come before their children. */
GPtrArray *list_commits(Store *store, const char *format, const GString *revisions, GError **error);
/* The same as a set, in hex. */
GHashTable *commits_reached(Store *store, const GString *revisions, GError **error);
/* Appends, as such lines, the outset's HEAD and remote tips as commits to leave out. */
void append_known_commits(GString *revisions, const Outset *outset);
/* Whether `time`, which is in whole seconds as git's dates are, may be after the outset. */
bool outset_precedes(const Outset *outset, Millis time);
/* Adds to a set the commits that were stored here since the outset, that no remote's branch has,
 * and whose author or committer has `address`. */
bool unreachable_commits_add(GHashTable *commits, Store *store, const Outset *outset,
                             const char *address, GError **error);
/* git has repacked since the outset, which hides or deletes such commits. */
bool unreachable_commits_may_be_gone(const Store *store, const Outset *outset);
/* Sets is_ours on each Arrival that was, or may have been, made here since the outset. */
bool arrivals_attribute(GPtrArray *arrivals, Store *store, const Outset *outset, GString *doubt,
                        GError **error);
/* Makes in `tree` the change between two commits, as a cherry-pick would. Where that clashes, the
 * tree keeps what it has, and the path is added to `clashes`. */
bool tree_cherry_pick(ObjectId *tree, Store *store, const char *from, const char *to,
                      GPtrArray *clashes, GError **error);
