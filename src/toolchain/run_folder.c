/* The work tree as a command saw it, which in an overlay is two folders. */
#include "internal.h"

#include <errno.h>
#include <sys/stat.h>

#define MAX_TEXT (16 * MIB)

/* Where the regular file that the command knew as `path` is kept. NULL if there is none. */
static char *locate(const RunFolder *folder, const char *path)
{
    if (!folder->root || !path_is_within(path, folder->root))
        return NULL;
    g_autofree char *upper = g_build_filename(folder->files, path + strlen(folder->root), NULL);
    struct stat status;
    const char *kept = lstat(upper, &status) < 0 && errno == ENOENT ? path : upper;
    return g_file_test(kept, G_FILE_TEST_IS_REGULAR) ? g_strdup(kept) : NULL;
}

char *run_folder_path(const RunFolder *folder, const char *file)
{
    g_autofree char *path =
        file && folder->root ? g_canonicalize_filename(file, folder->dir) : NULL;
    g_autofree char *kept = path ? locate(folder, path) : NULL;
    return kept ? g_strdup(path + strlen(folder->root) + 1) : NULL;
}

char *run_folder_text(const RunFolder *folder, const char *file)
{
    g_autofree char *path = folder->root ? g_canonicalize_filename(file, folder->dir) : NULL;
    g_autofree char *kept = path ? locate(folder, path) : NULL;
    GString *text = kept ? file_read(kept, MAX_TEXT, NULL) : NULL;
    return text ? g_string_free(text, false) : NULL;
}

static void add_names(GHashTable *paths, const char *dir, const char *kept)
{
    g_autoptr(GDir) listed = g_dir_open(kept, 0, NULL);
    for (const char *name; listed && (name = g_dir_read_name(listed));)
        g_hash_table_add(paths, g_build_filename(dir, name, NULL));
}

GPtrArray *run_folder_list(const RunFolder *folder, const char *dir)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (dir && path_is_within(dir, folder->root)) {
        g_autofree char *upper = g_build_filename(folder->files, dir + strlen(folder->root), NULL);
        add_names(found, dir, dir);
        add_names(found, dir, upper);
    }
    GPtrArray *paths = strings_new();
    g_autoptr(GList) keys = g_hash_table_get_keys(found);
    for (const GList *key = keys; key; key = key->next)
        g_ptr_array_add(paths, g_strdup(key->data));
    return paths;
}
