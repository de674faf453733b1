#pragma once

#include "goalctl/base/process.h"

/* A copy that cJSON reads rightly, with every byte at its old offset: comments, trailing commas and
 * the BOM become spaces, and escapes that cJSON mishandles become U+FFFD. */
char *json_normalise(const char *text, size_t length, GError **error);

/* The sandboxed child writes a byte here once it is inside, which tells a failure of the sandbox
 * from a failure of the program. */
#define SANDBOX_READY_FD 3

/* spec->argv, wrapped in bubblewrap. */
GStrv sandbox_command(const ProcessSpec *spec);
