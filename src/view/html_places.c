/* The anchors of a page, so that what cites a line or a test can lead there. */
#include "html.h"

#include "goalctl/base/pattern.h"

#include <string.h>

struct Places {
    GHashTable *records; /* by address */
    GHashTable *named;   /* by the keys below */
    GHashTable *tests;   /* the bare names to look for */
};

static char *line_key(const char *path, int line)
{
    return g_strdup_printf("%d:%s", line, path);
}

static char *test_key(const char *path, const char *name)
{
    return g_strconcat("test:", path ? path : "", "\n", name, NULL);
}

Places *places_new(void)
{
    Places *places = g_new(Places, 1);
    *places = (Places){ g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    return places;
}

void places_free(Places *places)
{
    g_hash_table_unref(places->records);
    g_hash_table_unref(places->named);
    g_hash_table_unref(places->tests);
    g_free(places);
}

/* A test as its source spells it: "test_adds" for "tests/a.py::Sums::test_adds[1]". */
static char *bare_name(const char *test)
{
    g_autofree char *name =
        pattern_replace("\\A.*(?:::| > )|(?<=\\w)(?:\\[.*\\]|\\(\\))\\z", test, "");
    if (!name || strchr(name, ' '))
        return g_strdup(name ? name : test);
    char *last = pattern_replace("\\A.*[./#:]", name, "");
    return last ? last : g_strdup(test);
}

void places_expect(Places *places, const Entries *entries)
{
    EACH (const Entry, entry, entries->entries) {
        if (entry->test)
            g_hash_table_add(places->tests, bare_name(entry->test));
        if (entry->criterion)
            EACH (const Citation, citation, entry->criterion->see)
                if (citation->kind == CITED_TEST)
                    g_hash_table_add(places->tests, bare_name(citation->text));
    }
}

/* Takes over `key`. The first anchor for it stays. */
static void add_named(Places *places, char *key, const char *anchor)
{
    if (g_hash_table_contains(places->named, key))
        g_free(key);
    else
        g_hash_table_insert(places->named, key, g_strdup(anchor));
}

void places_add_file(Places *places, const char *path, const char *anchor)
{
    add_named(places, line_key(path, 0), anchor);
}

static void add_if_test(Places *places, const char *path, const char *word, size_t length,
                        const char *anchor)
{
    g_autofree char *name = g_strndup(word, length);
    if (!*name || !g_hash_table_contains(places->tests, name))
        return;
    add_named(places, test_key(path, name), anchor);
    /* Where the runner names no file, only one that is called a test can stand in. */
    if (pattern_matches("(?i)test|spec", path))
        add_named(places, test_key(NULL, name), anchor);
}

/* A source names a test by a word, or by a string. */
void places_add_line(Places *places, const char *path, int line, const char *text,
                     const char *anchor)
{
    add_named(places, line_key(path, line), anchor);
    for (const char *at = text; *at && g_hash_table_size(places->tests);) {
        size_t length = 0;
        while (g_ascii_isalnum(at[length]) || at[length] == '_')
            length++;
        const char *closing = strchr("\"'`", *at) ? strchr(at + 1, *at) : NULL;
        if (length)
            add_if_test(places, path, at, length, anchor);
        else if (closing)
            add_if_test(places, path, at + 1, (size_t)(closing - at - 1), anchor);
        at += MAX(length, 1);
    }
}

void places_add_record(Places *places, void *record, const char *anchor)
{
    g_hash_table_insert(places->records, record, g_strdup(anchor));
}

const char *place_of_record(const Places *places, const void *record)
{
    return g_hash_table_lookup(places->records, record);
}

const char *place_of_line(const Places *places, const char *path, int line)
{
    g_autofree char *exact = line_key(path, line), *file = line_key(path, 0);
    const char *anchor = g_hash_table_lookup(places->named, exact);
    return anchor ? anchor : g_hash_table_lookup(places->named, file);
}

const char *place_of_test(const Places *places, const char *test, const char *path)
{
    g_autofree char *own_file =
        path ? NULL : pattern_capture("\\A([^:\\s]+\\.\\w+)(?:::| > )", test);
    path = path ? path : own_file;
    g_autofree char *name = bare_name(test), *key = test_key(path, name);
    const char *anchor = g_hash_table_lookup(places->named, key);
    return anchor || !path ? anchor : place_of_line(places, path, 0);
}
