/* A branch's own commits: those since it parted from its base. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"

char *store_default_base(Store *store, GError **error)
{
    g_autoptr(GString) out = run_git(store, &(GitCall){ .args = LIST("remote") }, error);
    if (!out)
        return NULL;
    g_autoptr(GPtrArray) remotes = strings_split(out->str, out->len, '\n');
    const char *remote =
        !remotes->len || strings_contain(remotes, "origin") ? "origin" : remotes->pdata[0];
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

char *store_messages(Store *store, const ObjectId *since, const ObjectId *until, GError **error)
{
    const GitCall call = { .args = LIST("log", "-z", "--reverse", "--no-merges",
                                        "--no-show-signature", "--encoding=UTF-8", "--format=%B",
                                        until->hex, "--not", since->hex, "--") };
    g_autoptr(GPtrArray) messages = list_git(store, &call, error);
    if (!messages)
        return NULL;
    GString *text = g_string_new(NULL);
    EACH (char, message, messages)
        if (*g_strstrip(message))
            g_string_append_printf(text, "%s%s", text->len ? "\n\n" : "", message);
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
    const GitCall call = { .args = LIST("rev-list", "--first-parent", "--reverse",
                                        "--format=%H %T %s", limit, until->hex, excluded) };
    g_autoptr(GString) out = run_git(store, &call, error);
    if (!out)
        return NULL;
    g_autoptr(GPtrArray) lines = strings_split(out->str, out->len, '\n');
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
