/* The branch and the work tree of a goal that has its own, as under `run --worktree`. */
#pragma once

#include "goalctl/model/change.h"

typedef struct {
    bool is_of_queue;  /* `queue` recorded it, and not `run --worktree` */
    char *name;        /* NULL until a run begins to make it */
    char *work_tree;   /* absolute; NULL until then, and once it is removed */
    ObjectId start;    /* the commit that it began at */
    ObjectId result;   /* the commit that holds the finished work; or none */
    int base_goal;     /* on whose branch that is; or 0 for HEAD */
    char *left;        /* what the result lacks, and keeps the work tree; or NULL */
    bool is_dropped;   /* the goal was complete, and was cleared before it was committed */
    bool is_spent;     /* the work tree holds nothing that is not in a commit, and may go */
    bool is_set_aside; /* the queue has gone on without it */
    char *problem;     /* why it has not begun, or lacks its commit or its note; or NULL */
} Branch;

void branch_free(Branch *branch);
