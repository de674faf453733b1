#include "new_source.h"

#include <string.h>

bool is_third_party(const char *path)
{
    return pattern_matches(
        "(?:^|/)(?:node_modules|vendor|third[-_]party|\\.?venv|site-packages|testdata|fixtures)/"
        "|\\.min\\.js$",
        path);
}

static void new_source_free(void *data)
{
    NewSource *file = data;
    source_free(file->source);
    g_hash_table_unref(file->names);
    g_free(file);
}

static GHashTable *set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_captures(GHashTable *set, const char *patch, char sign, const char *source,
                         const char *group)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (const char *at = patch; *at; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        if (*at == sign && length < KIB)
            g_string_append_c(g_string_append_len(lines, at + 1, (gssize)length - 1), '\n');
        at += length;
    }
    EACH_MATCH (match, source, lines->str)
        g_hash_table_add(set, g_match_info_fetch_named(match, group));
}

static gboolean is_in_set(void *key, G_GNUC_UNUSED void *value, void *set)
{
    return g_hash_table_contains(set, key);
}

GPtrArray *new_sources(Store *store, const ObjectId *tree, const GPtrArray *changes,
                       LanguagePattern pattern_of, const char *group)
{
    g_autoptr(GHashTable) removed = set_new();
    EACH (const Change, change, changes) {
        const Language *language = *change->patch ? language_of(change->old_path) : NULL;
        if (language)
            add_captures(removed, change->patch, '-', pattern_of(language), group);
    }
    GPtrArray *files = g_ptr_array_new_with_free_func(new_source_free);
    size_t held = 0;
    EACH (const Change, change, changes) {
        if (held > MAX_BYTES_READ || files->len == MAX_FILES_READ)
            break;
        const Language *language = *change->patch ? language_of(change->path) : NULL;
        if (!language)
            continue;
        g_autoptr(GHashTable) names = set_new();
        add_captures(names, change->patch, '+', pattern_of(language), group);
        g_hash_table_foreach_remove(names, is_in_set, removed);
        if (!g_hash_table_size(names) || path_is_test(change->path) || is_third_party(change->path))
            continue;
        g_autofree char *text = store_text(store, tree, change->path);
        if (!text || strlen(text) > MAX_SOURCE)
            continue;
        held += strlen(text);
        Source *source = source_new(change->path, g_steal_pointer(&text), language);
        NewSource *file = g_new(NewSource, 1);
        *file = (NewSource){ source, tests_offset(source->path, source->code),
                             g_steal_pointer(&names) };
        g_ptr_array_add(files, file);
    }
    return files;
}

size_t tests_offset(const char *path, const char *text)
{
    if (path_is_test(path))
        return 0;
    const Language *language = language_of(path);
    return language && language->syntax & SYNTAX_INLINE_TESTS ? inline_tests_offset(text)
                                                              : strlen(text);
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

const char *word_find(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at++) {
        const char *before = at > text ? at - 1 : " ", *after = at + length;
        bool is_in_number = g_ascii_isdigit(*word) &&
                            (*before == '.' || (*after == '.' && g_ascii_isdigit(after[1])));
        if (!is_in_word(*before) && !is_in_word(*after) && !is_in_number)
            return at;
    }
    return NULL;
}

size_t group_offset(const GMatchInfo *match, const char *group)
{
    int start = 0;
    g_match_info_fetch_named_pos(match, group, &start, NULL);
    return (size_t)start;
}
