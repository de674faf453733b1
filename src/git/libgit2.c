#include "libgit2.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static char *problem; /* why the library could not be loaded */

#ifdef LIBGIT2_NAME
static void *library;

/* The copy that we were built against, or else one of the same version on the loader's path. */
static void load(void)
{
    if (!(library = dlopen(LIBGIT2_FOLDER "/" LIBGIT2_NAME, RTLD_LAZY)) &&
        !(library = dlopen(LIBGIT2_NAME, RTLD_LAZY)))
        problem = g_strdup(dlerror());
}

AnyFunction libgit2_function(const char *name)
{
    void *address = library || libgit2_start(NULL) ? dlsym(library, name) : NULL;
    if (!address)
        g_error("cannot load %s from libgit2", name);
    AnyFunction function;
    memcpy(&function, &address, sizeof address); /* ISO C has no cast for this */
    return function;
}
#else
static void load(void)
{
}
#endif

/* None of these changes how objects are stored. Refs are left to git. */
static const char *const extensions[] = { "noop",       "partialclone",      "preciousobjects",
                                          "refstorage", "relativeworktrees", "worktreeconfig",
                                          NULL };

#if LIBGIT2_VER_MAJOR == 1 && LIBGIT2_VER_MINOR < 5
static void widen_opening(void)
{
}

static int check_extension(const git_config_entry *entry, G_GNUC_UNUSED void *data)
{
    const char *name = entry->name + strlen("extensions.");
    bool is_sha1 = g_str_equal(name, "objectformat") && g_strcmp0(entry->value, "sha1") == 0;
    return is_sha1 || g_strv_contains(extensions, name) ? 0 : GIT_ERROR;
}

/* These versions refuse every extension, as in a sparse checkout, except in a bare repository. */
int libgit2_open(git_repository **repository, const char *root, const char *git_dir)
{
    git_config *config = NULL;
    int status = git_repository_open_bare(repository, git_dir);
    if (status == 0)
        status = git_repository_config(&config, *repository);
    if (status == 0)
        status = git_config_foreach_match(config, "^extensions\\.", check_extension, NULL);
    git_config_free(config);
    return status < 0 ? status : git_repository_set_workdir(*repository, root, false);
}

bool libgit2_has_object(git_odb *odb, const git_oid *oid)
{
    return git_odb_exists(odb, oid);
}

int libgit2_filter(git_buf *out, git_filter_list *filters, const GString *content)
{
    git_buf in = { .ptr = content->str, .size = content->len };
    return git_filter_list_apply_to_data(out, filters, &in);
}
#else
static void widen_opening(void)
{
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions) - 1);
    /* git checks the owner too, and unlike libgit2 it honours every form of safe.directory. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
}

int libgit2_open(git_repository **repository, const char *root, G_GNUC_UNUSED const char *git_dir)
{
    return git_repository_open_ext(repository, root, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);
}

bool libgit2_has_object(git_odb *odb, const git_oid *oid)
{
    return git_odb_exists_ext(odb, oid, GIT_ODB_LOOKUP_NO_REFRESH);
}

int libgit2_filter(git_buf *out, git_filter_list *filters, const GString *content)
{
    return git_filter_list_apply_to_buffer(out, filters, content->str, content->len);
}
#endif

static void start(void)
{
    load();
    if (problem)
        return;
#ifdef __GLIBC__
    /* Or zlib's state would go back to the kernel, and be faulted in again, for every object. */
    mallopt(M_TRIM_THRESHOLD, (int)MIB);
#endif
    git_libgit2_init();
    widen_opening();
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    /* As in git's own diff and checkout, zlib's checksum is what finds a damaged object. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, 128 * KIB);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)(8 * MIB));
}

bool libgit2_start(GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return !problem ||
           failure(error, "cannot load libgit2 (%s); install it, or build goalctl again", problem);
}

bool libgit2_ok(int status, const char *action, GError **error)
{
    if (status >= 0)
        return true;
    const git_error *last = git_error_last();
    return failure(error, "cannot %s: %s", action,
                   last ? last->message : "libgit2 gives no reason");
}
