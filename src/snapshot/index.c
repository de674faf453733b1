/* The user's index, as git lists it. libgit2 cannot read a split or sparse one. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* Above this many, asking git which files are clean is cheaper than reading them. */
#define MANY_RESTAGED 200

/* The index decides what a file on disk is called, so a path that enters it or leaves it has the
 * folders above it listed again. */
static void relist(Node *folder)
{
    folder->facts.stamp = RACY;
}

static void forget_listing(Node *node)
{
    node_set(node, NODE_HOLDS_TRACKED | NODE_UNVOUCHED | NODE_SPARSE, false);
    node_set(node, NODE_UNLISTED, true);
    EACH_CHILD (child, node)
        forget_listing(child);
}

/* Returns whether a path at or below `node` has left the index. */
static bool unstage_unlisted(Node *node)
{
    bool has_left = node_has(node, NODE_UNLISTED) && node->facts.staged.mode;
    if (has_left) {
        node->facts.staged = (Entry){ 0 };
        node_set(node, NODE_CHANGED, true);
    }
    EACH_CHILD (child, node)
        has_left |= unstage_unlisted(child);
    if (has_left)
        relist(node);
    return has_left;
}

static Node *tracked_node(Scan *scan, char *path)
{
    char *name = path;
    Node *node = &scan->root;
    for (char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        *slash = 0;
        node = scan_child(scan, node, name);
        node_set(node, NODE_HOLDS_TRACKED, true);
    }
    node = scan_child(scan, node, name);
    if (!node->facts.staged.mode)
        for (Node *above = &scan->root; above != node; path += strlen(path) + 1) {
            relist(above);
            above = node_child(above, path);
        }
    return node;
}

/* A record is "H 100644 <id> 0\t<path>". */
static void stage(SnapshotJob *job, char *record)
{
    char *hex, *tab = strchr(record, '\t');
    if (!tab)
        return;
    Node *node = tracked_node(job->scan, tab + 1);
    bool is_ours = tab[-1] == '2'; /* in a conflict, the side that git's CRLF rule looks at */
    if (node->facts.staged.mode && !node_has(node, NODE_UNLISTED) && !is_ours)
        return;
    uint32_t mode = (uint32_t)strtoul(record + 2, &hex, 8);
    git_oid oid = { 0 };
    if (!job->store->is_self_contained)
        git_oid_fromstrn(&oid, hex + 1, GIT_OID_HEXSZ);
    Entry staged = entry_new(mode, &oid);
    if (!entry_equal(&staged, &node->facts.staged) && !entry_equal(&staged, &node->facts.entry))
        node_set(node, NODE_RESTAGED, true);
    node->facts.staged = staged;
    node_set(node, NODE_UNLISTED, false);
    node_set(node, NODE_UNVOUCHED, *record != 'H' || job->store->is_self_contained);
    node_set(node, NODE_SPARSE, g_ascii_toupper(*record) == 'S');
}

bool staged_refresh(SnapshotJob *job, GError **error)
{
    Scan *scan = job->scan;
    const char *git_dir = job->store->place->git_dir;
    g_autofree char *index = git_dir ? g_build_filename(git_dir, "index", NULL) : NULL;
    Stamp stamp = index ? stamp_of_path(index) : RACY;
    if (!index || stamp_matches(stamp, scan->facts.index))
        return true;
    const GitCall call = { .args = LIST("-c", "advice.sparseIndexExpanded=false", "ls-files",
                                        "--stage", "-v", "-z") };
    g_autoptr(GString) out =
        store_open(job->store, error) ? run_git(job->store, &call, error) : NULL;
    if (!out)
        return false;
    forget_listing(&scan->root);
    size_t count = 0;
    for (size_t at = 0, length; at < out->len && count++ <= MAX_FILES; at += length + 1) {
        length = strlen(out->str + at);
        stage(job, out->str + at);
    }
    unstage_unlisted(&scan->root);
    scan->facts.index = stamp;
    scan->is_dirty = true;
    return count <= MAX_FILES || too_many_files(error);
}

static bool may_seed(const Node *node, bool in_bulk)
{
    if (!node->facts.staged.mode || node_has(node, NODE_UNVOUCHED) ||
        node->facts.found == FOUND_FOLDER)
        return false;
    /* git misses an edit whose mtime was put back, so its word is taken only where reading would
     * be slow, or where we have seen for ourselves that the file is as it was staged. */
    if (node_has(node, NODE_RESTAGED))
        return in_bulk;
    return !node_has(node, NODE_CHANGED) && entry_equal(&node->facts.entry, &node->facts.staged);
}

bool staged_seed(SnapshotJob *job, const GPtrArray *files, GError **error)
{
    guint restaged = 0, seedable = 0;
    EACH (const NodePath, file, files)
        restaged += node_has(file->node, NODE_RESTAGED);
    bool in_bulk = job->is_first || restaged > MANY_RESTAGED;
    EACH (const NodePath, file, files)
        seedable += may_seed(file->node, in_bulk);
    if (!seedable)
        return true;

    const GitCall call = { .args = LIST("diff-files", "--name-only", "--ignore-submodules", "-z") };
    g_autoptr(GPtrArray) paths = list_git(job->store, &call, error);
    if (!paths)
        return false;
    g_autoptr(GHashTable) dirty = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (char, path, paths)
        g_hash_table_add(dirty, path);
    EACH (const NodePath, file, files) {
        if (may_seed(file->node, in_bulk) && !g_hash_table_contains(dirty, file->path)) {
            file->node->facts.entry = file->node->facts.staged;
            node_set(file->node, NEEDS_READING, false);
        }
    }
    return true;
}
