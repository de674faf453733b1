#include "goalctl/view/github.h"
#include "report.h"

#include "goalctl/base/text.h"
#include "goalctl/model/comparison.h"

#include <string.h>

#define MAX_OF_LEVEL 10
#define MAX_MESSAGE 3000 /* bytes; the runner cuts a message at 4,096 characters */
#define MAX_TITLE 200
#define MAX_NAMED 10

#define SPECIAL_IN_TEXT "%\r\n"
#define SPECIAL_IN_PROPERTY SPECIAL_IN_TEXT ":,"

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE, N_LEVELS } Level;

typedef struct {
    Level level;
    const char *path; /* or NULL */
    int line;         /* or 0 */
    const char *title, *text;
} Annotation;

typedef struct {
    const Report *report;
    GString *out;
    guint counts[N_LEVELS];
} Annotator;

static void append_escaped(GString *out, const char *text, const char *special)
{
    for (; *text; text++)
        if (strchr(special, *text))
            g_string_append_printf(out, "%%%02X", (unsigned)*text);
        else
            g_string_append_c(out, *text);
}

/* A path must be exact, so one that would have to be masked or spelled out is left out. */
static bool can_be_named(const char *path)
{
    g_autofree char *line = g_strdelimit(g_strdup(path), "\r\n", ' '),
                    *printable = text_printable(line);
    return g_str_equal(line, printable);
}

static void annotate(Annotator *annotator, Annotation annotation)
{
    static const char *const commands[N_LEVELS] = { "error", "warning", "notice" };
    if (annotator->counts[annotation.level]++ >= MAX_OF_LEVEL)
        return;
    GString *out = annotator->out;
    g_string_append_printf(out, "::%s ", commands[annotation.level]);
    if (annotation.path && can_be_named(annotation.path)) {
        append_escaped(g_string_append(out, "file="), annotation.path, SPECIAL_IN_PROPERTY);
        if (annotation.line > 0)
            g_string_append_printf(out, ",line=%d", annotation.line);
        g_string_append_c(out, ',');
    }
    g_autofree char *title = text_summary(annotation.title, MAX_TITLE),
                    *printable = text_printable(annotation.text),
                    *brief = text_abridge(printable, MAX_MESSAGE), *text = text_inert(brief);
    append_escaped(g_string_append(out, "title="), title, SPECIAL_IN_PROPERTY);
    append_escaped(g_string_append(out, "::"), g_strstrip(text), SPECIAL_IN_TEXT);
    g_string_append_c(out, '\n');
}

/* The failed run behind a condition, or NULL. The hidden tests' files are not for the author. */
static const Run *run_of(const Report *report, const Condition *condition)
{
    EACH (const Run, run, report->judged->runs) {
        bool is_its = condition->kind == CONDITION_CHECK
                          ? run_is_check(run) && g_strcmp0(run->command, condition->subject) == 0
                          : condition->kind == CONDITION_OLD_TESTS && run->view == VIEW_OLD_TESTS;
        if (is_its && !run_passed(run, report->terms->spec.settings.allow_failing))
            return run;
    }
    return NULL;
}

/* That of the first test whose failure counts, or NULL. */
static char *failing_file(const Report *report, const Run *run)
{
    g_autoptr(TestList) list = ledger_run_tests(report->ledger, run->id);
    if (!list)
        return NULL;
    EACH_TEST (test, list)
        if (test->outcome == TEST_FAILED && test->file &&
            !strings_contain(run->excused, test->id) &&
            !test_matches(test->id, test->file, report->terms->spec.settings.allow_failing))
            return g_strdup(test->file);
    return NULL;
}

/* NULL unless the condition is a judge's, and that judge has spoken. */
static const Verdict *verdict_of(const Report *report, const Condition *condition)
{
    EACH (const Verdict, verdict, report->judged->verdicts)
        if (condition->kind == CONDITION_JUDGE && g_strcmp0(verdict->by, condition->subject) == 0)
            return verdict;
    return NULL;
}

static void add_failure(Annotator *annotator, const Condition *condition)
{
    const ConditionWords *words = &condition_kinds[condition->kind];
    const Verdict *verdict = verdict_of(annotator->report, condition);
    bool only_repeats = (verdict && verdict_is_by_rules(verdict)) ||
                        (condition->kind == CONDITION_CHECKED && !condition->cure);
    if (only_repeats && annotator->counts[LEVEL_ERROR])
        return;
    g_autoptr(GString) text = g_string_new(verdict             ? verdict->evidence
                                           : condition->detail ? condition->detail
                                                               : words->refusal);
    if (verdict_request(verdict))
        g_string_append_printf(text, "\n%s", verdict_request(verdict));
    const Run *run = run_of(annotator->report, condition);
    if (run && run->failing->len) {
        g_autofree char *names = strings_summary(run->failing, MAX_NAMED);
        g_string_append_printf(text, "\nFailing: %s", names);
    }
    g_autofree char *path = run ? failing_file(annotator->report, run) : NULL;
    annotate(annotator, (Annotation){ LEVEL_ERROR, path, 0, words->refusal, text->str });
}

/* The first that leads to a file that is there. A test has a path only if it was found. */
static const Citation *place_of(const Criterion *criterion)
{
    EACH (const Citation, citation, criterion->see)
        if (citation->path && (citation->kind == CITED_TEST || citation->status == STATUS_MET))
            return citation;
    return NULL;
}

static void add_criterion(Annotator *annotator, const Condition *condition)
{
    const Criterion *criterion =
        criteria_find(annotator->report->progress.criteria, condition->subject);
    if (!criterion) {
        add_failure(annotator, condition);
        return;
    }
    const Citation *place = place_of(criterion);
    g_autofree char *title = g_strdup_printf("Criterion %s is not proven", criterion->id),
                    *text = g_strjoin("\n", condition->detail, criterion->why, NULL);
    annotate(annotator, (Annotation){ LEVEL_ERROR, place ? place->path : NULL,
                                      place ? place->number : 0, title, text });
}

static void add_finding(Annotator *annotator, const Entry *entry)
{
    const Finding *finding = entry->finding;
    /* A removed test's line is one of the base, and GitHub would mark it in the new file. */
    int line = finding->kind == FINDING_TEST_REMOVED ? 0 : finding->line;
    annotate(annotator, (Annotation){ finding->is_strong ? LEVEL_ERROR : LEVEL_WARNING,
                                      finding->path, line, entry->says, finding->detail });
}

/* It is no fault of the change, but may be all that keeps the job from passing. */
static void add_doubt(Annotator *annotator, const Condition *condition)
{
    g_autofree char *title =
        g_strconcat("It is not known whether ", condition_kinds[condition->kind].holds, NULL);
    annotate(annotator, (Annotation){ LEVEL_NOTICE, NULL, 0, title, condition->detail });
}

/* The criteria come last, since there may be hundreds, and the judge's condition sums them up. */
char *report_workflow_commands(const Report *report)
{
    if (!report->judged || !report->judged->decision)
        return g_strdup("");
    const Conditions *conditions = report->judged->decision->conditions;
    Annotator annotator = { .report = report, .out = g_string_new(NULL) };
    EACH (const Condition, condition, conditions)
        if (condition->status == STATUS_FAILED && condition->kind != CONDITION_CRITERION)
            add_failure(&annotator, condition);
    EACH (const Entry, entry, report->parts[PART_FINDINGS].entries)
        add_finding(&annotator, entry);
    EACH (const Condition, condition, conditions) {
        if (condition->status == STATUS_FAILED && condition->kind == CONDITION_CRITERION)
            add_criterion(&annotator, condition);
        else if (condition->status == STATUS_UNKNOWN && condition->detail)
            add_doubt(&annotator, condition);
    }
    return g_string_free(annotator.out, false);
}
