#pragma once

#include "goalctl/base/time.h"
#include "goalctl/scan.h"

#include <sys/stat.h>

/* `now` is read from the clock before the stat. */
Stamp stamp_of(const struct stat *status, Millis now);

static inline const char *name_on_disk(const Node *node)
{
    return node->disk_name ? node->disk_name : node->name;
}

static inline bool is_in_index(const Node *node)
{
    return node->facts.staged.mode || node_has(node, NODE_HOLDS_TRACKED);
}

/* For each name in the folder's `listing`, the one that git would record; NULL for none. */
GPtrArray *names_as_recorded(const GPtrArray *listing, const Node *folder, int folder_fd,
                             Naming naming);
