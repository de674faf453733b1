/* Trees are serialised here and not by libgit2, so that their ids can be had without starting it,
 * and so that only those which the anchor lacks are stored. */
#include "internal.h"

#include <string.h>

/* git sorts a folder as if its name ended in a slash. */
static int in_git_order(const void *left, const void *right)
{
    const Node *a = *(const Node *const *)left, *b = *(const Node *const *)right;
    size_t at = 0;
    while (a->name[at] && a->name[at] == b->name[at])
        at++;
    int next_a = a->name[at]                                ? (unsigned char)a->name[at]
                 : a->facts.entry.mode == GIT_FILEMODE_TREE ? '/'
                                                            : 0;
    int next_b = b->name[at]                                ? (unsigned char)b->name[at]
                 : b->facts.entry.mode == GIT_FILEMODE_TREE ? '/'
                                                            : 0;
    return next_a - next_b;
}

static void append_octal(GString *out, uint32_t value)
{
    if (value >= 8)
        append_octal(out, value / 8);
    g_string_append_c(out, (char)('0' + value % 8));
}

static GString *serialise(const Node *folder)
{
    g_autoptr(GPtrArray) present = g_ptr_array_sized_new(folder->count);
    EACH_CHILD (child, folder)
        if (child->facts.entry.mode)
            g_ptr_array_add(present, child);
    g_ptr_array_sort(present, in_git_order);
    GString *out = g_string_new(NULL);
    EACH (const Node, child, present) {
        append_octal(out, child->facts.entry.mode);
        g_string_append_c(out, ' ');
        g_string_append_len(out, child->name, (gssize)strlen(child->name) + 1);
        g_string_append_len(out, (const char *)child->facts.entry.id, sizeof child->facts.entry.id);
    }
    return out;
}

static Entry tree_entry(const GString *content)
{
    g_autoptr(GChecksum) sha1 = g_checksum_new(G_CHECKSUM_SHA1);
    g_autofree char *header = g_strdup_printf("tree %zu", content->len);
    g_checksum_update(sha1, (const guchar *)header, (gssize)strlen(header) + 1);
    g_checksum_update(sha1, (const guchar *)content->str, (gssize)content->len);
    Entry entry = { .mode = GIT_FILEMODE_TREE };
    gsize length = sizeof entry.id;
    g_checksum_get_digest(sha1, entry.id, &length);
    return entry;
}

/* By now only folders are still flagged as changed. */
static void compute(Node *folder)
{
    EACH_CHILD (child, folder)
        if (node_has(child, NODE_CHANGED))
            compute(child);
    g_autoptr(GString) content = serialise(folder);
    folder->facts.entry = content->len || !*folder->name ? tree_entry(content) : (Entry){ 0 };
    node_set(folder, NEEDS_READING, false);
}

/* Stores what differs from `safe_id`, a tree whose objects are known to last. It may be NULL. */
static bool secure(const SnapshotJob *job, const Node *node, const git_oid *safe_id, GError **error)
{
    const Entry *entry = &node->facts.entry;
    git_oid oid = oid_from_entry(entry);
    if (!entry->mode || entry->mode == MODE_GITLINK || (safe_id && oid_equal(&oid, safe_id)) ||
        writer_borrows(job->writer, &oid))
        return true;
    if (entry->mode != GIT_FILEMODE_TREE)
        return writer_adopt_blob(job->writer, &oid, error);
    g_autoptr(git_tree) safe = NULL;
    if (safe_id)
        git_tree_lookup(&safe, job->store->repository, safe_id);
    EACH_CHILD (child, node) {
        const git_tree_entry *counterpart = safe ? git_tree_entry_byname(safe, child->name) : NULL;
        if (!secure(job, child, counterpart ? git_tree_entry_id(counterpart) : NULL, error))
            return false;
    }
    g_autoptr(GString) content = serialise(node);
    return loose_write(job->store, &oid, GIT_OBJECT_TREE, content->str, content->len, error);
}

bool trees_record(SnapshotJob *job, GError **error)
{
    Scan *scan = job->scan;
    Store *store = job->store;
    const Entry previous = scan->root.facts.entry;
    if (node_has(&scan->root, NODE_CHANGED))
        compute(&scan->root);
    git_oid commit_id = oid_from_id(&job->options->anchor), safe = oid_from_entry(&previous);
    const Entry anchor = entry_new(MODE_GITLINK, &commit_id);
    bool has_same_anchor = entry_equal(&anchor, &scan->facts.anchor);
    if (has_same_anchor && entry_equal(&previous, &scan->root.facts.entry))
        return true;
    if (!store_open(store, error))
        return false;
    g_autoptr(git_commit) commit = NULL;
    if (!has_same_anchor && !oid_is_zero(&commit_id) &&
        git_commit_lookup(&commit, store->repository, &commit_id) == 0)
        safe = *git_commit_tree_id(commit);
    scan->facts.anchor = anchor;
    scan->is_dirty = true;
    return secure(job, &scan->root, has_same_anchor || commit ? &safe : NULL, error);
}
