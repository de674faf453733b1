/* Gathers from the record what a judge is shown, and keeps secrets out of it. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

/* The iteration's checks and reruns, what the baseline gave earlier, then the agent's own runs. */
static GPtrArray *gather_runs(Ledger *ledger, const Goal *goal, int n)
{
    GPtrArray *runs = runs_new();
    g_autoptr(Iteration) iteration = ledger_iteration(ledger, goal->id, n, DETAIL_FULL);
    for (guint i = 0; iteration && i < iteration->runs->len;) {
        const Run *run = iteration->runs->pdata[i];
        if (run->role == RUN_GATE || run->role == RUN_DETECTED)
            g_ptr_array_add(runs, g_ptr_array_steal_index(iteration->runs, i));
        else
            i++;
    }
    g_autoptr(GPtrArray) baseline = ledger_baseline_runs(ledger, goal);
    for (guint i = baseline->len; i--;)
        if (((Run *)baseline->pdata[i])->iteration < n)
            g_ptr_array_add(runs, g_ptr_array_steal_index(baseline, i));
    g_ptr_array_extend_and_steal(runs, ledger_recent_runs(ledger, goal->id, n));
    return runs;
}

ClaimRecord *claim_record_load(Workspace *workspace, Goal *goal, int n, GPtrArray *changes,
                               GError **error)
{
    Ledger *ledger = workspace->ledger;
    const Masker *masker = workspace_masker(workspace);
    g_autoptr(ClaimRecord) record = g_new(ClaimRecord, 1);
    *record = (ClaimRecord){
        .goal = goal_ref(goal),
        .objective = masker_apply(masker, goal->spec.objective),
        .iteration = ledger_iteration(ledger, goal->id, n, DETAIL_FULL),
        .messages = ledger_messages(ledger, goal->id, n),
        .runs = gather_runs(ledger, goal, n),
        .earlier = ledger_verdict_before(ledger, goal->id, n),
    };
    if (!ledger_ok(ledger, error))
        return NULL;
    const Iteration *iteration = record->iteration;
    if (!iteration || !iteration->claim || iteration->claim->kind == CLAIM_WAIT) {
        failure(error,
                "g%d:%d has no claim to judge; `goalctl history g%d` shows which iterations have",
                goal->id, n, goal->id);
        return NULL;
    }
    record->changes = changes ? g_ptr_array_ref(changes)
                              : diff_trees(workspace->store, &iteration->base, &iteration->tree,
                                           DIFF_PATCHES, error);
    if (!record->changes)
        return NULL;
    diff_hide_secrets(workspace->store, record->changes, masker);
    EACH (Run, run, record->runs)
        masker_rewrite(masker, &run->command);
    return g_steal_pointer(&record);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *claim_record_fingerprint(const ClaimRecord *record)
{
    const Iteration *iteration = record->iteration;
    g_autoptr(GPtrArray) facts = strings_new();
    EACH (const Run, run, record->runs)
        if (run->view != VIEW_BASELINE)
            strings_addf(facts, "%d %d %d %d %d %d %d %d %s", run->role, run->view, run->exit,
                         run->timed_out, run->counts.passed, run->counts.failed,
                         run->counts.skipped, object_id_equal(&run->tree, &iteration->tree),
                         run->command);
    g_ptr_array_sort(facts, by_text);
    strings_addf(facts, "%d %s %u %s", iteration->claim->kind, iteration->tree.hex,
                 record->messages->len, iteration->report ? iteration->report : "");
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    EACH (const char, fact, facts)
        g_checksum_update(digest, (const guchar *)fact, (gssize)strlen(fact) + 1);
    return g_strdup(g_checksum_get_string(digest));
}
