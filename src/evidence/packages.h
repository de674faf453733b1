/* The files in ignored dependency folders, such as node_modules, a virtualenv or vendor. */
#pragma once

#include "internal.h"

typedef int64_t Nanos; /* since the epoch */

typedef enum {
    INSTALLED_CODE,
    INSTALLED_DATA,
    INSTALLED_RECORD, /* an installer writes it when it is done */
} InstalledKind;

typedef struct {
    const char *path;
    size_t folder_length, package_length; /* how much of the path names each */
    int64_t size;
    Nanos modified, changed;
} InstalledFile;

typedef void (*InstalledVisitor)(const InstalledFile *file, void *data);

/* Visits each regular file, but for caches. It follows no symlink. */
void installed_files_visit(const char *root, const Snapshot *inventory, InstalledVisitor visit,
                           void *data);
InstalledKind installed_kind(const char *path);
/* One of `changes` is to a manifest, lock file or patch that may have altered that package. */
bool package_is_updated(const char *package, const GPtrArray *changes, Store *store,
                        const ObjectId *tree);
