/* The locks of a workspace. The system releases one when its process dies, so none is ever stale.
 */
#pragma once

#include "goalctl/goal.h"

/* A goal's own lock is its id, and is held for a whole Stop or restore. */
enum { LOCK_START = 0, LOCK_PACK = G_MAXINT - 1, LOCK_STORE = G_MAXINT };
#define GC_PATIENCE (2 * MINUTE) /* how long to wait for a gc to release LOCK_STORE */
typedef enum { LOCK_SHARED, LOCK_EXCLUSIVE } LockMode;

bool lock_take(Workspace *workspace, int lock, LockMode mode, Millis patience, GError **error);
void lock_release(const Workspace *workspace, int lock);
bool lock_is_held_elsewhere(Workspace *workspace, int lock);
