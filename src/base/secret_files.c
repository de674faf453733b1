#include "goalctl/base/secret_files.h"
#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <dirent.h>

bool path_holds_secrets(const char *path)
{
    return pattern_matches(
               "(?i)(?:^|/)(?:\\.env(?:rc|[.-][\\w.-]+)?|[^/]+\\.(?:env|pem|key|p12|pfx)"
               "|\\.(?:netrc|npmrc|pypirc|pgpass|git-credentials)|id_(?:rsa|dsa|ecdsa|ed25519)"
               "|(?:credentials|secrets?)\\.(?:json|toml|ya?ml))$",
               path) &&
           !pattern_matches("(?i)\\.(?:example|sample|template|dist)$", path);
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_exists(path);
}

/* Most of a tree's files lie in these, and none is the user's. */
static bool is_generated(const char *folder, const char *name)
{
    return g_str_equal(name, ".git") || g_str_equal(name, "node_modules") ||
           holds(folder, "CACHEDIR.TAG") || holds(folder, "pyvenv.cfg");
}

void secret_files_find(GPtrArray *paths, const char *folder, Depth depth)
{
    g_autoptr(GPtrArray) below = strings_new();
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (entry->d_type != DT_DIR && path_holds_secrets(name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        else if (depth == DEPTH_ANY && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                 !g_str_equal(name, ".") && !g_str_equal(name, ".."))
            g_ptr_array_add(below, g_strdup(name));
    }
    closedir(listing);
    EACH (const char, name, below) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !is_generated(path, name))
            secret_files_find(paths, path, depth);
    }
}
