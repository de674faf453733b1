/* Regular expressions. */
#pragma once

#include "goalctl/base/common.h"

/* One of our own patterns, compiled once. It matches bytes, and ^ and $ match at each line. */
const GRegex *pattern(const char *source);
bool pattern_matches(const char *source, const char *text);
/* The first group of the first match, or NULL. */
char *pattern_capture(const char *source, const char *text);
/* `replacement` may name groups, as in \1. NULL if the text is more than the matcher can take. */
char *pattern_replace(const char *source, const char *text, const char *replacement);
