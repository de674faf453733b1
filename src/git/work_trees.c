#include "goalctl/git/work_trees.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "store.h"

#include <string.h>

#define MAX_NAMED 5

static char *ref_of(const char *branch)
{
    return g_strconcat("refs/heads/", branch, NULL);
}

static bool succeeds(const Store *store, const GitCall *call, GError **error)
{
    g_autoptr(GString) out = run_git(store, call, error);
    return out;
}

bool branch_tip(Store *store, const char *branch, ObjectId *tip, GError **error)
{
    g_autofree char *ref = ref_of(branch),
                    *hex = ask_git(store, LIST("rev-parse", "--quiet", "--verify", ref), error);
    *tip = object_id(hex);
    return hex;
}

bool branch_create(Store *store, const char *branch, const ObjectId *start, GError **error)
{
    g_autofree char *ref = ref_of(branch);
    return succeeds(store, &(GitCall){ .args = LIST("update-ref", ref, start->hex, "") }, error);
}

/* "" if no work tree has it, and NULL if git cannot tell. */
static char *checked_out_in(const Store *store, const char *ref)
{
    const GitCall call = { .args = LIST("for-each-ref", "--format=%(worktreepath)", ref),
                           .work_trees = WORK_TREES_READ };
    g_autoptr(GString) out = run_git(store, &call, NULL);
    return out ? g_strndup(out->str, strcspn(out->str, "\n")) : NULL;
}

void branch_delete(Store *store, const char *branch, const ObjectId *tip)
{
    g_autofree char *ref = ref_of(branch), *user = checked_out_in(store, ref);
    if (user && !*user)
        succeeds(store, &(GitCall){ .args = LIST("update-ref", "-d", ref, tip->hex) }, NULL);
}

/* The slow part, writing the files, holds no lock that a kill would leave on a ref. */
bool work_tree_add(Store *store, const char *path, const char *branch, GError **error)
{
    const GitCall add = { .args = LIST("worktree", "add", "--quiet", "--no-checkout", path, branch),
                          .work_trees = WORK_TREES_CHANGED,
                          .takes_locks = true },
                  fill = { .args = LIST("read-tree", "-u", "--reset", "--no-recurse-submodules",
                                        "HEAD"),
                           .dir = path };
    return succeeds(store, &add, error) && succeeds(store, &fill, error);
}

/* git refuses a folder that is partly gone, but not one that is wholly so. `worktree prune` would
 * also forget the user's work trees on a disk that is not mounted. */
bool work_tree_remove(Store *store, const char *path, GError **error)
{
    folder_remove(path);
    if (file_exists(path))
        return failure(error, "cannot remove '%s'", path);
    const GitCall removal = { .args = LIST("worktree", "remove", "--force", "--force", path),
                              .work_trees = WORK_TREES_CHANGED,
                              .takes_locks = true },
                  listing = { .args = LIST("worktree", "list", "--porcelain"),
                              .work_trees = WORK_TREES_READ };
    g_autoptr(GError) problem = NULL;
    if (succeeds(store, &removal, &problem))
        return true;
    g_autoptr(GString) out = run_git(store, &listing, error);
    g_autoptr(GPtrArray) lines = out ? strings_split(out->str, out->len, '\n') : NULL;
    g_autofree char *line = g_strconcat("worktree ", path, NULL);
    return lines && (!strings_contain(lines, line) || failure(error, "%s", problem->message));
}

bool store_has_identity(Store *store, GError **error)
{
    for (const char *const *role = LIST("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"); *role; role++)
        if (!succeeds(store, &(GitCall){ .args = LIST("var", *role) }, NULL))
            return failure(error, "git has no identity to commit the work under; set one with `git "
                                  "config user.name NAME` and `git config user.email ADDRESS`");
    return true;
}

static bool add_uncommitted(Store *store, GPtrArray *found, GError **error)
{
    const GitCall call = { .args = LIST("status", "--porcelain", "-z", "--no-renames",
                                        "--untracked-files=normal", "--ignore-submodules=none") };
    g_autoptr(GPtrArray) entries = list_git(store, &call, error);
    for (guint i = 0; entries && i < entries->len; i++)
        g_ptr_array_add(found, g_strdup((char *)entries->pdata[i] + sizeof "XY"));
    return entries;
}

/* A commit holds only the id of a submodule's commit, whose objects are in this work tree. */
static bool add_moved_submodules(Store *store, const ObjectId *start, GPtrArray *found,
                                 GError **error)
{
    const GitCall call = { .args = LIST("diff-tree", "-r", "-z", "--no-renames",
                                        "--ignore-submodules=none", start->hex, "HEAD") };
    g_autoptr(GPtrArray) fields = list_git(store, &call, error);
    for (guint i = 0; fields && i + 1 < fields->len; i += 2)
        if (pattern_matches("\\A:\\d+ 160000 ", fields->pdata[i]))
            strings_addf(found, "the commits of %s", (char *)fields->pdata[i + 1]);
    return fields;
}

bool work_tree_only_copy(Store *store, const ObjectId *start, char **what, GError **error)
{
    g_autoptr(GPtrArray) found = strings_new();
    g_autofree char *branch = ask_git(store, LIST("symbolic-ref", "--quiet", "HEAD"), NULL),
                    *loose = branch && *branch ? g_strdup("")
                                               : ask_git(store,
                                                         LIST("rev-list", "--max-count=1", "HEAD",
                                                              "--not", "--branches"),
                                                         error);
    if (!loose || !add_uncommitted(store, found, error) ||
        !add_moved_submodules(store, start, found, error))
        return false;
    if (*loose)
        strings_addf(found, "the commit %.12s, which is on no branch", loose);
    *what = found->len ? strings_summary(found, MAX_NAMED) : NULL;
    return true;
}

bool work_tree_is_on(Store *store, const char *branch)
{
    g_autofree char *ref = ref_of(branch),
                    *head = ask_git(store, LIST("symbolic-ref", "--quiet", "HEAD"), NULL);
    return g_strcmp0(head, ref) == 0;
}

static bool stage(Store *store, const GPtrArray *skipped, GError **error)
{
    g_autoptr(GString) paths = g_string_new_len(".", sizeof ".");
    EACH (const Skip, skip, skipped)
        g_string_append_printf(paths, ":(exclude,literal)%s%c", skip->path, 0);
    const GitCall call = { .args = LIST("add", "--all", "--pathspec-from-file=-",
                                        "--pathspec-file-nul"),
                           .input = paths,
                           .takes_locks = true };
    return succeeds(store, &call, error);
}

/* The branch takes up the commits that were made away from it, with their authors. */
static bool return_to(Store *store, const char *branch, GError **error)
{
    g_autofree char *ref = ref_of(branch), *user = checked_out_in(store, ref);
    ObjectId tip, head;
    if (!branch_tip(store, branch, &tip, error) || !store_head(store, &head, error))
        return false;
    if (!user || *user)
        return failure(error, "%s is checked out in %s; switch that to another branch", branch,
                       user ? user : "another work tree");
    if (*tip.hex && !store_is_ancestor(store, &tip, &head))
        return failure(
            error,
            "its work tree has left %s for another history; check that branch out there, and commit what belongs on it",
            branch);
    const GitCall advance = { .args = LIST("update-ref", ref, head.hex, tip.hex) },
                  attach = { .args = LIST("symbolic-ref", "HEAD", ref), .takes_locks = true };
    return succeeds(store, &advance, error) && succeeds(store, &attach, error);
}

bool work_tree_commit(Store *store, const char *branch, const GPtrArray *skipped,
                      const char *message, GError **error)
{
    if ((!work_tree_is_on(store, branch) && !return_to(store, branch, error)) ||
        !stage(store, skipped, error))
        return false;
    g_autofree char *staged =
        ask_git(store, LIST("diff-index", "--cached", "--name-only", "HEAD", "--"), error);
    g_autoptr(GString) text = g_string_new(message);
    const GitCall commit = { .args = LIST("commit", "--quiet", "--cleanup=whitespace", "--file=-"),
                             .input = text,
                             .takes_locks = true,
                             .runs_hooks = true };
    return staged && (!*staged || succeeds(store, &commit, error));
}
