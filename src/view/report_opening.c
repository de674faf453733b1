/* What a reviewer reads first: why the verdict is what it is, and what is left to do. */
#include "report.h"

#include "goalctl/base/text.h"

#define MAX_OPEN 3
#define MAX_REASON 180 /* columns, so that a first screen reaches what is left to do */

static void add_state(Report *report)
{
    static const char *const states[N_STATES] = {
        [STATE_ACTIVE] = "under way", [STATE_WAITING] = "waiting",    [STATE_BLOCKED] = "blocked",
        [STATE_PAUSED] = "paused",    [STATE_JUDGE_ERROR] = "halted", [STATE_CLEARED] = "cleared",
        [STATE_QUEUED] = "queued",
    };
    const Goal *goal = report->goal;
    Entries *part = &report->parts[PART_VERDICT];
    /* A review ends with its verdict, unless it got none. */
    if (goal->standing.state == STATE_COMPLETE ||
        (goal->spec.origin != ORIGIN_GOAL && part->entries->len))
        return;
    /* Its detail may be what the judge asks for, which is told below. */
    Goal told = *goal;
    if (g_strcmp0(goal->detail, goal->feedback) == 0)
        told.detail = NULL;
    g_autofree char *why = goal_explanation(&told);
    if (state_is_live(goal->standing.state))
        part = &report->parts[PART_TO_DO];
    Entry *entry = entries_add(part, state_style(goal->standing.state),
                               states[goal->standing.state], NULL, why);
    if (goal_is_active(goal))
        entry_say(entry, "The work has not ended");
}

static void add_reasons(Report *report)
{
    Entries *part = &report->parts[PART_VERDICT];
    if (report->judged)
        entries_add_verdicts(part, report->ledger, report->goal, report->judged);
    EACH (Entry, entry, part->entries)
        entry->is_current = report->change_is_judged;
    if (report->judged && report->judged->is_shared)
        entry_say(
            entries_add(part, STYLE_NOTABLE, "caution", NULL, NULL),
            "Another agent was at work on the same files, so the change may hold its work too");
    const Claim *claim = report->judged ? report->judged->claim : NULL;
    if (claim && claim->kind == CLAIM_BLOCKED && g_strcmp0(claim->text, report->goal->detail) != 0)
        entries_add(part, STYLE_PLAIN, "agent says", NULL, claim->text);
}

static void shorten_reasons(Report *report)
{
    EACH (Entry, reason, report->parts[PART_VERDICT].entries) {
        if (!reason->text || text_width(reason->text) <= MAX_REASON)
            continue;
        Entry *whole = entries_add(&report->parts[PART_REASONS], reason->style, reason->label,
                                   reason->code, NULL);
        whole->text = reason->text;
        whole->is_current = reason->is_current;
        reason->text = text_summary(whole->text, MAX_REASON);
    }
}

static void add_mending(Entries *part, const Condition *condition)
{
    static const char *const tasks[N_CONDITION_KINDS] = {
        [CONDITION_CLAIM] = "The work needs a claim that it is done",
        [CONDITION_PROTECT] = "The protected paths need to be put back as they were",
        [CONDITION_CHECK] = "This check needs to pass",
        [CONDITION_STILL] = "Whatever writes to the files during a claim needs to stop",
        [CONDITION_HIDDEN] = "The hidden tests need to run and pass",
        [CONDITION_PROOF] = "The change needs a test that fails without it",
        [CONDITION_CHANGE] = "The work has yet to be done",
        [CONDITION_OLD_TESTS] = "The original tests need to pass on the new code",
        [CONDITION_FINDINGS] = "The cause of each strong finding needs to go",
    };
    if (condition->mender == MENDER_AGENT && tasks[condition->kind])
        entry_say(entries_add(part, STYLE_PLAIN, "to do", condition->subject, NULL), "%s",
                  tasks[condition->kind]);
    if (condition->cure && condition->mender == MENDER_USER)
        entry_say(entries_add(part, STYLE_ACCENT, "to do", condition->cure, NULL),
                  "Only the user can mend this, with");
    else if (condition->cure && condition->kind != CONDITION_CRITERION)
        entry_say(entries_add(part, STYLE_ACCENT, "or", condition->cure, NULL),
                  "The user can allow it, with");
}

/* What a judge asked for stands until a judge that reads speaks again, whatever failed since. */
static void add_open_request(Report *report)
{
    for (int n = G_MAXINT;;) {
        g_autoptr(Verdict) verdict = ledger_verdict_before(report->ledger, report->goal->id, n);
        if (!verdict)
            return;
        n = verdict->iteration;
        if (verdict_is_by_rules(verdict))
            continue;
        if (!verdict_request(verdict))
            return;
        Entry *entry = entries_add(&report->parts[PART_TO_DO], STYLE_PLAIN, "judge asks", NULL,
                                   verdict_request(verdict));
        entry->is_current = object_id_equal(&verdict->tree, &report->final->tree);
        if (report->judged && n != report->judged->n)
            entry_say(entry, "At iteration %d", n);
        return;
    }
}

static void add_open_criteria(Entries *part, const Criteria *criteria)
{
    g_autoptr(GPtrArray) open = open_criteria(criteria);
    for (guint i = 0; i < MIN(open->len, MAX_OPEN); i++) {
        const Criterion *criterion = open->pdata[i];
        g_autofree char *brief = text_summary(criterion->text, PAGE_WIDTH);
        entries_add(part, criterion_style(criterion), criterion_grade_name(criterion),
                    criterion->id, brief)
            ->pointer = criterion;
    }
    if (open->len > MAX_OPEN)
        entry_say(entries_add(part, STYLE_DIM, "open", NULL, NULL), "%u more, under Criteria",
                  open->len - MAX_OPEN);
}

void report_add_opening(Report *report)
{
    add_reasons(report);
    const Decision *decision = report->judged ? report->judged->decision : NULL;
    if (decision && conditions_are_met(decision->conditions))
        return;
    Entries *part = &report->parts[PART_TO_DO];
    for (guint i = 0; decision && i < decision->conditions->len; i++)
        add_mending(part, decision->conditions->pdata[i]);
    add_open_request(report);
    if (!report->progress.is_set_aside)
        add_open_criteria(part, report->progress.criteria);
    add_state(report);
    if (part->entries->len)
        shorten_reasons(report);
}
