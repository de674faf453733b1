/* What the user asked for, and the tree that it was asked of. Nothing that the agent does changes
 * it. */
#pragma once

#include "goalctl/base/settings.h"
#include "goalctl/model/change.h"

#define MAX_OBJECTIVE (256 * KIB)

typedef struct {
    char *root, *dir; /* absolute: the work tree, and the goal's folder in it */
    char *objective;
    Settings settings;
    char *detected_check; /* or NULL */
    ObjectId base_head, base_tree;
} GoalSpec;

void goal_spec_clear(GoalSpec *spec);
/* The goal's folder within its work tree: "" or "sub/". */
char *goal_prefix(const GoalSpec *spec);
