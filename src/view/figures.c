/* The top of a report: its headline, and the five figures below it. */
#include "report.h"

#include "goalctl/base/text.h"

#include <inttypes.h>

static const Condition *unmet(const Iteration *judged, ConditionKind kind)
{
    return judged->decision ? conditions_unmet(judged->decision->conditions, kind) : NULL;
}

/* Where a judge weighs this, no condition holds it. */
static bool old_tests_failed(const Report *report)
{
    EACH (const Run, run, report->judged->runs)
        if (run->view == VIEW_OLD_TESTS && !run->is_inconclusive && run_failed(run) &&
            !run_passed(run, report->terms->spec.settings.allow_failing))
            return true;
    return false;
}

/* What keeps passing tests from being good news; or NULL. */
static const char *doubt_about_tests(const Report *report, Style *style)
{
    const Iteration *judged = report->judged;
    const Condition *hidden = unmet(judged, CONDITION_HIDDEN),
                    *old = unmet(judged, CONDITION_OLD_TESTS);
    const Condition *doubt = hidden && hidden->detail ? hidden : old;
    if (!doubt)
        return old_tests_failed(report) ? "the original tests fail" : NULL;
    *style = status_style(doubt->status);
    if (doubt->status == STATUS_FAILED)
        return doubt == hidden ? "hidden tests fail" : "the original tests fail";
    return doubt == hidden ? "hidden tests gave no result" : "the original tests gave no result";
}

static Figure tests_figure(const Report *report)
{
    Figure figure = { "Tests", STYLE_NOTABLE, NULL, NULL };
    bool has_checks = false, has_failure = false, has_gap = false;
    const char *remark = doubt_about_tests(report, &figure.style);
    EACH (const Run, run, report->judged->runs) {
        bool has_result = run->exit != UNKNOWN || run->timed_out;
        if (!run_is_check(run))
            continue;
        has_checks |= has_result;
        has_gap |= !has_result;
        has_failure |= has_result && !run_passed(run, report->terms->spec.settings.allow_failing);
    }
    Counts counts = iteration_counts(report->judged);
    if (!has_checks) {
        figure.value = g_strdup("none run");
        return figure;
    }
    g_autoptr(GPtrArray) notes = strings_new();
    if (has_failure) {
        figure.style = STYLE_BAD;
        figure.label = counts.failed > 0 ? "Tests" : "Checks";
        figure.value =
            counts.failed > 0 ? g_strdup_printf("%d failed", counts.failed) : g_strdup("failed");
        if (counts.passed > 0)
            strings_addf(notes, "%d %spassed", counts.passed,
                         counts.failed > 0    ? ""
                         : counts.passed == 1 ? "test "
                                              : "tests ");
    } else {
        figure.value = counts.passed != UNKNOWN ? g_strdup_printf("%d passed", counts.passed)
                                                : g_strdup("passed");
        if (counts.failed > 0)
            strings_addf(notes, "%d failed, excused", counts.failed);
        else if (!remark && !has_gap && counts.passed)
            figure.style = STYLE_GOOD;
    }
    if (counts.skipped > 0)
        strings_addf(notes, "%d skipped", counts.skipped);
    if (has_gap)
        strings_addf(notes, "a check gave no result");
    if (remark)
        strings_addf(notes, "%s", remark);
    figure.note = notes->len ? strings_summary(notes, notes->len) : NULL;
    return figure;
}

static Figure proof_figure(const Report *report)
{
    const Iteration *judged = report->judged;
    if (judged->fixed->len)
        return (Figure){ "Proof", STYLE_GOOD, text_count(judged->fixed->len, "test"),
                         g_strdup("would fail without it") };
    /* A remark says that the tests did not even load there. */
    EACH (const Run, run, judged->runs)
        if (run->view == VIEW_NEW_TESTS && run->exit > 0 && !run->remark && !run->failing->len)
            return (Figure){ "Proof", STYLE_PLAIN, g_strdup("a check"),
                             g_strdup("would fail without it") };
    const Condition *proof = unmet(judged, CONDITION_PROOF);
    bool is_missed = proof && proof->status == STATUS_FAILED;
    return (Figure){ "Proof", is_missed ? STYLE_BAD : STYLE_DIM, g_strdup("no named test"), NULL };
}

static Figure findings_figure(const Iteration *judged)
{
    guint strong = strong_findings(judged), others = judged->findings->len - strong;
    if (strong)
        return (Figure){ "Findings", STYLE_BAD, g_strdup_printf("%u strong", strong),
                         others ? g_strdup_printf("and %u more", others) : NULL };
    if (others)
        return (Figure){ "Findings", STYLE_NOTABLE, g_strdup_printf("%u", others),
                         g_strdup("none is strong") };
    return (Figure){ "Findings", STYLE_GOOD, g_strdup("none"), NULL };
}

static Figure criteria_figure(const Report *report)
{
    const Progress *progress = &report->progress;
    const Verdict *verdict = report->judged ? report->judged->verdict : NULL;
    Figure figure = { "Criteria", STYLE_DIM, NULL, NULL };
    bool is_listed = verdict && progress->listing && !verdict_is_by_rules(progress->listing) &&
                     progress->iteration == verdict->iteration;
    if (progress->is_set_aside ||
        (!progress->criteria->all->len && (!is_listed || verdict->is_on_whole))) {
        figure.value = g_strdup(NOT_GRADED);
        figure.note = verdict && verdict->is_on_whole ? g_strdup("a verdict on the whole") : NULL;
        return figure;
    }
    guint earlier = 0;
    EACH (const Entry, row, report->parts[PART_CRITERIA].entries)
        earlier += row->criterion && row->criterion->is_graded &&
                   row->criterion->grade == GRADE_PROVEN && !row->is_current;
    const Tally *tally = &progress->tally;
    GString *note = g_string_new("proven");
    if (earlier)
        g_string_append_printf(note, ", %u on earlier files", earlier);
    if (tally->dropped)
        g_string_append_printf(note, "; %u dropped", tally->dropped);
    if (progress->iteration != UNKNOWN)
        figure.style = tally->proven < tally->total ? STYLE_BAD
                       : earlier                    ? STYLE_NOTABLE
                                                    : STYLE_GOOD;
    figure.value = g_strdup_printf("%u of %u", tally->proven, tally->total);
    figure.note = g_string_free(note, false);
    return figure;
}

static Figure change_figure(const Report *report)
{
    Figure figure = { "Change", STYLE_PLAIN, NULL, NULL };
    if (report->goal->is_collected) {
        figure.value = g_strdup("not kept");
        return figure;
    }
    int64_t added = 0, deleted = 0;
    EACH (const Change, change, report->changes) {
        added += MAX(change->added, 0);
        deleted += MAX(change->deleted, 0);
    }
    figure.value = text_count(report->changes->len, "file");
    figure.note = g_strdup_printf("+%" PRId64 " -%" PRId64 " lines", added, deleted);
    return figure;
}

static const char *approval_words(const Report *report)
{
    if (goal_is_judged_by_checks(report->goal))
        return "The checks pass on this change. No model or person has compared it with what was "
               "asked.";
    guint readers = 0;
    EACH (const Verdict, verdict, report->judged->verdicts)
        readers += !verdict_is_by_rules(verdict);
    if (readers > 1)
        return "Every judge, each separate from the author, found that this change does what was "
               "asked.";
    return "A judge, separate from the author, found that this change does what was asked.";
}

static char *refusal_words(const Iteration *judged)
{
    if (!judged)
        return g_strdup("The work has not been put before a judge.");
    const Decision *decision = judged->decision;
    const Condition *obstacle = decision ? conditions_obstacle(decision->conditions) : NULL;
    if (!obstacle)
        return g_strdup("The work was put forward, and its examination has not come to an end.");
    if (decision->outcome == OUTCOME_WAITING)
        return g_strdup("The judge found that the work waits for something outside the project.");
    if (decision->outcome == OUTCOME_BLOCKED)
        return g_strdup("The judge found that the work cannot go on without a person's help.");
    const ConditionWords *words = &condition_kinds[obstacle->kind];
    return obstacle->status == STATUS_FAILED
               ? g_strdup(words->refusal)
               : g_strdup_printf("It is not known whether %s.", words->holds);
}

static void add_headline(Report *report)
{
    const Iteration *judged = report->judged;
    if (judged && judged->decision && conditions_are_met(judged->decision->conditions)) {
        guint strong = strong_findings(judged);
        g_autofree char *findings = text_count(strong, "strong finding");
        report->style = strong ? STYLE_NOTABLE : STYLE_GOOD;
        report->headline =
            strong ? g_strconcat("Achieved, with ", findings, NULL) : g_strdup("Achieved");
        report->summary = g_strdup(approval_words(report));
        return;
    }
    bool is_refused = judged && decision_is_settled(judged->decision);
    g_autofree char *why = refusal_words(judged);
    report->style = is_refused ? STYLE_BAD : STYLE_NOTABLE;
    report->headline = g_strdup(is_refused ? "Not achieved" : "Not judged");
    report->summary = g_strconcat(why,
                                  judged && !report->change_is_judged
                                      ? " Files have changed since, so the results below are "
                                        "of an earlier state."
                                      : "",
                                  NULL);
}

void report_add_figures(Report *report)
{
    add_headline(report);
    guint dropped = report->progress.tally.dropped;
    g_autofree char *summary = report->summary, *count = criteria_count(dropped);
    if (dropped)
        report->summary = g_strdup_printf("%s The user changed the request later, and dropped %s.",
                                          summary, count);
    else if (report->parts[PART_REQUEST].entries->len > 1)
        report->summary =
            g_strconcat(summary, " The user added to the request later: see below.", NULL);
    else
        report->summary = g_steal_pointer(&summary);
    Figure *figure = report->figures;
    if (report->judged || report->progress.criteria->all->len)
        *figure++ = criteria_figure(report);
    if (report->judged) {
        *figure++ = tests_figure(report);
        *figure++ = proof_figure(report);
        *figure++ = findings_figure(report->judged);
    }
    *figure = change_figure(report);
}
