/* A copy of the work tree at another path, for machines with no overlays. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/toolchain.h"

#include <string.h>

#define PROBE_TIMEOUT (10 * SECOND)

static void redirect_writes(GPtrArray *env, const Scratch *scratch, const char *dir)
{
    for (const char *const *name = LIST("TMPDIR", "TMP", "TEMP"); *name; name++)
        strings_addf(env, "%s=%s", *name, scratch->temporary);
    strings_addf(env, "XDG_CACHE_HOME=%s/cache/XDG_CACHE_HOME", scratch->folder);
    EACH_TOOLCHAIN (toolchain) {
        for (const char *const *name = toolchain->cache_variables; name && *name; name++)
            strings_addf(env, "%s=%s/cache/%s", *name, scratch->folder, *name);
        if (toolchain->add_copy_variables)
            toolchain->add_copy_variables(
                env, &(ScratchFolders){ scratch->files, dir, scratch->temporary });
    }
}

static GPtrArray *environment_for(const Scratch *scratch, const ProcessSpec *spec, const char *dir)
{
    GPtrArray *env = strings_new();
    g_auto(GStrv) inherited = g_get_environ();
    for (char **variable = inherited; *variable; variable++)
        if (strstr(*variable, scratch->place->root))
            g_ptr_array_add(env, relocated_text(MOVE_INTO(scratch), *variable));
    redirect_writes(env, scratch, dir);
    for (const char *const *change = spec->env; change && *change; change++)
        g_ptr_array_add(env, g_str_has_prefix(*change, INSIDE_VARIABLE "=")
                                 ? g_strdup(*change)
                                 : relocated_text(MOVE_INTO(scratch), *change));
    g_ptr_array_add(env, NULL);
    return env;
}

static Process *run(const Scratch *scratch, const ProcessSpec *spec, GError **error)
{
    g_autofree char *dir = relocated_text(MOVE_INTO(scratch), spec->dir);
    g_autoptr(GPtrArray) argv = strings_new(), env = environment_for(scratch, spec, dir);
    for (const char *const *word = spec->argv; *word; word++)
        g_ptr_array_add(argv, relocated_text(MOVE_INTO(scratch), *word));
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
