/* Why a commit does not verify, and the command that mends it. Nothing here can make a yes. */
#include "attest.h"
#include "weigh.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_SPAN 30  /* commits that one rebased change is looked for in */
#define MAX_GOALS 20 /* the newest of the ledger */

typedef struct {
    const Verifier *verifier;
    Verification *result;
    GPtrArray *log;     /* the range's first parents; for one commit, its last few */
    Commit start;       /* the first entry's parent, or none */
    GPtrArray *own;     /* Attestations of the goals completed in this work tree, newest first */
    GArray *own_starts; /* the commit at which each of those goals began */
} Inquiry;

/* What `review` is to be told. */
typedef struct {
    const Attestation *goal; /* whose objective fits, or NULL */
    ObjectId start;          /* where the change begins, if known */
    bool may_lack_notes;
} Cure;

/* Position 0 is the start, and position n is the commit of the nth entry. */
static const Commit *commit_at(const Inquiry *inquiry, guint position)
{
    return position ? &((LogEntry *)inquiry->log->pdata[position - 1])->commit : &inquiry->start;
}

static void load_own(Inquiry *inquiry)
{
    g_autoptr(Workspace) workspace = workspace_open(inquiry->verifier->dir, LEDGER_READ, NULL);
    g_autoptr(GPtrArray) goals = workspace ? goals_list(workspace, NULL) : NULL;
    for (guint i = goals ? goals->len : 0; i-- && inquiry->own->len < MAX_GOALS;) {
        const Goal *goal = goals->pdata[i];
        g_autoptr(Iteration) last = goal->standing.state == STATE_COMPLETE
                                        ? ledger_last_settled(workspace->ledger, goal->id)
                                        : NULL;
        if (last) {
            g_ptr_array_add(inquiry->own, attest(workspace, goal, last));
            g_array_append_val(inquiry->own_starts, goal->spec.base_head);
        }
    }
}

static bool is_own(const Inquiry *inquiry, const Attestation *attestation)
{
    EACH (const Attestation, own, inquiry->own)
        if (attestation_is_same(own, attestation))
            return true;
    return false;
}

/* A note's id may be any text, and this goes into a command. 0 if it names no goal. */
static int goal_of(const Attestation *attestation)
{
    const char *id = attestation && attestation->id ? attestation->id : "";
    g_autofree char *name = g_strndup(id, strcspn(id, ":"));
    return goal_id_parse(name);
}

/* NULL where `review` finds a base by itself. */
static char *base_to_name(const Inquiry *inquiry, const ObjectId *start)
{
    const Verifier *verifier = inquiry->verifier;
    if (verifier->options->base)
        return text_shell_word(verifier->options->base);
    g_autofree char *usual = store_default_base(verifier->store, NULL);
    Commit found;
    if (usual && store_merge_base(verifier->store, usual, verifier->head.id.hex, &found, NULL) &&
        !object_id_equal(&found.id, &verifier->head.id))
        return NULL;
    const ObjectId *base = *start->hex ? start : &commit_at(inquiry, inquiry->log->len - 1)->id;
    return *base->hex ? g_strndup(base->hex, 12) : g_strdup("REV");
}

static void prescribe_review(const Inquiry *inquiry, const Cure *cure)
{
    const Verifier *verifier = inquiry->verifier;
    g_autofree char *base = base_to_name(inquiry, &cure->start);
    g_autofree char *options =
        g_strconcat(base ? " --base " : "", base ? base : "",
                    verifier->options->requires_model ? " --judge JUDGE" : "",
                    verifier->signers ? " --sign KEY" : "", NULL);
    GString *text = g_string_new(NULL);
    if (cure->may_lack_notes)
        g_string_append(text,
                        "run `goalctl notes fetch` if it was judged in another clone, or else ");
    g_autofree char *uncommitted = store_uncommitted(verifier->store);
    if (uncommitted)
        g_string_append(text, "commit, ignore or remove what is not committed, and then ");
    ObjectId head;
    if (store_head(verifier->store, &head, NULL) && !object_id_equal(&head, &verifier->head.id))
        g_string_append_printf(text, "check out %.12s and ", verifier->head.id.hex);
    /* A goal that was completed on this very tree has the objective and the settings to go by. */
    const Attestation *model = cure->goal, *deciding = inquiry->result->attestation;
    /* A review with no objective would go by the commit messages, and lose these criteria. */
    if (!model && deciding && deciding->criteria->len && !attestation_approves(deciding))
        model = deciding;
    EACH (const Attestation, own, inquiry->own)
        if (!model && object_id_equal(&own->tree, &verifier->head.tree) &&
            object_id_equal(&own->base, &verifier->base.tree))
            model = own;
    /* Judged again in its folder, it would fall short again. */
    bool needs_root = (model && model->outside) || (deciding && deciding->outside);
    int goal = needs_root ? 0 : goal_of(model);
    if (goal && is_own(inquiry, model))
        g_string_append_printf(text, "run `goalctl review --goal g%d%s`", goal, options);
    else if (goal)
        g_string_append_printf(text,
                               "run `goalctl review%s`, or in the clone where it was judged, "
                               "`goalctl review --goal g%d%s`",
                               options, goal, options);
    else
        g_string_append_printf(text, "run `goalctl review%s`%s", options,
                               needs_root ? " at the root of the work tree" : "");
    inquiry->result->cure = g_string_free(text, false);
}

/* No new verdict outranks a paragraph that has lost its time. */
static bool prescribe_repair(const Inquiry *inquiry, const Weighing *weighing)
{
    const Attestation *deciding = weighing->deciding;
    if (!deciding || !deciding->is_damaged || inquiry->verifier->signers || inquiry->result->cure)
        return false;
    inquiry->result->cure =
        g_strdup_printf("upgrade goalctl if a newer one wrote it, or else delete that paragraph "
                        "with `git notes --ref=goal edit %s` and run `goalctl notes export`",
                        deciding->commit.hex);
    return true;
}

/* An approval, in the ledger or in a note, of the same lines on another base. */
static const Attestation *find_moved(const Inquiry *inquiry, const Commit *from, const Commit *to)
{
    const Verifier *verifier = inquiry->verifier;
    const ObjectId change = store_change_id(verifier->store, &from->tree, &to->tree);
    if (!*change.hex)
        return NULL;
    g_autoptr(GPtrArray) found = note_index_about(verifier->notes, &change);
    EACH (const Attestation, attestation, found) {
        g_auto(Weighing) weighing = { 0 };
        if (!object_id_equal(&attestation->base, &from->tree) &&
            weigh_tree(verifier, &attestation->tree, &weighing, NULL) &&
            g_ptr_array_find(weighing.approvals, attestation, NULL))
            return attestation;
    }
    EACH (const Attestation, own, inquiry->own)
        if (object_id_equal(&own->change, &change) && !object_id_equal(&own->base, &from->tree))
            return own;
    return NULL;
}

/* The same for a change that ends at `position`, which moves to where it begins. */
static const Attestation *find_moved_before(const Inquiry *inquiry, guint *position)
{
    for (guint from = *position; from-- && *position - from <= MAX_SPAN;) {
        const Attestation *moved =
            find_moved(inquiry, commit_at(inquiry, from), commit_at(inquiry, *position));
        if (moved) {
            *position = from;
            return moved;
        }
    }
    return NULL;
}

static bool explain_new_base(const Inquiry *inquiry)
{
    const Verifier *verifier = inquiry->verifier;
    bool is_range = verifier->options->base;
    Cure cure = { .goal = is_range ? find_moved(inquiry, &verifier->base, &verifier->head) : NULL };
    if (!cure.goal) {
        guint position = inquiry->log->len;
        if (!(cure.goal = find_moved_before(inquiry, &position)))
            return false;
        /* Several goals may have moved together, and then no one objective fits. */
        for (; is_range && position; cure.goal = NULL)
            if (!find_moved_before(inquiry, &position))
                return false;
        cure.start = commit_at(inquiry, position)->id;
    }
    inquiry->result->problem = g_strdup("this is a judged change on a new base, as after a rebase; "
                                        "no verdict is about the two together");
    prescribe_review(inquiry, &cure);
    return true;
}

/* "; they differ in a.c", or "" if that tree is not here. */
static char *differences(const Inquiry *inquiry, const ObjectId *judged)
{
    const Verifier *verifier = inquiry->verifier;
    g_autoptr(GPtrArray) changes =
        diff_trees(verifier->store, judged, &verifier->head.tree, DIFF_PATHS, NULL);
    g_autofree char *names = changes ? changes_names(changes) : NULL;
    return names ? g_strconcat("; they differ in ", names, NULL) : g_strdup("");
}

static bool is_in_notes(const Inquiry *inquiry, const Attestation *own)
{
    g_autoptr(GPtrArray) found = note_index_about(inquiry->verifier->notes, &own->tree);
    EACH (const Attestation, attestation, found)
        if (attestation_is_same(attestation, own) && *attestation->base.hex)
            return true;
    return false;
}

/* The default branch has taken in `tree` since `start`, so later commits are other work. */
static bool is_merged(const Verifier *verifier, const ObjectId *start, const ObjectId *tree)
{
    g_autofree char *usual = store_default_base(verifier->store, NULL);
    Commit base;
    if (!usual || !store_merge_base(verifier->store, usual, verifier->head.id.hex, &base, NULL))
        return false;
    bool is_on_local_default = !strchr(usual, '/') && object_id_equal(&base.id, &verifier->head.id);
    g_autoptr(GPtrArray) log = store_first_parents(verifier->store, start, &base.id, UNKNOWN, NULL);
    for (guint i = 0; log && !is_on_local_default && i < log->len; i++)
        if (object_id_equal(&((LogEntry *)log->pdata[i])->commit.tree, tree))
            return true;
    return false;
}

/* The newest goal completed here, if its work is of this branch and has changed since. */
static bool find_retouched(const Inquiry *inquiry, Cure *cure)
{
    const Verifier *verifier = inquiry->verifier;
    if (!inquiry->own->len)
        return false;
    const Attestation *own = inquiry->own->pdata[0];
    const ObjectId *start = &g_array_index(inquiry->own_starts, ObjectId, 0);
    if (attestation_is_empty(own) || object_id_equal(&own->tree, &verifier->head.tree) ||
        (*start->hex && !store_is_ancestor(verifier->store, start, &verifier->head.id)))
        return false;
    /* In a range, its objective fits only if it began where the range does. */
    if (verifier->options->base ? !object_id_equal(&own->base, &verifier->base.tree)
                                : is_merged(verifier, start, &own->tree))
        return false;
    *cure = (Cure){ .goal = own, .start = *start };
    return true;
}

static void add_retouching(const Inquiry *inquiry, GString *problem, const Attestation *own)
{
    g_autofree char *paths = differences(inquiry, &own->tree);
    g_string_append_printf(problem, ". The tree that g%d was judged on is not this commit's%s",
                           goal_of(own), paths);
}

/* The ledger has an approval of `tree` that an export would add to the notes. */
static bool prescribe_export(const Inquiry *inquiry, const ObjectId *tree)
{
    EACH (const Attestation, own, inquiry->own) {
        if (!object_id_equal(&own->tree, tree) || attestation_is_empty(own) ||
            is_in_notes(inquiry, own) || inquiry->result->cure)
            continue;
        inquiry->result->cure = g_strdup_printf(
            "run `goalctl notes export%s`, since g%d has a verdict that the notes lack",
            inquiry->verifier->signers ? " --sign KEY" : "", goal_of(own));
        return true;
    }
    return false;
}

static void explain_unjudged(const Inquiry *inquiry)
{
    const Verifier *verifier = inquiry->verifier;
    Verification *result = inquiry->result;
    g_autoptr(GPtrArray) others = note_index_on(verifier->notes, &verifier->head.id);
    Attestation *other = others->len ? others->pdata[others->len - 1] : NULL;
    result->attestation = other ? attestation_ref(other) : NULL;
    bool is_unexported = prescribe_export(inquiry, &verifier->head.tree);
    if (!is_unexported && explain_new_base(inquiry))
        return;
    const Attestation *newest = inquiry->own->len ? inquiry->own->pdata[0] : NULL;
    GString *problem = g_string_new(NULL);
    Cure cure = { .goal = other };
    if (other) {
        g_autofree char *paths = differences(inquiry, &other->tree);
        g_string_printf(problem,
                        "its note is about another tree, %.12s, and this commit has %.12s%s",
                        other->tree.hex, result->tree.hex, paths);
    } else {
        g_string_printf(problem, "no note has a verdict for its tree, %.12s", result->tree.hex);
        if (newest && attestation_is_empty(newest) && object_id_equal(&newest->tree, &result->tree))
            g_string_append_printf(problem, ". g%d changed no file, so it vouches for nothing",
                                   goal_of(newest));
        else if (!is_unexported && find_retouched(inquiry, &cure))
            add_retouching(inquiry, problem, cure.goal);
        else
            cure.may_lack_notes = true;
    }
    result->problem = g_string_free(problem, false);
    if (!is_unexported)
        prescribe_review(inquiry, &cure);
}

static void explain_commit(const Inquiry *inquiry, const Weighing *head)
{
    if (!head->problem) {
        explain_unjudged(inquiry);
        return;
    }
    inquiry->result->problem = g_strdup(head->problem);
    if (!prescribe_repair(inquiry, head))
        prescribe_review(inquiry, &(Cure){ 0 });
}

/* Marks the commits that lie between two positions which approvals join. */
static bool mark_covered(const Inquiry *inquiry, bool *is_covered, GError **error)
{
    for (guint to = inquiry->log->len; to > 0; to--) {
        const ObjectId *tree = &commit_at(inquiry, to)->tree;
        is_covered[to] |= object_id_equal(tree, &commit_at(inquiry, to - 1)->tree);
        g_autoptr(GHashTable) links =
            trace_back(inquiry->verifier, tree, &inquiry->start.tree, error);
        if (!links)
            return false;
        bool is_within = false;
        for (guint from = 0; from < to && g_hash_table_size(links); from++) {
            is_within |= g_hash_table_contains(links, commit_at(inquiry, from)->tree.hex);
            is_covered[from + 1] |= is_within;
        }
    }
    return true;
}

static const char *why_uncovered(const Weighing *weighing)
{
    if (weighing->problem || !weighing->deciding)
        return weighing->problem;
    return *weighing->deciding->base.hex
               ? "its verdict is about a change from a tree that is not in this range"
               : "its verdict is from an older goalctl, which did not record the base";
}

static bool explain_range(const Inquiry *inquiry, GError **error)
{
    const Verifier *verifier = inquiry->verifier;
    Verification *result = inquiry->result;
    if (object_id_equal(&verifier->base.tree, &verifier->head.tree)) {
        result->problem = g_strdup("together these commits change nothing, so no verdict can "
                                   "vouch for them");
        return true;
    }
    g_autofree bool *is_covered = g_new0(bool, inquiry->log->len + 1);
    if (!mark_covered(inquiry, is_covered, error))
        return false;
    bool has_verdicts = false, has_refusals = false;
    for (guint i = 0; i < inquiry->log->len; i++) {
        const LogEntry *entry = inquiry->log->pdata[i];
        g_auto(Weighing) weighing = { 0 };
        if (!weigh_tree(verifier, &entry->commit.tree, &weighing, error))
            return false;
        has_verdicts |= weighing.deciding != NULL;
        if (is_covered[i + 1])
            continue;
        has_refusals |= weighing.problem != NULL;
        verification_add_gap(result, &entry->commit.id, entry->subject, why_uncovered(&weighing));
        if (!prescribe_repair(inquiry, &weighing))
            prescribe_export(inquiry, &entry->commit.tree);
    }
    if (!result->cure && !has_refusals && explain_new_base(inquiry))
        return true;
    g_autofree char *commits = text_count(result->gaps->len, "commit");
    GString *problem = g_string_new(NULL);
    if (result->gaps->len)
        g_string_printf(problem, "no verdict %scovers %s", has_refusals ? "that counts " : "",
                        commits);
    else
        g_string_printf(problem, "the verdicts form no chain from the merge base to this commit");
    Cure cure = { .may_lack_notes = !has_verdicts };
    if (!result->cure && find_retouched(inquiry, &cure))
        add_retouching(inquiry, problem, cure.goal);
    result->problem = g_string_free(problem, false);
    if (!result->cure)
        prescribe_review(inquiry, &cure);
    return true;
}

bool explain_refusal(const Verifier *verifier, const Weighing *head, Verification *result,
                     GError **error)
{
    bool is_range = verifier->options->base;
    g_autoptr(GPtrArray) log =
        store_first_parents(verifier->store, &verifier->base.id, &verifier->head.id,
                            is_range ? UNKNOWN : MAX_SPAN, error);
    if (!log)
        return false;
    g_autoptr(GPtrArray) own = attestations_new();
    g_autoptr(GArray) own_starts = g_array_new(false, false, sizeof(ObjectId));
    Inquiry inquiry = { verifier, result, log, .own = own, .own_starts = own_starts };
    g_autofree char *parent = g_strconcat(commit_at(&inquiry, 1)->id.hex, "^", NULL);
    store_resolve(verifier->store, parent, &inquiry.start, NULL); /* a root has none */
    load_own(&inquiry);
    if (is_range)
        return explain_range(&inquiry, error);
    explain_commit(&inquiry, head);
    return true;
}
