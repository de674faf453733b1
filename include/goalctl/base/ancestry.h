/* Who a process is, and who started it. */
#pragma once

#include "goalctl/base/common.h"

/* A process, told from a later one that reuses its number. */
typedef struct {
    pid_t pid;
    int64_t started;
    int64_t pid_space; /* the namespace in which the number holds; 0 if there is none to name */
} ProcessId;

ProcessId process_identify(pid_t pid); /* pid 0 if it is not running */
ProcessId process_host(void);          /* our nearest ancestor that is not a shell */
/* Both are false of one that cannot be seen from here, as across a sandbox or a container. */
bool process_is_alive(ProcessId id);
bool process_has_ended(ProcessId id);
bool process_is_unseen(ProcessId id); /* so both are */
bool process_is_us(ProcessId id);
bool process_is_our_ancestor(ProcessId id);
