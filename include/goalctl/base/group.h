/* A process group that cannot outlive us, even if we get SIGKILL. */
#pragma once

#include "goalctl/base/file.h"

#define GROUP_VARIABLE "GOALCTL_GROUP"

typedef enum {
    REACH_MEMBERS,
    REACH_STRAYS, /* also those that leave the group, as daemons and agents' shells do */
} GroupReach;

typedef struct {
    pid_t id;
    char *mark; /* "NAME=value", which members need in their environment; NULL for REACH_MEMBERS */
    Fd lifeline;
} ProcessGroup;

ProcessGroup *process_group_new(GroupReach reach, GError **error);
/* Kills all that is within its reach. */
void process_group_free(ProcessGroup *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessGroup, process_group_free)
