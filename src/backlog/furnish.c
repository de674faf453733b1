/* What a commit lacks and the checks need: the checkout's submodules, and what git ignores there.
 */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/git/checkouts.h"
#include "goalctl/scratch.h"
#include "goalctl/toolchain.h"

#include <string.h>

/* Its paths are from the top. */
typedef struct {
    Move move;
    GHashTable *ignored, *above; /* `above` holds the folders that lead to the others */
    GPtrArray *repositories;     /* the top, which is "", and each submodule */
    const char *const *concealed;
} Furniture;

static void add_ignored(Furniture *furniture, const char *prefix, const char *entry)
{
    char *path = g_strconcat(prefix, entry, NULL);
    if (g_str_has_suffix(path, "/"))
        path[strlen(path) - 1] = '\0';
    for (const char *end = path; (end = strchr(end, '/')); end++)
        g_hash_table_add(furniture->above, g_strndup(path, (size_t)(end - path)));
    g_hash_table_add(furniture->ignored, path);
}

/* Clones the submodules as it goes. `prefix` is "" or "sub/". */
static bool survey(Furniture *furniture, const char *prefix, GError **error)
{
    g_autofree char *from = g_build_filename(furniture->move.from, prefix, NULL),
                    *to = g_build_filename(furniture->move.to, prefix, NULL);
    g_autoptr(GPtrArray) ignored = checkout_ignored(from, error);
    g_autoptr(GPtrArray) submodules = ignored ? checkout_submodules(to, error) : NULL;
    if (!submodules)
        return false;
    g_ptr_array_add(furniture->repositories, g_strdup(prefix));
    EACH (const char, entry, ignored)
        add_ignored(furniture, prefix, entry);
    EACH (const Submodule, submodule, submodules) {
        g_autofree char *source = g_build_filename(from, submodule->path, NULL),
                        *sign = g_build_filename(source, ".git", NULL),
                        *below = g_strconcat(prefix, submodule->path, "/", NULL);
        g_autoptr(GError) problem = NULL;
        if (!file_exists(sign))
            continue;
        if (!submodule_clone(submodule, to, source, &problem))
            return failure(
                error,
                "the submodule %s%s cannot be copied at %.12s; fetch that commit in the checkout, as with `git submodule update --recursive`: %s",
                prefix, submodule->path, submodule->commit, problem->message);
        if (!survey(furniture, below, error))
            return false;
    }
    return true;
}

static bool is_ignored(const Furniture *furniture, const char *path)
{
    g_autofree char *rest = g_strdup(path);
    for (char *end; !g_hash_table_contains(furniture->ignored, rest); *end = '\0')
        if (!(end = strrchr(rest, '/')))
            return false;
    return true;
}

static bool is_left_out(const Furniture *furniture, const char *path)
{
    const char *root = furniture->move.from;
    g_autofree char *full = g_build_filename(root, path, NULL),
                    *sign = g_build_filename(full, ".git", NULL);
    if (g_str_has_suffix(full, "/" AGENT_FOLDER) || g_strv_contains(furniture->concealed, full))
        return true;
    if (!g_file_test(full, G_FILE_TEST_IS_DIR))
        return false;
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    return folder_is_cache(root, path) ||
           (file_exists(sign) && !strings_contain(furniture->repositories, prefix) &&
            !path_is_among_dependencies(root, path));
}

static bool is_wanted(const char *path, const void *data)
{
    const Furniture *furniture = data;
    return (g_hash_table_contains(furniture->above, path) || is_ignored(furniture, path)) &&
           !is_left_out(furniture, path);
}

bool work_tree_furnish(const char *checkout, const char *tree, GError **error)
{
    g_autoptr(GHashTable) ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          above = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) repositories = strings_new();
    Furniture furniture = {
        { checkout, tree }, ignored, above, repositories, sandbox_concealed(error)
    };
    if (!furniture.concealed || !survey(&furniture, "", error))
        return false;
    if (!g_hash_table_size(ignored))
        return true;
    if (!mirror_absent(&furniture.move, is_wanted, &furniture, NULL, error))
        return false;
    /* The tree's rules may differ from the checkout's. Only now can git tell, since a virtualenv
     * may bring its own. */
    EACH (const char, prefix, repositories) {
        g_autofree char *dir = g_build_filename(tree, prefix, NULL);
        if (!checkout_clean(dir, error))
            return false;
    }
    return true;
}
