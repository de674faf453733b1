/* From a document that the user already has to a Plan. Nothing in it is ever run. */
#pragma once

#include "goalctl/model/plan.h"

#define MAX_PLAN_SIZE MIB /* of all its files together */
#define MAX_ID_LENGTH 200

/* `path` is a file or a folder. `only` holds globs over the ids, and picks all if it is empty.
 * Each id, text and title is one line with no control character, and no id holds a `|`. */
Plan *plan_read(const char *path, const GPtrArray *only, GPtrArray *warnings, GError **error);
/* The same for one document, such as stdin's. `name` is what messages call it. */
Plan *plan_parse(const char *bytes, size_t length, const char *name, const GPtrArray *only,
                 GPtrArray *warnings, GError **error);
