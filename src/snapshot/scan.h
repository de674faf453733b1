/* What is in a work tree, found by stat alone and remembered in a cache. It reads no file's content
 * and knows no ignore rule: the later steps of a snapshot fill in those parts of each node. */
#pragma once

#include "../git/entry.h"
#include "goalctl/base/time.h"

#include <sys/stat.h>

#define MAX_FILES 1000000

/* A digest of a file's stat. RACY equals nothing: the file may change again in the same tick. */
typedef uint64_t Stamp;
#define RACY ((Stamp)0)

Stamp stamp_of_path(const char *path); /* an absent file has one too */
Stamp stamp_combine(Stamp a, Stamp b);
bool stamp_matches(Stamp a, Stamp b);

typedef enum {
    FOUND_NOT_YET,
    FOUND_NOTHING, /* or a FIFO, a socket or a device */
    FOUND_FILE,
    FOUND_EXECUTABLE,
    FOUND_LINK,
    FOUND_FOLDER,
    N_FOUND,
} Found;

typedef enum {
    /* Set by the walk, for the later steps to act on. */
    NODE_NEW = 1 << 0,
    NODE_CHANGED = 1 << 1,    /* a file's content or a folder's listing may have */
    NODE_UNVERIFIED = 1 << 2, /* the attributes that apply to it may have changed */
    NODE_UNREADABLE = 1 << 3,
    NODE_HAS_GIT = 1 << 4,
    /* Set by the later steps. */
    NODE_DECIDED = 1 << 5, /* NODE_IGNORED is up to date */
    NODE_IGNORED = 1 << 6,
    NODE_EXCLUDED = 1 << 7,
    NODE_OVERSIZED = 1 << 8,
    NODE_HOLDS_TRACKED = 1 << 9,
    NODE_UNVOUCHED = 1 << 10, /* git does not compare it with its index entry */
    NODE_SPARSE = 1 << 11,
    NODE_RESTAGED = 1 << 12,
    NODE_UNLISTED = 1 << 13,
    /* Handed down from a folder when the walk next visits it. */
    NODE_NEW_IGNORE_RULES = 1 << 14,
    NODE_NEW_ATTRIBUTES = 1 << 15,
} NodeFlag;

/* The part of a node that the cache stores as it is. */
typedef struct {
    Stamp stamp;
    uint32_t size; /* saturates */
    uint16_t found, flags;
    Entry entry;  /* in the snapshot */
    Entry staged; /* in the user's index */
} NodeFacts;

typedef struct Node Node;
struct Node {
    NodeFacts facts;
    const char *name;      /* in the snapshot */
    const char *disk_name; /* NULL, unless the file system does not answer to `name` */
    Node *children;        /* in strcmp order */
    uint32_t count, capacity;
    bool is_duplicate; /* see scan_mark_duplicates; not cached */
};

#define EACH_CHILD(child, node)                                                                    \
    for (Node *child = (node)->children; child && child < (node)->children + (node)->count; child++)

static inline bool node_has(const Node *node, unsigned flags)
{
    return node->facts.flags & flags;
}

static inline void node_set(Node *node, unsigned flags, bool on)
{
    node->facts.flags = (uint16_t)(on ? node->facts.flags | flags : node->facts.flags & ~flags);
}

bool node_is_tracked(const Node *node);
bool node_is_ignored(const Node *node);
bool node_is_repository(const Node *node);
Node *node_child(const Node *node, const char *name);
Node *node_insert(Node *parent, uint32_t at, const char *name); /* which must outlive it */
void node_drop_children(Node *node);

typedef struct {
    Stamp index, rules;
    Entry anchor; /* the commit from which the root's tree borrows objects */
    Naming naming;
} ScanFacts;

typedef struct {
    Node root;
    ScanFacts facts;
    GPtrArray *rule_files; /* the files, beyond the usual ones, that facts.rules covers */
    bool is_dirty;         /* it differs from the cache */
    GStringChunk *names;
    GMappedFile *cache;
} Scan;

Scan *scan_new(void);
/* An absent or damaged cache gives an empty scan. */
Scan *scan_load(const char *cache_path);
bool scan_save(const Scan *scan, const char *cache_path, GError **error);
void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)
/* Forgets every node, unless they were named in this way already. */
void scan_set_naming(Scan *scan, Naming naming);
/* Finds or adds a child. Adding one moves its siblings. */
Node *scan_child(Scan *scan, Node *parent, const char *name);

/* A node and its path from the root. */
typedef struct {
    Node *node;
    char *path;
} NodePath;

GPtrArray *node_paths_new(void); /* of NodePath, as is each `files` and `folders` of this module */
void node_paths_add(GPtrArray *files, Node *node, const char *path);
/* Respells each path so that the file system answers to it. */
void node_paths_locate(GPtrArray *files, const Scan *scan);

/* Brings the `folders` up to date, on several threads. It goes down into each subfolder that is
 * tracked or known to be wanted, and lists a folder only if its own stamp changed. */
void scan_walk(Scan *scan, int root_fd, const GPtrArray *folders);
/* An index may spell one folder in two ways, and the walk then finds each file in it twice. This
 * marks the spellings that git would not record. */
void scan_mark_duplicates(Scan *scan);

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
