/* Reading the --hidden folder. Its files are frozen in the ledger, so later edits change nothing.
 */
#include "goalctl/goal/start.h"
#include "goalctl/model/subject.h"

#include "goalctl/scratch.h"

#include <sys/stat.h>

#define MAX_HIDDEN_SIZE (32 * MIB)
#define MAX_HIDDEN_FILES 10000

/* A link is read as the file that it leads to. */
static bool read_file(GPtrArray *files, const char *path, const char *name, size_t *size,
                      GError **error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return system_failure(error, "cannot read '%s'", path);
    if (!S_ISREG(status.st_mode))
        return failure(error, "'%s' is no plain file or folder", path);
    *size += (size_t)status.st_size;
    if (*size > MAX_HIDDEN_SIZE || files->len == MAX_HIDDEN_FILES)
        return failure(error,
                       "it holds more than 32 MiB or 10,000 files; keep only the tests there");
    GString *bytes = file_read(path, MAX_HIDDEN_SIZE, error);
    if (bytes)
        hidden_files_add(files, name, status.st_mode & S_IXUSR, bytes);
    return bytes;
}

static bool read_folder(GPtrArray *files, const char *folder, const char *prefix, size_t *size,
                        GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return system_failure(error, "cannot read the folder '%s'", folder);
    for (const char *entry; (entry = g_dir_read_name(listing));) {
        if (g_strv_contains(LIST(".git", ".DS_Store", "__pycache__"), entry))
            continue;
        g_autofree char *path = g_build_filename(folder, entry, NULL),
                        *name = g_build_filename(prefix, entry, NULL);
        bool is_folder =
            g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        if (!(is_folder ? read_folder : read_file)(files, path, name, size, error))
            return false;
    }
    return true;
}

static bool can_experiment(const GoalSpec *spec, GError **error)
{
    if (!spec->settings.checks->len && !spec->detected_check)
        return failure(error, "there is no check to run the tests with; name one with --check");
    g_autoptr(Place) place = place_find(spec->dir, error);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Scratch) scratch =
        place ? scratch_new(place, spec->settings.scratch, &problem) : NULL;
    return scratch || (place && failure(error, "it needs a scratch tree, and there is none: %s",
                                        problem->message));
}

static bool read_tests(GPtrArray *files, const GoalSpec *spec, GError **error)
{
    const char *folder = spec->settings.hidden;
    size_t size = 0;
    if (path_is_within(folder, spec->root))
        return failure(error, "'%s' is inside the work tree, where the agent reads it; move it out",
                       folder);
    if (path_is_within(spec->root, folder))
        return failure(error, "'%s' holds the work tree; give the tests a folder of their own",
                       folder);
    return read_folder(files, folder, "", &size, error) &&
           (files->len || failure(error, "'%s' is empty: it holds no file", folder)) &&
           can_experiment(spec, error);
}

GPtrArray *hidden_tests_read(GoalSpec *spec, const char *dir, GError **error)
{
    g_autoptr(GPtrArray) files = hidden_files_new();
    if (spec->settings.prove && !can_experiment(spec, error)) {
        g_prefix_error(error, "--prove: ");
        return NULL;
    }
    g_autofree char *named = g_steal_pointer(&spec->settings.hidden);
    if (!named)
        return g_steal_pointer(&files);
    g_autofree char *folder = path_as_typed(named, dir);
    spec->settings.hidden = path_resolve(folder);
    if (read_tests(files, spec, error))
        return g_steal_pointer(&files);
    g_prefix_error(error, "--hidden: ");
    return NULL;
}
