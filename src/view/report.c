/* Gathers what a reviewer needs to know of a goal. */
#include "report.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_NAMED 10

const PartWords part_words[N_PARTS] = {
    [PART_VERDICT] = { "verdict", "Why", NULL },
    [PART_TO_DO] = { "to-do", "What is left to do", NULL },
    [PART_REQUEST] = { "request", "What was asked", NULL },
    [PART_CRITERIA] = { "criteria", "Criteria",
                        "What must be true of the work, each with the judge's grade." },
    [PART_TESTS] = { "tests", "Test results", NULL },
    [PART_PROOF] = { "proof", "Tests that prove the change",
                     "A test proves a change if it fails without it and passes with it." },
    [PART_FINDINGS] = { "findings", "Findings",
                        "Raised by fixed rules. A strong one often means that the tests pass for "
                        "the wrong reason." },
    [PART_REASONS] = { "reasons", "The reasons in full", NULL },
    [PART_CHANGE] = { "change", "The change", NULL },
    [PART_UPSTREAM] = { "upstream", "Other people's work",
                        "These commits came from the remote's default branch while the work went "
                        "on. They are no part of the change." },
    [PART_CLAIMS] = { "claims", "Claims",
                      "Each time that the agent said it was done or blocked, newest first." },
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

static void add_reach(Report *report)
{
    const GPtrArray *reach = report->terms->spec.settings.reach;
    bool has_experiment = false;
    EACH (const Run, run, report->judged->runs)
        has_experiment |= run->view != VIEW_SUBMITTED && run->scratch;
    g_autofree char *names = strings_summary(reach, MAX_NAMED);
    if (has_experiment && reach->len)
        entry_say(
            entries_add(&report->parts[PART_TESTS], STYLE_NOTABLE, "caution", NULL, names),
            "The user let the runs of old code use live services, whose data may bear on these results");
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
    add_reach(report);
    if (report->goal->is_collected && report->judged->runs->len)
        entry_say(entries_add(part, STYLE_DIM, "not kept", NULL, NULL),
                  "Their output has since been deleted from goalctl's record");
}

static void add_proof(Report *report)
{
    Entries *part = &report->parts[PART_PROOF];
    EACH (const char, test, report->judged->fixed)
        entries_add(part, STYLE_GOOD, "proves it", test, NULL)->test = test;
    if (!part->entries->len)
        entry_say(entries_add(part, STYLE_DIM, "none", NULL, NULL),
                  "No test that has a name was seen to do so");
    EACH (const char, test, report->judged->changed) {
        Entry *entry = entries_add(part, STYLE_NOTABLE, "changed", test, NULL);
        entry->test = test;
        entry_say(entry, "As it was, it fails on the changed code, so it proves nothing");
    }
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
    g_autoptr(GPtrArray) mixed = g_ptr_array_new();
    EACH (const Change, change, report->changes)
        if (patch_mixes_endings(change->patch))
            g_ptr_array_add(mixed, change->path);
    g_autofree char *names = strings_summary(mixed, MAX_NAMED);
    if (mixed->len)
        entry_say(entries_add(part, STYLE_NOTABLE, "line endings", NULL, names),
                  "They change or are mixed in these files, where the diff marks CRLF with ^M");
    EACH (const Skip, skip, report->final->skipped)
        entries_add(part, STYLE_NOTABLE, "left out", skip->path, skip->why);
    if (report->final->upstream_doubt)
        entry_say(entries_add(part, STYLE_NOTABLE, "caution", NULL, report->final->upstream_doubt),
                  "Some of this may be other people's work");
    g_autoptr(GPtrArray) commits = upstream_commits(report->final);
    EACH (const char, commit, commits)
        entries_add(&report->parts[PART_UPSTREAM], STYLE_DIM, "commit", commit, NULL);
}

static char *claim_reason(const Iteration *iteration)
{
    const char *request =
        decision_is_by_gate(iteration->decision) ? NULL : verdict_request(iteration->verdict);
    g_autofree char *why = request               ? g_strdup(request)
                           : iteration->decision ? decision_reason(iteration->decision)
                                                 : g_strdup("");
    g_autofree char *opening = text_summary(why, 4 * PAGE_WIDTH),
                    *findings = strong_findings_words(iteration);
    return g_strstrip(g_strjoin(" ", opening, findings, NULL));
}

static void add_claim(Report *report, const Iteration *iteration)
{
    Entries *part = &report->parts[PART_CLAIMS];
    Style style;
    const char *label = claim_outcome_words(iteration, &style);
    Counts counts = iteration_counts(iteration);
    /* The report opens with the reason for the newest. */
    g_autofree char *why = part->entries->len ? claim_reason(iteration) : NULL,
                    *tests = counts_text(&counts);
    Entry *entry = entries_add(part, style, label, NULL, why);
    entry->iteration = iteration->n;
    entry_say(entry, "Iteration %d%s%s%s", iteration->n,
              iteration->claim->kind == CLAIM_BLOCKED ? ", blocked" : "", *tests ? ": " : "",
              tests);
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
    report->progress = goal_progress(report->ledger, goal);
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
    report_add_criteria(report);
    report_add_figures(report);
    report_add_opening(report);
    if (report->judged) {
        add_tests(report);
        add_proof(report);
        entries_add_findings(&report->parts[PART_FINDINGS], report->judged);
        EACH (Entry, entry, report->parts[PART_FINDINGS].entries)
            entry->is_current = report->change_is_judged;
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
    progress_clear(&report->progress);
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
