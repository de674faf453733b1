/* Stacked bars of test counts by iteration, as inline SVG. */
#include "internal.h"

enum {
    WIDTH = 800,
    LEFT = 48,
    TOP = 26,
    PLOT_HEIGHT = 140,
    HEIGHT = 190,
    MAX_SLOT = 72,
    LABEL_ROOM = 30
};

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
        int height = MAX((int)((int64_t)parts[i].count * PLOT_HEIGHT / most),
                         2); /* one failure among thousands shows */
        y -= height;
        html_add(out,
                 "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%d "
                 "%s</title></rect>",
                 parts[i].name, x, y, width, height, parts[i].count, parts[i].name);
    }
}

void html_add_chart(GString *out, const GArray *points)
{
    int64_t most = 0;
    for (guint i = 0; i < points->len; i++)
        most = MAX(most, total_of(&g_array_index(points, ChartPoint, i).counts));
    if (!most) {
        g_string_append(out, "<p class=\"dim\">No run reported test counts.</p>\n");
        return;
    }
    int span = MIN(WIDTH - LEFT, (int)MIN(points->len, WIDTH) * MAX_SLOT),
        slot = MAX(span / (int)points->len, 1), labelled = -LABEL_ROOM;
    html_add(out,
             "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Tests by iteration\"><path "
             "class=\"axis\" d=\"M%d %dV%dH%d\"/>",
             WIDTH, HEIGHT, LEFT, TOP, TOP + PLOT_HEIGHT, LEFT + span);
    html_add(out,
             "<text class=\"end\" x=\"%d\" y=\"%d\">%ld</text><text class=\"end\" x=\"%d\" "
             "y=\"%d\">0</text>\n",
             LEFT - 6, TOP + 5, (long)most, LEFT - 6, TOP + PLOT_HEIGHT);
    for (guint i = 0; i < points->len; i++) {
        const ChartPoint *point = &g_array_index(points, ChartPoint, i);
        int x = LEFT + (int)((int64_t)i * span / points->len), middle = x + slot / 2;
        html_add(out, "<a href=\"#i%d\">", point->n);
        add_bar(out, &point->counts, x + slot / 6, MAX(slot * 2 / 3, 1), most);
        if (point->is_claim)
            html_add(
                out,
                "<text class=\"claim %s\" x=\"%d\" y=\"%d\">%s<title>claim at %d</title></text>",
                point->is_achieved ? "passed" : "failed", middle, TOP - 10,
                point->is_achieved ? "✓" : "▼", point->n);
        if (middle - labelled >= LABEL_ROOM)
            html_add(out, "<text x=\"%d\" y=\"%d\">%d</text>", labelled = middle, HEIGHT - 6,
                     point->n);
        g_string_append(out, "</a>\n");
    }
    g_string_append(out, "</svg>\n<p class=\"dim\"><span class=\"good\">■</span> passed <span "
                         "class=\"bad\">■</span> failed <span class=\"notable\">■</span> skipped"
                         " &nbsp; <span class=\"bad\">▼</span> a claim <span "
                         "class=\"good\">✓</span> the claim that was accepted</p>\n");
}
