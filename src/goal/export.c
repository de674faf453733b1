/* From verdicts in the ledger to notes on the commits that have their trees. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/git/notes.h"
#include "goalctl/goal/notes.h"
#include "goalctl/judge.h"
#include "goalctl/model/finding.h"

#define MAX_LINES 50 /* of each kind, in one paragraph */

static void add_masked(GPtrArray *lines, const Masker *masker, const char *kind, const char *text)
{
    g_autofree char *masked = masker_apply(masker, text);
    if (lines->len < MAX_LINES)
        strings_addf(lines, "%s%s%s", kind ? kind : "", kind ? " | " : "", masked);
    else if (lines->len == MAX_LINES)
        strings_addf(lines, "and more");
}

static char *judge_and_model(const Goal *goal, const Verdict *verdict)
{
    bool has_model = verdict->prompt_sha256 && goal->spec.settings.judge_model;
    return has_model ? g_strdup_printf("%s (%s)", verdict->by, goal->spec.settings.judge_model)
                     : g_strdup(verdict->by);
}

static Attestation *attest(Workspace *workspace, const Goal *goal, const Iteration *iteration)
{
    const Masker *masker = workspace_masker(workspace);
    const Verdict *verdict = iteration->verdict;
    Attestation *attestation = attestation_new();
    attestation->outcome = verdict->outcome;
    attestation->time = verdict->time;
    attestation->tree = iteration->tree;
    attestation->id = g_strdup_printf("g%d:%d", goal->id, iteration->n);
    attestation->objective = masker_apply(masker, goal->spec.objective);
    attestation->judge = judge_and_model(goal, verdict);
    attestation->prompt_sha256 = g_strdup(verdict->prompt_sha256);
    EACH (const Requirement, requirement, verdict->requirements)
        add_masked(attestation->requirements, masker, grade_names[requirement->grade],
                   requirement->text);
    EACH (const Run, run, iteration->runs) {
        g_autofree char *result = run_result(run);
        if (run_is_check(run))
            add_masked(attestation->checks, masker, result, run->command);
    }
    EACH (const Finding, finding, iteration->findings) {
        g_autofree char *text = finding_text(finding);
        add_masked(attestation->findings, masker, NULL, text);
    }
    if (!judge_is_model(verdict->by))
        strings_addf(attestation->remarks, "no model read the objective");
    if (iteration->is_shared)
        strings_addf(attestation->remarks, "another goal shared the checkout");
    return attestation;
}

static GPtrArray *attestations_of(Workspace *workspace, const Goal *goal, GError **error)
{
    g_autoptr(GPtrArray) verdicts = ledger_verdicts(workspace->ledger, goal->id),
                         attestations = attestations_new();
    EACH (const Verdict, verdict, verdicts) {
        g_autoptr(Iteration) iteration =
            ledger_iteration(workspace->ledger, goal->id, verdict->iteration, DETAIL_BRIEF);
        if (iteration && iteration->verdict)
            g_ptr_array_add(attestations, attest(workspace, goal, iteration));
    }
    return ledger_ok(workspace->ledger, error) ? g_steal_pointer(&attestations) : NULL;
}

static bool attach(Store *store, const Commit *commit, const GPtrArray *all, bool is_forced,
                   Export *result, GError **error)
{
    g_autoptr(GPtrArray) matching = g_ptr_array_new();
    EACH (Attestation, attestation, all)
        if (object_id_equal(&attestation->tree, &commit->tree))
            g_ptr_array_add(matching, attestation);
    if (!matching->len && is_forced) {
        Attestation *latest = all->pdata[all->len - 1];
        strings_addf(latest->remarks,
                     "attached by hand: this commit's tree differs from the one that was judged");
        g_ptr_array_add(matching, latest);
        result->differs = true;
    }
    int added = 0;
    if (matching->len && !notes_attach(store, &commit->id, matching, &added, error))
        return false;
    if (matching->len && !strings_contain(result->commits, commit->id.hex))
        g_ptr_array_add(result->commits, g_strdup(commit->id.hex));
    result->added += added;
    return true;
}

bool goal_export(Workspace *workspace, const Goal *goal, const char *revision, Export *result,
                 GError **error)
{
    Store *store = workspace->store;
    if (!result->commits)
        result->commits = strings_new();
    g_autoptr(GPtrArray) attestations =
        notes_available(store, error) ? attestations_of(workspace, goal, error) : NULL;
    if (!attestations || !attestations->len)
        return attestations;
    Commit named;
    if (revision)
        return store_resolve(store, revision, &named, error) &&
               attach(store, &named, attestations, true, result, error);
    g_autoptr(GArray) commits = store_commits_since(store, &goal->spec.base_head, error);
    for (guint i = 0; commits && i < commits->len; i++)
        if (!attach(store, &g_array_index(commits, Commit, i), attestations, false, result, error))
            return false;
    return commits;
}

void export_clear(Export *result)
{
    g_clear_pointer(&result->commits, g_ptr_array_unref);
}

char *workspace_uncommitted(Workspace *workspace, const ObjectId *tree)
{
    Commit head;
    if (!store_resolve(workspace->store, "HEAD", &head, NULL))
        return g_strdup("everything, since there is no commit yet");
    g_autoptr(GPtrArray) changes = diff_trees(workspace->store, &head.tree, tree, DIFF_PATHS, NULL);
    return changes && changes->len ? changes_names(changes) : NULL;
}

char *export_on_completion(Workspace *workspace, const Goal *goal)
{
    if (!notes_available(workspace->store, NULL))
        return NULL;
    g_autofree char *uncommitted = workspace_uncommitted(workspace, &goal->tree);
    if (uncommitted)
        return g_strdup_printf("Not yet committed: %s. After committing, `goalctl notes export` "
                               "puts the verdict on that commit.",
                               uncommitted);
    g_auto(Export) result = { 0 };
    g_autoptr(GError) problem = NULL;
    if (!goal_export(workspace, goal, NULL, &result, &problem))
        return g_strdup_printf("The verdict is not yet in a note (%s); run `goalctl notes export`.",
                               problem->message);
    return result.commits->len
               ? g_strdup("The verdict is in a note on HEAD: see `git log --notes=goal`.")
               : NULL;
}
