/* From verdicts in the ledger to notes on the commits that have their trees. */
#include "attest.h"
#include "goalctl/goal/lifecycle.h"

#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"
#include "goalctl/ledger/decisions.h"
#include "goalctl/verify.h"

typedef struct {
    Workspace *workspace;
    const ExportOptions *options;
    Export *result;
} Exporter;

/* As in a clone that lacks the project's dependencies. That says nothing about the tree. */
static bool lacked_a_program(const Iteration *iteration)
{
    enum { NOT_FOUND = 127 };
    EACH (const Run, run, iteration->runs)
        if (run->role == RUN_GATE && run->view == VIEW_SUBMITTED && run->exit == NOT_FOUND)
            return true;
    return false;
}

static void add_verdict(GPtrArray *attestations, const Exporter *exporter, const Goal *goal,
                        const Iteration *iteration, bool is_fresh)
{
    g_autoptr(Attestation) attestation = attest(exporter->workspace, goal, iteration);
    if (attestation_approves(attestation) ? attestation_is_empty(attestation)
                                          : lacked_a_program(iteration))
        return;
    attest_order(exporter->workspace, exporter->result->notes, attestation, is_fresh);
    g_ptr_array_add(attestations, g_steal_pointer(&attestation));
}

static bool has_tree(const GArray *commits, const ObjectId *tree)
{
    for (guint i = 0; i < commits->len; i++)
        if (object_id_equal(&g_array_index(commits, Commit, i).tree, tree))
            return true;
    return false;
}

/* Those about the trees of `commits`, or all if that is NULL. */
static GPtrArray *attestations_of(const Exporter *exporter, const Goal *goal, const GArray *commits)
{
    Ledger *ledger = exporter->workspace->ledger;
    g_autoptr(GArray) keys = ledger_verdicts_of(ledger, goal->id);
    GPtrArray *attestations = attestations_new();
    for (guint i = 0; i < keys->len; i++) {
        g_autoptr(Iteration) iteration = ledger_iteration(
            ledger, goal->id, g_array_index(keys, VerdictKey, i).iteration, DETAIL_BRIEF);
        if (iteration && iteration->decision && (!commits || has_tree(commits, &iteration->tree)))
            add_verdict(attestations, exporter, goal, iteration,
                        exporter->options->is_fresh && i + 1 == keys->len);
    }
    return attestations;
}

/* A goal may begin on an earlier one's uncommitted work. Those verdicts have no commit of their
 * own, and the chain needs them. */
static void add_uncommitted_links(GPtrArray *links, const Exporter *exporter, const Goal *goal)
{
    Workspace *workspace = exporter->workspace;
    g_autoptr(GArray) keys = ledger_verdicts_on(workspace->ledger, &goal->spec.base_tree);
    Commit start;
    if (!keys->len || !*goal->spec.base_head.hex ||
        !store_resolve(workspace->store, goal->spec.base_head.hex, &start, NULL) ||
        object_id_equal(&start.tree, &goal->spec.base_tree))
        return;
    for (guint i = 0; i < keys->len; i++) {
        const VerdictKey *key = &g_array_index(keys, VerdictKey, i);
        g_autoptr(Goal) earlier = ledger_goal(workspace->ledger, key->goal);
        g_autoptr(Iteration) iteration =
            ledger_iteration(workspace->ledger, key->goal, key->iteration, DETAIL_BRIEF);
        if (key->goal == goal->id || !earlier || !iteration || !iteration->decision)
            continue;
        bool is_link = key->outcome == OUTCOME_ACHIEVED &&
                       !object_id_equal(&iteration->base, &iteration->tree);
        if (is_link && key->goal < goal->id)
            add_uncommitted_links(links, exporter, earlier);
        add_verdict(links, exporter, earlier, iteration, false);
    }
}

/* Some keys never give the same signature twice, so the text cannot show that it is there. */
static bool is_signed_on(const Exporter *exporter, const Commit *commit, const Attestation *wanted)
{
    g_autoptr(GPtrArray) present = note_index_on(exporter->result->notes, &commit->id);
    EACH (const Attestation, attestation, present)
        if (attestation_is_same(attestation, wanted) &&
            signing_key_signed(exporter->options->key, attestation))
            return true;
    return false;
}

/* A squash or a rewording leaves messages behind, and its note must not publish them. */
static void withhold_other_messages(Attestation *attestation, Store *store, const Commit *commit)
{
    if (!*attestation->messages_of.hex || object_id_equal(&attestation->messages_of, &commit->id) ||
        store_is_ancestor(store, &attestation->messages_of, &commit->id))
        return;
    g_free(attestation->objective);
    attestation->objective = g_strdup("(the messages of other commits that had this tree)");
    g_ptr_array_set_size(attestation->requirements, 0);
    EACH (NotedCriterion, criterion, attestation->criteria)
        *criterion->text = '\0';
    g_clear_pointer(&attestation->signature, g_free);
}

static bool attach(const Exporter *exporter, const Commit *commit, const GPtrArray *attestations,
                   GError **error)
{
    const SigningKey *key = exporter->options->key;
    Export *result = exporter->result;
    g_autoptr(GPtrArray) offered = g_ptr_array_new();
    EACH (Attestation, attestation, attestations) {
        g_ptr_array_add(result->verdicts, g_strdup(attestation->id));
        withhold_other_messages(attestation, exporter->workspace->store, commit);
        if (key && is_signed_on(exporter, commit, attestation))
            continue;
        g_autofree char *text =
            key && !attestation->signature ? attestation_format(attestation) : NULL;
        if (text && !(attestation->signature = signing_key_sign(key, text, error)))
            return false;
        g_ptr_array_add(offered, attestation);
    }
    int added = 0;
    if (!notes_attach(exporter->workspace->store, &commit->id, offered, &added, error))
        return false;
    if (!strings_contain(result->commits, commit->id.hex))
        g_ptr_array_add(result->commits, g_strdup(commit->id.hex));
    result->added += added;
    return true;
}

static bool export_to(const Exporter *exporter, const Goal *goal, const Commit *commit,
                      const GPtrArray *all, GError **error)
{
    g_autoptr(GPtrArray) chosen = attestations_new();
    EACH (Attestation, attestation, all) {
        if (!object_id_equal(&attestation->tree, &commit->tree))
            continue;
        if (attestation_approves(attestation))
            add_uncommitted_links(chosen, exporter, goal);
        g_ptr_array_add(chosen, attestation_ref(attestation));
    }
    if (!chosen->len && exporter->options->revision) {
        Attestation *latest = all->pdata[all->len - 1];
        strings_addf(latest->remarks,
                     "attached by hand: this commit's tree differs from the one that was judged");
        g_ptr_array_add(chosen, attestation_ref(latest));
        exporter->result->differs = true;
    }
    return !chosen->len || (ledger_ok(exporter->workspace->ledger, error) &&
                            attach(exporter, commit, chosen, error));
}

static bool export_begin(Export *result, Store *store, GError **error)
{
    if (!notes_available(store, error) || !(result->notes = note_index_new(store, error)))
        return false;
    result->commits = strings_new();
    result->verdicts = strings_new();
    return true;
}

bool goal_export(Workspace *workspace, const Goal *goal, const ExportOptions *options,
                 Export *result, GError **error)
{
    Store *store = workspace->store;
    const Exporter exporter = { workspace, options, result };
    if (!result->notes && !export_begin(result, store, error))
        return false;
    Commit named;
    g_autoptr(GArray) commits = NULL;
    if (options->revision ? !store_resolve(store, options->revision, &named, error)
                          : !(commits = store_commits_since(store, &goal->spec.base_head, error)))
        return false;
    g_autoptr(GPtrArray) attestations = attestations_of(&exporter, goal, commits);
    if (!ledger_ok(workspace->ledger, error))
        return false;
    if (!attestations->len)
        return true;
    if (!commits)
        return export_to(&exporter, goal, &named, attestations, error);
    for (guint i = 0; i < commits->len; i++)
        if (!export_to(&exporter, goal, &g_array_index(commits, Commit, i), attestations, error))
            return false;
    return true;
}

void export_clear(Export *result)
{
    g_clear_pointer(&result->commits, g_ptr_array_unref);
    g_clear_pointer(&result->verdicts, g_ptr_array_unref);
    g_clear_pointer(&result->notes, note_index_free);
}

char *workspace_uncommitted(Workspace *workspace, const ObjectId *tree)
{
    Commit head;
    if (!store_resolve(workspace->store, "HEAD", &head, NULL))
        return g_strdup("everything, since there is no commit yet");
    g_autoptr(GPtrArray) changes = diff_trees(workspace->store, &head.tree, tree, DIFF_PATHS, NULL);
    return changes && changes->len ? changes_names(changes) : NULL;
}

char *export_shortfall(Workspace *workspace, const Goal *goal, const Export *result)
{
    g_autoptr(Iteration) last = ledger_last_settled(workspace->ledger, goal->id);
    if (!last)
        return g_strdup_printf("g%d has no verdict to export yet", goal->id);
    g_autofree char *id = g_strdup_printf("g%d:%d", goal->id, last->n);
    if (strings_contain(result->verdicts, id))
        return NULL;
    if (lacked_a_program(last))
        return g_strdup_printf(
            "a check of g%d could not find its program, so that verdict is about this machine and not about the commit",
            goal->id);
    bool approves = last->decision->outcome == OUTCOME_ACHIEVED;
    if (approves && object_id_equal(&last->tree, &last->base))
        return g_strdup_printf("g%d changed no file, so its verdict vouches for no commit; "
                               "`goalctl review` judges a branch",
                               goal->id);
    g_autofree char *paths =
        goal->is_collected ? NULL : workspace_uncommitted(workspace, &last->tree);
    return g_strdup_printf("no commit has a tree that was judged for g%d%s%s. Commit exactly that "
                           "tree, or have what you committed judged with `goalctl review --goal "
                           "g%d`, or attach the verdict anyway with --commit REV",
                           goal->id, paths ? "; HEAD differs from the last one in " : "",
                           paths ? paths : "", goal->id);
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
    if (!goal_export(workspace, goal, &(ExportOptions){ .is_fresh = true }, &result, &problem))
        return g_strdup_printf("The verdict is not yet in a note (%s); run `goalctl notes export`.",
                               problem->message);
    g_autofree char *outside =
        changes_outside(workspace->store, &goal->spec, &goal->spec.base_tree, &goal->tree);
    if (result.commits->len && outside)
        return g_strdup_printf("The verdict is in a note on HEAD, but is about the goal's folder. "
                               "Only `goalctl review` at the root covers %s.",
                               outside);
    return result.commits->len
               ? g_strdup("The verdict is in a note on HEAD: see `git log --notes=goal`.")
               : NULL;
}

bool review_export(Workspace *workspace, const Goal *goal, const SigningKey *key, ObjectId *commit,
                   GError **error)
{
    Commit head;
    if (!store_resolve(workspace->store, "HEAD", &head, error))
        return false;
    if (!object_id_equal(&head.tree, &goal->tree)) {
        g_autofree char *paths = workspace_uncommitted(workspace, &goal->tree);
        return failure(
            error,
            "HEAD differs from what was judged in %s. Commit that and run `goalctl "
            "notes export%s`; or if it is only output, have git ignore it and review again",
            paths ? paths : "some files", key ? " --sign KEY" : "");
    }
    const ExportOptions options = { .revision = head.id.hex, .key = key, .is_fresh = true };
    g_auto(Export) result = { 0 };
    if (!goal_export(workspace, goal, &options, &result, error))
        return false;
    g_autofree char *shortfall = export_shortfall(workspace, goal, &result);
    if (shortfall)
        return failure(error, "%s", shortfall);
    *commit = head.id;
    return true;
}
