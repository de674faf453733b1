/* Refs mostly go through git, which reads every ref format and shallow history. */
#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"
#include "store.h"

#include <string.h>

#define MAX_LOGGED "200"
#define MAX_SEARCHED "20000"

static bool resolve(Store *store, const char *revision, const char *type, ObjectId *id,
                    GError **error)
{
    g_autofree char *peeled = g_strdup_printf("%s^{%s}", revision, type);
    g_autofree char *hex =
        ask_git(store, LIST("rev-parse", "--quiet", "--verify", "--end-of-options", peeled), error);
    *id = object_id(hex);
    return hex;
}

bool store_head(Store *store, ObjectId *head, GError **error)
{
    /* libgit2 is quicker than git if it is open already, but to it a reftable's HEAD is unborn. */
    git_oid oid;
    bool is_known = store->repository && !store->is_self_contained &&
                    git_reference_name_to_id(&oid, store->repository, "HEAD") == 0;
    *head = is_known ? id_from_oid(&oid) : object_id(NULL);
    return is_known || !store->place->git_dir || resolve(store, "HEAD", "commit", head, error);
}

bool store_is_shallow(Store *store)
{
    g_autofree char *answer = ask_git(store, LIST("rev-parse", "--is-shallow-repository"), NULL);
    return g_strcmp0(answer, "true") == 0;
}

GPtrArray *store_ref_names(Store *store)
{
    const char *const *args =
        LIST("for-each-ref", "--sort=-committerdate", "--format=%(refname:short)", "refs/heads",
             "refs/remotes", "refs/tags");
    GPtrArray *names = store->place->git_dir ? lines_of_git(store, args, NULL) : NULL;
    return names ? names : strings_new();
}

bool store_is_ancestor(Store *store, const ObjectId *ancestor, const ObjectId *descendant)
{
    const GitCall call = { .args = LIST("merge-base", "--is-ancestor", ancestor->hex,
                                        descendant->hex) };
    g_autoptr(GString) out = run_git(store, &call, NULL);
    return out;
}

bool store_resolve(Store *store, const char *revision, Commit *commit, GError **error)
{
    if (!resolve(store, revision, "commit", &commit->id, error))
        return false;
    if (*commit->id.hex)
        return resolve(store, commit->id.hex, "tree", &commit->tree, error);
    g_autoptr(GPtrArray) names = store_ref_names(store);
    g_autofree char *known = strings_summary(names, 8);
    return failure(
        error, "'%s' is no commit%s; %s%s", revision,
        store_is_shallow(store) ? " in this shallow clone, so fetch it with its history" : "",
        names->len ? "the branches and tags here are " : "this repository has none yet", known);
}

char *store_log(Store *store, const ObjectId *since, const ObjectId *until)
{
    if (!*until->hex || object_id_equal(since, until))
        return NULL;
    g_autofree char *excluded = *since->hex ? g_strconcat("^", since->hex, NULL) : NULL;
    const GitCall call = { .args = LIST("rev-list", "--oneline", "--max-count=" MAX_LOGGED,
                                        until->hex, excluded) };
    GString *out = run_git(store, &call, NULL);
    return out ? g_string_free(out, false) : g_strdup("(git could not list them)\n");
}

static bool add_commits(GArray *commits, Store *store, const char *const *args, GError **error)
{
    g_autoptr(GPtrArray) lines = lines_of_git(store, args, error);
    for (guint i = 0; lines && i + 1 < lines->len; i += 2) {
        Commit commit = { object_id((char *)lines->pdata[i] + strlen("commit ")),
                          object_id(lines->pdata[i + 1]) };
        g_array_append_val(commits, commit);
    }
    return lines;
}

GArray *store_commits_since(Store *store, const ObjectId *since, GError **error)
{
    g_autoptr(GArray) commits = g_array_new(false, false, sizeof(Commit));
    g_autofree char *excluded = *since->hex ? g_strconcat("^", since->hex, NULL) : NULL;
    bool ok = add_commits(commits, store,
                          LIST("rev-list", "--ignore-missing", "--format=%T",
                               "--max-count=" MAX_SEARCHED, "--branches", "HEAD", excluded),
                          error) &&
              (!excluded || add_commits(commits, store,
                                        LIST("rev-list", "--ignore-missing", "--format=%T",
                                             "--no-walk", since->hex),
                                        error));
    return ok ? g_steal_pointer(&commits) : NULL;
}

bool store_set_anchor(Store *store, int goal, const ObjectId *commit, GError **error)
{
    if (!store_open(store, error))
        return false;
    if (store->is_self_contained)
        return true;
    g_autofree char *ref = g_strdup_printf("refs/goal/g%d", goal);
    const GitCall call = { .args = *commit->hex ? LIST("update-ref", ref, commit->hex)
                                                : LIST("update-ref", "-d", ref) };
    g_autoptr(GString) out = run_git(store, &call, error);
    return out;
}
