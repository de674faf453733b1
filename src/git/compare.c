/* Which files differ between two trees, and which of those were renamed. libgit2's own comparison
 * reads every folder, even those that are equal. */
#include "goalctl/base/text.h"
#include "store.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_RENAME_PAIRS 250000 /* past this, only identical files are paired */

typedef struct {
    Store *store;
    GString *path;
    GPtrArray *deltas;
    GError **error;
} Comparison;

static void delta_free(void *data)
{
    Delta *delta = data;
    g_free(delta->path);
    g_free(delta);
}

static Entry entry_of(const git_tree_entry *entry)
{
    return entry ? entry_new(git_tree_entry_filemode(entry), git_tree_entry_id(entry))
                 : (Entry){ 0 };
}

static bool read_subtree(const Comparison *comparison, const git_tree_entry *entry, git_tree **tree)
{
    return !entry || libgit2_ok(git_tree_lookup(tree, comparison->store->repository,
                                                git_tree_entry_id(entry)),
                                "read a snapshot", comparison->error);
}

static bool compare_folders(Comparison *comparison, const git_tree *old, const git_tree *new);

static bool compare_entries(Comparison *comparison, const git_tree_entry *old,
                            const git_tree_entry *new)
{
    Delta delta = { .old = entry_of(old), .new = entry_of(new) };
    if (entry_equal(&delta.old, &delta.new))
        return true;
    const git_tree_entry *either = old ? old : new;
    size_t mark = path_push(comparison->path, git_tree_entry_name(either));
    bool ok = true;
    if (git_tree_entry_type(either) == GIT_OBJECT_TREE) {
        g_autoptr(git_tree) old_tree = NULL, new_tree = NULL;
        ok = read_subtree(comparison, old, &old_tree) && read_subtree(comparison, new, &new_tree) &&
             compare_folders(comparison, old_tree, new_tree);
    } else {
        delta.path = g_strdup(comparison->path->str);
        g_ptr_array_add(comparison->deltas, g_memdup2(&delta, sizeof delta));
    }
    g_string_truncate(comparison->path, mark);
    return ok;
}

static bool compare_folders(Comparison *comparison, const git_tree *old, const git_tree *new)
{
    for (size_t i = 0, j = 0;;) {
        const git_tree_entry *left = old ? git_tree_entry_byindex(old, i) : NULL;
        const git_tree_entry *right = new ? git_tree_entry_byindex(new, j) : NULL;
        if (!left && !right)
            return true;
        int order = !left ? 1 : !right ? -1 : git_tree_entry_cmp(left, right);
        if (!compare_entries(comparison, order <= 0 ? left : NULL, order >= 0 ? right : NULL))
            return false;
        i += order <= 0;
        j += order >= 0;
    }
}

GPtrArray *compare_trees(Store *store, const ObjectId *from, const ObjectId *to, GError **error)
{
    g_autoptr(GPtrArray) deltas = g_ptr_array_new_with_free_func(delta_free);
    if (object_id_equal(from, to))
        return g_steal_pointer(&deltas);
    g_autoptr(git_tree) old = store_tree(store, from, error),
                        new = old ? store_tree(store, to, error) : NULL;
    g_autoptr(GString) path = g_string_new(NULL);
    Comparison comparison = { store, path, deltas, error };
    return new &&compare_folders(&comparison, old, new) ? g_steal_pointer(&deltas) : NULL;
}

static bool find_similar(git_diff *diff, GError **error)
{
    size_t pairs = git_diff_num_deltas_of_type(diff, GIT_DELTA_ADDED) *
                   git_diff_num_deltas_of_type(diff, GIT_DELTA_DELETED);
    const git_diff_find_options options = {
        .version = GIT_DIFF_FIND_OPTIONS_VERSION,
        .flags =
            GIT_DIFF_FIND_RENAMES | (pairs > MAX_RENAME_PAIRS ? GIT_DIFF_FIND_EXACT_MATCH_ONLY : 0),
    };
    return !pairs || libgit2_ok(git_diff_find_similar(diff, &options), "find renames", error);
}

git_diff *compare_paths(Store *store, const ObjectId *from, const ObjectId *to,
                        const GPtrArray *paths, GError **error)
{
    g_autoptr(git_tree) old = store_tree(store, from, error),
                        new = old ? store_tree(store, to, error) : NULL;
    const git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION,
        .flags = GIT_DIFF_SHOW_BINARY | GIT_DIFF_DISABLE_PATHSPEC_MATCH,
        .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE,
        .pathspec = { (char **)paths->pdata, paths->len },
        .context_lines = 3,
        .id_abbrev = GIT_OID_HEXSZ,
        .old_prefix = "a/",
        .new_prefix = "b/",
    };
    g_autoptr(git_diff) diff = NULL;
    bool ok = new &&libgit2_ok(git_diff_tree_to_tree(&diff, store->repository, old, new, &options),
                               "compare snapshots", error) &&
              find_similar(diff, error);
    return ok ? g_steal_pointer(&diff) : NULL;
}

static bool may_be_source(const Delta *delta)
{
    return S_ISREG(delta->old.mode) && !delta->new.mode && !delta->is_source;
}

static bool may_be_target(const Delta *delta)
{
    return S_ISREG(delta->new.mode) && !delta->old.mode;
}

static void pair(Delta *source, Delta *target)
{
    source->is_source = true;
    target->old = source->old;
    target->old_path = source->path;
}

static char *likeness(const Entry *entry, const char *path, bool by_name)
{
    const git_oid oid = oid_from_entry(entry);
    const char *slash = strrchr(path, '/');
    return g_strconcat(id_from_oid(&oid).hex, !by_name ? "" : slash ? slash + 1 : path, NULL);
}

/* libgit2 would hold every file against every other. */
static void pair_identical(const GPtrArray *deltas, bool by_name)
{
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    EACH (Delta, delta, deltas) {
        if (!may_be_source(delta))
            continue;
        g_autofree char *key = likeness(&delta->old, delta->path, by_name);
        GQueue *alike = g_hash_table_lookup(sources, key);
        if (!alike)
            g_hash_table_insert(sources, g_steal_pointer(&key), alike = g_queue_new());
        g_queue_push_tail(alike, delta);
    }
    EACH (Delta, delta, deltas) {
        if (!may_be_target(delta))
            continue;
        g_autofree char *key = likeness(&delta->new, delta->path, by_name);
        GQueue *alike = g_hash_table_lookup(sources, key);
        if (alike && alike->length)
            pair(g_queue_pop_head(alike), delta);
    }
}

bool compare_find_renames(GPtrArray *deltas, Store *store, const ObjectId *from, const ObjectId *to,
                          GError **error)
{
    pair_identical(deltas, true);
    pair_identical(deltas, false);
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal),
                          targets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    EACH (Delta, delta, deltas) {
        if (may_be_source(delta) || may_be_target(delta)) {
            g_hash_table_insert(delta->old.mode ? sources : targets, delta->path, delta);
            g_ptr_array_add(paths, delta->path);
        }
    }
    size_t pairs = (size_t)g_hash_table_size(sources) * g_hash_table_size(targets);
    if (!pairs || pairs > MAX_RENAME_PAIRS)
        return true;
    g_autoptr(git_diff) diff = compare_paths(store, from, to, paths, error);
    for (size_t i = 0; diff && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *found = git_diff_get_delta(diff, i);
        Delta *source = g_hash_table_lookup(sources, found->old_file.path),
              *target = g_hash_table_lookup(targets, found->new_file.path);
        if (found->status == GIT_DELTA_RENAMED && source && target)
            pair(source, target);
    }
    return diff;
}
