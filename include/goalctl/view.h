/* Records as text: pages of styled lines, JSON, Markdown and HTML. Recorded text stays text in
 * each. */
#pragma once

#include "goalctl/git.h"
#include "goalctl/ledger.h"
#include "goalctl/model/attestation.h"

/* ---- Pages, which the command line prints and the browser scrolls ---- */

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_NOTABLE,
    STYLE_ACCENT,
    N_STYLES
} Style;

typedef struct {
    size_t end; /* in the line's text */
    Style style;
} Span;

typedef struct {
    GString *text; /* UTF-8, with no control character */
    GArray *spans;
    int iteration; /* that it stands for, or UNKNOWN */
} Line;

typedef struct {
    GPtrArray *lines;
    int width; /* that prose is wrapped to */
} Page;

#define PAGE_WIDTH 80

Page *page_new(int width);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)
/* Starts a line; page_add continues it. */
Line *page_line(Page *page, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void page_add(Page *page, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void page_gap(Page *page);
/* Continues the line with wrapped prose, indenting the lines that follow. */
void page_prose(Page *page, Style style, const char *text);
/* Each line of `text` as it is, behind `margin`. */
void page_block(Page *page, const char *margin, const char *text);
GString *page_render(const Page *page, bool in_colour);

/* `ledger` may be NULL for a goal that has only just begun. Without `store`, no diff is taken. */
void view_status(Page *page, Ledger *ledger, Store *store, const Goal *goal);
/* A further line of its status, for a goal of another work tree. */
void view_work_tree(Page *page, const Goal *goal);
/* A table of goals that have a Branch. `go_on` is the command for one that is unfinished. */
void view_backlog_heading(Page *page);
void view_backlog_row(Page *page, Ledger *ledger, const Goal *goal, const char *go_on);
/* The goal's heading and a row for each iteration. */
void view_history(Page *page, Ledger *ledger, const Goal *goal, bool folds);
void view_other_goals(Page *page, const GPtrArray *goals, const Goal *shown);
void view_iteration(Page *page, Ledger *ledger, const Goal *goal, const Iteration *iteration);
void view_verdict(Page *page, const Verdict *verdict);
typedef enum {
    ASPECT_SUMMARY,
    ASPECT_DIFF,
    ASPECT_TOTAL_DIFF,
    ASPECT_OUTPUT,
    ASPECT_VERDICT,
    ASPECT_PROMPT,
    ASPECT_REPORT,
    N_ASPECTS
} Aspect;
void view_aspect(Page *page, Ledger *ledger, Store *store, const Goal *goal, int n, Aspect aspect);
/* Every verdict of the goal, oldest first. A gate's refusal is among them, as one by BY_GATE. */
Verdicts *verdicts_to_log(Ledger *ledger, const Goal *goal);
#define UNANSWERED "has not answered: it is still at work, or goalctl was stopped first"
bool judge_call_is_unanswered(const JudgeCall *call);
/* "Call 2 of 3, to claude" */
char *judge_call_title(const GPtrArray *calls, guint index);
void view_log(Page *page, Ledger *ledger, const Goal *goal);
void view_tests(Page *page, const TestList *tests);
void view_stat(Page *page, const GPtrArray *changes);
/* Only adds colour: a patch's own bytes are kept. */
GString *patch_coloured(const GString *patch);
void view_verification(Page *page, const Verification *verification);
void view_diagnoses(Page *page, const GPtrArray *diagnoses);

char *verification_markdown(const Verification *verification);

/* ---- The report, for a reviewer who has never heard of goalctl ---- */

typedef struct Report Report;

/* It borrows all four. */
Report *report_gather(Ledger *ledger, Store *store, const Goal *goal, GError **error);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)
void view_report(Page *page, const Report *report);
/* Safe to paste into a pull request, and short enough for a comment on GitHub. */
char *report_markdown(const Report *report);
/* One page that needs no network and runs no script. */
char *report_html(const Report *report, GError **error);

/* ---- JSON. docs/formats.md describes it. ---- */

/* `ledger` may be NULL for a goal that has only just begun. */
cJSON *goal_json(Ledger *ledger, const Goal *goal);
cJSON *iteration_json(const Iteration *iteration);
cJSON *verdict_json(const Verdict *verdict);
cJSON *tests_json(const TestList *tests); /* NULL gives null */
cJSON *changes_json(const GPtrArray *changes);
cJSON *skips_json(const GPtrArray *skips);
cJSON *strings_json(const GPtrArray *strings);
cJSON *judge_call_json(const JudgeCall *call);
cJSON *verification_json(const Verification *verification);
cJSON *diagnoses_json(const GPtrArray *diagnoses);
