/* A file's name in git, and its name on disk, where settings let them be spelt differently. */
#include "scan.h"

#include "goalctl/base/text.h"

#include <fcntl.h>

typedef struct {
    const Node *folder;
    int fd;
    Naming naming;
    GHashTable *tracked; /* the folder's names in the index, by key */
    GHashTable *taken;   /* the names that are listed, or given to a file that is */
} Names;

/* Equal for all spellings of a name. */
static char *key_of(const char *name, Naming naming)
{
    char *key = naming & NAMING_PRECOMPOSES ? name_precompose(name) : g_strdup(name);
    for (char *c = key; naming & NAMING_IGNORES_CASE && *c; c++)
        *c = g_ascii_tolower(*c);
    return key;
}

static bool is_folder(int parent_fd, const char *name)
{
    struct stat status;
    return fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

static char *recorded_name(const Names *names, const char *listed)
{
    const Node *child = node_child(names->folder, listed);
    if (child && is_in_index(child))
        return g_strdup(listed);
    g_autofree char *key = key_of(listed, names->naming);
    const char *tracked = g_hash_table_lookup(names->tracked, key);
    if (tracked && !g_hash_table_contains(names->taken, tracked))
        return g_strdup(tracked);
    /* The disk holds both spellings. git passes over a file that it takes for the tracked one. */
    if (tracked && g_ascii_strcasecmp(tracked, listed) == 0 && !is_folder(names->fd, listed) &&
        node_child(names->folder, tracked)->facts.staged.mode)
        return NULL;
    g_autofree char *composed = names->naming & NAMING_PRECOMPOSES ? name_precompose(listed) : NULL;
    return g_strdup(composed && !g_hash_table_contains(names->taken, composed) ? composed : listed);
}

GPtrArray *names_as_recorded(const GPtrArray *listing, const Node *folder, int folder_fd,
                             Naming naming)
{
    g_autoptr(GHashTable) tracked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    EACH_CHILD (child, folder)
        if (is_in_index(child))
            g_hash_table_insert(tracked, key_of(child->name, naming), g_strdup(child->name));
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (char, listed, listing)
        g_hash_table_add(taken, listed);
    const Names names = { folder, folder_fd, naming, tracked, taken };
    GPtrArray *recorded = strings_new();
    EACH (const char, listed, listing) {
        char *name = recorded_name(&names, listed);
        g_ptr_array_add(recorded, name);
        if (name)
            g_hash_table_add(taken, name);
    }
    return recorded;
}

static bool is_plain_folder(const Node *node)
{
    return node->facts.found == FOUND_FOLDER && !node_is_repository(node);
}

static void mark_in_folders(Node *const *folders, guint count, Naming naming);

/* The tracked ones stay, or else the first. */
static void mark_spellings(const GPtrArray *spellings, Naming naming)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    bool is_recorded = false;
    EACH (const Node, node, spellings)
        is_recorded |= node->facts.staged.mode != 0;
    EACH (Node, node, spellings) {
        if (is_plain_folder(node)) {
            g_ptr_array_add(folders, node);
        } else if (!node->facts.staged.mode && node->facts.found > FOUND_NOTHING) {
            node->is_duplicate = is_recorded;
            is_recorded = true;
        }
    }
    mark_in_folders((Node *const *)folders->pdata, folders->len, naming);
}

/* The `folders` are all the spellings of one path. */
static void mark_in_folders(Node *const *folders, guint count, Naming naming)
{
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < count; i++) {
        EACH_CHILD (child, folders[i]) {
            if (count == 1 && !node_has(child, NODE_HOLDS_TRACKED))
                continue;
            g_autofree char *key = key_of(child->name, naming);
            GPtrArray *spellings = g_hash_table_lookup(by_key, key);
            if (!spellings)
                g_hash_table_insert(by_key, g_steal_pointer(&key), spellings = g_ptr_array_new());
            g_ptr_array_add(spellings, child);
        }
    }
    EACH_PAIR (key, spellings, by_key)
        mark_spellings(spellings, naming);
}

void scan_mark_duplicates(Scan *scan)
{
    if (scan->facts.naming)
        mark_in_folders((Node *[]){ &scan->root }, 1, scan->facts.naming);
}

void node_paths_locate(GPtrArray *files, const Scan *scan)
{
    for (guint i = 0; scan->facts.naming && i < files->len; i++) {
        NodePath *file = files->pdata[i];
        g_auto(GStrv) parts = g_strsplit(file->path, "/", -1);
        const Node *node = &scan->root;
        for (char **part = parts; *part && (node = node_child(node, *part)); part++) {
            g_free(*part);
            *part = g_strdup(name_on_disk(node));
        }
        g_free(file->path);
        file->path = g_strjoinv("/", parts);
    }
}
