/* The files of the private store. Objects are written loose, one to a file, and later move into
 * packs, which git makes. */
#pragma once

#include "goalctl/git/objects.h"

/* ---- stock.c ---- */

typedef enum {
    STOCK_LOOSE,
    STOCK_PACK,
    STOCK_LITTER, /* left by a killed run, or still being written */
} StockKind;

typedef struct {
    StockKind kind;
    char *path;    /* of a pack, its index */
    ObjectId id;   /* of a loose object */
    int64_t bytes; /* on disk; of a pack, with its index */
    int64_t time;  /* of its writing, in nanoseconds */
} StockFile;

/* Each StockFile under the folder `objects`, newest first. */
GPtrArray *stock_list(const char *objects);
/* The objects in the file, in hex. NULL for a pack whose index is damaged. */
GPtrArray *stock_ids(const StockFile *file, GError **error);
bool stock_remove(const StockFile *file, GError **error);

/* ---- workshop.c: a scratch repository in which git makes packs, so that a git that is killed
 * leaves nothing in the store. It can read the store's objects. ---- */

/* With a `name`, it replaces any earlier workshop of that name. */
TempFolder *workshop_new(const Store *store, const char *name, GError **error);
bool workshop_run(const char *workshop, const char *const *args, const GString *input,
                  GError **error);
/* The packs that git has made there. */
GPtrArray *workshop_products(const char *workshop);
/* Moves those into the store, and then removes the `replaced` files, if any. */
bool workshop_deliver(const char *workshop, const Store *store, const GPtrArray *replaced,
                      GError **error);

/* ---- pack.c ---- */

/* Packs these objects of the store, which are given in hex, with deltas. */
bool pack_make(Store *store, const char *workshop, const GPtrArray *ids, GError **error);
