/* Sharing notes. git does the transport, so that the user's credentials and proxies work. */
#include "notes.h"
#include "upstream.h"

#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"
#include "goalctl/git/notes.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Store *store;
    const char *remote;
    ObjectId theirs, ours; /* after the merge */
    bool has_fetched_news;
    int withheld;
    const BeforePush *before_push;
} Exchange;

char *notes_default_remote(Store *store)
{
    g_autofree char *branch = ask_git(store, LIST("symbolic-ref", "--quiet", "HEAD"), NULL);
    g_autofree char *remote =
        branch && *branch
            ? ask_git(store, LIST("for-each-ref", "--format=%(push:remotename)", branch), NULL)
            : NULL;
    return g_strdup(remote && *remote && !g_str_equal(remote, ".") ? remote : "origin");
}

static GString *transport(const Exchange *exchange, const char *const *args, GError **error)
{
    /* notes_retry reads git's messages. */
    return run_git(exchange->store,
                   &(GitCall){ .args = args, .env = LIST("LC_ALL=C"), .is_transport = true },
                   error);
}

static bool replay_note(const git_oid *commit, const char *note, void *merged, GError **error)
{
    g_autoptr(GPtrArray) paragraphs = note_paragraphs(note);
    int added = 0;
    return notes_extend(merged, commit, paragraphs, &added, error);
}

/* Where the two have diverged, our paragraphs are added again on top of theirs. */
static bool merge(Exchange *exchange, const char *incoming, GError **error)
{
    Store *store = exchange->store;
    g_auto(Notes) ours = { 0 }, merged = { 0 };
    if (!notes_open(&ours, store, NOTES_REF, error) || !notes_open(&merged, store, incoming, error))
        return false;
    exchange->theirs = merged.tip;
    if (!*merged.tip.hex || (*ours.tip.hex && store_is_ancestor(store, &merged.tip, &ours.tip)))
        merged.tip = ours.tip;
    else if (*ours.tip.hex && !store_is_ancestor(store, &ours.tip, &merged.tip) &&
             !notes_each(&ours, replay_note, &merged, error))
        return false;
    exchange->ours = merged.tip;
    exchange->has_fetched_news = !object_id_equal(&merged.tip, &ours.tip);
    return notes_publish(&merged, &ours.tip, error);
}

static bool try_to_fetch(void *data, GError **error)
{
    Exchange *exchange = data;
    g_autofree char *incoming = g_strdup_printf("refs/goal/incoming-%d", (int)getpid());
    g_autofree char *refspec = g_strconcat("+" NOTES_REF ":", incoming, NULL);
    g_autoptr(GError) problem = NULL;
    g_autoptr(GString) out =
        transport(exchange,
                  LIST("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc",
                       "--no-recurse-submodules", "--refmap=", "--", exchange->remote, refspec),
                  &problem);
    if (!out && !strstr(problem->message, "couldn't find remote ref"))
        return failure(error, "%s", problem->message);
    bool ok = merge(exchange, incoming, error);
    g_free(ask_git(exchange->store, LIST("update-ref", "-d", incoming), NULL));
    return ok;
}

static bool keep_text(const git_oid *commit, const char *note, void *texts,
                      G_GNUC_UNUSED GError **error)
{
    const ObjectId id = id_from_oid(commit);
    const char *first = g_hash_table_lookup(texts, id.hex); /* it may be named at two depths */
    g_hash_table_insert(texts, g_strdup(id.hex),
                        first ? g_strconcat(first, "\n\n", note, NULL) : g_strdup(note));
    return true;
}

/* From each commit, in hex, to its note. */
static GHashTable *note_texts(const Notes *notes, GError **error)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return notes_each(notes, keep_text, texts, error) ? g_steal_pointer(&texts) : NULL;
}

static void exclude_tips(GString *revisions, const GString *listing)
{
    g_autoptr(GPtrArray) lines = strings_split(listing->str, listing->len, '\n');
    EACH (const char, line, lines)
        g_string_append_printf(revisions, "^%.*s\n", (int)strcspn(line, " \t"), line);
}

/* Those of the `commits`, and their ancestors, that neither HEAD nor the remote is known to have.
 * A tip that has moved on since the last fetch is not here, so the tracking refs count too. */
static GHashTable *unshared_commits(const Exchange *exchange, GHashTable *commits, GError **error)
{
    g_autofree char *tracking = g_strconcat("refs/remotes/", exchange->remote, "/", NULL);
    const GitCall call = { .args = LIST("for-each-ref", tracking) };
    g_autoptr(GString) tips = transport(exchange, LIST("ls-remote", "--", exchange->remote), error),
                       tracked = tips ? run_git(exchange->store, &call, error) : NULL;
    if (!tracked)
        return NULL;
    g_autoptr(GString) revisions = g_string_new("^HEAD\n");
    exclude_tips(revisions, tips);
    exclude_tips(revisions, tracked);
    EACH_PAIR (commit, note, commits)
        g_string_append_printf(revisions, "%s\n", (const char *)commit);
    return commits_reached(exchange->store, revisions, error);
}

/* Makes in the remote's notes, `outgoing`, those of our changes that may leave. Our own commits
 * cannot be pushed, since their history holds every note. */
static bool choose_outgoing(Exchange *exchange, Notes *outgoing, const Notes *local, GError **error)
{
    g_autoptr(GHashTable) theirs = note_texts(outgoing, error),
                          ours = theirs ? note_texts(local, error) : NULL;
    if (!ours)
        return false;
    g_autoptr(GHashTable) unshared = unshared_commits(exchange, ours, error);
    if (!unshared)
        return false;
    EACH_PAIR (hex, text, ours) {
        if (g_strcmp0(text, g_hash_table_lookup(theirs, hex)) == 0)
            continue;
        const ObjectId id = object_id(hex);
        const git_oid oid = oid_from_id(&id);
        g_autoptr(git_commit) commit = NULL;
        if (g_hash_table_contains(unshared, id.hex) ||
            git_commit_lookup(&commit, local->repository, &oid) != 0)
            exchange->withheld++;
        else if (!notes_set(outgoing, &oid, text, error))
            return false;
    }
    EACH_PAIR (hex, text, theirs) {
        const ObjectId id = object_id(hex);
        const git_oid oid = oid_from_id(&id);
        if (!g_hash_table_contains(ours, id.hex) && !notes_set(outgoing, &oid, NULL, error))
            return false;
    }
    return true;
}

static bool try_to_push(void *data, GError **error)
{
    Exchange *exchange = data;
    g_auto(Notes) ours = { 0 }, outgoing = { 0 };
    if (!try_to_fetch(exchange, error) ||
        !exchange->before_push->run(exchange->before_push->data, error) ||
        !notes_open(&ours, exchange->store, NOTES_REF, error) ||
        !notes_open(&outgoing, exchange->store, NOTES_REF, error))
        return false;
    outgoing.tip = exchange->theirs;
    exchange->withheld = 0;
    if (!object_id_equal(&ours.tip, &outgoing.tip) &&
        !choose_outgoing(exchange, &outgoing, &ours, error))
        return false;
    exchange->ours = outgoing.tip;
    if (object_id_equal(&exchange->ours, &exchange->theirs))
        return true;
    g_autofree char *refspec = g_strconcat(exchange->ours.hex, ":" NOTES_REF, NULL);
    g_autoptr(GString) out =
        transport(exchange,
                  LIST("push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--",
                       exchange->remote, refspec),
                  error);
    /* Ours go on from what was pushed, so that a later edit of them is not merged away. */
    return out && notes_each(&ours, replay_note, &outgoing, error) &&
           notes_publish(&outgoing, &ours.tip, error);
}

bool notes_fetch(Store *store, const char *remote, Sync *result, GError **error)
{
    Exchange exchange = { .store = store, .remote = remote };
    if (!notes_available(store, error) || !notes_retry(try_to_fetch, &exchange, error))
        return false;
    *result = !*exchange.theirs.hex       ? SYNC_NO_NOTES
              : exchange.has_fetched_news ? SYNC_UPDATED
                                          : SYNC_UP_TO_DATE;
    return true;
}

bool notes_push(Store *store, const char *remote, const BeforePush *before_push, Sync *result,
                int *withheld, GError **error)
{
    Exchange exchange = { .store = store, .remote = remote, .before_push = before_push };
    if (!notes_available(store, error) || !notes_retry(try_to_push, &exchange, error))
        return false;
    *withheld = exchange.withheld;
    *result = !*exchange.ours.hex                                 ? SYNC_NO_NOTES
              : object_id_equal(&exchange.ours, &exchange.theirs) ? SYNC_UP_TO_DATE
                                                                  : SYNC_UPDATED;
    return true;
}
