/* The files of the private store. Objects are written loose, one to a file, and later move into
 * packs, which git makes. */
#pragma once

#include "store.h"

/* ---- object_files.c ---- */

typedef enum {
    OBJECTS_LOOSE,
    OBJECTS_PACK,
    OBJECTS_UNFINISHED, /* left by a killed run, or still being written */
} ObjectFileKind;

typedef struct {
    ObjectFileKind kind;
    char *path;    /* of a pack, its index */
    ObjectId id;   /* of a loose object */
    int64_t bytes; /* on disk; of a pack, with its index */
    int64_t time;  /* of its writing, in nanoseconds */
} ObjectFile;

/* Each ObjectFile under the folder `objects`, newest first. */
GPtrArray *object_files_list(const char *objects);
/* The objects in the file, in hex. NULL for a pack whose index is damaged. */
GPtrArray *object_file_ids(const ObjectFile *file, GError **error);
bool object_file_remove(const ObjectFile *file, GError **error);

/* ---- pack_folder.c: a scratch repository in which git makes packs, so that a git that is killed
 * leaves nothing in the store. It can read the store's objects. ---- */

/* With a `name`, it replaces any earlier one of that name. */
TempFolder *pack_folder_new(const Store *store, const char *name, GError **error);
bool pack_folder_run(const char *pack_folder, const char *const *args, const GString *input,
                     GError **error);
/* An ObjectFile for each pack that git has made there. */
GPtrArray *pack_folder_list(const char *pack_folder);
/* Moves those into the store, and then removes the `replaced` files, if any. */
bool pack_folder_deliver(const char *pack_folder, const Store *store, const GPtrArray *replaced,
                         GError **error);

/* ---- pack.c ---- */

/* Packs these objects of the store, which are given in hex, with deltas. */
bool pack_make(Store *store, const char *pack_folder, const GPtrArray *ids, GError **error);
