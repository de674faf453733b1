/* What each path contributes to the tree, as far as that can be told without reading it. */
#include "internal.h"

#include "goalctl/base/text.h"

typedef struct {
    SnapshotJob *job;
    GString *path; /* of the folder whose children are being selected */
    GPtrArray *unread;
} Selection;

typedef enum { AS_ABSENT, AS_STAGED, AS_LAST_SEEN } Freeze;

/* A SHA-256 index has no id that our store can use, so the file as it was last read stands in. */
static Entry staged_entry(const Node *node)
{
    const NodeFacts *facts = &node->facts;
    git_oid oid = oid_from_entry(&facts->staged);
    if (!oid_is_zero(&oid))
        return facts->staged;
    return facts->staged.mode && facts->entry.mode != GIT_FILEMODE_TREE ? facts->entry
                                                                        : (Entry){ 0 };
}

/* Like the functions below, it returns whether the parent's tree has to be made again. */
static bool set_entry(Node *node, Entry entry)
{
    bool differs = !entry_equal(&node->facts.entry, &entry);
    node->facts.entry = entry;
    node_set(node, NEEDS_READING, false);
    return differs;
}

static bool set_folder(Node *node, bool has_news)
{
    if (has_news || (node->facts.entry.mode && node->facts.entry.mode != GIT_FILEMODE_TREE))
        node_set(node, NODE_CHANGED, true);
    return node_has(node, NODE_CHANGED);
}

/* Gives entries to a subtree that is not looked at. It is read afresh once it is again. */
static bool freeze(Node *node, Freeze how)
{
    NodeFacts *facts = &node->facts;
    facts->stamp = RACY;
    if (how == AS_ABSENT) {
        facts->found = FOUND_NOTHING;
        node_set(node, NODE_DECIDED, false);
    }
    bool has_news = false;
    EACH_CHILD (child, node)
        has_news |= freeze(child, how);
    bool is_known = how == AS_LAST_SEEN && facts->found != FOUND_NOT_YET;
    if (is_known ? facts->found == FOUND_FOLDER && node->count : node_has(node, NODE_HOLDS_TRACKED))
        return set_folder(node, has_news);
    if (is_known)
        return set_entry(node, facts->entry);
    return set_entry(node, how != AS_ABSENT || node_has(node, NODE_SPARSE) ? staged_entry(node)
                                                                           : (Entry){ 0 });
}

void keep_unreadable(SnapshotJob *job, Node *node, const char *path)
{
    skips_add(job->snapshot->skipped, path, "cannot be read");
    node->facts.stamp = RACY;
    if (!node->facts.entry.mode || node->facts.entry.mode == GIT_FILEMODE_TREE)
        node->facts.entry = staged_entry(node);
}

static bool leave_out(Selection *selection, Node *node, const char *why)
{
    skips_add(selection->job->snapshot->skipped, selection->path->str, why);
    return set_entry(node, (Entry){ 0 });
}

static bool select_children(Selection *selection, Node *folder);

static bool select_ignored(Selection *selection, Node *node)
{
    bool is_folder = node->facts.found == FOUND_FOLDER;
    if (selection->job->options->takes_inventory && !node_has(node, NODE_EXCLUDED))
        strings_addf(selection->job->snapshot->ignored, "%s%s", selection->path->str,
                     is_folder ? "/" : "");
    if (is_folder)
        node_drop_children(node);
    return set_entry(node, (Entry){ 0 });
}

static bool select_node(Selection *selection, Node *node)
{
    SnapshotJob *job = selection->job;
    const char *path = selection->path->str;
    if (node->facts.found == FOUND_NOTHING && !node_has(node, NODE_UNREADABLE | NODE_EXCLUDED))
        return freeze(node, AS_ABSENT);
    if (node->is_duplicate)
        return set_entry(node, (Entry){ 0 });
    if (node_is_ignored(node))
        return select_ignored(selection, node);
    if (node_has(node, NODE_EXCLUDED)) {
        if (!is_agent_folder(path))
            skips_add(job->snapshot->skipped, path, "excluded by the settings");
        return freeze(node, AS_STAGED);
    }
    if (node_has(node, NODE_UNREADABLE)) {
        skips_add(job->snapshot->skipped, path, "cannot be read");
        return freeze(node, AS_LAST_SEEN);
    }
    if (node_has(node, NODE_OVERSIZED))
        return leave_out(selection, node, "untracked folder over 10,000 files or 256 MiB");
    if (node->facts.found == FOUND_FOLDER && !node_is_repository(node))
        return set_folder(node, select_children(selection, node) || !node->facts.entry.mode);
    EACH_CHILD (child, node)
        freeze(child, AS_ABSENT);
    if (node->facts.found != FOUND_FOLDER && node->facts.size > MAX_BLOB) {
        if (!node->facts.staged.mode)
            return leave_out(selection, node, "untracked file over 10 MiB");
        if (!node_has(node, NEEDS_READING) && entry_equal(&node->facts.entry, &node->facts.staged))
            return false;
    } else if (!node->facts.entry.mode || node->facts.found == FOUND_FOLDER) {
        node_set(node, NODE_CHANGED, true);
    }
    node_paths_add(selection->unread, node, path);
    return true;
}

/* Nearly every node is this. */
static bool is_plain_unchanged_file(const Node *node)
{
    const NodeFacts *facts = &node->facts;
    return facts->found > FOUND_NOTHING && facts->found != FOUND_FOLDER && facts->entry.mode &&
           facts->size <= MAX_BLOB && !node->is_duplicate &&
           !node_has(node, NEEDS_READING | NODE_IGNORED | NODE_EXCLUDED | NODE_UNREADABLE);
}

static bool select_children(Selection *selection, Node *folder)
{
    const char *path = selection->path->str;
    if (selection->job->options->takes_inventory && node_child(folder, ".gitignore"))
        strings_addf(selection->job->snapshot->ignore_files, "%s%s.gitignore", path,
                     *path ? "/" : "");
    bool has_news = false;
    EACH_CHILD (child, folder) {
        if (is_plain_unchanged_file(child))
            continue;
        size_t mark = path_push(selection->path, child->name);
        has_news |= select_node(selection, child);
        g_string_truncate(selection->path, mark);
    }
    return has_news;
}

GPtrArray *select_entries(SnapshotJob *job)
{
    g_autoptr(GString) path = g_string_new(NULL);
    Selection selection = { .job = job, .path = path, .unread = node_paths_new() };
    Node *root = &job->scan->root;
    set_folder(root, select_children(&selection, root));
    return selection.unread;
}
