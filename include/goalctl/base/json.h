/* JSON. Comments, trailing commas and a BOM are accepted everywhere. */
#pragma once

#include "goalctl/base/common.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* An error names the line. */
cJSON *json_parse(const char *text, size_t length, GError **error);
/* A file that holds an object. One that is absent, or has only comments, is an empty object. */
cJSON *json_read_object(const char *path, GError **error);
/* The getters accept NULL, and give NULL for a member that is absent or of another type. */
cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);
/* Repairs the UTF-8; NULL gives null. With no `key`, appends to an array. */
void json_add_text(cJSON *parent, const char *key, const char *text);
cJSON *json_append_object(cJSON *array);
char *json_print(const cJSON *value); /* one line, safe for a terminal */

/* The editors change one place of a document and leave every other byte alone. `path` leads to an
 * object or array, by key or decimal index. `key` is NULL for an array. */
bool json_edit_append(GString *document, const char *const *path, const char *key,
                      const cJSON *value, GError **error);
bool json_edit_remove(GString *document, const char *const *path, int index, GError **error);
