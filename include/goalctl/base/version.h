/* The versions of other programs. */
#pragma once

#include "goalctl/base/common.h"

/* The three numbers that `program --version` prints, or NULL. */
char *version_of_program(const char *program);
bool version_is_older(const char *version, const char *than);
