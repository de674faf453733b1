/* What a report holds. report.c gathers it, and each rendering only lays it out. */
#pragma once

#include "internal.h"

#include "goalctl/model/finding.h"

/* One line of the report. `label` and `says` are goalctl's own words. `code`, `text` and `why` were
 * recorded, are masked, and must stay text. Any but the label may be NULL. */
typedef struct {
    Style style;
    const char *label;
    char *says;
    char *code;       /* a command, a path, an id or a name, on one line */
    char *text, *why; /* prose; the second is the reason for a criterion's grade */
    bool is_current;  /* the lines that it names are those of the change as it is shown */
    /* What it leads to, if anything. All are borrowed. */
    const Run *run;             /* whose output belongs here */
    const Finding *finding;     /* whose place in the diff does */
    const char *test;           /* whose source does */
    const Criterion *criterion; /* whose row this is, with its citations; */
    const Criterion *pointer;   /* or whose row it only points to */
    int iteration;              /* or UNKNOWN */
} Entry;

typedef struct {
    GPtrArray *entries;
} Entries;

/* In the order in which they are read. */
typedef enum {
    PART_VERDICT,
    PART_TO_DO,
    PART_REQUEST,
    PART_CRITERIA,
    PART_TESTS,
    PART_PROOF,
    PART_FINDINGS,
    PART_REASONS, /* those that were too long for the opening */
    PART_CHANGE,  /* remarks on Report.changes */
    PART_UPSTREAM,
    PART_CLAIMS,
    N_PARTS
} Part;

typedef struct {
    const char *id, *title;
    const char *lead; /* says what the part is, to a stranger; or NULL */
} PartWords;
extern const PartWords part_words[N_PARTS];

/* What is seen at a glance. It holds no recorded text. */
typedef struct {
    const char *label;
    Style style;
    char *value, *note; /* the note may be NULL */
} Figure;
enum { N_FIGURES = 5 };

struct Report {
    Ledger *ledger;
    Store *store;
    const Goal *goal;
    Iteration *judged; /* the last claim, or NULL */
    Goal *terms;       /* the goal, with the settings that held at that claim */
    Iteration *final;  /* whose tree is the change */
    Progress progress;
    GPtrArray *baseline;   /* Runs */
    GPtrArray *changes;    /* with masked patches */
    bool change_is_judged; /* the two iterations are of one tree */
    Style style;
    char *headline, *summary; /* our own words */
    Figure figures[N_FIGURES];
    Entries parts[N_PARTS];
};

/* A part with nothing to say is left out. */
bool report_has_part(const Report *report, Part part);
/* Where the report comes from, in a sentence. */
char *report_source(const Report *report);
/* The difference of two trees, fit to be shown. Empty if gc has freed them. */
GPtrArray *report_diff(const Report *report, const ObjectId *from, const ObjectId *to,
                       GError **error);

/* ---- report_opening.c and report_criteria.c ---- */

/* The verdict, and what is left to do. */
void report_add_opening(Report *report);
void report_add_criteria(Report *report);

/* ---- figures.c ---- */

/* After the request and the criteria have been gathered. */
void report_add_figures(Report *report);

/* ---- entries.c: records in plain words ---- */

Entries entries_new(void);
void entries_clear(Entries *entries);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entries, entries_clear)
/* `code` and `text` are copied, and may be NULL or empty. */
Entry *entries_add(Entries *entries, Style style, const char *label, const char *code,
                   const char *text);
void entry_say(Entry *entry, const char *format, ...) G_GNUC_PRINTF(2, 3);
void entry_explain(Entry *entry, const char *why);
/* The conditions that are not met, and each judge's outcome and reasons. */
void entries_add_verdicts(Entries *entries, Ledger *ledger, const Goal *goal,
                          const Iteration *iteration);
/* What a judge asks for in a verdict that is not `achieved`; or NULL. */
const char *verdict_request(const Verdict *verdict);
Entry *entries_add_requirement(Entries *entries, const Requirement *requirement);
void entries_add_run(Entries *entries, const Goal *goal, const Run *run);
/* A sentence for each kind; empty if there is none. */
char *strong_findings_words(const Iteration *iteration);
void entries_add_findings(Entries *entries, const Iteration *iteration);
/* Its id and its text together. */
char *entry_row(const Entry *entry);
/* "a.c:3, a.c:9 (not found)" on one line, or NULL. */
char *entry_citations(const Entry *entry);
/* What became of a claim: "not achieved". */
const char *claim_outcome_words(const Iteration *iteration, Style *style);

/* ---- patches.c ---- */

/* The most that any one patch may take, so that all fit `room`: the largest are cut first. */
size_t patches_allowance(const GPtrArray *changes, size_t room);
/* Some of its lines end in CRLF, and some in LF. */
bool patch_mixes_endings(const char *patch);
/* The whole lines of a patch that fit `max`, and the number of those that do not. They are
 * printable, and a difference that has no shape is given one. */
char *patch_opening(const char *patch, size_t max, int *lines_left);
/* "old name → new name", or the path, on one line. */
char *change_title(const Change *change);
/* "renamed, +3 -1" */
char *change_size(const Change *change);
