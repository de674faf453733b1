/* The files that are known by their names to hold secrets, such as .env. */
#pragma once

#include "goalctl/base/common.h"

typedef enum { DEPTH_TOP, DEPTH_ANY } Depth;

bool path_holds_secrets(const char *path);
/* Adds their paths, except those among installed dependencies and in caches. */
void secret_files_find(GPtrArray *paths, const char *folder, Depth depth);
