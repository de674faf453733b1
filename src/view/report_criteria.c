/* The report's row for each criterion. */
#include "report.h"

#include "goalctl/base/text.h"

/* Whether iteration `n` has the tree that the report shows. `known` remembers the answers. */
static bool is_as_shown(const Report *report, int n, GHashTable *known)
{
    void *answer;
    if (g_hash_table_lookup_extended(known, GINT_TO_POINTER(n), NULL, &answer))
        return answer;
    g_autoptr(Iteration) then = ledger_iteration(report->ledger, report->goal->id, n, DETAIL_BRIEF);
    bool is_same = then && object_id_equal(&then->tree, &report->final->tree);
    g_hash_table_insert(known, GINT_TO_POINTER(n), GINT_TO_POINTER(is_same));
    return is_same;
}

static void add_row(Report *report, const Criterion *criterion, GHashTable *known)
{
    Entry *entry = entries_add(&report->parts[PART_CRITERIA], criterion_style(criterion),
                               criterion_grade_name(criterion), criterion->id, criterion->text);
    entry->criterion = criterion;
    entry_explain(entry, criterion->why);
    if (criterion->since && report->goal->spec.settings.plan)
        entry_say(entry, "The judge added it; the plan does not list it");
    if (criterion_is_dropped(criterion)) {
        entry_say(entry, "%s%s",
                  criterion->iteration ? "The judge found that the user dropped it"
                                       : "The user dropped it",
                  entry->why || criterion->iteration ? "" : ", and gave no reason");
    } else if (criterion->is_graded) {
        entry->is_current = is_as_shown(report, criterion->iteration, known);
        if (entry->is_current)
            return;
        entry_say(entry, "Graded at iteration %d, and files have changed since",
                  criterion->iteration);
        if (criterion->grade == GRADE_PROVEN)
            entry->style = STYLE_DIM;
    }
}

/* A goal with no criteria has only what its judges listed. */
static void add_listings(Report *report)
{
    Entries *part = &report->parts[PART_CRITERIA];
    guint listings = 0;
    EACH (const Verdict, verdict, report->judged->verdicts)
        listings += verdict->requirements->len && !verdict_is_by_rules(verdict);
    EACH (const Verdict, verdict, report->judged->verdicts) {
        if (!verdict->requirements->len || verdict_is_by_rules(verdict))
            continue;
        if (listings > 1)
            entries_add(part, STYLE_DIM, "listed by", verdict->by, NULL);
        EACH (const Requirement, requirement, verdict->requirements)
            entries_add_requirement(part, requirement)->is_current = report->change_is_judged;
    }
}

/* Those that need a look come first, so that they are the last to be cut. */
void report_add_criteria(Report *report)
{
    const Criteria *criteria = report->progress.criteria;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) open = open_criteria(criteria);
    if (report->judged && (!criteria->all->len || report->progress.is_set_aside))
        add_listings(report);
    g_autofree char *only = strings_summary(report->goal->spec.settings.only, 10);
    if (*only)
        entry_say(entries_add(&report->parts[PART_CRITERIA], STYLE_NOTABLE, "caution", NULL, NULL),
                  "These are only a part of the plan, picked by --only %s", only);
    if (report->progress.is_set_aside)
        entry_say(entries_add(&report->parts[PART_CRITERIA], STYLE_NOTABLE, "caution", NULL, NULL),
                  "An earlier verdict listed those below, and the last one did not go by them");
    EACH (const Criterion, criterion, open)
        add_row(report, criterion, known);
    EACH (const Criterion, criterion, criteria->all)
        if (criterion_is_dropped(criterion))
            add_row(report, criterion, known);
    EACH (const Criterion, criterion, criteria->all)
        if (criterion->is_graded && criterion->grade == GRADE_PROVEN)
            add_row(report, criterion, known);
}
