/* Finding the commits that came from upstream, and carrying their changes into a baseline. */
#include "upstream.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_LISTED 200
#define MAX_NAMED 10
#define HEADS "HEAD\nMERGE_HEAD\n"

GHashTable *store_remote_tips(Store *store)
{
    GHashTable *tips = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const GitCall call = {
        .args = LIST("for-each-ref", "--format=%(refname) %(objectname) %(symref)",
                     "refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master")
    };
    g_autoptr(GString) out = store->place->git_dir ? run_git(store, &call, NULL) : NULL;
    if (!out)
        return tips;
    g_autoptr(GPtrArray) lines = strings_split(out->str, out->len, '\n'), remotes = strings_new(),
                         others = strings_new();
    /* They come sorted, so a remote's first line is its best. */
    EACH (const char, line, lines) {
        g_auto(GStrv) fields = g_strsplit(line, " ", 3);
        g_autofree char *remote = g_path_get_dirname(fields[0]);
        const char *ref = *fields[2] ? fields[2] : fields[0];
        if (strings_contain(remotes, remote))
            continue;
        if (!g_strv_contains(LIST("refs/remotes/origin", "refs/remotes/upstream"), remote))
            g_ptr_array_add(others, g_strdup(ref));
        g_hash_table_insert(tips, g_strdup(ref), g_strdup(fields[1]));
        g_ptr_array_add(remotes, g_steal_pointer(&remote));
    }
    EACH (const char, ref, others)
        if (remotes->len > 1)
            g_hash_table_remove(tips, ref);
    return tips;
}

static void arrival_free(void *data)
{
    Arrival *arrival = data;
    g_free(arrival->id);
    g_strfreev(arrival->parents);
    g_free(arrival->author);
    g_free(arrival->committer);
    g_free(arrival->line);
    g_free(arrival);
}

/* Parents come before their children. */
static GPtrArray *find_arrivals(Store *store, const Outset *outset, GError **error)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func(arrival_free);
    g_autoptr(GString) gained = g_string_new(HEADS), unknown = g_string_new(HEADS);
    g_string_append_printf(gained, "^%s\n", outset->head.hex);
    g_autoptr(GPtrArray) records =
        list_commits(store, "--format=%H%n%P%n%ct%n%ae%n%ce%n%h %s", gained, error);
    if (!records || !records->len)
        return records ? g_steal_pointer(&arrivals) : NULL;
    append_known_commits(unknown, outset);
    EACH_PAIR (ref, tip, outset->remote_tips)
        g_string_append_printf(gained, "^%s\n", (const char *)ref);
    g_autoptr(GHashTable) local = commits_reached(store, gained, error),
                          new = local ? commits_reached(store, unknown, error) : NULL;
    if (!new)
        return NULL;
    EACH (const char, record, records) {
        g_auto(GStrv) fields = g_strsplit(record, "\n", 6);
        if (g_strv_length(fields) < 6 || g_hash_table_contains(local, fields[0]))
            continue;
        Arrival *arrival = g_new(Arrival, 1);
        *arrival =
            (Arrival){ .id = g_strdup(fields[0]),
                       .parents = g_strsplit(fields[1], " ", -1),
                       .time = CLAMP(g_ascii_strtoll(fields[2], NULL, 10), 0, G_MAXUINT32) * SECOND,
                       .author = g_strdup(fields[3]),
                       .committer = g_strdup(fields[4]),
                       .line = text_summary(fields[5], 200),
                       .is_new = g_hash_table_contains(new, fields[0]) };
        g_ptr_array_add(arrivals, arrival);
    }
    return g_steal_pointer(&arrivals);
}

/* The arrivals that are ours, or that were made on top of one that is. */
static GHashTable *mixed_with_ours(const GPtrArray *arrivals)
{
    GHashTable *mixed = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const Arrival, arrival, arrivals) {
        bool is_mixed = arrival->is_ours;
        for (char **parent = arrival->parents; *parent; parent++)
            is_mixed |= g_hash_table_contains(mixed, *parent);
        if (is_mixed)
            g_hash_table_add(mixed, arrival->id);
    }
    return mixed;
}

/* History that holds nothing of ours is merged at once, with what its own merges resolved. */
static bool merge_unmixed(ObjectId *tree, Store *store, const Outset *outset,
                          const GPtrArray *arrivals, GHashTable *mixed, GPtrArray *clashes,
                          GError **error)
{
    g_autoptr(GHashTable) parents = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const Arrival, arrival, arrivals)
        for (char **parent = arrival->parents; *parent; parent++)
            if (!g_hash_table_contains(mixed, arrival->id))
                g_hash_table_add(parents, *parent);
    g_autoptr(GPtrArray) args = strings_new();
    strings_addf(args, "merge-base");
    strings_addf(args, "%s", outset->head.hex);
    g_ptr_array_add(args, NULL);
    EACH (const Arrival, tip, arrivals) {
        if (g_hash_table_contains(mixed, tip->id) || g_hash_table_contains(parents, tip->id))
            continue;
        /* git compares the first commit with a merge of all the others. */
        g_ptr_array_insert(args, 1, g_strdup(tip->id));
        g_autofree char *ancestor = ask_git(store, (const char *const *)args->pdata, error);
        if (ancestor && !*ancestor)
            return failure(error, "it shares no commit with the baseline's history");
        if (!ancestor || !tree_cherry_pick(tree, store, ancestor, tip->id, clashes, error))
            return false;
    }
    return true;
}

static bool follow(UpstreamWork *work, Store *store, const Outset *outset, GError **error)
{
    g_autoptr(GPtrArray) arrivals = find_arrivals(store, outset, error), clashes = strings_new();
    if (!arrivals || !arrivals->len)
        return arrivals;
    if (!arrivals_attribute(arrivals, store, outset, work->doubt, error))
        return false;
    g_autoptr(GHashTable) mixed = mixed_with_ours(arrivals);
    ObjectId tree = outset->tree;
    if (!merge_unmixed(&tree, store, outset, arrivals, mixed, clashes, error))
        return false;
    EACH (const Arrival, arrival, arrivals)
        if (!arrival->is_ours && g_hash_table_contains(mixed, arrival->id) &&
            !arrival->parents[1] &&
            !tree_cherry_pick(&tree, store, arrival->parents[0], arrival->id, clashes, error))
            return false;
    work->tree = tree;

    guint count = 0;
    for (guint i = arrivals->len; i--;) {
        const Arrival *arrival = arrivals->pdata[i];
        if (!arrival->is_ours && ++count <= MAX_LISTED)
            g_string_append_printf(work->commits, "%s\n", arrival->line);
    }
    if (count > MAX_LISTED)
        g_string_append_printf(work->commits, "and %u more\n", count - MAX_LISTED);
    g_autofree char *names = strings_summary(clashes, MAX_NAMED);
    if (clashes->len)
        g_string_append_printf(
            work->doubt,
            "Upstream's edits overlap those made here, so the diff may show some of them as the agent's, in: %s.\n",
            names);
    return true;
}

UpstreamWork upstream_work_find(Store *store, const Outset *outset)
{
    UpstreamWork work = { outset->tree, g_string_new(NULL), g_string_new(NULL) };
    g_autoptr(GError) problem = NULL;
    if (*outset->head.hex && g_hash_table_size(outset->remote_tips) &&
        !follow(&work, store, outset, &problem)) {
        g_autofree char *cause = text_summary(problem->message, 300);
        g_string_printf(
            work.doubt,
            "Upstream's work could not be told from the agent's, so the diff may hold both: %s.\n",
            cause);
    }
    return work;
}

void upstream_work_clear(UpstreamWork *work)
{
    g_string_free(work->commits, true);
    g_string_free(work->doubt, true);
}
