/* The branch and the work tree of a goal that has its own, as under `run --worktree`. */
#pragma once

#include "goalctl/model/change.h"

typedef struct {
    bool is_of_queue;  /* `queue` recorded it, and not `run --worktree` */
    char *name;        /* NULL until a run begins to make it */
    char *work_tree;   /* absolute; NULL until then, and once it is removed */
    ObjectId start;    /* the commit that it began at */
    ObjectId result;   /* the commit that holds the finished work; or none */
    bool is_spent;     /* the work tree holds nothing that is not in a commit, and may go */
    bool is_set_aside; /* the queue has gone on without it */
    char *problem;     /* why it has not begun, lacks its commit or note, or keeps its tree */
} Branch;

void branch_free(Branch *branch);
