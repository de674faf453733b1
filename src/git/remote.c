/* Sharing notes. git does the transport, so that the user's credentials and proxies work. */
#include "notes.h"

#include "goalctl/git/commits.h"
#include "goalctl/git/notes.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Store *store;
    const char *remote;
    ObjectId theirs, ours; /* after the merge */
    bool has_fetched_news;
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

static bool try_to_push(void *data, GError **error)
{
    Exchange *exchange = data;
    g_auto(Notes) ours = { 0 };
    if (!try_to_fetch(exchange, error) ||
        !exchange->before_push->run(exchange->before_push->data, error) ||
        !notes_open(&ours, exchange->store, NOTES_REF, error))
        return false;
    exchange->ours = ours.tip;
    if (object_id_equal(&exchange->ours, &exchange->theirs))
        return true;
    g_autofree char *refspec = g_strconcat(exchange->ours.hex, ":" NOTES_REF, NULL);
    g_autoptr(GString) out =
        transport(exchange,
                  LIST("push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--",
                       exchange->remote, refspec),
                  error);
    return out;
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
                GError **error)
{
    Exchange exchange = { .store = store, .remote = remote, .before_push = before_push };
    if (!notes_available(store, error) || !notes_retry(try_to_push, &exchange, error))
        return false;
    *result = !*exchange.ours.hex                                 ? SYNC_NO_NOTES
              : object_id_equal(&exchange.ours, &exchange.theirs) ? SYNC_UP_TO_DATE
                                                                  : SYNC_UPDATED;
    return true;
}
