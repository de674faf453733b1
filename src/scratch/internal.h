#pragma once

#include "goalctl/scratch.h"
#include "reach.h"

#include <fcntl.h>

#define SHARED_MEMORY "/dev/shm"
#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

typedef struct {
    ScratchMeans means;
    bool is_layer; /* `files` lies over the work tree, and holds only what differs */
    bool (*probe)(Scratch *scratch, GError **error);
    bool (*reset)(const Scratch *scratch, const Watch *watch, GError **error);
    Process *(*run)(const Scratch *scratch, const ProcessSpec *spec, GError **error);
} Means;

struct Scratch {
    const Place *place;
    const Means *means;
    Confinement confinement;
    char *folder; /* holds all the rest */
    Fd lock;
    char *files, *temporary;
    Millis mtime; /* the least that a written file gets */
    Reach *reach;
    GPtrArray *refusals;  /* of the last command */
    GPtrArray *removed;   /* paths, since the last reset */
    GPtrArray *throwaway; /* overlay: the folders outside the tree that seem writable */
};

extern const Means overlay_means, copy_means;

/* ---- folder.c ---- */

/* Sets `folder` and `lock`. */
bool scratch_folder_make(Scratch *scratch, GError **error);
void scratch_folder_remove(const Scratch *scratch);
/* Makes it anew, and empty. */
bool folder_renew(const char *folder, GError **error);
/* Ends the processes whose TMPDIR is in that folder. */
void scratch_folder_vacate(const char *folder);

/* ---- edit.c ---- */

bool remove_emptied_folders(const Scratch *scratch, GError **error);

/* ---- relocate.c ---- */

#define MOVE_INTO(scratch) (&(const Move){ (scratch)->place->root, (scratch)->files })

/* What the symlink at `path` must say in the copy, to lead to the same thing. */
char *relocated_link(const Move *move, const char *path, const char *target);

/* ---- walk.c ---- */

typedef struct Walk Walk;

/* One folder, in a tree and in its copy. */
typedef struct {
    Walk *walk;
    const void *data;
    int from, to;
    const char *path; /* from the top, which is "" */
} Visit;

typedef void (*FolderVisitor)(const Visit *visit);

/* Visits the top, and each folder that a visitor passes to walk_into, on any thread. Both close
 * the descriptors. Only the calling thread asks `watch`, which may be NULL. */
bool walk_tree(FolderVisitor visit, const void *data, Fd from, Fd to, const Watch *watch,
               GError **error);
void walk_into(Walk *walk, Fd from, Fd to, const char *path);
/* Takes the error. The first one is the walk's. */
void walk_fail(Walk *walk, GError *error);
bool walk_has_failed(Walk *walk);

/* ---- mirror.c ---- */

/* Makes `files` the same as the work tree, touching only what differs. */
bool mirror_work_tree(const Scratch *scratch, const Watch *watch, GError **error);

/* ---- guard.c and receivers.c: Linux only ---- */

/* Keeps one child, and all that it starts, from reaching any socket, process or file that is not
 * its own, and adds to the scratch's refusals. */
typedef struct Guard Guard;

Guard *guard_new(const Scratch *scratch, GError **error);
/* For the child, between fork and exec. */
bool guard_enter(const void *guard);
void guard_free(Guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_free)
/* The paths that this machine's servers have bound. */
GPtrArray *bound_socket_files(void);

/* ---- landlock.c, or seatbelt.c on macOS ---- */

extern const Confinement copy_confinement;
/* The child can write only in the scratch's folder, cannot read the work tree's files, and reaches
 * only what it starts. */
Process *run_confined(const Scratch *scratch, const ProcessSpec *spec, GError **error);

typedef struct {
    const Place *place;
    const char *folder; /* the scratch's */
    const Reach *reach;
    const char *const *temporary; /* other folders that it may write */
    const char *netstat;          /* the output of `netstat -an` */
} SeatbeltFacts;

/* Adds the options of sandbox-exec. It is built everywhere, so that it can be tested. */
void seatbelt_add_options(GStrvBuilder *words, const SeatbeltFacts *facts);
