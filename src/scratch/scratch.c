#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const Means *const all_means[] = {
#ifdef __linux__
    &overlay_means,
#endif
    &copy_means,
};

static bool choose_means(Scratch *scratch, ScratchMeans wanted, GError **error)
{
    g_autoptr(GString) causes = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(all_means); i++) {
        const Means *means = scratch->means = all_means[i];
        if (wanted != SCRATCH_AUTO && wanted != means->means)
            continue;
        g_autoptr(GError) problem = NULL;
        if (means->probe(scratch, &problem))
            return true;
        g_string_append_printf(causes, "%sno %s: %s", causes->len ? "; " : "",
                               scratch_means_names[means->means], problem->message);
    }
    return failure(error, "%s", causes->len ? causes->str : "only Linux has overlays");
}

Scratch *scratch_new(const Place *place, ScratchMeans wanted, GError **error)
{
    if (wanted == SCRATCH_NONE) {
        failure(error, "the goal has --scratch none");
        return NULL;
    }
    g_autoptr(GPtrArray) nothing = strings_new();
    g_autoptr(Scratch) scratch = g_new(Scratch, 1);
    *scratch = (Scratch){
        .place = place,
        .lock = -1,
        .mtime = (clock_now() / SECOND + 1) * SECOND,
        .reach = reach_new(nothing, NULL, NULL),
        .refusals = refusals_new(),
        .removed = strings_new(),
        .throwaway = strings_new(),
    };
    if (!scratch_folder_make(scratch, error))
        return NULL;
    /* Some tools name a project after its folder. */
    g_autofree char *name = g_path_get_basename(place->root);
    scratch->files = g_build_filename(scratch->folder, "tree", name, NULL);
    scratch->temporary = g_build_filename(scratch->folder, "tmp", NULL);
    bool ok = folder_make(scratch->files, 0700, error) &&
              folder_make(scratch->temporary, 0700, error) && choose_means(scratch, wanted, error);
    return ok ? g_steal_pointer(&scratch) : NULL;
}

void scratch_free(Scratch *scratch)
{
    if (!scratch)
        return;
    if (scratch->folder)
        scratch_folder_remove(scratch);
    fd_close(&scratch->lock);
    g_free(scratch->folder);
    g_free(scratch->files);
    g_free(scratch->temporary);
    reach_free(scratch->reach);
    g_ptr_array_unref(scratch->refusals);
    g_ptr_array_unref(scratch->removed);
    g_ptr_array_unref(scratch->throwaway);
    g_free(scratch);
}

ScratchMeans scratch_means(const Scratch *scratch)
{
    return scratch->means->means;
}

Confinement scratch_confinement(const Scratch *scratch)
{
    return scratch->confinement;
}

bool scratch_let_reach(Scratch *scratch, const GPtrArray *addresses, const char *dir,
                       GError **error)
{
    Reach *reach = reach_new(addresses, dir, error);
    if (!reach)
        return false;
    reach_free(scratch->reach);
    scratch->reach = reach;
    return true;
}

const GPtrArray *scratch_refusals(const Scratch *scratch)
{
    return scratch->refusals;
}

bool scratch_reset(Scratch *scratch, const Watch *watch, GError **error)
{
    g_ptr_array_set_size(scratch->removed, 0);
    g_ptr_array_set_size(scratch->refusals, 0);
    if (!folder_renew(scratch->temporary, error))
        return false;
    /* A server such as PostgreSQL will not run as root. The tree's own folder stays closed. */
    if (geteuid() == 0 &&
        (chmod(scratch->folder, 0711) < 0 || chmod(scratch->temporary, 01733) < 0))
        return system_failure(error, "cannot open up '%s'", scratch->temporary);
    return scratch->means->reset(scratch, watch, error);
}

void scratch_catch_up(const Scratch *scratch)
{
    enum { CLOCK_LAG = 20 }; /* a file system's clock is up to a tick behind */
    g_usleep((gulong)CLAMP(scratch->mtime + CLOCK_LAG - clock_now(), 0, 2 * SECOND) * 1000);
}

Process *scratch_run(Scratch *scratch, const ProcessSpec *spec, GError **error)
{
    return remove_emptied_folders(scratch, error) ? scratch->means->run(scratch, spec, error)
                                                  : NULL;
}

const char *scratch_files(const Scratch *scratch)
{
    return scratch->files;
}

const char *scratch_root(const Scratch *scratch)
{
    return scratch->means->is_layer ? scratch->place->root : scratch->files;
}

const char *scratch_temporary(const Scratch *scratch)
{
    return scratch->temporary;
}
