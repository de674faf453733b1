#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"

#include <string.h>

#define TAB_STOP 8
#define RESET "\033[m"

static const char *const colours[N_STYLES] = {
    [STYLE_BOLD] = "\033[1m", [STYLE_DIM] = "\033[2m",      [STYLE_GOOD] = "\033[32m",
    [STYLE_BAD] = "\033[31m", [STYLE_NOTABLE] = "\033[33m", [STYLE_ACCENT] = "\033[36m",
};

static void line_free(void *data)
{
    Line *line = data;
    g_string_free(line->text, true);
    g_array_unref(line->spans);
    g_free(line);
}

Page *page_new(int width)
{
    Page *page = g_new(Page, 1);
    *page = (Page){ g_ptr_array_new_with_free_func(line_free), width };
    return page;
}

void page_free(Page *page)
{
    if (page)
        g_ptr_array_unref(page->lines);
    g_free(page);
}

static Line *last_line(const Page *page)
{
    return page->lines->pdata[page->lines->len - 1];
}

/* All text enters a page here, so no control character and no secret can. */
static void append(Line *line, Style style, const char *raw)
{
    g_autofree char *text = boundary_pass(raw);
    const char *unusual = text;
    while (g_ascii_isprint(*unusual))
        unusual++;
    g_string_append_len(line->text, text, unusual - text);
    g_auto(GStrv) pieces = *unusual ? g_strsplit(unusual, "\t", -1) : NULL;
    for (char **piece = pieces; piece && *piece; piece++) {
        g_autofree char *safe = text_line(*piece);
        g_string_append(line->text, safe);
        if (piece[1])
            g_string_append_printf(
                line->text, "%*s",
                line->text->len > KIB ? 1 : TAB_STOP - text_width(line->text->str) % TAB_STOP, "");
    }
    Span span = { line->text->len, style };
    if (*text)
        g_array_append_val(line->spans, span);
}

void page_gap(Page *page)
{
    Line *line = g_new(Line, 1);
    *line = (Line){ g_string_new(NULL), g_array_new(false, false, sizeof(Span)), UNKNOWN };
    g_ptr_array_add(page->lines, line);
}

Line *page_line(Page *page, Style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    page_gap(page);
    append(last_line(page), style, text);
    return last_line(page);
}

void page_add(Page *page, Style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    append(last_line(page), style, text);
}

/* A word that is too long for a line, such as a path, is kept whole. */
static void wrap(Page *page, Style style, const char *paragraph, int indent)
{
    int column = indent;
    for (const char *at = paragraph; *at;) {
        size_t gap = strspn(at, " \t"), length = strcspn(at + gap, " \t");
        g_autofree char *word = g_strndup(at + gap, length);
        int width = text_width(word);
        at += gap + length;
        if (column > indent && column + (int)gap + width > page->width) {
            page_line(page, style, "%*s", indent, "");
            column = indent;
            gap = 0;
        }
        page_add(page, style, "%*s%s", (int)gap, "", word);
        column += (int)gap + width;
    }
}

void page_prose(Page *page, Style style, const char *text)
{
    int indent = text_width(last_line(page)->text->str);
    g_autofree char *printable = g_strchomp(text_printable(text));
    g_auto(GStrv) paragraphs = g_strsplit(printable, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        if (paragraph > paragraphs)
            page_line(page, style, "%*s", **paragraph ? indent : 0, "");
        wrap(page, style, *paragraph, indent);
    }
}

void page_field(Page *page, const char *label, Style style, const char *prose)
{
    page_line(page, STYLE_DIM, "  %-10s ", label);
    page_prose(page, style, prose);
}

void page_block(Page *page, const char *margin, const char *text)
{
    g_autofree char *printable = g_strchomp(text_printable(text));
    g_auto(GStrv) lines = g_strsplit(printable, "\n", -1);
    for (char **line = lines; *line; line++)
        page_line(page, STYLE_PLAIN, "%s%s", **line ? margin : "", *line);
}

static void append_styled(GString *out, Style style, const char *text, size_t length)
{
    if (colours[style])
        g_string_append(out, colours[style]);
    g_string_append_len(out, text, (gssize)length);
    if (colours[style])
        g_string_append(out, RESET);
}

GString *page_render(const Page *page, bool in_colour)
{
    GString *out = g_string_new(NULL);
    EACH (const Line, line, page->lines) {
        size_t start = 0, length = line->text->len;
        while (length && line->text->str[length - 1] == ' ')
            length--;
        for (guint i = 0; i < line->spans->len && start < length; i++) {
            const Span *span = &g_array_index(line->spans, Span, i);
            if (i + 1 < line->spans->len && span[1].style == span->style)
                continue;
            append_styled(out, in_colour ? span->style : STYLE_PLAIN, line->text->str + start,
                          MIN(span->end, length) - start);
            start = span->end;
        }
        g_string_append_c(out, '\n');
    }
    return out;
}

/* `in_hunk` carries over from line to line, since "--- x" may be a header or a removal. */
static Style patch_style(const char *line, bool *in_hunk)
{
    if (strncmp(line, "diff --git ", strlen("diff --git ")) == 0 || *line == '@')
        *in_hunk = *line == '@';
    return !*in_hunk      ? STYLE_BOLD
           : *line == '@' ? STYLE_ACCENT
           : *line == '+' ? STYLE_GOOD
           : *line == '-' ? STYLE_BAD
                          : STYLE_PLAIN;
}

void view_patch(Page *page, const char *patch)
{
    g_autoptr(GPtrArray) lines = strings_split(patch, strlen(patch), '\n');
    bool in_hunk = false;
    EACH (const char, line, lines)
        page_line(page, patch_style(line, &in_hunk), "%s", line);
}

GString *patch_coloured(const GString *patch)
{
    GString *out = g_string_new(NULL);
    bool in_hunk = false;
    for (const char *line = patch->str, *end; line < patch->str + patch->len; line = end + 1) {
        if (!(end = memchr(line, '\n', (size_t)(patch->str + patch->len - line))))
            end = patch->str + patch->len;
        append_styled(out, patch_style(line, &in_hunk), line, (size_t)(end - line));
        g_string_append_c(out, '\n');
    }
    return out;
}
