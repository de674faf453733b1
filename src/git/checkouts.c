#include "goalctl/git/checkouts.h"
#include "store.h"

#include <string.h>

#define GITLINK "160000 "

static bool git_in(const char *dir, const char *const *args, GError **error)
{
    g_autoptr(GString) out = run_git(NULL, &(GitCall){ .args = args, .dir = dir }, error);
    return out;
}

GPtrArray *checkout_ignored(const char *dir, GError **error)
{
    const GitCall call = { .args = LIST("ls-files", "-z", "--others", "--ignored",
                                        "--exclude-standard", "--directory"),
                           .dir = dir };
    return list_git(NULL, &call, error);
}

bool checkout_clean(const char *dir, GError **error)
{
    return git_in(dir, LIST("clean", "-ffdq"), error);
}

static void submodule_free(void *data)
{
    Submodule *submodule = data;
    g_free(submodule->path);
    g_free(submodule->commit);
    g_free(submodule);
}

GPtrArray *checkout_submodules(const char *dir, GError **error)
{
    g_autoptr(GPtrArray) entries =
        list_git(NULL, &(GitCall){ .args = LIST("ls-files", "-z", "--stage"), .dir = dir }, error);
    if (!entries)
        return NULL;
    GPtrArray *submodules = g_ptr_array_new_with_free_func(submodule_free);
    EACH (const char, entry, entries) {
        if (!g_str_has_prefix(entry, GITLINK))
            continue;
        const char *id = entry + strlen(GITLINK);
        const Submodule found = { g_strdup(strchr(id, '\t') + 1), g_strndup(id, strcspn(id, " ")) };
        g_ptr_array_add(submodules, g_memdup2(&found, sizeof found));
    }
    return submodules;
}

/* A local clone has every object, even one that no branch reaches. */
bool submodule_clone(const Submodule *submodule, const char *dir, const char *source,
                     GError **error)
{
    g_autofree char *path = g_build_filename(dir, submodule->path, NULL);
    /* A clone takes GIT_WORK_TREE for its own. */
    const GitCall clone = { .args = LIST("clone", "--quiet", "--no-checkout", "--origin=origin",
                                         "--template=", "--", source, path),
                            .dir = dir,
                            .env = LIST("GIT_WORK_TREE") };
    g_autoptr(GString) out = run_git(NULL, &clone, error);
    return out &&
           git_in(path,
                  LIST("checkout", "--quiet", "--no-recurse-submodules", "--detach",
                       submodule->commit),
                  error) &&
           git_in(path, LIST("remote", "remove", "origin"), error);
}
