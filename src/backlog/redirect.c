/* While a goal is driven in its own work tree, what led to the checkout leads there. */
#include "internal.h"

#include "goalctl/base/json.h"
#include "goalctl/base/text.h"
#include "goalctl/scratch.h"
#include "goalctl/toolchain.h"

#include <string.h>

#define QUESTION_TIMEOUT MINUTE
#define MANIFEST_DEPTH 2

struct Redirect {
    char *checkout, *tree, *common_dir;
    Cover cover;
    GHashTable *former;
};

GHashTable *variables_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void variable_set(GHashTable *former, const char *name, const char *value)
{
    if (!g_hash_table_contains(former, name))
        g_hash_table_insert(former, g_strdup(name), g_strdup(g_getenv(name)));
    g_setenv(name, value, true);
}

void variables_set(GHashTable *former, const GPtrArray *variables)
{
    EACH (const char, variable, variables) {
        g_auto(GStrv) parts = g_strsplit(variable, "=", 2);
        variable_set(former, parts[0], parts[1]);
    }
}

void variables_restore(GHashTable *former)
{
    EACH_PAIR (name, value, former) {
        if (value)
            g_setenv(name, value, true);
        else
            g_unsetenv(name);
    }
    g_hash_table_unref(former);
}

/* What only the checkout has stays where it is. So does the repository. */
static char *moved_entry(const Redirect *redirect, const char *entry)
{
    const Move move = { redirect->checkout, redirect->tree };
    if (!g_path_is_absolute(entry) || !file_exists(entry))
        return relocated_text(&move, entry);
    g_autofree char *real =
        path_is_within(entry, move.from) ? g_strdup(entry) : path_resolve(entry);
    g_autofree char *moved = relocated_text(&move, real);
    return g_str_equal(moved, real) || !file_exists(moved) ||
                   path_is_within(real, redirect->common_dir)
               ? g_strdup(entry)
               : g_steal_pointer(&moved);
}

static void move_variables(const Redirect *redirect)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        const char *value = g_getenv(*name);
        /* goalctl and its git go on working for the checkout. */
        if (!value || g_str_has_prefix(*name, "GOALCTL_") || g_str_has_prefix(*name, "GIT_"))
            continue;
        g_auto(GStrv) entries = g_strsplit(value, ":", -1);
        for (char **entry = entries; *entry; entry++) {
            g_autofree char *old = *entry;
            *entry = moved_entry(redirect, old);
        }
        g_autofree char *moved = g_strjoinv(":", entries);
        if (!g_str_equal(moved, value))
            variable_set(redirect->former, *name, moved);
    }
}

/* The folder of the project nearest to the goal's, or NULL. */
static char *project_folder(const GoalSpec *spec, const char *manifest)
{
    for (const char *const *dir = LIST(spec->dir, spec->root); *dir; dir++)
        for (int depth = 0; depth <= MANIFEST_DEPTH; depth++) {
            g_autofree char *found = project_find(&(Project){ .dir = *dir }, ".", manifest, depth);
            g_autofree char *file = found ? g_canonicalize_filename(found, *dir) : NULL;
            if (file)
                return g_path_get_dirname(file);
        }
    return NULL;
}

static cJSON *ask_tool(const char *const *question, const char *dir)
{
    const ProcessSpec spec = { .argv = question, .dir = dir, .timeout = QUESTION_TIMEOUT };
    g_autoptr(Process) process = process_run(&spec, NULL);
    return process && process_succeeded(process)
               ? json_parse(process->out->str, process->out->len, NULL)
               : NULL;
}

/* A build goes by the times of files, so in a shared folder one tree is handed another's binaries.
 */
static bool part_build_folders(const Redirect *redirect, const BuildFolders *build,
                               const GoalSpec *spec, const char *cache, GError **error)
{
    g_autofree char *dir = project_folder(spec, build->manifest);
    g_autoptr(cJSON) answer = dir ? ask_tool(build->question, dir) : NULL;
    g_autofree char *own = g_build_filename(cache, *build->question, NULL);
    for (const BuildFolder *folder = build->folders; folder->key; folder++) {
        const char *told = answer ? json_text(answer, folder->key) : g_getenv(folder->variable);
        g_autofree char *path = told ? path_as_typed(told, spec->dir) : NULL;
        g_autofree char *real = path ? path_resolve(path) : NULL;
        bool may_be_shared = real ? !path_is_within(real, redirect->tree) : dir && !answer;
        if (!may_be_shared)
            continue;
        if (!folder_make(own, 0700, error))
            return false;
        variable_set(redirect->former, folder->variable, own);
    }
    return true;
}

/* A goal may be taken up from inside its own tree. */
static char *checkout_of(const Place *place, const char *tree)
{
    if (!g_str_equal(place->root, tree))
        return g_strdup(place->root);
    return g_str_has_suffix(place->common_dir, "/.git") ? g_path_get_dirname(place->common_dir)
                                                        : g_strdup(place->common_dir);
}

Redirect *redirect_begin(const Place *checkout, const GoalSpec *spec, GError **error)
{
    g_autoptr(Redirect) redirect = g_new(Redirect, 1);
    *redirect = (Redirect){ .checkout = checkout_of(checkout, spec->root),
                            .tree = g_strdup(spec->root),
                            .common_dir = g_strdup(checkout->common_dir),
                            .former = variables_new() };
    redirect->cover = (Cover){ redirect->checkout, redirect->tree, redirect->common_dir, false };
    sandbox_cover(&redirect->cover);
    move_variables(redirect);
    g_autofree char *cache = g_strconcat(spec->root, ".cache", NULL),
                    *loaders = g_build_filename(cache, "loaders", NULL);
    EACH_TOOLCHAIN (toolchain)
        if (toolchain->build.manifest &&
            !part_build_folders(redirect, &toolchain->build, spec, cache, error))
            return NULL;
    g_autoptr(GPtrArray) variables = strings_new(), checks = checks_of(spec);
    strings_addf(variables, CHECKOUT_VARIABLE "=%s", redirect->checkout);
    strings_addf(variables, WORK_TREE_VARIABLE "=%s", redirect->tree);
    if (!redirection_write(variables, loaders, spec->root, checks, error))
        return NULL;
    variables_set(redirect->former, variables);
    return g_steal_pointer(&redirect);
}

const Cover *redirect_cover(const Redirect *redirect)
{
    return &redirect->cover;
}

void redirect_end(Redirect *redirect)
{
    if (!redirect)
        return;
    sandbox_cover(NULL);
    variables_restore(redirect->former);
    g_free(redirect->checkout);
    g_free(redirect->tree);
    g_free(redirect->common_dir);
    g_free(redirect);
}

GPtrArray *checks_of(const GoalSpec *spec)
{
    GPtrArray *checks = strings_new();
    if (spec->detected_check)
        g_ptr_array_add(checks, g_strdup(spec->detected_check));
    else
        EACH (const char, check, spec->settings.checks)
            g_ptr_array_add(checks, g_strdup(check));
    return checks;
}
