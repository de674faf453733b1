/* Escaping, and a list of entries as HTML. */
#include "html.h"

#include "goalctl/base/text.h"

#define MAX_TEXT (32 * KIB)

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

void html_add_entries(GString *out, const Entries *entries, GHashTable *anchors, size_t max_output)
{
    if (!entries->entries->len)
        return;
    g_string_append(out, "<dl>\n");
    EACH (const Entry, entry, entries->entries) {
        const char *anchor = g_hash_table_lookup(anchors, entry->finding);
        html_add(out, "<dt><span class=\"tag %s\">%s</span></dt><dd>", html_class(entry->style),
                 entry->label);
        if (entry->iteration != UNKNOWN)
            html_add(out, "<a href=\"#i%d\">%s</a> ", entry->iteration, entry->says);
        else if (entry->says)
            html_add(out, "<span class=\"says\">%s</span> ", entry->says);
        if (entry->code && anchor)
            html_add(out, "<a class=\"place\" href=\"#%s\"><code>%s</code></a>", anchor,
                     entry->code);
        else if (entry->code)
            html_add(out, "<code>%s</code>", entry->code);
        g_autofree char *text = entry->text ? text_abridge(entry->text, MAX_TEXT) : NULL;
        if (text)
            html_add(out, "<p>%s</p>", text);
        if (entry->run)
            add_output(out, entry->run, max_output);
        g_string_append(out, "</dd>\n");
    }
    g_string_append(out, "</dl>\n");
}
