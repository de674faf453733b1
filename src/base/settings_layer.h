/* One source of settings, as a JSON object, laid over those before it. */
#pragma once

#include "goalctl/base/settings.h"

typedef enum { FROM_PROJECT, FROM_USER, FROM_FLAGS } Authority;

/* A key that is unknown, or that needs more authority, is a warning. `origin` names the source in
 * messages, and is NULL for the flags. */
bool settings_apply_layer(Settings *settings, const cJSON *layer, const char *origin,
                          Authority authority, GPtrArray *warnings, GError **error);
cJSON *settings_environment_layer(void);
/* NULL unless `key` names a setting that is a list. */
GPtrArray *settings_list(const Settings *settings, const char *key);
