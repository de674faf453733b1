/* Which files of a folder make its plan. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_DEPTH 8

typedef struct {
    Reading *reading;
    const char *path;
} Folder;

/* It may be a pipe, as in --plan <(gh issue view 7). */
static bool read_file(Reading *reading, const char *path, Document document, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return system_failure(error, "cannot read the plan '%s'", path);
    g_autoptr(GString) bytes = fd_read(fd, MAX_PLAN_SIZE, error);
    if (!bytes) {
        g_prefix_error(error, "cannot read the plan '%s': ", path);
        return false;
    }
    g_autofree char *resolved = path_resolve(path), *folder = g_path_get_dirname(resolved);
    if (S_ISREG(status.st_mode) && !strings_contain(reading->plan->files, resolved))
        g_ptr_array_add(reading->plan->files, g_strdup(resolved));
    document.name = g_string_chunk_insert(reading->names, path);
    document.folder = S_ISREG(status.st_mode) ? folder : ".";
    return document_read(reading, &document, bytes->str, bytes->len, error);
}

static bool read_member(Folder folder, const char *name, Document document, GError **error)
{
    g_autofree char *path = g_build_filename(folder.path, name, NULL), *shown = one_line(name);
    GString *text = folder.reading->text;
    g_string_append_printf(text, "%s==> %s <==\n", text->len ? "\n" : "", shown);
    return read_file(folder.reading, path, document, error);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GPtrArray *sorted_names(const char *path, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    GPtrArray *names = fd < 0 ? NULL : folder_list(fd);
    if (names)
        g_ptr_array_sort(names, compare_names);
    else
        system_failure(error, "cannot read the folder '%s'", path);
    return names;
}

static bool is_member(const char *folder, const char *name, GFileTest test)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, test);
}

/* The name as the folder spells it, or NULL. */
static const char *find_file(Folder folder, const GPtrArray *names, const char *wanted)
{
    EACH (const char, name, names)
        if (g_ascii_strcasecmp(name, wanted) == 0 &&
            is_member(folder.path, name, G_FILE_TEST_IS_REGULAR))
            return name;
    return NULL;
}

static bool find_specs(Folder folder, const char *below, int depth, GPtrArray *specs,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder.path, below, NULL);
    g_autoptr(GPtrArray) names = sorted_names(path, error);
    if (!names)
        return false;
    const char *spec = find_file((Folder){ .path = path }, names, "spec.md");
    if (spec)
        g_ptr_array_add(specs, g_build_filename(below, spec, NULL));
    EACH (const char, name, names) {
        g_autofree char *inner = g_build_filename(below, name, NULL);
        if (depth < MAX_DEPTH && is_member(path, name, G_FILE_TEST_IS_DIR) &&
            !is_member(path, name, G_FILE_TEST_IS_SYMLINK) &&
            !find_specs(folder, inner, depth + 1, specs, error))
            return false;
    }
    return true;
}

static bool read_change(Folder folder, const GPtrArray *names, const GPtrArray *specs,
                        GError **error)
{
    const Document background = { .is_background = true, .capability = "" };
    const char *proposal = find_file(folder, names, "proposal.md"),
               *design = find_file(folder, names, "design.md");
    if (proposal && !read_member(folder, proposal, (Document){ .is_background = true }, error))
        return false;
    EACH (const char, spec, specs) {
        g_autofree char *name = g_path_get_dirname(spec + strlen("specs/"));
        const char *capability = g_string_chunk_insert(folder.reading->names, name);
        if (!read_member(folder, spec, (Document){ .capability = capability }, error))
            return false;
    }
    return !design || read_member(folder, design, background, error);
}

static bool is_change(Folder folder, const GPtrArray *names)
{
    g_autofree char *resolved = path_resolve(folder.path);
    return is_member(folder.path, "specs", G_FILE_TEST_IS_DIR) &&
           (find_file(folder, names, "proposal.md") || find_file(folder, names, "tasks.md") ||
            strstr(resolved, "/changes/"));
}

static bool read_folder(Folder folder, GError **error)
{
    g_autoptr(GPtrArray) names = sorted_names(folder.path, error), specs = strings_new();
    if (!names || (is_change(folder, names) && !find_specs(folder, "specs", 0, specs, error)))
        return false;
    if (specs->len)
        return read_change(folder, names, specs, error);
    for (const char *const *wanted = LIST("spec.md", "requirements.md", "prd.json", "tasks.md");
         *wanted; wanted++) {
        const char *name = find_file(folder, names, *wanted);
        if (name)
            return read_member(folder, name, (Document){ 0 }, error);
    }
    return failure(error,
                   "the folder '%s' has no spec.md, requirements.md, prd.json or tasks.md, and is "
                   "no OpenSpec change; name one plan's file or folder",
                   folder.path);
}

bool path_read(Reading *reading, const char *path, GError **error)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? read_folder((Folder){ reading, path }, error)
                                                 : read_file(reading, path, (Document){ 0 }, error);
}
