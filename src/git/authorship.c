/* Which of the remote's commits were made here. Anybody can write any name and date into a commit,
 * so this goes by the reflogs first, and by content for the copies that a forge makes when it
 * merges. A name can only keep a commit in the diff. */
#include "upstream.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_NAMED 5

/* An entry of a reflog. */
typedef struct {
    char *ref, *id, *message;
    bool is_recent; /* since the outset */
    Millis time;
} Move;

static void move_free(void *data)
{
    Move *move = data;
    g_free(move->ref);
    g_free(move->id);
    g_free(move->message);
    g_free(move);
}

/* Of every ref, and of each work tree's HEAD; newest first. */
static GPtrArray *read_moves(Store *store, const Outset *outset, GError **error)
{
    const GitCall call = { .args = LIST("log", "-z", "--walk-reflogs", "--no-show-signature",
                                        "--date=unix", "--format=%gD %H %gs", "--all", "--"),
                           .work_trees = WORK_TREES_READ };
    g_autoptr(GPtrArray) records = list_git(store, &call, error);
    if (!records)
        return NULL;
    GPtrArray *moves = g_ptr_array_new_with_free_func(move_free);
    EACH (const char, record, records) {
        g_auto(GStrv) fields = g_strsplit(record, " ", 3);
        const char *date = strstr(fields[0], "@{");
        if (!date || g_strv_length(fields) < 3)
            continue;
        Millis time = CLAMP(g_ascii_strtoll(date + 2, NULL, 10), 0, G_MAXUINT32) * SECOND;
        Move *move = g_new(Move, 1);
        *move = (Move){ g_strndup(fields[0], (size_t)(date - fields[0])), g_strdup(fields[1]),
                        g_strdup(fields[2]), outset_precedes(outset, time), time };
        g_ptr_array_add(moves, move);
    }
    return moves;
}

/* HEAD's reflog holds the outset's commit, or begins by leaving it. */
static bool reaches_outset(Store *store, const GPtrArray *moves, const Outset *outset)
{
    guint count = 0;
    EACH (const Move, move, moves) {
        if (!g_str_equal(move->ref, "HEAD"))
            continue;
        if (g_str_equal(move->id, outset->head.hex))
            return true;
        count++;
    }
    g_autofree char *first = g_strdup_printf("HEAD@{%u}", count);
    g_autofree char *id = ask_git(store, LIST("rev-parse", "--quiet", "--verify", first), NULL);
    return count && g_strcmp0(id, outset->head.hex) == 0;
}

static bool makes_a_commit(const Move *move)
{
    return move->is_recent &&
           pattern_matches("\\A(?:(?:commit|cherry-pick|revert|am)\\b"
                           "|[^:]*\\((?:pick|reword|edit|squash|fixup|continue|merge)\\):)"
                           "(?!: fast-forward\\z)|: Merge made by",
                           move->message);
}

static bool is_fetch(const Move *move)
{
    return pattern_matches("\\A(?:fetch|pull|clone)\\b", move->message);
}

/* Whatever got onto any branch of a remote from here, and had not been fetched before. That
 * outlasts the reflogs of a local branch or work tree that was removed. */
static bool add_pushed(GHashTable *made, Store *store, const Outset *outset, const GPtrArray *moves,
                       GError **error)
{
    g_autoptr(GPtrArray) remote = g_ptr_array_new();
    EACH (Move, move, moves)
        if (move->is_recent && g_str_has_prefix(move->ref, "refs/remotes/"))
            g_ptr_array_add(remote, move);
    for (guint i = 0; i < remote->len; i++) {
        const Move *push = remote->pdata[i];
        bool is_default = g_hash_table_contains(outset->remote_tips, push->ref);
        if (is_default ? is_fetch(push) : !strstr(push->message, "by push"))
            continue;
        g_autoptr(GString) revisions = g_string_new(NULL);
        g_string_printf(revisions, "%s\n", push->id);
        append_known_commits(revisions, outset);
        for (guint k = 0; k < remote->len; k++) {
            const Move *other = remote->pdata[k];
            bool is_earlier =
                g_str_equal(other->ref, push->ref) ? k > i : other->time <= push->time;
            if (is_earlier && is_fetch(other) &&
                g_hash_table_contains(outset->remote_tips, other->ref))
                g_string_append_printf(revisions, "^%s\n", other->id);
        }
        g_autoptr(GHashTable) pushed = commits_reached(store, revisions, error);
        if (!pushed)
            return false;
        EACH_PAIR (id, same, pushed)
            g_hash_table_add(made, g_strdup(id));
    }
    return true;
}

/* The set of lines that the `commits` (one a line) add or remove, each with its file. */
static GHashTable *edits_of(Store *store, const GString *commits, GError **error)
{
    const GitCall call = { .args = LIST("diff-tree", "--stdin", "-p", "-U0", "--no-commit-id"),
                           .input = commits };
    g_autoptr(GString) patch = run_git(store, &call, error);
    if (!patch)
        return NULL;
    g_autoptr(GPtrArray) lines = strings_split(patch->str, patch->len, '\n');
    GHashTable *edits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *file = "", *blobs = "";
    bool is_in_hunk = false;
    EACH (const char, line, lines) {
        if (g_str_has_prefix(line, "diff ")) {
            file = line;
            is_in_hunk = false;
        } else if (g_str_has_prefix(line, "index ")) {
            blobs = line;
        } else if (g_str_has_prefix(line, "Binary ")) {
            g_hash_table_add(edits, g_strconcat(file, "\n", blobs, NULL));
        } else if (*line == '@') {
            is_in_hunk = true;
        } else if (is_in_hunk && strchr("+-", *line) && line[strspn(line, "+- \t\r()[]{};,")]) {
            g_hash_table_add(edits, g_strconcat(file, "\n", line, NULL));
        }
    }
    return edits;
}

static bool mostly_overlap(GHashTable *a, GHashTable *b)
{
    guint shared = 0;
    EACH_PAIR (edit, same, a)
        shared += g_hash_table_contains(b, edit) ? 1 : 0;
    return shared > MIN(g_hash_table_size(a), g_hash_table_size(b)) / 2;
}

static void add_doubt(GString *doubt, const char *text, const GPtrArray *lines)
{
    g_autofree char *names = strings_summary(lines, MAX_NAMED);
    if (lines->len)
        g_string_append_printf(doubt, "%s: %s.\n", text, names);
}

/* A squash or a rebase on the server gives our work a new id, and another committer. */
static bool mark_copies(GPtrArray *arrivals, Store *store, const Outset *outset,
                        const GString *made_here, GString *doubt, GError **error)
{
    g_autoptr(GHashTable) ours = NULL;
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    EACH (Arrival, arrival, arrivals) {
        if (arrival->is_ours || !arrival->is_new || !outset_precedes(outset, arrival->time))
            continue;
        if (!ours && !(ours = edits_of(store, made_here, error)))
            return false;
        g_autoptr(GString) commit = g_string_append_c(g_string_new(arrival->id), '\n');
        g_autoptr(GHashTable) theirs = edits_of(store, commit, error);
        if (!theirs)
            return false;
        if ((arrival->is_ours = mostly_overlap(theirs, ours)))
            g_ptr_array_add(copies, arrival->line);
    }
    add_doubt(
        doubt,
        "These commits came from upstream, but repeat work that was committed here during the goal, so they count as the agent's",
        copies);
    return true;
}

/* "" if git knows of none. */
static char *own_address(Store *store)
{
    g_autofree char *identity = ask_git(store, LIST("var", "GIT_COMMITTER_IDENT"), NULL);
    char *address = identity ? pattern_capture("<(.*)>", identity) : NULL;
    return address ? address : g_strdup("");
}

/* A forge's copy keeps only the author, who decides if the original can no longer be looked for. */
static void mark_namesakes(GPtrArray *arrivals, const Store *store, const Outset *outset,
                           const char *address, GString *doubt)
{
    bool goes_by_author = unreachable_commits_may_be_gone(store, outset);
    g_autoptr(GPtrArray) namesakes = g_ptr_array_new();
    EACH (Arrival, arrival, arrivals) {
        if (arrival->is_ours || !arrival->is_new || !outset_precedes(outset, arrival->time))
            continue;
        arrival->is_ours = g_str_equal(arrival->committer, address) ||
                           (goes_by_author && g_str_equal(arrival->author, address));
        if (arrival->is_ours)
            g_ptr_array_add(namesakes, arrival->line);
    }
    add_doubt(
        doubt,
        "These commits came from upstream, but were made during the goal under this repository's own identity, so they may be the agent's, and stay in the diff",
        namesakes);
}

bool arrivals_attribute(GPtrArray *arrivals, Store *store, const Outset *outset, GString *doubt,
                        GError **error)
{
    g_autoptr(GPtrArray) moves = read_moves(store, outset, error), unknown = g_ptr_array_new();
    if (!moves)
        return false;
    if (!reaches_outset(store, moves, outset)) {
        EACH (Arrival, arrival, arrivals)
            if ((arrival->is_ours = arrival->is_new))
                g_ptr_array_add(unknown, arrival->line);
        add_doubt(
            doubt,
            "The reflog does not go back to the start of the goal, so these commits, which may be upstream's or the agent's, stay in the diff",
            unknown);
        return true;
    }
    g_autoptr(GHashTable) made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const Move, move, moves)
        if (makes_a_commit(move) && !g_str_equal(move->id, outset->head.hex))
            g_hash_table_add(made, g_strdup(move->id));
    g_autofree char *address = own_address(store);
    if (!add_pushed(made, store, outset, moves, error) ||
        !unreachable_commits_add(made, store, outset, address, error))
        return false;
    EACH (Arrival, arrival, arrivals)
        arrival->is_ours = arrival->is_new && g_hash_table_contains(made, arrival->id);
    g_autoptr(GString) made_here = g_string_new(NULL);
    EACH_PAIR (id, same, made)
        g_string_append_printf(made_here, "%s\n", (const char *)id);
    if (made_here->len && !mark_copies(arrivals, store, outset, made_here, doubt, error))
        return false;
    mark_namesakes(arrivals, store, outset, address, doubt);
    return true;
}
