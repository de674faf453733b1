/* Splices into JSON text. Printing a parsed document again would drop its comments and respell its
 * numbers. Removing what was appended gives back the same bytes. */
#include "internal.h"

#include "goalctl/base/json.h"
#include "goalctl/base/pattern.h"

#include <stdlib.h>
#include <string.h>

#define NOWHERE ((size_t)-1)

typedef struct {
    size_t start, value, end; /* start is the key's, in an object */
    bool is_wanted;
} Item;

typedef struct {
    char *clean; /* the normalised document */
    size_t length;
    size_t open, close;
    GArray *items;
} Container;

static void container_clear(Container *container)
{
    g_free(container->clean);
    if (container->items)
        g_array_unref(container->items);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Container, container_clear)

static size_t skip_blanks(const Container *container, size_t at)
{
    while (container->clean[at] && (unsigned char)container->clean[at] <= ' ')
        at++;
    return at;
}

static cJSON *parse_at(const Container *container, size_t *at)
{
    const char *start = container->clean + *at, *end = start;
    cJSON *value = cJSON_ParseWithLengthOpts(start, container->length - *at + 1, &end, false);
    *at = (size_t)(end - container->clean);
    return value;
}

/* Lists the items of the container at `open`, in a document that is known to parse. */
static void list_items(Container *container, size_t open, const char *wanted)
{
    g_array_set_size(container->items, 0);
    container->open = open;
    size_t at = skip_blanks(container, open + 1);
    while (!strchr("]}", container->clean[at])) {
        Item item = { .start = at };
        if (container->clean[open] == '{') {
            g_autoptr(cJSON) key = parse_at(container, &at);
            item.is_wanted = g_strcmp0(cJSON_GetStringValue(key), wanted) == 0;
            at = skip_blanks(container, skip_blanks(container, at) + 1);
        } else if (wanted && g_ascii_isdigit(*wanted)) {
            item.is_wanted = strtoul(wanted, NULL, 10) == container->items->len;
        }
        item.value = at;
        cJSON_Delete(parse_at(container, &at));
        item.end = at;
        g_array_append_val(container->items, item);
        at = skip_blanks(container, at);
        at = skip_blanks(container, at + (container->clean[at] == ','));
    }
    container->close = at;
}

static bool locate(Container *container, const GString *document, const char *const *path,
                   GError **error)
{
    g_autoptr(cJSON) whole = json_parse(document->str, document->len, error);
    if (!whole)
        return false;
    container->clean = json_normalise(document->str, document->len, NULL);
    container->length = document->len;
    container->items = g_array_new(false, false, sizeof(Item));
    size_t open = skip_blanks(container, 0);
    for (const char *name = "the document";; name = *path++) {
        if (container->clean[open] != '{' && container->clean[open] != '[')
            return failure(error, "'%s' is neither an object nor a list", name);
        list_items(container, open, *path);
        if (!*path)
            return true;
        int matches = 0;
        for (guint i = 0; i < container->items->len; i++) {
            const Item *item = &g_array_index(container->items, Item, i);
            matches += item->is_wanted;
            open = item->is_wanted ? item->value : open;
        }
        if (matches != 1)
            return failure(error, "'%s' is there %d times, and must be there once", *path, matches);
    }
}

/* The comma between two offsets that hold nothing else but blanks and comments. */
static size_t find_comma(const char *text, size_t from, size_t to)
{
    for (size_t at = from; at < to; at++) {
        if (text[at] == ',')
            return at;
        if (text[at] == '/' && text[at + 1] == '*')
            at = (size_t)(strstr(text + at + 2, "*/") - text) + 1;
        else if (text[at] == '/')
            at += strcspn(text + at, "\r\n");
    }
    return NOWHERE;
}

static char *indent_of_line(const char *text, size_t at)
{
    while (at && text[at - 1] != '\n')
        at--;
    return g_strndup(text + at, strspn(text + at, " \t"));
}

/* Moves back over blanks and one line break, but never onto the end of a // comment's text. */
static size_t start_of_gap(const char *text, size_t at)
{
    while (at && (text[at - 1] == ' ' || text[at - 1] == '\t'))
        at--;
    at -= at && text[at - 1] == '\n';
    return at - (at && text[at - 1] == '\r');
}

/* cJSON indents with tabs, and puts one after each colon. */
static void append_laid_out(GString *out, const cJSON *value, const char *margin, const char *unit)
{
    g_autofree char *text = cJSON_Print(value);
    for (const char *at = text; *at; at++) {
        if (*at == '\n')
            g_string_append(out, margin);
        else if (*at == '\t')
            g_string_append(out, at[-1] == ':' ? " " : unit);
        else
            g_string_append_c(out, *at);
    }
}

bool json_edit_append(GString *document, const char *const *path, const char *key,
                      const cJSON *value, GError **error)
{
    g_auto(Container) container = { 0 };
    if (!locate(&container, document, path, error))
        return false;
    const char *text = document->str;
    if ((text[container.open] == '{') != (key != NULL))
        return failure(error, "found %s where %s belongs", key ? "a list" : "an object",
                       key ? "an object" : "a list");

    const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
    g_autofree char *unit = pattern_capture("^([ \\t]+)\"", text);
    if (!unit)
        unit = g_strdup("  ");
    g_autofree char *outer = indent_of_line(text, container.open);
    g_autofree char *margin = g_strconcat(newline, outer, unit, NULL);
    guint count = container.items->len;
    const Item *last = count ? &g_array_index(container.items, Item, count - 1) : NULL;
    bool has_trailing_comma = last && find_comma(text, last->end, container.close) != NOWHERE;

    g_autoptr(GString) piece = g_string_new(margin);
    if (key) {
        g_autoptr(cJSON) name = cJSON_CreateString(key);
        append_laid_out(piece, name, margin, unit);
        g_string_append(piece, ": ");
    }
    append_laid_out(piece, value, margin, unit);
    if (has_trailing_comma)
        g_string_append_c(piece, ',');
    if (!last && container.close == container.open + 1)
        g_string_append_printf(piece, "%s%s", newline, outer);

    g_string_insert(document, (gssize)start_of_gap(text, container.close), piece->str);
    if (last && !has_trailing_comma)
        g_string_insert_c(document, (gssize)last->end, ',');
    return true;
}

static void erase(GString *document, size_t from, size_t to)
{
    g_string_erase(document, (gssize)from, (gssize)(to - from));
}

bool json_edit_remove(GString *document, const char *const *path, int index, GError **error)
{
    g_auto(Container) container = { 0 };
    if (!locate(&container, document, path, error))
        return false;
    g_assert(index >= 0 && (guint)index < container.items->len);
    const Item *item = &g_array_index(container.items, Item, index);
    bool is_last = (guint)index + 1 == container.items->len;
    const char *text = document->str;
    size_t after = find_comma(text, item->end, is_last ? container.close : item[1].start);
    size_t before = index ? find_comma(text, item[-1].end, item->start) : NOWHERE;

    /* The line break may be ending a // comment, so it goes only if another takes its place. */
    size_t from = start_of_gap(text, item->start);
    size_t gap_start = index ? item[-1].end : container.open;
    const char *rest = text + item->end + (after == item->end);
    if (g_strstr_len(text + gap_start, (gssize)(from - gap_start), "//") && *rest != '\r' &&
        *rest != '\n')
        from = item->start;

    if (after != NOWHERE)
        erase(document, after, after + 1);
    erase(document, from, item->end);
    if (after == NOWHERE && before != NOWHERE)
        erase(document, before, before + 1);
    size_t blanks = strspn(document->str + container.open + 1, " \t\r\n");
    if (container.items->len == 1 && strchr("]}", document->str[container.open + 1 + blanks]))
        erase(document, container.open + 1, container.open + 1 + blanks);
    return true;
}
