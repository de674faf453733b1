/* Rewording what was written for a project's root, so that it means the same in a subfolder. */
#pragma once

#include "goalctl/base/common.h"

/* "../../", or "" at the root. That is the `up` of the others. */
char *way_up(const char *root, const char *dir);
char *check_from_below(const char *check, const char *up);
/* The check that check_from_below was given, or NULL if it did not make this one. */
char *check_at_root(const char *check, const char *up);
/* With git's magic `top`. */
char *pathspec_from_top(const char *text);
