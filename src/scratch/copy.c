/* A copy of the work tree at another path, for machines with no overlays. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define PROBE_TIMEOUT (10 * SECOND)

/* Tools fail where they cannot write these. Each gets a folder of that name in the scratch. */
static const char *const cache_variables[] = { "XDG_CACHE_HOME", "CCACHE_DIR", "GOCACHE",
                                               "GRADLE_USER_HOME", "UV_CACHE_DIR" };

/* Cargo goes by times, so its folder must be one that is reset with the tree. */
static char *cargo_target(const Scratch *scratch, const char *dir)
{
    g_autofree char *near = g_build_filename(dir, "target", NULL);
    return file_exists(near) ? g_steal_pointer(&near)
                             : g_build_filename(scratch->files, "target", NULL);
}

static void redirect_writes(GPtrArray *env, const Scratch *scratch, const char *dir)
{
    for (const char *const *name = LIST("TMPDIR", "TMP", "TEMP", "GOTMPDIR"); *name; name++)
        strings_addf(env, "%s=%s", *name, scratch->temporary);
    for (size_t i = 0; i < G_N_ELEMENTS(cache_variables); i++)
        strings_addf(env, "%s=%s/cache/%s", cache_variables[i], scratch->folder,
                     cache_variables[i]);
    g_autofree char *target = cargo_target(scratch, dir);
    strings_addf(env, "CARGO_TARGET_DIR=%s", target);
    const char *java = g_getenv("JAVA_TOOL_OPTIONS"), *gradle = g_getenv("GRADLE_USER_HOME");
    strings_addf(env, "JAVA_TOOL_OPTIONS=%s \"-Djava.io.tmpdir=%s\"", java ? java : "",
                 scratch->temporary);
    g_autofree char *downloads = gradle
                                     ? g_build_filename(gradle, "caches", NULL)
                                     : g_build_filename(g_get_home_dir(), ".gradle/caches", NULL);
    if (file_exists(downloads))
        strings_addf(env, "GRADLE_RO_DEP_CACHE=%s", downloads);
}

static GPtrArray *environment_for(const Scratch *scratch, const ProcessSpec *spec, const char *dir)
{
    GPtrArray *env = strings_new();
    g_auto(GStrv) inherited = g_get_environ();
    for (char **variable = inherited; *variable; variable++)
        if (strstr(*variable, scratch->place->root))
            g_ptr_array_add(env, relocated_text(scratch, *variable));
    redirect_writes(env, scratch, dir);
    for (const char *const *change = spec->env; change && *change; change++)
        g_ptr_array_add(env, g_strdup(*change));
    g_ptr_array_add(env, NULL);
    return env;
}

static Process *run(const Scratch *scratch, const ProcessSpec *spec, GError **error)
{
    g_autofree char *dir = relocated_text(scratch, spec->dir);
    g_autoptr(GPtrArray) argv = strings_new(), env = environment_for(scratch, spec, dir);
    for (const char *const *word = spec->argv; *word; word++)
        g_ptr_array_add(argv, relocated_text(scratch, *word));
    g_ptr_array_add(argv, NULL);
    ProcessSpec moved = *spec;
    moved.argv = (const char *const *)argv->pdata;
    moved.env = (const char *const *)env->pdata;
    moved.dir = dir;
    Process *process = run_confined(scratch, &moved, error);
    scratch_folder_vacate(scratch->folder);
    return process;
}

static bool probe(Scratch *scratch, GError **error)
{
    scratch->confinement = copy_confinement;
    const ProcessSpec spec = { .argv = LIST("/bin/sh", "-c", ":"),
                               .dir = "/",
                               .timeout = PROBE_TIMEOUT };
    g_autoptr(Process) process = run_confined(scratch, &spec, error);
    if (!process || process_succeeded(process))
        return process;
    g_autofree char *cause = text_summary(process->err->str, 200);
    return failure(error, "nothing runs under %s%s%s", confinement_names[copy_confinement],
                   *cause ? ": " : "", cause);
}

/* The repository is not copied. Git can read the real one, and cannot write it. */
static bool reset(const Scratch *scratch, const Watch *watch, GError **error)
{
    if (!mirror_work_tree(scratch, watch, error))
        return false;
    if (!scratch->place->git_dir)
        return true;
    g_autofree char *path = g_build_filename(scratch->files, ".git", NULL),
                    *pointer = g_strdup_printf("gitdir: %s\n", scratch->place->git_dir);
    folder_remove(path);
    return file_write(path, pointer, 0666, error);
}

const Means copy_means = { SCRATCH_COPY, false, probe, reset, run };
