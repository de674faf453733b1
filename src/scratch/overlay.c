/* A layer over the work tree, at its own path. The rest of the machine is read-only or throw-away,
 * and the command has processes of its own; a network too, unless it is to reach a service. */
#include "internal.h"

#ifdef __linux__

#include "goalctl/base/text.h"
#include "goalctl/toolchain.h"

#include <string.h>
#include <sys/stat.h>

#define PROBE_TIMEOUT (10 * SECOND)

static char *work_folder(const Scratch *scratch)
{
    return g_build_filename(scratch->folder, "work", NULL);
}

static bool lies_beneath_a_layer(const Scratch *scratch, const GPtrArray *throwaway,
                                 const char *path)
{
    EACH (const char, folder, throwaway)
        if (path_is_within(path, folder))
            return true;
    return path_is_within(path, scratch->place->root) || path_is_within(path, SHARED_MEMORY);
}

/* Through an overlay, a socket leads nowhere. */
static void uncover_sockets(GStrvBuilder *words, const Scratch *scratch, const GPtrArray *throwaway)
{
    g_autoptr(GPtrArray) bound = scratch->reach->is_any ? bound_socket_files() : strings_new();
    EACH (const char, name, scratch->reach->sockets)
        g_ptr_array_add(bound, g_strdup(name));
    EACH (const char, name, bound) {
        g_autofree char *path = path_resolve(name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISSOCK(status.st_mode) &&
            lies_beneath_a_layer(scratch, throwaway, path))
            g_strv_builder_add_many(words, "--ro-bind-try", path, path, NULL);
    }
}

static Process *run_with(const Scratch *scratch, const GPtrArray *throwaway,
                         const ProcessSpec *spec, GError **error)
{
    const char *root = scratch->place->root;
    g_autofree char *work = work_folder(scratch);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (reach_needs_network(scratch->reach))
        g_strv_builder_add_many(words, "--cap-drop", "CAP_NET_ADMIN", NULL);
    else
        g_strv_builder_add(words, "--unshare-net");
    g_strv_builder_add_many(words, "--unshare-pid", "--unshare-ipc", "--ro-bind", "/", "/", "--dev",
                            "/dev", "--proc", "/proc", NULL);
    EACH (const char, folder, throwaway)
        g_strv_builder_add_many(words, "--overlay-src", folder, "--tmp-overlay", folder, NULL);
    g_strv_builder_add_many(words, "--overlay-src", root, "--overlay", scratch->files, work, root,
                            "--bind", scratch->temporary, scratch->temporary, "--setenv", "TMPDIR",
                            scratch->temporary, NULL);
    uncover_sockets(words, scratch, throwaway);
    g_autoptr(GPtrArray) env = strings_new();
    EACH_TOOLCHAIN (toolchain)
        if (toolchain->add_overlay_variables)
            toolchain->add_overlay_variables(
                env, &(ScratchFolders){ root, spec->dir, scratch->temporary });
    EACH (const char, variable, env) {
        g_auto(GStrv) parts = g_strsplit(variable, "=", 2);
        g_strv_builder_add_many(words, "--setenv", parts[0], parts[1], NULL);
    }
    g_auto(GStrv) options = g_strv_builder_end(words);
    g_autoptr(Guard) guard = folder_renew(work, error) ? guard_new(scratch, error) : NULL;
    ProcessSpec guarded = *spec;
    guarded.confine = guard_enter;
    guarded.confine_data = guard;
    return guard ? bubblewrap_run(&guarded, (const char *const *)options, error) : NULL;
}

static bool works_with(const Scratch *scratch, const GPtrArray *throwaway, GError **error)
{
    const ProcessSpec spec = { .argv = LIST("true"), .dir = "/", .timeout = PROBE_TIMEOUT };
    g_autoptr(Process) process = run_with(scratch, throwaway, &spec, error);
    return process && (process_succeeded(process) || failure(error, "nothing runs in it"));
}

static bool covers(const char *outer, const char *inner)
{
    struct stat above, below;
    return path_is_within(inner, outer) && stat(outer, &above) == 0 && stat(inner, &below) == 0 &&
           above.st_dev == below.st_dev;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_folder(GPtrArray *folders, const char *path)
{
    if (path && g_path_is_absolute(path) && g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(folders, path_resolve(path));
}

/* Outermost first, and none that another covers. */
static GPtrArray *likely_written(const Place *place)
{
    g_autofree char *parent = g_path_get_dirname(place->root);
    g_autoptr(GPtrArray) all = strings_new();
    for (const char *const *path =
             LIST("/tmp", "/var/tmp", g_get_home_dir(), parent, place->common_dir);
         *path; path++)
        add_folder(all, *path);
    for (const char *const *name = LIST("TMPDIR", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"); *name;
         name++)
        add_folder(all, g_getenv(*name));
    EACH_TOOLCHAIN (toolchain)
        for (const char *const *name = toolchain->folder_variables; name && *name; name++)
            add_folder(all, g_getenv(*name));
    g_ptr_array_sort(all, by_path);
    GPtrArray *kept = strings_new();
    EACH (const char, folder, all) {
        bool is_needless = g_str_equal(folder, "/") || path_is_within(folder, place->root);
        EACH (const char, outer, kept)
            is_needless |= covers(outer, folder);
        if (!is_needless)
            g_ptr_array_add(kept, g_strdup(folder));
    }
    return kept;
}

/* A folder that cannot be overlaid, as one with a mount in it may not, stays read-only. */
static bool probe(Scratch *scratch, GError **error)
{
    scratch->confinement = CONFINEMENT_BUBBLEWRAP;
    GPtrArray *throwaway = scratch->throwaway;
    g_autoptr(GPtrArray) wanted = likely_written(scratch->place);
    if (works_with(scratch, wanted, NULL)) {
        g_ptr_array_extend_and_steal(throwaway, g_steal_pointer(&wanted));
        return true;
    }
    if (!works_with(scratch, throwaway, error))
        return false;
    EACH (const char, folder, wanted) {
        g_ptr_array_add(throwaway, g_strdup(folder));
        if (!works_with(scratch, throwaway, NULL))
            g_ptr_array_remove_index(throwaway, throwaway->len - 1);
    }
    return true;
}

static bool reset(const Scratch *scratch, G_GNUC_UNUSED const Watch *watch, GError **error)
{
    return folder_renew(scratch->files, error);
}

static Process *run(const Scratch *scratch, const ProcessSpec *spec, GError **error)
{
    return run_with(scratch, scratch->throwaway, spec, error);
}

const Means overlay_means = { SCRATCH_OVERLAY, true, probe, reset, run };

#endif
