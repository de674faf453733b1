/* Stacked bars of test counts by iteration, as inline SVG. Across, it is laid out in parts of the
 * page's width, so that its labels keep their size on a narrow screen. */
#include "html.h"

enum {
    ACROSS = 10000,
    TOP = 22,
    PLOT_HEIGHT = 110,
    HEIGHT = 152,
    MAX_SLOT = 1000,
    LABEL_ROOM = 1000
};

#define PERCENT "%d.%02d%%"
#define PERCENT_OF(parts) (parts) / 100, (parts) % 100

static int64_t total_of(const Counts *counts)
{
    return (int64_t)MAX(counts->passed, 0) + MAX(counts->failed, 0) + MAX(counts->skipped, 0);
}

static void add_bar(GString *out, const Counts *counts, int x, int width, int64_t most)
{
    const struct {
        const char *name;
        int count;
    } parts[] = { { "passed", counts->passed },
                  { "failed", counts->failed },
                  { "skipped", counts->skipped } };
    int y = TOP + PLOT_HEIGHT;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].count <= 0)
            continue;
        /* One failure among thousands shows. */
        int height = MAX((int)((int64_t)parts[i].count * PLOT_HEIGHT / most), 2);
        y -= height;
        g_string_append_printf(out,
                               "<rect class=\"%s\" x=\"" PERCENT "\" y=\"%d\" width=\"" PERCENT
                               "\" height=\"%d\"><title>%d %s</title></rect>",
                               parts[i].name, PERCENT_OF(x), y, PERCENT_OF(width), height,
                               parts[i].count, parts[i].name);
    }
}

static void add_point(GString *out, const ChartPoint *point, int middle, bool has_label)
{
    if (point->is_claim)
        g_string_append_printf(out, "<text class=\"claim %s\" x=\"" PERCENT "\" y=\"%d\">%s</text>",
                               point->is_achieved ? "passed" : "failed", PERCENT_OF(middle),
                               TOP - 8, point->is_achieved ? "✓" : "▼");
    if (has_label)
        g_string_append_printf(out, "<text x=\"" PERCENT "\" y=\"%d\">%d</text>\n",
                               PERCENT_OF(middle), HEIGHT - 4, point->n);
}

void html_add_chart(GString *out, const GArray *points)
{
    int64_t most = 0;
    guint counted = 0;
    for (guint i = 0; i < points->len; i++) {
        int64_t total = total_of(&g_array_index(points, ChartPoint, i).counts);
        most = MAX(most, total);
        counted += total > 0;
    }
    if (counted < 2)
        return;
    int span = (int)MIN(ACROSS, (int64_t)points->len * MAX_SLOT),
        slot = MAX(span / (int)points->len, 1), labelled = -LABEL_ROOM;
    html_add(out,
             "<figure><svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"Tests at each "
             "iteration\"><line x2=\"100%%\" y1=\"%d\" y2=\"%d\"/>",
             HEIGHT, TOP + PLOT_HEIGHT, TOP + PLOT_HEIGHT);
    for (guint i = 0; i < points->len; i++) {
        const ChartPoint *point = &g_array_index(points, ChartPoint, i);
        int x = (int)((int64_t)i * span / points->len);
        bool has_label = x - labelled >= LABEL_ROOM;
        add_bar(out, &point->counts, x + slot / 6, MAX(slot * 2 / 3, 1), most);
        add_point(out, point, x + slot / 2, has_label);
        if (has_label)
            labelled = x;
    }
    html_add(
        out,
        "</svg><figcaption>Tests at each iteration, up to %ld: <span class=\"good\">■</span>&nbsp;passed "
        "<span class=\"bad\">■</span>&nbsp;failed <span class=\"notable\">■</span>&nbsp;skipped. "
        "Claims: <span class=\"bad\">▼</span>&nbsp;not achieved <span "
        "class=\"good\">✓</span>&nbsp;achieved.</figcaption></figure>\n",
        (long)most);
}
