/* How installers lay out what they install. */
#include "internal.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MAX_DEPTH 64

typedef struct {
    GString *path;
    size_t folder_length;
    InstalledVisitor visit;
    void *data;
} Walk;

/* Tools keep caches and generated code among the packages, mostly in hidden folders. */
static bool is_written_by_tools(const char *name, const GString *path)
{
    if (*name == '.')
        return !g_strv_contains(LIST(".pnpm", ".bun", ".store", ".bin"), name);
    return g_strv_contains(LIST("__pycache__", "@prisma"), name) ||
           g_str_has_suffix(path->str, "vendor/cache");
}

/* A package is a folder just below one of these. A loose file is a package of its own. */
static size_t package_length(const char *path, size_t folder_length)
{
    const char *name = path + folder_length + 1;
    int depth = strncmp(name - MIN(folder_length + 1, 7), "vendor/", 7) == 0 ? 2 : 1;
    for (const char *const *home =
             LIST("node_modules/", "site-packages/", "/gems/", "/bin/", "/.bin/");
         *home; home++) {
        const char *found = g_strrstr(path, *home);
        bool is_script = strstr(*home, "bin");
        if (found && (is_script ? found == name - 1 : found + strlen(*home) >= name)) {
            name = found + strlen(*home);
            depth = *name == '@' ? 2 : 1;
        }
    }
    const char *end = name + strcspn(name, "/"), *next = *end ? strchr(end + 1, '/') : NULL;
    return (size_t)((depth > 1 && next ? next : end) - path);
}

static Nanos nanos_of(struct timespec time)
{
    return CLAMP((Nanos)time.tv_sec, 0, G_MAXUINT32) * 1000000000 + time.tv_nsec;
}

static void walk_entry(Walk *walk, int parent, const char *name, int depth)
{
    GString *path = walk->path;
    struct stat status;
    if (depth > MAX_DEPTH || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    if (S_ISREG(status.st_mode) && path->len > walk->folder_length) {
        const InstalledFile file = { path->str,
                                     walk->folder_length,
                                     package_length(path->str, walk->folder_length),
                                     status.st_size,
                                     nanos_of(status.st_mtim),
                                     nanos_of(status.st_ctim) };
        walk->visit(&file, walk->data);
    }
    if (!S_ISDIR(status.st_mode) ||
        (path->len > walk->folder_length && is_written_by_tools(strrchr(path->str, '/') + 1, path)))
        return;
    g_auto(Fd) folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    g_autoptr(GPtrArray) names = folder < 0 ? NULL : folder_list(folder);
    for (size_t i = 0, length = path->len; names && i < names->len; i++) {
        g_string_append(g_string_append_c(path, '/'), names->pdata[i]);
        walk_entry(walk, folder, names->pdata[i], depth + 1);
        g_string_truncate(path, length);
    }
}

static bool is_virtualenv(const char *root, const char *folder)
{
    g_autofree char *settings = g_build_filename(root, folder, "pyvenv.cfg", NULL);
    return !g_str_equal(folder, ".") && file_exists(settings);
}

/* The dependency folder that an ignored path is, or is in; or NULL. A virtualenv may ignore its own
 * content, and a `vendor` among a site's assets is a build's output. */
static char *dependency_folder_of(const char *root, const char *path, bool is_folder)
{
    char *named = pattern_capture("\\A((?:[^/]+/)*?(?:node_modules|bower_components"
                                  "|(?<!public/|static/|assets/|dist/|build/)vendor))(?:/|\\z)",
                                  path);
    if (named || !is_folder)
        return named;
    g_autofree char *parent = g_path_get_dirname(path);
    if (is_virtualenv(root, path))
        return g_strdup(path);
    return is_virtualenv(root, parent) ? g_steal_pointer(&parent) : NULL;
}

bool path_is_among_dependencies(const char *root, const char *path)
{
    for (const char *end = path; (end = strchr(end, '/')); end++) {
        g_autofree char *folder = g_strndup(path, (size_t)(end - path)),
                        *name = g_path_get_basename(folder);
        if (g_strv_contains(LIST("node_modules", "bower_components", "vendor", "deps", "_deps"),
                            name) ||
            is_virtualenv(root, folder))
            return true;
    }
    return false;
}

/* Meson's build folder names the source in binary files, so its copy would test the original. */
bool folder_is_cache(const char *root, const char *path)
{
    const Project project = { .dir = root };
    return g_str_equal(path, "__pycache__") || g_str_has_suffix(path, "/__pycache__") ||
           project_has(&project, path, "meson-private") ||
           (project_has(&project, path, "CACHEDIR.TAG") && !is_virtualenv(root, path));
}

void installed_files_visit(const char *root, const GPtrArray *ignored, InstalledVisitor visit,
                           void *data)
{
    g_auto(Fd) top = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    EACH (const char, entry, ignored) {
        bool is_folder = g_str_has_suffix(entry, "/");
        g_autofree char *name = g_strndup(entry, strlen(entry) - is_folder);
        g_autofree char *folder = dependency_folder_of(root, name, is_folder);
        if (!folder)
            continue;
        g_autoptr(GString) path = g_string_new(name);
        Walk walk = { path, strlen(folder), visit, data };
        walk_entry(&walk, top, name, 0);
    }
}

InstalledKind installed_kind(const char *path)
{
    static const char record[] =
        "/(?:\\.package-lock\\.json|\\.modules\\.yaml|\\.yarn-integrity|\\.yarn-state\\.yml"
        "|[^/]+\\.dist-info/RECORD|modules\\.txt|\\.cargo-checksum\\.json"
        "|specifications/[^/]+\\.gemspec|composer/(?:installed|autoload_\\w+)\\.\\w+)\\z"
        "|(?:^|/)vendor/autoload\\.php\\z";
    if (g_regex_match(pattern(record), path, 0, NULL))
        return INSTALLED_RECORD;
    return language_of(path) ||
                   g_regex_match(pattern("\\.pth\\z|/\\.?bin/[^/.]+\\z"), path, 0, NULL)
               ? INSTALLED_CODE
               : INSTALLED_DATA;
}
