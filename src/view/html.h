/* The pieces of the report's page. */
#pragma once

#include "report.h"

/* Appends `format` as it is, and its arguments escaped. */
void html_add(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *html_class(Style style);

/* ---- html_places.c: where on the page a file, a line, a test or a criterion is ---- */

typedef struct Places Places;

Places *places_new(void);
void places_free(Places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)
/* Before the diff is written: has its lines searched for the tests that the entries name. */
void places_expect(Places *places, const Entries *entries);
void places_add_file(Places *places, const char *path, const char *anchor);
void places_add_line(Places *places, const char *path, int line, const char *text,
                     const char *anchor);
/* For a Finding or a Criterion. */
void places_add_record(Places *places, void *record, const char *anchor);
/* Each of these gives the nearest anchor, or NULL. */
const char *place_of_record(const Places *places, const void *record);
const char *place_of_line(const Places *places, const char *path, int line);
/* `path` may be NULL. */
const char *place_of_test(const Places *places, const char *test, const char *path);

/* ---- html_diff.c ---- */

/* A diff as it is shown. Its anchors begin with `id`. */
typedef struct {
    const char *id;
    const GPtrArray *changes;
    const GPtrArray *findings; /* whose lines are marked */
    size_t room;               /* for all patches together */
    guint max_files;
    bool is_main; /* it lists its files, starts unfolded, and has an anchor on every line */
} Sheet;

/* Adds the anchors that it writes to `places`. */
void html_add_diff(GString *out, const Sheet *sheet, Places *places);

/* ---- html_entries.c ---- */

typedef struct {
    const Places *places;
    size_t max_output;
    size_t max_seen;   /* bytes of a text; the rest starts folded. 0 folds nothing, */
    guint max_entries; /* here too. */
} Layout;

void html_add_entries(GString *out, const Entries *entries, const Layout *layout);

/* ---- html_chart.c and html_iterations.c ---- */

typedef struct {
    int n;
    Counts counts;
    bool is_claim, is_achieved;
} ChartPoint;

/* Adds nothing unless there are counts to compare. */
void html_add_chart(GString *out, const GArray *points);
/* The chart, and every iteration. */
bool html_add_iterations(GString *out, const Report *report, GError **error);
