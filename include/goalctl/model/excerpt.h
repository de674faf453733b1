/* Shortening output that holds no failure to look for. Each cut is announced. */
#pragma once

#include "goalctl/base/common.h"

/* Replaces each long stretch of lines that have all been printed before with one line. */
char *output_fold(const char *output);
/* About the last `max` bytes, from the start of a line if there is one. */
char *output_ending(const char *output, size_t max);
