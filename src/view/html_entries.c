/* Escaping, and a list of entries as HTML. */
#include "html.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_TEXT (32 * KIB)
#define LINE_BYTES 50 /* what a line break counts for, in a text that may be folded */

void html_add(GString *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, args);
    va_end(args);
    g_string_append(out, text);
}

const char *html_class(Style style)
{
    static const char *const classes[N_STYLES] = {
        [STYLE_PLAIN] = "plain",   [STYLE_BOLD] = "plain", [STYLE_DIM] = "dim",
        [STYLE_GOOD] = "good",     [STYLE_BAD] = "bad",    [STYLE_NOTABLE] = "notable",
        [STYLE_ACCENT] = "accent",
    };
    return classes[style];
}

static void add_output(GString *out, const Run *run, size_t max)
{
    if (!run->output || !*run->output)
        return;
    g_autofree char *printable = text_printable(run->output),
                    *excerpt = output_excerpt(printable, max);
    html_add(out, "<details class=\"output\"><summary>Output</summary><pre>%s</pre></details>",
             excerpt);
}

static void add_code(GString *out, const char *code, const char *anchor, const char *kind)
{
    if (anchor)
        html_add(out, "<a class=\"%s\" href=\"#%s\"><code>%s</code></a>", kind, anchor, code);
    else
        html_add(out, "<code>%s</code>", code);
}

/* Where a word such as "a/b.c:12" or "test_adds" leads, if it is a place at all. */
static const char *place_of_word(const Places *places, const char *word)
{
    const char *colon = strchr(word, ':');
    g_autofree char *path = g_strndup(word, strcspn(word, ":"));
    int line = colon ? (int)CLAMP(g_ascii_strtoll(colon + 1, NULL, 10), 0, G_MAXINT) : 0;
    const char *anchor = line || strpbrk(path, "./") ? place_of_line(places, path, line) : NULL;
    bool may_be_test = strchr(word, '_') || g_str_has_prefix(word, "Test");
    return anchor || !may_be_test ? anchor : place_of_test(places, word, NULL);
}

/* Prose, with a link on each place that it names. `places` may be NULL. */
static void add_words(GString *out, const char *text, const Places *places)
{
    for (const char *at = text; *at;) {
        size_t length = places ? 0 : strlen(at);
        while (g_ascii_isalnum(at[length]) || (at[length] && strchr("_-./:", at[length])))
            length++;
        while (places && length && strchr("-.:", at[length - 1]))
            length--;
        bool is_word = places && length;
        if (!length)
            length = MAX(strspn(at, "-.:"), (size_t)(g_utf8_next_char(at) - at));
        g_autofree char *word = g_strndup(at, length), *escaped = g_markup_escape_text(word, -1);
        const char *anchor = is_word ? place_of_word(places, word) : NULL;
        if (anchor)
            html_add(out, "<a class=\"cited\" href=\"#%s\">%s</a>", anchor, word);
        else
            g_string_append(out, escaped);
        at += length;
    }
}

/* The length of the opening that fits `room`, ending with a word. A short rest is not worth a fold.
 */
static size_t seen_length(const char *text, size_t room)
{
    size_t length = 0, last_gap = 0;
    for (size_t used = 0; room && text[length] && used < room; length++) {
        used += text[length] == '\n' ? LINE_BYTES : 1;
        if (g_ascii_isspace(text[length]))
            last_gap = length;
    }
    if (!room || (strlen(text + length) < LINE_BYTES && !strchr(text + length, '\n')))
        return strlen(text);
    return last_gap > length / 2 ? last_gap : text_fit(text, length);
}

static void add_prose(GString *out, const char *kind, const char *whole, const Places *places,
                      size_t room)
{
    if (!whole)
        return;
    g_autofree char *text = text_abridge(whole, MAX_TEXT),
                    *seen = g_strndup(text, seen_length(text, room));
    char *rest = g_strchug(text + strlen(seen));
    html_add(out, "<p class=\"%s\">", kind);
    add_words(out, seen, places);
    g_string_append(out, "</p>");
    if (!*rest)
        return;
    g_string_append(out, "<details class=\"more\"><summary>The rest</summary><p>");
    add_words(out, rest, places);
    g_string_append(out, "</p></details>");
}

static const char *place_of_citation(const Places *places, const Entry *row,
                                     const Citation *citation)
{
    if (citation->kind == CITED_FILE && citation->path && !citation_fault(citation))
        return place_of_line(places, citation->path, row->is_current ? citation->number : 0);
    if (citation->kind == CITED_MESSAGE && !citation_fault(citation))
        return part_words[PART_REQUEST].id;
    const char *source =
        citation->kind == CITED_TEST ? place_of_test(places, citation->text, citation->path) : NULL;
    bool has_run = (citation->kind == CITED_TEST || citation->kind == CITED_RUN) &&
                   citation->status == STATUS_MET && row->is_current;
    return source ? source : has_run ? part_words[PART_TESTS].id : NULL;
}

static void add_citations(GString *out, const Entry *row, const Places *places)
{
    if (!row->criterion->see->len)
        return;
    g_string_append(out, "<p class=\"see\">");
    EACH (const Citation, citation, row->criterion->see) {
        g_autofree char *text = text_line(citation->text);
        add_code(out, text, place_of_citation(places, row, citation), "cited");
        if (citation_fault(citation))
            html_add(out, " <span class=\"bad\">(%s)</span>", citation_fault(citation));
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "</p>");
}

static void add_row(GString *out, const Entry *row, const Places *places)
{
    html_add(out, "<b>%s</b> ", row->code);
    add_prose(out, "row", row->text, NULL, 0);
    if (row->says)
        html_add(out, "<p class=\"why\">%s.</p>", row->says);
    add_prose(out, "why", row->why, row->is_current ? places : NULL, 0);
    add_citations(out, row, places);
}

static void add_body(GString *out, const Entry *entry, const Layout *layout)
{
    const Places *places = layout->places, *named = entry->is_current ? places : NULL;
    if (entry->iteration != UNKNOWN)
        html_add(out, "<a href=\"#i%d\">%s</a> ", entry->iteration, entry->says);
    else if (entry->says)
        html_add(out, "<span class=\"says\">%s</span> ", entry->says);
    if (entry->pointer)
        html_add(out, "<a href=\"#%s\"><b>%s</b></a> ", place_of_record(places, entry->pointer),
                 entry->code);
    else if (entry->code && entry->test)
        add_code(out, entry->code, place_of_test(places, entry->test, NULL), "cited");
    else if (entry->code)
        add_code(out, entry->code, place_of_record(places, entry->finding), "place");
    add_prose(out, entry->pointer ? "row" : "text", entry->text, named, layout->max_seen);
    add_prose(out, "why", entry->why, named, 0);
    if (entry->run)
        add_output(out, entry->run, layout->max_output);
}

static void add_list(GString *out, const Entries *entries, guint from, guint to,
                     const Layout *layout)
{
    g_string_append(out, "<dl>\n");
    for (guint i = from; i < to; i++) {
        const Entry *entry = entries->entries->pdata[i];
        html_add(out, "<dt><span class=\"tag %s\">%s</span></dt>", html_class(entry->style),
                 entry->label);
        if (entry->criterion) {
            html_add(out, "<dd id=\"%s\">", place_of_record(layout->places, entry->criterion));
            add_row(out, entry, layout->places);
        } else {
            add_body(g_string_append(out, "<dd>"), entry, layout);
        }
        g_string_append(out, "</dd>\n");
    }
    g_string_append(out, "</dl>\n");
}

void html_add_entries(GString *out, const Entries *entries, const Layout *layout)
{
    guint all = entries->entries->len,
          seen = layout->max_entries ? MIN(all, layout->max_entries) : all;
    if (seen)
        add_list(out, entries, 0, seen, layout);
    if (seen == all)
        return;
    html_add(out, "<details class=\"more\"><summary>%u more</summary>", all - seen);
    add_list(out, entries, seen, all, layout);
    g_string_append(out, "</details>\n");
}
