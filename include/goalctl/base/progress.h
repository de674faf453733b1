/* Progress of long work. Nothing happens until the command layer listens. */
#pragma once

#include "goalctl/base/common.h"

/* `what` is NULL when the work is over. `count` is 0 when there is nothing to count. */
typedef void (*ProgressListener)(const char *what, size_t count);
void progress_listen(ProgressListener listener);
void progress_report(const char *what, size_t count);
