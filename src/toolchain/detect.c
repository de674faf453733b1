/* The usual test command of a project. It takes no more than a name from the project's files. */
#include "internal.h"

#define LAST_RANK 9

char *project_text(const Project *project, const char *name)
{
    if (project->read)
        return project->read(name, project->data);
    g_autofree char *path = g_build_filename(project->dir, name, NULL);
    GString *text = file_exists(path) ? file_read(path, MIB, NULL) : NULL;
    return text ? g_string_free(text, false) : NULL;
}

bool project_shows(const Project *project, const char *name, const char *content)
{
    g_autofree char *text = project_text(project, name);
    return text && pattern_matches(content, text_without_bom(text));
}

bool project_has(const Project *project, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(project->dir, folder, name, NULL);
    return file_exists(path);
}

char *project_find(const Project *project, const char *folder, const char *names, int depth)
{
    g_autofree char *path = g_build_filename(project->dir, folder, NULL);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    char *found = NULL;
    for (const char *name; !found && entries && (name = g_dir_read_name(entries));) {
        g_autofree char *below = g_build_filename(folder, name, NULL);
        if (pattern_matches(names, name))
            found = g_steal_pointer(&below);
        else if (depth && *name != '.')
            found = project_find(project, below, names, depth - 1);
    }
    return found;
}

bool program_is_on_path(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    return path;
}

char *project_first_sign(const Project *project, const ProjectSign *signs)
{
    for (; signs && signs->file; signs++)
        if (project_shows(project, signs->file, ""))
            return g_strdup(signs->command);
    return NULL;
}

char *project_test_command(const Project *project)
{
    char *command = NULL;
    for (int rank = 0; rank <= LAST_RANK; rank++)
        EACH_TOOLCHAIN (toolchain)
            if (!command && toolchain->detect_rank == rank)
                command = toolchain->detect ? toolchain->detect(project)
                                            : project_first_sign(project, toolchain->project_signs);
    EACH_TOOLCHAIN (toolchain)
        if (!command && toolchain->guess)
            command = toolchain->guess(project);
    return command;
}

bool folder_is_project(const char *dir)
{
    g_autofree char *command = project_test_command(&(Project){ .dir = dir, .must_be_top = true });
    return command && *command;
}

char *checks_detect(const char *dir)
{
    return project_test_command(&(Project){ .dir = dir });
}
