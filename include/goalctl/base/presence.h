/* A sign of life that crosses containers and sandboxes, where a process's number means nothing. */
#pragma once

#include "goalctl/base/ancestry.h"

/* Shows in `folder`, until this process ends, that it runs. A process does so in one folder. */
void presence_show(const char *folder, ProcessId us);
/* Of a process that has shown its presence there: it is known to have ended. */
bool presence_has_ended(const char *folder, ProcessId id);
