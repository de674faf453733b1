#include "goalctl/base/text.h"
#include "scan.h"

#include <string.h>

bool node_is_tracked(const Node *node)
{
    if (node->facts.found == FOUND_FOLDER)
        return node_has(node, NODE_HOLDS_TRACKED) || node->facts.staged.mode == MODE_GITLINK;
    return node->facts.staged.mode ||
           (node->facts.found <= FOUND_NOTHING && node_has(node, NODE_HOLDS_TRACKED));
}

bool node_is_ignored(const Node *node)
{
    return node_has(node, NODE_IGNORED) && node_has(node, NODE_DECIDED) && !node_is_tracked(node);
}

bool node_is_repository(const Node *node)
{
    return node->facts.found == FOUND_FOLDER && *node->name &&
           !node_has(node, NODE_HOLDS_TRACKED) &&
           (node->facts.staged.mode == MODE_GITLINK || node_has(node, NODE_HAS_GIT));
}

/* The index of the first child that does not sort before `name`. */
static uint32_t position_of(const Node *node, const char *name)
{
    uint32_t low = 0, high = node->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(node->children[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Node *node_child(const Node *node, const char *name)
{
    uint32_t at = position_of(node, name);
    return at < node->count && strcmp(node->children[at].name, name) == 0 ? &node->children[at]
                                                                          : NULL;
}

void node_drop_children(Node *node)
{
    EACH_CHILD (child, node)
        node_drop_children(child);
    g_clear_pointer(&node->children, g_free);
    node->count = node->capacity = 0;
    node->facts.stamp = RACY;
}

Node *node_insert(Node *parent, uint32_t at, const char *name)
{
    if (parent->count == parent->capacity) {
        parent->capacity += parent->capacity / 2 + 4;
        parent->children = g_renew(Node, parent->children, parent->capacity);
    }
    Node *child = &parent->children[at];
    memmove(child + 1, child, (parent->count++ - at) * sizeof *child);
    *child = (Node){ .facts.flags = NODE_NEW, .name = name };
    return child;
}

Node *scan_child(Scan *scan, Node *parent, const char *name)
{
    uint32_t at = position_of(parent, name);
    if (at < parent->count && strcmp(parent->children[at].name, name) == 0)
        return &parent->children[at];
    return node_insert(parent, at, g_string_chunk_insert(scan->names, name));
}

Scan *scan_new(void)
{
    Scan *scan = g_new(Scan, 1);
    *scan = (Scan){
        .root = { .name = "", .facts.found = FOUND_FOLDER },
        .rule_files = strings_new(),
        .names = g_string_chunk_new(16 * KIB),
        .is_dirty = true,
    };
    return scan;
}

void scan_set_naming(Scan *scan, Naming naming)
{
    if (scan->facts.naming == naming)
        return;
    node_drop_children(&scan->root);
    scan->facts.naming = naming;
    scan->facts.index = RACY;
    scan->is_dirty = true;
}

void scan_free(Scan *scan)
{
    if (!scan)
        return;
    node_drop_children(&scan->root);
    g_ptr_array_unref(scan->rule_files);
    g_string_chunk_free(scan->names);
    g_clear_pointer(&scan->cache, g_mapped_file_unref);
    g_free(scan);
}

static void node_path_free(void *file)
{
    g_free(((NodePath *)file)->path);
    g_free(file);
}

GPtrArray *node_paths_new(void)
{
    return g_ptr_array_new_with_free_func(node_path_free);
}

void node_paths_add(GPtrArray *files, Node *node, const char *path)
{
    g_ptr_array_add(files, g_memdup2(&(NodePath){ node, g_strdup(path) }, sizeof(NodePath)));
}
