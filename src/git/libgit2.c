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
    /* None of these changes how objects are stored. Refs are left to git. */
    static const char *const extensions[] = { "partialclone", "preciousobjects", "refstorage",
                                              "relativeworktrees", "worktreeconfig" };
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions));
    /* git checks the owner too, and unlike libgit2 it honours every form of safe.directory. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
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
