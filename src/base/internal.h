#pragma once

#include "goalctl/base/common.h"

/* A copy that cJSON reads rightly, with every byte at its old offset: comments, trailing commas and
 * the BOM become spaces, and escapes that cJSON mishandles become U+FFFD. */
char *json_normalise(const char *text, size_t length, GError **error);
