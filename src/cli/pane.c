/* Drawing, scrolling and searching one page on the curses screen. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <curses.h>
#include <string.h>

static attr_t attributes[N_STYLES] = { [STYLE_BOLD] = A_BOLD };
static short pairs[N_STYLES];

void pane_start_colours(void)
{
    static const short colours[N_STYLES] = { [STYLE_GOOD] = COLOR_GREEN,
                                             [STYLE_BAD] = COLOR_RED,
                                             [STYLE_NOTABLE] = COLOR_YELLOW,
                                             [STYLE_ACCENT] = COLOR_CYAN };
    if (!has_colors() || start_color() == ERR)
        return;
    use_default_colors();
    attributes[STYLE_DIM] = A_DIM;
    for (Style style = STYLE_GOOD; style < N_STYLES; style++) {
        pairs[style] = (short)style;
        init_pair(pairs[style], colours[style], -1);
    }
}

static int line_count(const Pane *pane)
{
    return pane->page ? (int)pane->page->lines->len : 0;
}

void pane_set_page(Pane *pane, Page *page)
{
    page_free(pane->page);
    pane->page = page;
    pane_scroll(pane, 0);
}

void pane_scroll(Pane *pane, int lines)
{
    pane->top = MAX(MIN(pane->top + lines, line_count(pane) - pane->height), 0);
}

void pane_reveal(Pane *pane, int line)
{
    if (line < pane->top || line >= pane->top + pane->height)
        pane_scroll(pane, line - pane->top - (line < pane->top ? 0 : pane->height - 1));
}

/* Draws the characters that fit whole between two columns, and gives the column after them. */
static int draw_text(int y, int column, int left, const char *text, const char *end)
{
    for (const char *at = text, *next; at < end && column - left < COLS; at = next) {
        next = g_utf8_next_char(at);
        while (next < end && g_unichar_iszerowidth(g_utf8_get_char(next)))
            next = g_utf8_next_char(next);
        int width = g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
        if (column >= left && column + width - left <= COLS)
            mvaddnstr(y, column - left, at, (int)(next - at));
        column += width;
    }
    return column;
}

void draw_bar(int y, const char *text, bool is_reversed)
{
    g_autofree char *safe = text_line(text);
    attrset(is_reversed ? A_REVERSE : A_NORMAL);
    mvhline(y, 0, ' ' | (is_reversed ? A_REVERSE : A_NORMAL), COLS);
    draw_text(y, 0, 0, safe, safe + strlen(safe));
}

void pane_draw(const Pane *pane)
{
    for (int row = 0; row < pane->height && pane->top + row < line_count(pane); row++) {
        const Line *line = pane->page->lines->pdata[pane->top + row];
        bool is_marked = pane->top + row == pane->cursor;
        if (is_marked)
            draw_bar(pane->y + row, "", true);
        size_t start = 0;
        int column = 0;
        for (guint i = 0; i < line->spans->len; i++) {
            const Span *span = &g_array_index(line->spans, Span, i);
            attr_set(is_marked ? A_REVERSE : attributes[span->style],
                     is_marked ? 0 : pairs[span->style], NULL);
            column = draw_text(pane->y + row, column, pane->left, line->text->str + start,
                               line->text->str + span->end);
            start = span->end;
        }
    }
}

int pane_search(const Pane *pane, const char *text, int from, int step)
{
    g_autofree char *wanted = g_utf8_casefold(text, -1);
    for (int count = line_count(pane), tried = 1; tried <= count; tried++) {
        int index = ((from + step * tried) % count + count) % count;
        g_autofree char *line =
            g_utf8_casefold(((const Line *)pane->page->lines->pdata[index])->text->str, -1);
        if (strstr(line, wanted))
            return index;
    }
    return UNKNOWN;
}
