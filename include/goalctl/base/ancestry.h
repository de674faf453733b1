/* Who a process is, and who started it. */
#pragma once

#include "goalctl/base/common.h"

/* A process, told from a later one that reuses its number. */
typedef struct {
    pid_t pid;
    int64_t started;
} ProcessId;

ProcessId process_identify(pid_t pid); /* pid 0 if it is not running */
ProcessId process_host(void);          /* our nearest ancestor that is not a shell */
bool process_is_alive(ProcessId id);
bool process_is_our_ancestor(ProcessId id);
