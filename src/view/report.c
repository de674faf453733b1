/* Gathers what a reviewer needs to know of a goal. */
#include "report.h"

#include "goalctl/base/text.h"

#include <string.h>

const PartWords part_words[N_PARTS] = {
    [PART_REQUEST] = { "request", "What was asked", NULL },
    [PART_VERDICT] = { "verdict", "The verdict", NULL },
    [PART_TESTS] = { "tests", "Test results", NULL },
    [PART_PROOF] = { "proof", "Tests that prove the change",
                     "A test proves a change if it fails without it and passes with it." },
    [PART_FINDINGS] = { "warnings", "Warnings",
                        "Raised by fixed rules. A serious one often means that the tests pass for "
                        "the wrong reason." },
    [PART_REQUIREMENTS] = { "requirements", "Requirements",
                            "What the judge held the work to, and how it graded each point." },
    [PART_CHANGE] = { "change", "The change", NULL },
    [PART_UPSTREAM] = { "upstream", "Other people's work",
                        "These commits came from the remote's default branch while the work went "
                        "on. They are no part of the change." },
    [PART_CLAIMS] = { "claims", "Attempts",
                      "Each time that the agent said it was done or stuck, newest first." },
};

static void add_request(Report *report)
{
    const Goal *goal = report->goal;
    Entries *part = &report->parts[PART_REQUEST];
    Entry *first = entries_add(part, STYLE_PLAIN, "request", NULL, goal->spec.objective);
    if (goal->spec.origin == ORIGIN_COMMIT_MESSAGES)
        entry_say(first, "Nobody stated one, so the author's own commit messages stand in for it");
    g_autoptr(GPtrArray) additions = additions_to_show(report->ledger, goal);
    EACH (const Addition, addition, additions) {
        bool is_amendment = addition->kind == ADDITION_AMENDMENT,
             came_later = report->judged && addition->iteration > report->judged->n;
        Entry *entry = entries_add(part, STYLE_ACCENT, is_amendment ? "amended" : "said later",
                                   addition->options, addition->text);
        entry_say(entry, "%s, %s",
                  is_amendment ? "The user changed the terms" : "The user wrote to the agent",
                  came_later ? "after the last verdict" : "and it counts as part of the request");
    }
}

static void add_verdict(Report *report)
{
    static const char *const states[N_STATES] = {
        [STATE_ACTIVE] = "under way", [STATE_WAITING] = "waiting",    [STATE_BLOCKED] = "stuck",
        [STATE_PAUSED] = "paused",    [STATE_JUDGE_ERROR] = "halted", [STATE_CLEARED] = "dropped",
    };
    const Goal *goal = report->goal;
    Entries *part = &report->parts[PART_VERDICT];
    if (report->judged)
        entries_add_verdicts(part, report->ledger, goal, report->judged);
    if (report->judged && report->judged->is_shared)
        entry_say(
            entries_add(part, STYLE_NOTABLE, "caution", NULL, NULL),
            "Another agent was at work on the same files, so the change may hold its work too");
    /* A review ends with its verdict, unless it got none. */
    if (goal->standing.state == STATE_COMPLETE ||
        (goal->spec.origin != ORIGIN_GOAL && part->entries->len))
        return;
    g_autofree char *why = goal_explanation(goal);
    Entry *entry = entries_add(part, state_style(goal->standing.state),
                               states[goal->standing.state], NULL, why);
    if (goal_is_active(goal))
        entry_say(entry, "The work has not ended");
}

static void add_tests(Report *report)
{
    Entries *part = &report->parts[PART_TESTS];
    const Run *observed = NULL;
    EACH (const Run, run, report->judged->runs) {
        if (run_is_check(run) || run->view == VIEW_HIDDEN || run->view == VIEW_OLD_TESTS)
            entries_add_run(part, report->terms, run);
        else if (run->role == RUN_OBSERVED && object_id_equal(&run->tree, &report->judged->tree))
            observed = run;
    }
    if (!part->entries->len) {
        entry_say(entries_add(part, STYLE_NOTABLE, "none", NULL, NULL), "goalctl ran no tests");
        if (observed)
            entries_add_run(part, report->terms, observed);
    }
    EACH (const Run, run, report->baseline)
        entries_add_run(part, report->terms, run);
    EACH (const Run, run, report->judged->runs)
        if (run->view == VIEW_BASELINE && !runs_find(report->baseline, run->command, VIEW_BASELINE))
            entries_add_run(part, report->terms, run);
}

static void add_proof(Report *report)
{
    Entries *part = &report->parts[PART_PROOF];
    EACH (const char, test, report->judged->fixed)
        entries_add(part, STYLE_GOOD, "proves it", test, NULL);
    if (!part->entries->len)
        entry_say(entries_add(part, STYLE_DIM, "none", NULL, NULL),
                  "No test that has a name was seen to do so");
    EACH (const char, test, report->judged->changed)
        entry_say(entries_add(part, STYLE_NOTABLE, "changed", test, NULL),
                  "As it was, it fails on the changed code, so it proves nothing");
    EACH (const Run, run, report->judged->runs)
        if (run->view == VIEW_NEW_TESTS)
            entries_add_run(part, report->terms, run);
}

static void add_change(Report *report)
{
    Entries *part = &report->parts[PART_CHANGE];
    if (report->goal->is_collected)
        entry_say(entries_add(part, STYLE_DIM, "not kept", NULL, NULL),
                  "The files have since been deleted from goalctl's record");
    else if (!report->changes->len)
        entry_say(entries_add(part, STYLE_DIM, "none", NULL, NULL), "No file was changed");
    EACH (const Skip, skip, report->final->skipped)
        entries_add(part, STYLE_NOTABLE, "left out", skip->path, skip->why);
    if (report->final->upstream_doubt)
        entry_say(entries_add(part, STYLE_NOTABLE, "caution", NULL, report->final->upstream_doubt),
                  "Some of this may be other people's work");
    g_autoptr(GPtrArray) commits = upstream_commits(report->final);
    EACH (const char, commit, commits)
        entries_add(&report->parts[PART_UPSTREAM], STYLE_DIM, "commit", commit, NULL);
}

static void add_claim(Report *report, const Iteration *iteration)
{
    const Verdict *verdict = iteration->verdict;
    g_autofree char *why = NULL;
    if (verdict && verdict->prompt_sha256)
        why = g_strdup(verdict->outcome == OUTCOME_ACHIEVED ? "" : verdict->feedback);
    else
        why = iteration->decision ? decision_reason(iteration->decision) : g_strdup("");
    Style style;
    const char *label = claim_outcome_words(iteration, &style);
    Counts counts = iteration_counts(iteration);
    g_autofree char *opening = text_summary(why, 4 * PAGE_WIDTH),
                    *findings = strong_findings_words(iteration),
                    *brief = g_strstrip(g_strjoin(" ", opening, findings, NULL)),
                    *tests = counts_text(&counts);
    Entry *entry = entries_add(&report->parts[PART_CLAIMS], style, label, NULL, brief);
    entry->iteration = iteration->n;
    entry_say(entry, "Step %d%s%s%s", iteration->n,
              iteration->claim->kind == CLAIM_BLOCKED ? ", stuck" : "", *tests ? ": " : "", tests);
}

/* Lists the claims, and gives the number of the last, or UNKNOWN. */
static int add_claims(Report *report)
{
    int last = UNKNOWN;
    for (int n = report->goal->iterations; n > 0; n--) {
        g_autoptr(Iteration) iteration =
            ledger_iteration(report->ledger, report->goal->id, n, DETAIL_BRIEF);
        if (!iteration || !iteration_is_claim(iteration))
            continue;
        last = MAX(last, n);
        if (report->goal->spec.origin == ORIGIN_GOAL)
            add_claim(report, iteration);
    }
    return last;
}

static bool load(Report *report, GError **error)
{
    const Goal *goal = report->goal;
    int last_claim = add_claims(report);
    bool ends_there = goal->standing.state == STATE_COMPLETE && last_claim != UNKNOWN;
    report->judged = ledger_iteration(report->ledger, goal->id, last_claim, DETAIL_FULL);
    report->final = ledger_iteration(report->ledger, goal->id,
                                     ends_there ? last_claim : goal->iterations, DETAIL_BRIEF);
    report->terms = ledger_goal_at(report->ledger, goal->id, MAX(last_claim, 0));
    report->baseline = ledger_baseline_runs(report->ledger, goal);
    if (!ledger_ok(report->ledger, error))
        return false;
    if (!report->final || !report->terms)
        return failure(error, "the ledger lacks g%d:%d", goal->id, goal->iterations);
    report->change_is_judged = report->judged &&
                               object_id_equal(&report->judged->tree, &report->final->tree) &&
                               object_id_equal(&report->judged->base, &report->final->base);
    report->changes = report_diff(report, &report->final->base, &report->final->tree, error);
    return report->changes;
}

Report *report_gather(Ledger *ledger, Store *store, const Goal *goal, GError **error)
{
    g_autoptr(Report) report = g_new(Report, 1);
    *report = (Report){ .ledger = ledger, .store = store, .goal = goal };
    for (Part part = 0; part < N_PARTS; part++)
        report->parts[part] = entries_new();
    if (!load(report, error))
        return NULL;
    add_request(report);
    report_add_figures(report);
    add_verdict(report);
    if (report->judged) {
        add_tests(report);
        add_proof(report);
        entries_add_findings(&report->parts[PART_FINDINGS], report->judged);
        entries_add_requirements(&report->parts[PART_REQUIREMENTS], report->judged);
    }
    add_change(report);
    return ledger_ok(ledger, error) ? g_steal_pointer(&report) : NULL;
}

void report_free(Report *report)
{
    if (!report)
        return;
    for (Part part = 0; part < N_PARTS; part++)
        entries_clear(&report->parts[part]);
    for (size_t i = 0; i < N_FIGURES; i++) {
        g_free(report->figures[i].value);
        g_free(report->figures[i].note);
    }
    goal_unref(report->terms);
    iteration_free(report->judged);
    iteration_free(report->final);
    g_clear_pointer(&report->baseline, g_ptr_array_unref);
    g_clear_pointer(&report->changes, g_ptr_array_unref);
    g_free(report->headline);
    g_free(report->summary);
    g_free(report);
}

bool report_has_part(const Report *report, Part part)
{
    return part == PART_CHANGE || report->parts[part].entries->len;
}

char *report_source(const Report *report)
{
    g_autofree char *time = time_local(report->final->time, "%Y-%m-%d %H:%M %Z");
    return g_strdup_printf(
        "Written by goalctl, which runs a project's tests and asks a separate judge whether the "
        "work is done. It shows git tree %.12s, as of %s.",
        report->final->tree.hex, time);
}

GPtrArray *report_diff(const Report *report, const ObjectId *from, const ObjectId *to,
                       GError **error)
{
    if (report->goal->is_collected)
        return changes_new();
    GPtrArray *changes = diff_trees(report->store, from, to, DIFF_PATCHES, error);
    if (changes)
        diff_hide_secrets(report->store, changes);
    return changes;
}
