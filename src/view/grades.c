/* Criteria, their grades and their citations, in the words that every view uses. */
#include "internal.h"

static Verdict *last_listing(Ledger *ledger, const Goal *goal)
{
    for (int n = G_MAXINT;;) {
        g_autoptr(Verdict) verdict = ledger_verdict_before(ledger, goal->id, n);
        if (!verdict || verdict->requirements->len)
            return g_steal_pointer(&verdict);
        n = verdict->iteration;
    }
}

static bool went_by_no_criteria(Ledger *ledger, const Goal *goal)
{
    g_autoptr(Iteration) last = ledger_last_settled(ledger, goal->id);
    if (!last || !last->verdict || !last->claim || last->claim->kind != CLAIM_DONE)
        return false;
    EACH (const Condition, condition, last->decision->conditions)
        if (condition->kind == CONDITION_CRITERION)
            return false;
    return last->verdict->is_on_whole || verdict_is_by_rules(last->verdict);
}

Progress goal_progress(Ledger *ledger, const Goal *goal)
{
    Criteria *criteria = ledger ? ledger_criteria(ledger, goal->id, G_MAXINT) : criteria_new();
    Progress progress = { criteria, NULL, criteria_tally(criteria), UNKNOWN,
                          criteria->all->len && went_by_no_criteria(ledger, goal) };
    EACH (const Criterion, criterion, criteria->all)
        if (criterion->is_graded && criterion->iteration)
            progress.iteration = MAX(progress.iteration, criterion->iteration);
    if (ledger && !criteria->all->len)
        progress.listing = last_listing(ledger, goal);
    if (!progress.listing)
        return progress;
    progress.iteration = progress.listing->iteration;
    progress.tally.total = progress.listing->requirements->len;
    EACH (const Requirement, requirement, progress.listing->requirements)
        progress.tally.proven += requirement->grade == GRADE_PROVEN;
    return progress;
}

void progress_clear(Progress *progress)
{
    criteria_free(progress->criteria);
    verdict_free(progress->listing);
}

GPtrArray *open_criteria(const Criteria *criteria)
{
    GPtrArray *open = g_ptr_array_new();
    EACH (Criterion, criterion, criteria->all)
        if (criterion->is_graded && criterion_is_open(criterion))
            g_ptr_array_add(open, criterion);
    EACH (Criterion, criterion, criteria->all)
        if (!criterion->is_graded)
            g_ptr_array_add(open, criterion);
    return open;
}

bool verdict_is_by_rules(const Verdict *verdict)
{
    return g_ascii_strcasecmp(verdict->by, "checks") == 0;
}

Style grade_style(Grade grade)
{
    return grade == GRADE_PROVEN ? STYLE_GOOD : grade == GRADE_DROPPED ? STYLE_NOTABLE : STYLE_BAD;
}

Style criterion_style(const Criterion *criterion)
{
    return criterion->is_graded ? grade_style(criterion->grade) : STYLE_DIM;
}

const char *criterion_grade_name(const Criterion *criterion)
{
    return criterion->is_graded ? grade_names[criterion->grade] : NOT_GRADED;
}

char *criteria_count(guint count)
{
    return g_strdup_printf("%u %s", count, count == 1 ? "criterion" : "criteria");
}

GPtrArray *criterion_ids(const Conditions *conditions, Status status)
{
    GPtrArray *ids = g_ptr_array_new();
    EACH (const Condition, condition, conditions)
        if (condition->kind == CONDITION_CRITERION && condition->status == status)
            g_ptr_array_add(ids, condition->subject);
    return ids;
}

const char *citation_fault(const Citation *citation)
{
    if (citation->status != STATUS_FAILED)
        return NULL;
    bool can_fail = citation->kind == CITED_TEST || citation->kind == CITED_RUN;
    return can_fail ? "not seen to pass" : "not found";
}
