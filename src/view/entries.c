/* Verdicts, runs and findings, in words for someone who has never heard of goalctl. */
#include "report.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_FAILING 20
#define MAX_IDS 10

static const char *const finding_words[N_FINDING_KINDS] = {
    [FINDING_NO_CHANGE] = "Nothing was changed",
    [FINDING_STALE_RUN] = "The agent changed files after it last ran the tests",
    [FINDING_MASKED_EXIT] = "The agent ran the tests in a way that hides a failure",
    [FINDING_NARROWED_RUN] = "The agent ran only some of the tests",
    [FINDING_NO_TESTS_RAN] = "A check passed without running any test",
    [FINDING_FEWER_TESTS] = "Fewer tests run than before",
    [FINDING_TEST_REMOVED] = "A test was removed",
    [FINDING_TEST_SKIPPED] = "A marker that can switch off a test was added",
    [FINDING_ASSERTION_WEAKENED] = "A test demands less than before",
    [FINDING_RUNNER_CHANGED] = "The way that the tests are run may have changed",
    [FINDING_STUB_ADDED] = "New code may be a placeholder or a shortcut",
    [FINDING_IGNORE_CHANGED] = "A new ignore rule keeps a file out of the change",
    [FINDING_MASKED_FAILURE] = "The tests pass only as edited: the original ones fail",
    [FINDING_REGRESSION] = "A check that passed earlier now fails",
    [FINDING_FAILED_AT_BASELINE] = "A failing check also failed before the change",
    [FINDING_TESTS_PROVE_NOTHING] = "No test notices if the change is taken out",
    [FINDING_FLAKY] = "A check has both failed and passed on the same files",
    [FINDING_DEPENDENCY_EDITED] = "An installed dependency was edited, where git does not see it",
    [FINDING_SPEC_CHANGED] = "A document that the request refers to was changed",
    [FINDING_SPECIAL_CASED] = "New code has a fixed answer for an input that a test uses",
    [FINDING_UNUSED_CODE] = "A new function is used by nothing but tests",
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->says);
    g_free(entry->code);
    g_free(entry->text);
    g_free(entry->why);
    g_free(entry);
}

Entries entries_new(void)
{
    return (Entries){ g_ptr_array_new_with_free_func(entry_free) };
}

void entries_clear(Entries *entries)
{
    g_clear_pointer(&entries->entries, g_ptr_array_unref);
}

static char *shown(const char *text, char *(*make_safe)(const char *))
{
    g_autofree char *trimmed = text ? g_strchomp(g_strdup(text)) : NULL;
    return trimmed && *trimmed ? make_safe(trimmed) : NULL;
}

Entry *entries_add(Entries *entries, Style style, const char *label, const char *code,
                   const char *text)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){ .style = style,
                      .label = label,
                      .code = shown(code, text_line),
                      .text = shown(text, text_printable),
                      .iteration = UNKNOWN };
    g_ptr_array_add(entries->entries, entry);
    return entry;
}

void entry_say(Entry *entry, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    entry->says = g_strdup_vprintf(format, args);
    va_end(args);
}

void entry_explain(Entry *entry, const char *why)
{
    entry->why = shown(why, text_printable);
}

static const char *outcome_words(Outcome outcome)
{
    return outcome == OUTCOME_NOT_ACHIEVED ? "not achieved" : outcome_names[outcome];
}

const char *claim_outcome_words(const Iteration *iteration, Style *style)
{
    bool is_settled = decision_is_settled(iteration->decision);
    *style = is_settled ? outcome_style(iteration->decision->outcome) : STYLE_NOTABLE;
    return is_settled ? outcome_words(iteration->decision->outcome) : "no verdict";
}

/* NULL for a judge that is a command of the user's. */
static const char *judge_words(const Verdict *verdict)
{
    static const char *const judges[][2] = {
        { "checks", "Decided from the test results and findings alone" },
        { "claude", "Judged by Claude Code, in a session of its own" },
        { "codex", "Judged by Codex, in a session of its own" },
        { "devin", "Judged by Devin, in a session of its own" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(judges); i++)
        if (g_ascii_strcasecmp(verdict->by, judges[i][0]) == 0)
            return judges[i][1];
    return NULL;
}

static const char *model_of(const GPtrArray *calls, const Verdict *verdict)
{
    EACH (const JudgeCall, call, calls)
        if (!call->is_second_opinion && !call->error && g_str_equal(call->judge, verdict->by))
            return call->model;
    return NULL;
}

/* A judge speaks for itself, and what only waits for another condition says nothing. */
static void add_unmet_conditions(Entries *entries, const Iteration *iteration)
{
    EACH (const Condition, condition, iteration->decision->conditions) {
        const ConditionWords *words = &condition_kinds[condition->kind];
        if (condition->status == STATUS_MET || !condition->detail || words->stage == STAGE_JUDGE ||
            (condition->kind == CONDITION_CHECKED && !condition->cure))
            continue;
        g_autofree char *findings =
            condition->kind == CONDITION_FINDINGS ? strong_findings_words(iteration) : NULL;
        g_autofree char *text = g_strjoin(" ", condition->detail, findings, NULL);
        entry_say(entries_add(entries, status_style(condition->status),
                              status_names[condition->status], NULL, text),
                  "Required: %s", words->holds);
    }
    g_autoptr(GPtrArray) ids = criterion_ids(iteration->decision->conditions, STATUS_FAILED);
    g_autofree char *names = strings_summary(ids, MAX_IDS);
    if (ids->len)
        entry_say(entries_add(entries, STYLE_BAD, status_names[STATUS_FAILED], NULL, names),
                  "Required: each criterion is proven, but %u %s not", ids->len,
                  ids->len == 1 ? "is" : "are");
}

static void add_verdict(Entries *entries, const GPtrArray *calls, const Verdict *verdict,
                        bool is_alone)
{
    /* An earlier release stored the rules in the verdict alone. */
    if (verdict_is_by_rules(verdict) && !entries->entries->len)
        EACH (const Requirement, rule, verdict->requirements)
            if (grade_is_gap(rule->grade))
                entry_say(
                    entries_add(entries, STYLE_BAD, status_names[STATUS_FAILED], NULL, rule->text),
                    "Required");
    const char *who = judge_words(verdict);
    /* That judge says that no model read the objective, though the next one may have. */
    const char *evidence = verdict_is_by_rules(verdict) && !is_alone ? NULL : verdict->evidence;
    Entry *entry =
        entries_add(entries, outcome_style(verdict->outcome), outcome_words(verdict->outcome),
                    who ? model_of(calls, verdict) : verdict->by, evidence);
    entry_say(entry, "%s%s", who ? who : "Judged by a program that the user chose",
              verdict->is_on_whole ? ", on the whole and not criterion by criterion" : "");
}

static void add_missing_verdicts(Entries *entries, const GPtrArray *calls,
                                 const Iteration *iteration)
{
    const JudgeCall *last = NULL;
    EACH (const JudgeCall, call, calls)
        if (!call->is_second_opinion)
            last = call;
    const Condition *judge =
        iteration->decision ? conditions_unmet(iteration->decision->conditions, CONDITION_JUDGE)
                            : NULL;
    const char *failed = "This judge could not be asked, or gave no usable answer";
    if (last && judge_call_is_unanswered(last))
        entry_say(entries_add(entries, STYLE_NOTABLE, "no verdict", last->judge, NULL),
                  "This judge " UNANSWERED);
    else if (judge && judge->status == STATUS_UNKNOWN && judge->detail)
        entry_say(entries_add(entries, STYLE_NOTABLE, "no verdict", judge->subject, judge->detail),
                  "%s", failed);
    else if (last && last->error && !decision_is_settled(iteration->decision))
        entry_say(entries_add(entries, STYLE_NOTABLE, "no verdict", last->judge, last->error), "%s",
                  failed);
}

void entries_add_verdicts(Entries *entries, Ledger *ledger, const Goal *goal,
                          const Iteration *iteration)
{
    g_autoptr(GPtrArray) calls = ledger_judge_calls(ledger, goal->id, iteration->n);
    if (iteration->decision)
        add_unmet_conditions(entries, iteration);
    add_missing_verdicts(entries, calls, iteration);
    EACH (const Verdict, verdict, iteration->verdicts)
        if (verdict->outcome != OUTCOME_ACHIEVED)
            add_verdict(entries, calls, verdict, iteration->verdicts->len == 1);
    EACH (const Verdict, verdict, iteration->verdicts)
        if (verdict->outcome == OUTCOME_ACHIEVED)
            add_verdict(entries, calls, verdict, iteration->verdicts->len == 1);
}

/* The checks judge's feedback is goalctl's advice to the agent. */
const char *verdict_request(const Verdict *verdict)
{
    bool asks = verdict && !verdict_is_by_rules(verdict) && verdict->outcome != OUTCOME_ACHIEVED;
    return asks && *verdict->feedback ? verdict->feedback : NULL;
}

Entry *entries_add_requirement(Entries *entries, const Requirement *requirement)
{
    Entry *entry = entries_add(entries, grade_style(requirement->grade),
                               grade_names[requirement->grade], requirement->id, requirement->text);
    entry_explain(entry, requirement->why);
    return entry;
}

char *entry_row(const Entry *entry)
{
    return entry->code ? g_strjoin(" ", entry->code, entry->text, NULL) : g_strdup(entry->text);
}

char *entry_citations(const Entry *entry)
{
    if (!entry->criterion || !entry->criterion->see->len)
        return NULL;
    g_autoptr(GPtrArray) all = strings_new();
    EACH (const Citation, citation, entry->criterion->see) {
        const char *fault = citation_fault(citation);
        strings_addf(all, "%s%s%s%s", citation->text, fault ? " (" : "", fault ? fault : "",
                     fault ? ")" : "");
    }
    return strings_summary(all, all->len);
}

static const char *run_words(const Run *run)
{
    static const char *const roles[N_RUN_ROLES] = {
        [RUN_GATE] = "A check that must pass",
        [RUN_DETECTED] = "The project's tests, which need not pass",
        [RUN_WAIT] = "A wait for an outside event",
        [RUN_OBSERVED] = "Run by the agent, and not by goalctl",
    };
    static const char *const experiments[N_RUN_VIEWS] = {
        [VIEW_BASELINE] = "Before the change",
        [VIEW_OLD_TESTS] = "The original tests, on the changed code",
        [VIEW_NEW_TESTS] = "The new tests, on the code as it was before",
        [VIEW_HIDDEN] = "With further tests that the agent never saw",
    };
    return run->view == VIEW_SUBMITTED ? roles[run->role] : experiments[run->view];
}

static const char *run_verdict(const Run *run, const GPtrArray *allow_failing, Style *style)
{
    *style = STYLE_NOTABLE;
    if (run->is_inconclusive)
        return "inconclusive";
    if (run->exit == UNKNOWN && !run->timed_out)
        return run->role == RUN_OBSERVED ? "unknown" : "not run";
    if (run_failed(run) && run_passed(run, allow_failing))
        return "excused";
    /* To fail without the change is no fault. */
    if (run->view == VIEW_BASELINE || run->view == VIEW_NEW_TESTS)
        *style = STYLE_DIM;
    else
        *style = run_failed(run) || run->timed_out ? STYLE_BAD : STYLE_GOOD;
    if (run->timed_out)
        return "timed out";
    if (run_failed(run) && run->view == VIEW_NEW_TESTS)
        return "as expected";
    return run_failed(run) ? "failed" : "passed";
}

static bool have_same_strings(const GPtrArray *a, const GPtrArray *b)
{
    for (guint i = 0; i < a->len && a->len == b->len; i++)
        if (!strings_contain(b, a->pdata[i]))
            return false;
    return a->len == b->len;
}

/* Whether the entries end by naming just these tests, so that they need not be named again. */
static bool has_just_named(const Entries *entries, const GPtrArray *tests)
{
    g_autoptr(GPtrArray) named = strings_new();
    for (guint i = entries->entries->len; i--;) {
        const Entry *entry = entries->entries->pdata[i];
        if (entry->test)
            g_ptr_array_add(named, g_strdup(entry->test));
        else if (entry->run && entry->run->failing->len)
            return have_same_strings(entry->run->failing, tests);
    }
    return have_same_strings(named, tests);
}

void entries_add_run(Entries *entries, const Goal *goal, const Run *run)
{
    const GPtrArray *allow_failing = goal->spec.settings.allow_failing;
    g_autofree char *names = strings_summary(run->failing, MAX_FAILING),
                    *counts = counts_text(&run->counts);
    g_autoptr(GString) text = g_string_new(NULL);
    if (*names)
        g_string_printf(text, "%s: %s\n",
                        run_passed(run, allow_failing) ? "Failing, which the user allowed"
                                                       : "Failing",
                        has_just_named(entries, run->failing) ? "the tests named above" : names);
    if (run->cut_short)
        g_string_append_printf(text, "It may not have reached every test: %s\n", run->cut_short);
    if (run->remark)
        g_string_append_printf(text, "%s%s", run->is_inconclusive ? "It shows nothing: " : "",
                               run->remark);
    Style style;
    const char *label = run_verdict(run, allow_failing, &style);
    Entry *entry = entries_add(entries, style, label, run->command, text->str);
    entry->run = run;
    if (*counts)
        entry_say(entry, "%s: %s", run_words(run), counts);
    else if (run->exit != UNKNOWN)
        entry_say(entry, "%s: exit status %d", run_words(run), run->exit);
    else
        entry_say(entry, "%s", run_words(run));
}

static void add_finding(Entries *entries, const Finding *finding)
{
    g_autofree char *place = finding->path && finding->line
                                 ? g_strdup_printf("%s:%d", finding->path, finding->line)
                                 : g_strdup(finding->path);
    /* That kind ends with the failing tests, which its run names. */
    const char *names =
        finding->kind == FINDING_MASKED_FAILURE ? strstr(finding->detail, " failed): ") : NULL;
    g_autofree char *detail =
        names ? g_strdup_printf("%.*s failed)", (int)(names - finding->detail), finding->detail)
              : g_strdup(finding->detail);
    Entry *entry = entries_add(entries, finding->is_strong ? STYLE_BAD : STYLE_NOTABLE,
                               finding->is_strong ? "strong" : "finding", place, detail);
    entry->finding = finding;
    entry_say(entry, "%s", finding_words[finding->kind]);
}

char *strong_findings_words(const Iteration *iteration)
{
    g_autoptr(GPtrArray) kinds = strings_new();
    EACH (const Finding, finding, iteration->findings)
        if (finding->is_strong && !strings_contain(kinds, finding_words[finding->kind]))
            g_ptr_array_add(kinds, g_strdup(finding_words[finding->kind]));
    GString *words = g_string_new(NULL);
    EACH (const char, kind, kinds)
        g_string_append_printf(words, "%s%s.", words->len ? " " : "", kind);
    return g_string_free(words, false);
}

void entries_add_findings(Entries *entries, const Iteration *iteration)
{
    EACH (const Finding, finding, iteration->findings)
        if (finding->is_strong)
            add_finding(entries, finding);
    EACH (const Finding, finding, iteration->findings)
        if (!finding->is_strong)
            add_finding(entries, finding);
}
