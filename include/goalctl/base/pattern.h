/* Regular expressions. */
#pragma once

#include "goalctl/base/common.h"

/* One of our own patterns, compiled once. It matches bytes, and ^ and $ match at each line. */
const GRegex *pattern(const char *source);
bool pattern_matches(const char *source, const char *text);
int pattern_count(const char *source, const char *text);
/* The first group of the first match, or NULL. */
char *pattern_capture(const char *source, const char *text);
/* That group as a number, or UNKNOWN. `text` may be NULL. */
int pattern_number(const char *source, const char *text);
/* `replacement` may name groups, as in \1. NULL if the text is more than the matcher can take. */
char *pattern_replace(const char *source, const char *text, const char *replacement);

/* Visits each match, as a GMatchInfo. `text` must outlive the loop. */
#define EACH_MATCH(match, source, text)                                                            \
    for (g_autoptr(GMatchInfo) match = pattern_first_match(source, text);                          \
         g_match_info_matches(match); g_match_info_next(match, NULL))
GMatchInfo *pattern_first_match(const char *source, const char *text);
