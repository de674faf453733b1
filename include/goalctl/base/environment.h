/* What a child inherits. Every child that goalctl starts gets its environment from here. */
#pragma once

#include "goalctl/base/common.h"

/* While a goal is driven in a work tree of its own, these name that and the user's checkout. */
#define WORK_TREE_VARIABLE "GOALCTL_WORK_TREE"
#define CHECKOUT_VARIABLE "GOALCTL_CHECKOUT"

typedef enum {
    /* A check, an agent, a judge or any other program. */
    HEIR_STRANGER,
    /* git, run by goalctl for itself. It keeps the user's `git -c` settings, and is the only child
     * that can be told of a repository. */
    HEIR_GIT,
} Heir;

/* Our environment with `changes` made: "NAME=value" sets, and "NAME" unsets. It has none of the
 * variables by which git tells a hook of its repository, since a test that makes a repository of
 * its own would then write to the user's. Nor has it any of the user's GOALCTL_* settings. */
GStrv child_environment(Heir heir, const char *const *changes);
