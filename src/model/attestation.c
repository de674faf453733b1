#include "goalctl/model/attestation.h"
#include "goalctl/base/text.h"

#define MAX_DRIFT MINUTE /* between clocks that are both well set */

static void noted_criterion_free(void *data)
{
    NotedCriterion *criterion = data;
    g_free(criterion->id);
    g_free(criterion->text);
    g_free(criterion);
}

Attestation *attestation_new(void)
{
    Attestation *attestation = g_rc_box_new(Attestation);
    *attestation = (Attestation){
        .requirements = strings_new(),
        .conditions = strings_new(),
        .criteria = g_ptr_array_new_with_free_func(noted_criterion_free),
        .checks = strings_new(),
        .findings = strings_new(),
        .remarks = strings_new(),
        .fixed = strings_new(),
        .opinions = strings_new(),
        .amendments = strings_new(),
        .after = strings_new(),
    };
    return attestation;
}

Attestation *attestation_ref(Attestation *attestation)
{
    return g_rc_box_acquire(attestation);
}

static void attestation_clear(void *data)
{
    Attestation *attestation = data;
    g_free(attestation->folder);
    g_free(attestation->outside);
    g_free(attestation->id);
    g_free(attestation->objective);
    g_free(attestation->judge);
    g_free(attestation->prompt_sha256);
    g_ptr_array_unref(attestation->requirements);
    g_ptr_array_unref(attestation->conditions);
    g_ptr_array_unref(attestation->criteria);
    g_ptr_array_unref(attestation->checks);
    g_ptr_array_unref(attestation->findings);
    g_ptr_array_unref(attestation->remarks);
    g_ptr_array_unref(attestation->fixed);
    g_ptr_array_unref(attestation->opinions);
    g_ptr_array_unref(attestation->amendments);
    g_ptr_array_unref(attestation->after);
    g_free(attestation->signature);
    g_free(attestation->body);
    g_free(attestation->signer);
}

void attestation_unref(Attestation *attestation)
{
    if (attestation)
        g_rc_box_release_full(attestation, attestation_clear);
}

GPtrArray *attestations_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)attestation_unref);
}

void attestation_add_criterion(Attestation *attestation, const char *id, int grade,
                               const char *text)
{
    NotedCriterion *criterion = g_new(NotedCriterion, 1);
    *criterion = (NotedCriterion){ g_strdup(id), g_strdup(text), grade };
    g_ptr_array_add(attestation->criteria, criterion);
}

const char *noted_grade_name(const NotedCriterion *criterion)
{
    return criterion->grade == UNKNOWN ? "unknown" : grade_names[criterion->grade];
}

char *verdict_name(const char *id, Millis time)
{
    g_autofree char *when = time_iso(time);
    return g_strdup_printf("%s %s", id ? id : "?", when);
}

bool attestation_is_same(const Attestation *a, const Attestation *b)
{
    return !a->is_damaged && !b->is_damaged && a->time == b->time && g_strcmp0(a->id, b->id) == 0 &&
           a->outcome == b->outcome && object_id_equal(&a->tree, &b->tree);
}

bool attestation_approves(const Attestation *attestation)
{
    EACH (const char, line, attestation->conditions)
        if (!g_str_has_prefix(line, "met | "))
            return false;
    EACH (const NotedCriterion, criterion, attestation->criteria)
        if (criterion->grade == UNKNOWN || grade_is_gap((Grade)criterion->grade))
            return false;
    return attestation->outcome == OUTCOME_ACHIEVED && !attestation->is_damaged;
}

bool attestation_is_empty(const Attestation *attestation)
{
    return !attestation->is_damaged && object_id_equal(&attestation->base, &attestation->tree);
}

bool attestation_follows(const Attestation *attestation, const Attestation *earlier)
{
    g_autofree char *name = verdict_name(earlier->id, earlier->time);
    return strings_contain(attestation->after, name);
}

bool attestation_is_misdated(const Attestation *attestation, Millis now)
{
    return attestation->time > now + MAX_DRIFT;
}

bool attestation_overrules(const Attestation *objection, const Attestation *approval, Millis now)
{
    if (!objection->time || attestation_follows(objection, approval))
        return true;
    if (attestation_follows(approval, objection))
        return false;
    return objection->time >= approval->time || attestation_is_misdated(approval, now);
}

static void gap_free(void *data)
{
    Gap *gap = data;
    g_free(gap->subject);
    g_free(gap->why);
    g_free(gap);
}

void verification_init(Verification *verification)
{
    *verification = (Verification){ .chain = attestations_new(),
                                    .gaps = g_ptr_array_new_with_free_func(gap_free) };
}

void verification_clear(Verification *verification)
{
    attestation_unref(verification->attestation);
    g_clear_pointer(&verification->chain, g_ptr_array_unref);
    g_clear_pointer(&verification->gaps, g_ptr_array_unref);
    g_free(verification->problem);
    g_free(verification->cure);
    g_free(verification->uncommitted);
}

void verification_add_gap(Verification *verification, const ObjectId *commit, const char *subject,
                          const char *why)
{
    Gap *gap = g_new(Gap, 1);
    *gap = (Gap){ *commit, g_strdup(subject), g_strdup(why) };
    g_ptr_array_add(verification->gaps, gap);
}
