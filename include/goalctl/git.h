/* The store of snapshots: reading them, comparing them and keeping them small.
 *
 * Snapshots go to a private object store in the place's state folder. They borrow from the user's
 * objects only what an anchor commit reaches, so that the user's gc cannot break them. Nothing here
 * writes the user's index, HEAD, branches, configuration or work tree. */
#pragma once

#include "goalctl/base/file.h"
#include "goalctl/base/mask.h"
#include "goalctl/base/place.h"
#include "goalctl/model/change.h"

#define MAX_BLOB (10 * MIB)

typedef struct Store Store;

/* Costs nothing until it is used. `place` must outlive it. */
Store *store_new(const Place *place);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* ---- Pathspecs ---- */

typedef struct Pathspec Pathspec;

/* `patterns` are strings, relative to `prefix` ("" or "sub/") within the work tree at `root`. */
Pathspec *pathspec_new(const GPtrArray *patterns, const char *root, const char *prefix,
                       GError **error);
bool pathspec_matches(const Pathspec *pathspec, const char *path); /* with no pattern, never */
void pathspec_free(Pathspec *pathspec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pathspec, pathspec_free)

/* ---- Keeping the store small ---- */

/* Enough loose objects have gathered for store_pack to be worth its time. */
bool store_wants_packing(const Store *store);
/* Moves the loose objects into a pack, with deltas. It may be killed at any moment, and others may
 * read and take snapshots meanwhile, but not pack or prune. */
bool store_pack(Store *store, GError **error);
/* Not while anyone may be taking a snapshot. */
void store_remove_empty_folders(const Store *store);
/* Removes the private objects that none of the `trees` (in hex) reaches, and adds up their size. */
bool store_prune(Store *store, const GPtrArray *trees, bool dry_run, int64_t *bytes,
                 GError **error);

/* ---- Reading snapshots ---- */

typedef enum { DIFF_PATHS, DIFF_COUNTS, DIFF_PATCHES } DiffDetail;

/* Each Change, by path. DIFF_PATHS finds no renames. No attribute can hide a patch's text. */
GPtrArray *diff_trees(Store *store, const ObjectId *from, const ObjectId *to, DiffDetail detail,
                      GError **error);
/* Lines, counted from 0, that were replaced by others. */
typedef struct {
    guint old_start, old_count, new_start, new_count;
} LineEdit;

/* Each LineEdit that turns one text into the other. */
GArray *diff_lines(const char *old, const char *new);
/* Masks each Change's patch, and withholds those of .env-like and filtered files. */
void diff_hide_secrets(Store *store, GPtrArray *changes);
/* A patch that `git apply` takes, of all or `only` some paths. Adds to `omitted` the paths whose
 * content is not held. */
GString *diff_patch(Store *store, const ObjectId *from, const ObjectId *to, const Pathspec *only,
                    GPtrArray *omitted, GError **error);
/* NULL if the file is absent, binary, a symlink or not held. */
char *store_text(Store *store, const ObjectId *tree, const char *path);
/* An outside program (git-lfs, git-crypt, iconv) stands between this file and its blob. */
bool store_is_filtered(Store *store, const char *path);
/* store_extract can give back what the snapshot saw. */
bool store_can_extract(Store *store, const ObjectId *tree, const char *path);
/* The path of every file and symlink of a snapshot. */
GPtrArray *store_paths(Store *store, const ObjectId *tree, GError **error);
/* The file as a checkout would write it. */
bool store_content(Store *store, const ObjectId *tree, const char *path, FileContent *content,
                   GError **error);
/* The same, written to `destination`, whose folders are made as needed. */
bool store_extract(Store *store, const ObjectId *tree, const char *path, const char *destination,
                   GError **error);
