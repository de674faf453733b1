/* A throw-away version of the work tree, and confined commands in it. It knows nothing of tests.
 *
 * Make one, and then for each command: scratch_reset, any edits, scratch_run. Nothing here follows
 * a symlink, or writes outside the scratch's own folder. A command reaches only what it started
 * itself; where that cannot be enforced, there is no scratch. */
#pragma once

#include "goalctl/base/place.h"
#include "goalctl/base/sandbox.h"
#include "goalctl/base/settings.h"
#include "goalctl/model/refusal.h"

/* ---- A copy of a tree is at another path, and much in it names the old one ---- */

typedef struct {
    const char *from, *to; /* absolute and canonical */
} Move;

char *relocated_text(const Move *move, const char *text);
/* Says whether a path from the top is to be copied, or a folder entered. It is asked on any thread.
 */
typedef bool (*PathFilter)(const char *path, const void *data);
/* Copies what is wanted and not there yet, and rewrites the old path in editable installs,
 * launchers and links. `watch` may be NULL. */
bool mirror_absent(const Move *move, PathFilter is_wanted, const void *data, const Watch *watch,
                   GError **error);

/* ---- The scratch ---- */

typedef struct Scratch Scratch;

/* Takes the first means that works, if `wanted` is SCRATCH_AUTO. An error says why none does.
 * `place` must outlive the scratch. */
Scratch *scratch_new(const Place *place, ScratchMeans wanted, GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
/* Removes those that a killed goalctl left behind, and ends what still runs in them. */
void scratch_sweep(void);

ScratchMeans scratch_means(const Scratch *scratch);
Confinement scratch_confinement(const Scratch *scratch);

/* Lets its commands use those services too. A relative path starts from `dir`. */
bool scratch_let_reach(Scratch *scratch, const GPtrArray *addresses, const char *dir,
                       GError **error);

/* Makes it the same as the work tree, ignored files included. `watch` may be NULL. */
bool scratch_reset(Scratch *scratch, const Watch *watch, GError **error);
/* Paths are relative to the root. A folder that the edits leave empty goes too. */
bool scratch_remove(Scratch *scratch, const char *path, GError **error);
/* Replaces whatever is in the way. The file is newer, by a whole second, than anything that was
 * built before the scratch was made, and so may be up to a second in the future. */
bool scratch_write(Scratch *scratch, const char *path, const FileContent *content, GError **error);
/* Waits until no written file is in the future, which a build system's own files must not be. */
void scratch_catch_up(const Scratch *scratch);

/* `spec` speaks of the work tree's own paths. Fails only if the command could not be started. */
Process *scratch_run(Scratch *scratch, const ProcessSpec *spec, GError **error);
/* A folder that stands for the root, and holds at least what the last command wrote there. */
const char *scratch_files(const Scratch *scratch);
/* The root as its commands see it, and a folder that they can write until the next reset. */
const char *scratch_root(const Scratch *scratch);
const char *scratch_temporary(const Scratch *scratch);
/* The Refusals of the last command. Only Linux tells them. */
const GPtrArray *scratch_refusals(const Scratch *scratch);
