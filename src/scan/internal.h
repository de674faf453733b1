#pragma once

#include "goalctl/base/time.h"
#include "goalctl/scan.h"

#include <sys/stat.h>

/* `now` is read from the clock before the stat. */
Stamp stamp_of(const struct stat *status, Millis now);
