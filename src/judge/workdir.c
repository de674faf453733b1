/* Where a judge's program starts. Some project files cannot be turned off, only left behind. */
#include "internal.h"

#include "goalctl/base/text.h"

Workdir *workdir_new(const JudgeRequest *request, WorkdirKind kind, GError **error)
{
    g_autoptr(Workdir) workdir = g_new0(Workdir, 1);
    workdir->scratch = temp_folder_new(NULL, error);
    if (!workdir->scratch)
        return NULL;
    if (kind == WORKDIR_PROJECT) {
        workdir->path = g_strdup(request->root);
        workdir->prompt = g_strdup(request->prompt);
        return g_steal_pointer(&workdir);
    }
    g_autofree char *root = text_line(request->root);
    workdir->path = g_build_filename(workdir->scratch, "empty", NULL);
    workdir->prompt = g_strdup_printf("The project is not in your working folder. Read it by "
                                      "absolute paths, under this folder: %s\n\n%s",
                                      root, request->prompt);
    /* It marks where a search of the folders above is to end. */
    g_autofree char *boundary = g_build_filename(workdir->path, ".git", NULL);
    return folder_make(boundary, 0700, error) ? g_steal_pointer(&workdir) : NULL;
}

void workdir_free(Workdir *workdir)
{
    if (!workdir)
        return;
    g_clear_pointer(&workdir->scratch, temp_folder_free);
    g_free(workdir->path);
    g_free(workdir->prompt);
    g_free(workdir);
}
