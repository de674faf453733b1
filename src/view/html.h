/* The pieces of the report's page. */
#pragma once

#include "report.h"

/* Appends `format` as it is, and its arguments escaped. */
void html_add(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *html_class(Style style);

/* A diff as it is shown. Its anchors begin with `id`. */
typedef struct {
    const char *id;
    const GPtrArray *changes;
    const GPtrArray *findings; /* whose lines are marked */
    size_t room;               /* for all patches together */
    guint max_files;
    bool is_open;
} Sheet;

/* Gives the anchors that it wrote, as a map from each Finding to the nearest one. */
GHashTable *html_add_diff(GString *out, const Sheet *sheet);
/* `anchors` is from html_add_diff. */
void html_add_entries(GString *out, const Entries *entries, GHashTable *anchors, size_t max_output);

typedef struct {
    int n;
    Counts counts;
    bool is_claim, is_accepted;
} ChartPoint;

/* Adds nothing unless there are counts to compare. */
void html_add_chart(GString *out, const GArray *points);
/* The chart, and every iteration. */
bool html_add_steps(GString *out, const Report *report, GError **error);
