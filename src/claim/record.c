/* Gathers from the record what a judge is shown. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/ledger/commands.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/ledger/earlier.h"
#include "goalctl/model/finding.h"

#include <string.h>

static bool holds_run(const GPtrArray *runs, const Run *wanted)
{
    EACH (const Run, run, runs)
        if (run->id == wanted->id)
            return true;
    return false;
}

static guint number_in_show(Ledger *ledger, const Goal *goal, const Run *run)
{
    g_autoptr(Iteration) own = ledger_iteration(ledger, goal->id, run->iteration, DETAIL_BRIEF);
    guint number = 1;
    while (own && number < own->runs->len && ((Run *)own->runs->pdata[number - 1])->id != run->id)
        number++;
    return number;
}

/* The last of each command that the agent ran before it changed anything. */
static GPtrArray *first_looks(Ledger *ledger, const EarlierRuns *earlier, int n)
{
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = earlier->own_baseline->len; i--;) {
        Run *run = earlier->own_baseline->pdata[i];
        if (run->iteration > n || runs_find(runs, run->command, VIEW_SUBMITTED) ||
            runs_find(earlier->baseline, run->command, VIEW_BASELINE))
            continue;
        run->output = ledger_run_output(ledger, run->id);
        g_ptr_array_insert(runs, 0, run);
    }
    return runs;
}

/* All that goalctl ran for this claim, and the earlier runs that still count. */
static GPtrArray *gather_runs(Ledger *ledger, const Goal *goal, const Iteration *iteration)
{
    g_auto(EarlierRuns) earlier = ledger_earlier_runs(ledger, goal, iteration->n);
    g_autoptr(GPtrArray) kept = first_looks(ledger, &earlier, iteration->n);
    g_ptr_array_extend(kept, earlier.baseline, NULL, NULL);
    EACH (Run, run, earlier.recent)
        if (!holds_run(kept, run))
            g_ptr_array_add(kept, run);

    GPtrArray *runs = numbered_runs_new();
    guint number = 0;
    EACH (const Run, run, iteration->runs) {
        number++;
        if (run->role == RUN_GATE || run->role == RUN_DETECTED || holds_run(kept, run))
            numbered_runs_add(runs, run, number);
    }
    EACH (const Run, run, kept)
        if (run->iteration < iteration->n)
            numbered_runs_add(runs, run, number_in_show(ledger, goal, run));
    return runs;
}

static void gather_documents(ClaimRecord *record, Store *store, const GoalSpec *spec)
{
    const Plan *plan = record->plan;
    g_autoptr(GPtrArray) paths =
        documents_named(store, spec, record->additions, plan ? plan->files : NULL);
    EACH (const char, path, paths) {
        bool is_secret = path_holds_secrets(path) || store_is_filtered(store, path);
        g_autofree char *text = is_secret ? NULL : store_text(store, &spec->base_tree, path);
        if (text && !(plan && document_is_in_plan(text, plan->text)))
            documents_add(record->documents, path, g_strdup(text_without_bom(text)));
    }
}

ClaimRecord *claim_record_load(Workspace *workspace, Goal *goal, int n, GPtrArray *changes,
                               GError **error)
{
    Ledger *ledger = workspace->ledger;
    g_autoptr(ClaimRecord) record = g_new(ClaimRecord, 1);
    *record = (ClaimRecord){
        .goal = goal_ref(goal),
        .iteration = ledger_iteration(ledger, goal->id, n, DETAIL_FULL),
        .additions = ledger_additions(ledger, goal->id, n),
        .plan = ledger_plan(ledger, goal->id),
        .documents = documents_new(),
        .commands = ledger_commands(ledger, goal->id, n),
        .earlier = ledger_verdict_before(ledger, goal->id, n),
    };
    const Iteration *iteration = record->iteration;
    if (iteration) {
        record->runs = gather_runs(ledger, goal, iteration);
        EACH (Run, run, iteration->runs)
            if (run->view == VIEW_SUBMITTED && run->role != RUN_OBSERVED)
                run->tests = ledger_run_tests(ledger, run->id);
    }
    if (!ledger_ok(ledger, error))
        return NULL;
    if (!iteration || !iteration->claim || !claim_kind_is_judged(iteration->claim->kind)) {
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
    diff_hide_secrets(workspace->store, record->changes);
    GoalSpec spec = goal->spec;
    spec.base_tree = iteration->base;
    changes_classify(record->changes, &spec, iteration->runs);
    record->is_untested =
        changes_are_untested(record->changes, workspace->store, &spec, &iteration->tree);
    gather_documents(record, workspace->store, &spec);
    return g_steal_pointer(&record);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* It shows nothing that a judge could not see for itself. */
static bool only_looks(const ShellCommand *command)
{
    return pattern_matches(
        "\\A(?:\\s*(?:cd|ls|cat|head|tail|grep|rg|find|sed|wc|pwd|echo|true|sleep"
        "|git (?:status|diff|log|show))(?![^\\s;&|])[^;&|\\n]*+[;&|\\n]*+)++\\z",
        command->text);
}

char *claim_record_fingerprint(const ClaimRecord *record)
{
    const Iteration *iteration = record->iteration;
    g_autoptr(GPtrArray) facts = strings_new();
    EACH (const NumberedRun, numbered, record->runs) {
        const Run *run = numbered->run;
        if (run->view != VIEW_BASELINE)
            strings_addf(facts, "%d %d %d %d %d %d %d %d %s", run->role, run->view, run->exit,
                         run->timed_out, run->counts.passed, run->counts.failed,
                         run->counts.skipped, object_id_equal(&run->tree, &iteration->tree),
                         run->command);
    }
    EACH (const ShellCommand, command, record->commands) {
        g_autofree char *fact = g_strdup_printf("$ %d %s", command->exit, command->text);
        if (!only_looks(command) && !strings_contain(facts, fact))
            g_ptr_array_add(facts, g_steal_pointer(&fact));
    }
    /* These may change while the tree does not, as when a dependency is installed again. */
    EACH (const Finding, finding, iteration->findings)
        if (finding->is_strong)
            strings_addf(facts, "! %d %s", finding->kind, finding->path ? finding->path : "");
    g_ptr_array_sort(facts, by_text);
    EACH (const Addition, addition, record->additions)
        strings_addf(facts, "%d %s %s", addition->kind, addition->options, addition->text);
    strings_addf(facts, "%d %s %s %s", iteration->claim->kind, iteration->base.hex,
                 iteration->tree.hex, iteration->report ? iteration->report : "");
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    EACH (const char, fact, facts)
        g_checksum_update(digest, (const guchar *)fact, (gssize)strlen(fact) + 1);
    return g_strdup(g_checksum_get_string(digest));
}
