#include "goalctl/base/process.h"

#define DEVIN_DESKTOP                                                                              \
    "/Applications/Devin.app/Contents/Resources/app/extensions/windsurf/devin/bin/"

char *agent_program(const char *name)
{
    g_autofree char *local = g_build_filename(g_get_home_dir(), ".local/bin", name, NULL);
    g_autofree char *bundled = g_strconcat(DEVIN_DESKTOP, name, NULL),
                    *own = g_strconcat(g_get_home_dir(), bundled, NULL);
    char *path = NULL;
    for (const char *const *candidate = LIST(name, local, bundled, own); *candidate && !path;
         candidate++)
        path = g_find_program_in_path(*candidate);
    return path;
}
