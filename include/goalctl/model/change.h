/* The ids of snapshots, and how two of them differ. */
#pragma once

#include "goalctl/base/common.h"

typedef struct {
    char hex[65]; /* empty for none */
} ObjectId;

#define EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904" /* every repository has it */

ObjectId object_id(const char *hex);
bool object_id_equal(const ObjectId *a, const ObjectId *b);

typedef enum {
    CHANGE_ADDED,
    CHANGE_MODIFIED,
    CHANGE_DELETED,
    CHANGE_RENAMED,
    N_CHANGE_KINDS
} ChangeKind;
extern const char *const change_kind_names[N_CHANGE_KINDS];

/* What a file holds, in the order in which a judge needs to see it. */
typedef enum {
    MATTER_SOURCE,
    MATTER_TEST,
    MATTER_DOCUMENT,
    MATTER_DATA,      /* also changelogs, snapshots, others' code and what looks like a tool's */
    MATTER_GENERATED, /* by its name, as a bundle is */
    MATTER_LOCK,
    N_MATTERS
} Matter;

typedef struct {
    ChangeKind kind;
    char *path;
    char *old_path;     /* differs from path only in a rename */
    int added, deleted; /* lines; UNKNOWN if it is not text that we hold */
    char *patch;        /* only where asked for */
    Matter matter;      /* only after changes_classify */
} Change;

typedef struct {
    char *path, *why;
} Skip;

GPtrArray *changes_new(void);
Change *changes_add(GPtrArray *changes, ChangeKind kind, const char *path, const char *old_path);
GPtrArray *changes_paths(const GPtrArray *changes);
/* The first few paths, in a line. */
char *changes_names(const GPtrArray *changes);
/* "3 files, +10 -2" */
char *changes_summary(const GPtrArray *changes);
GPtrArray *skips_new(void);
void skips_add(GPtrArray *skips, const char *path, const char *why);
/* The skip that names `path` or a folder above it, if any. */
const Skip *skips_find(const GPtrArray *skips, const char *path);
