/* What the user asked for, and the tree that it was asked of. Nothing that the agent does changes
 * it. */
#pragma once

#include "goalctl/base/settings.h"
#include "goalctl/model/change.h"

#define MAX_OBJECTIVE (256 * KIB)

typedef enum {
    ORIGIN_GOAL,            /* an agent works on it */
    ORIGIN_REVIEW,          /* `review` judged work that was already there */
    ORIGIN_COMMIT_MESSAGES, /* the same, and they are its objective */
    N_ORIGINS
} Origin;
extern const char *const origin_names[N_ORIGINS];

typedef struct {
    Origin origin;
    char *root, *dir; /* absolute: the work tree, and the goal's folder in it */
    char *objective;
    Settings settings;
    char *detected_check; /* or NULL */
    ObjectId base_head, base_tree;
} GoalSpec;

void goal_spec_clear(GoalSpec *spec);
/* The goal's folder within its work tree: "" or "sub/". */
char *goal_prefix(const GoalSpec *spec);
/* The same for people: "sub", or NULL for the root. */
char *goal_folder(const GoalSpec *spec);
/* The judges, in the order in which they are asked; NULL past the last. */
const char *spec_judge_at(const GoalSpec *spec, guint index);
