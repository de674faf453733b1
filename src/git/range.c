/* A branch's own commits: those since it parted from its base. */
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"
#include "store.h"

#include <string.h>

#define MAX_BOTS_MESSAGE KIB

/* "origin", unless there are only others. */
static char *usual_remote(Store *store, GError **error)
{
    g_autoptr(GPtrArray) remotes = lines_of_git(store, LIST("remote"), error);
    if (!remotes)
        return NULL;
    return g_strdup(!remotes->len || strings_contain(remotes, "origin") ? "origin"
                                                                        : remotes->pdata[0]);
}

static bool has_ref(Store *store, const char *ref)
{
    g_autofree char *id = ask_git(store, LIST("rev-parse", "--quiet", "--verify", ref), NULL);
    return id && *id;
}

char *store_default_base(Store *store, GError **error)
{
    g_autofree char *remote = usual_remote(store, error);
    if (!remote)
        return NULL;
    g_autoptr(GPtrArray) refs = strings_new();
    for (const char *const *name = LIST("HEAD", "main", "master"); *name; name++)
        strings_addf(refs, "refs/remotes/%s/%s", remote, *name);
    strings_addf(refs, "refs/heads/main");
    strings_addf(refs, "refs/heads/master");
    EACH (const char, ref, refs) {
        g_autofree char *name =
            ask_git(store, LIST("rev-parse", "--quiet", "--verify", "--abbrev-ref", ref), NULL);
        if (name && *name)
            return g_steal_pointer(&name);
    }
    failure(error, "no remote has a default branch here, and there is no main or master; name the "
                   "base with --base REV");
    return NULL;
}

/* NULL if the remote cannot be reached, or does not tell. */
static char *ask_default_branch(Store *store, const char *remote)
{
    g_autofree char *url = ask_git(store, LIST("remote", "get-url", "--", remote), NULL);
    const GitCall call = { .args = LIST("ls-remote", "--symref", "--", remote, "HEAD"),
                           .env = LIST("GIT_TERMINAL_PROMPT=0"),
                           .is_transport = true };
    g_autoptr(GString) out = url ? run_git(store, &call, NULL) : NULL;
    return out ? pattern_capture("^ref: refs/heads/(\\S+)\\tHEAD$", out->str) : NULL;
}

char *store_seek_default_base(Store *store, GError **error)
{
    g_autofree char *remote = usual_remote(store, error);
    if (!remote)
        return NULL;
    g_autofree char *pointer = g_strdup_printf("refs/remotes/%s/HEAD", remote);
    g_autofree char *guess = store_default_base(store, NULL),
                    *branch = ask_git(store, LIST("symbolic-ref", "--quiet", "HEAD"), NULL);
    /* On somebody's own branch, main or master is right often enough to spare them the network. */
    bool is_settled = has_ref(store, pointer) || (guess && branch && *branch);
    g_autofree char *theirs = is_settled ? NULL : ask_default_branch(store, remote);
    if (!theirs)
        return store_default_base(store, error);
    g_autofree char *ref = g_strdup_printf("refs/remotes/%s/%s", remote, theirs);
    if (has_ref(store, ref))
        return g_strdup_printf("%s/%s", remote, theirs);
    g_autofree char *refspec = g_strconcat(theirs, ":", ref, NULL),
                    *word = text_shell_word(refspec);
    failure(error, "this clone lacks %s's default branch, '%s'; run `git fetch%s %s %s`", remote,
            theirs, store_is_shallow(store) ? " --unshallow" : "", remote, word);
    return NULL;
}

bool store_obtain(Store *store, const Commit *commit, GError **error)
{
    g_autoptr(git_repository) repository = repository_open(store->place);
    if (!repository)
        return failure(error, "no commit can be a baseline here: libgit2 cannot open this "
                              "repository (one that uses SHA-256, for instance)");
    g_autofree char *promisor = ask_git(
        store,
        LIST("config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$"),
        error);
    if (!promisor || !*promisor)
        return promisor;
    /* The checkout has brought HEAD's files, and a diff fetches the rest in one go. */
    const GitCall call = { .args = LIST("diff-tree", "-r", "--shortstat", commit->id.hex, "HEAD"),
                           .is_transport = true };
    g_autoptr(GString) out = run_git(store, &call, error);
    return out;
}

bool store_merge_base(Store *store, const char *base, const char *head, Commit *found,
                      GError **error)
{
    Commit theirs, ours;
    if (!store_resolve(store, base, &theirs, error) || !store_resolve(store, head, &ours, error))
        return false;
    g_autofree char *hex = ask_git(store, LIST("merge-base", theirs.id.hex, ours.id.hex), error);
    if (!hex)
        return false;
    if (*hex)
        return store_resolve(store, hex, found, error);
    if (store_is_shallow(store))
        return failure(error,
                       "this shallow clone lacks the commit at which '%s' and '%s' parted; run "
                       "`git fetch --unshallow`",
                       base, head);
    return failure(error, "'%s' and '%s' have unrelated histories, so there is no merge base", base,
                   head);
}

/* `commit` is the author's line, and then the message. */
static bool is_by_a_bot(const char *commit)
{
    return pattern_matches(
        "(?i)(?:\\A|^Signed-off-by:).*(?:\\[bot\\]|\\b(?:bot|dependabot|renovate(?:bot)?|github-actions)\\b)",
        commit);
}

/* What a bot pastes below its subject is another project's release notes, and no requirement. */
static void append_message(GString *text, const char *message, bool is_bots)
{
    if (!is_bots || strlen(message) <= MAX_BOTS_MESSAGE) {
        g_string_append(text, message);
        return;
    }
    g_string_append_len(text, message,
                        (gssize)MIN(strcspn(message, "\r\n"), text_fit(message, MAX_BOTS_MESSAGE)));
    g_string_append(text, "\n\n[The rest of this bot's message is left out.]");
}

char *store_messages(Store *store, const ObjectId *since, const ObjectId *until, GError **error)
{
    const GitCall call = { .args =
                               LIST("log", "-z", "--reverse", "--no-merges", "--no-show-signature",
                                    "--encoding=UTF-8", "--format=%an <%ae>%n%B", until->hex,
                                    "--not", since->hex, "--") };
    g_autoptr(GPtrArray) commits = list_git(store, &call, error);
    if (!commits)
        return NULL;
    GString *text = g_string_new(NULL);
    EACH (const char, commit, commits) {
        g_autofree char *message = text_trim(commit + strcspn(commit, "\n"));
        if (*message && text->len)
            g_string_append(text, "\n\n");
        append_message(text, message, is_by_a_bot(commit));
    }
    return g_string_free(text, false);
}

static void log_entry_free(void *data)
{
    LogEntry *entry = data;
    g_free(entry->subject);
    g_free(entry);
}

GPtrArray *store_first_parents(Store *store, const ObjectId *since, const ObjectId *until, int max,
                               GError **error)
{
    g_autofree char *limit = g_strdup_printf("--max-count=%d", max);
    g_autofree char *excluded = *since->hex ? g_strconcat("^", since->hex, NULL) : NULL;
    g_autoptr(GPtrArray) lines =
        lines_of_git(store,
                     LIST("rev-list", "--first-parent", "--reverse", "--format=%H %T %s", limit,
                          until->hex, excluded),
                     error);
    if (!lines)
        return NULL;
    GPtrArray *entries = g_ptr_array_new_with_free_func(log_entry_free);
    for (guint i = 1; i < lines->len; i += 2) { /* each comes after a line with the commit's id */
        g_auto(GStrv) fields = g_strsplit(lines->pdata[i], " ", 3);
        LogEntry *entry = g_new(LogEntry, 1);
        *entry = (LogEntry){ { object_id(fields[0]), object_id(fields[1]) }, g_strdup(fields[2]) };
        g_ptr_array_add(entries, entry);
    }
    return entries;
}

char *store_uncommitted(Store *store)
{
    const GitCall call = { .args = LIST("status", "--porcelain", "-z", "--no-renames") };
    g_autoptr(GPtrArray) entries = list_git(store, &call, NULL), paths = strings_new();
    for (guint i = 0; entries && i < entries->len; i++)
        strings_addf(paths, "%s", (char *)entries->pdata[i] + sizeof "XY");
    return paths->len ? strings_summary(paths, 5) : NULL;
}

GString *nested_repository_edits(const Store *store, const char *dir)
{
    const GitCall call = { .args = LIST("diff-index", "--patch", "--full-index", "--submodule=diff",
                                        "--ignore-submodules=untracked", "HEAD", "--"),
                           .dir = dir };
    return run_git(store, &call, NULL);
}
