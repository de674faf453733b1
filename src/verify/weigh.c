/* Which of the verdicts in the notes stand. Any doubt is a no. */
#include "weigh.h"

/* Why a paragraph counts neither for nor against; NULL if it counts. */
static const char *why_void(const Verifier *verifier, const Attestation *attestation)
{
    switch (attestation->signature_state) {
    case SIGNATURE_ABSENT:
        return "the verdict for its tree is not signed";
    case SIGNATURE_BROKEN:
        return "the verdict for its tree does not match its signature: it is damaged or forged";
    case SIGNATURE_FOREIGN:
        return "the verdict for its tree is signed by a key that the signers file does not allow";
    default:
        break;
    }
    if (!attestation_approves(attestation))
        return NULL;
    if (attestation_is_empty(attestation))
        return "the verdict for its tree is about an empty change, and vouches for nothing";
    if (attestation->outside)
        return "the verdict for its tree is about one folder, and covers no change outside it";
    if (verifier->options->requires_model && !attestation->prompt_sha256)
        return "no model gave the verdict for its tree";
    return NULL;
}

static GPtrArray *paragraphs_for(const Verifier *verifier, const ObjectId *tree)
{
    GPtrArray *found = note_index_about(verifier->notes, tree);
    if (!object_id_equal(tree, &verifier->head.tree))
        return found;
    /* A damaged paragraph that has lost its tree is taken to be about the commit that it is on. */
    g_autoptr(GPtrArray) own = note_index_on(verifier->notes, &verifier->head.id);
    EACH (Attestation, attestation, own)
        if (!*attestation->tree.hex)
            g_ptr_array_add(found, attestation);
    return found;
}

static int newest_first(const void *left, const void *right)
{
    const Attestation *a = *(Attestation *const *)left, *b = *(Attestation *const *)right;
    return (a->time < b->time) - (a->time > b->time);
}

static Attestation *overruling(const GPtrArray *objections, const Attestation *approval, Millis now)
{
    EACH (Attestation, objection, objections)
        if (attestation_overrules(objection, approval, now))
            return objection;
    return NULL;
}

/* `approval` is the one that it overrules, or NULL. */
static char *describe_objection(const Attestation *objection, const Attestation *approval)
{
    const char *outcome = outcome_names[objection->outcome];
    if (objection->is_damaged)
        return g_strdup("the newest note for its tree is damaged, or is in a newer format");
    if (objection->outcome == OUTCOME_ACHIEVED)
        return g_strdup(
            "the newest verdict for its tree says achieved, but has a condition that is "
            "not met or a criterion that is not proven");
    if (approval && approval->time > objection->time && !attestation_follows(objection, approval))
        return g_strdup_printf("a verdict for its tree is %s, and the achieved one is dated in the "
                               "future, so it may be the older",
                               outcome);
    return g_strdup_printf("the newest verdict for its tree is %s", outcome);
}

bool weigh_tree(const Verifier *verifier, const ObjectId *tree, Weighing *weighing, GError **error)
{
    g_autoptr(GPtrArray) found = paragraphs_for(verifier, tree);
    g_autoptr(GPtrArray) approvals = g_ptr_array_new(), objections = g_ptr_array_new();
    g_ptr_array_sort(found, newest_first);
    *weighing = (Weighing){ .approvals = g_ptr_array_new() };
    bool is_head = object_id_equal(tree, &verifier->head.tree);
    Attestation *voided = NULL;
    EACH (Attestation, attestation, found) {
        if (verifier->signers && !signers_check(verifier->signers, attestation, error))
            return false;
        if (why_void(verifier, attestation))
            voided = voided ? voided : attestation;
        else if (attestation_approves(attestation))
            g_ptr_array_add(approvals, attestation);
        /* That the next goal was claimed before any work was done is no fault of this link. */
        else if (is_head || !attestation_is_empty(attestation))
            g_ptr_array_add(objections, attestation);
    }
    EACH (Attestation, approval, approvals)
        if (!overruling(objections, approval, verifier->now))
            g_ptr_array_add(weighing->approvals, approval);

    if (weighing->approvals->len) {
        weighing->deciding = weighing->approvals->pdata[0];
    } else if (objections->len) {
        const Attestation *approval = approvals->len ? approvals->pdata[0] : NULL;
        weighing->deciding =
            approval ? overruling(objections, approval, verifier->now) : objections->pdata[0];
        g_autofree char *problem = describe_objection(weighing->deciding, approval);
        weighing->problem = g_strconcat(problem, voided ? ", of those that count" : "", NULL);
    } else if (voided) {
        weighing->deciding = voided;
        const char *why = why_void(verifier, voided);
        weighing->problem = voided->folder && voided->outside
                                ? g_strdup_printf("%s (its folder is %s; changed elsewhere: %s)",
                                                  why, voided->folder, voided->outside)
                                : g_strdup(why);
    }
    return true;
}

void weighing_clear(Weighing *weighing)
{
    g_clear_pointer(&weighing->approvals, g_ptr_array_unref);
    g_free(weighing->problem);
}

GHashTable *trace_back(const Verifier *verifier, const ObjectId *tree, const ObjectId *wanted,
                       GError **error)
{
    g_autoptr(GHashTable) links = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    ObjectId end = *tree;
    g_ptr_array_add(queue, &end);
    for (guint i = 0; i < queue->len && !g_hash_table_contains(links, wanted->hex); i++) {
        g_auto(Weighing) weighing = { 0 };
        if (!weigh_tree(verifier, queue->pdata[i], &weighing, error))
            return NULL;
        EACH (Attestation, approval, weighing.approvals) {
            ObjectId *base = &approval->base;
            if (!*base->hex || object_id_equal(base, tree) ||
                g_hash_table_contains(links, base->hex))
                continue;
            g_hash_table_insert(links, base->hex, approval);
            g_ptr_array_add(queue, base);
        }
    }
    return g_steal_pointer(&links);
}
