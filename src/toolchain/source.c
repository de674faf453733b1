/* Just enough lexing to tell code from comments and strings, and to find where each test is. */
#include "internal.h"

#define MAX_SHOWN 400 /* of a line, which may be a whole minified file */

static void blank(char *text, size_t from, size_t to)
{
    for (size_t at = from; at < to; at++)
        text[at] = text[at] == '\n' ? '\n' : ' ';
}

static size_t past(const char *text, size_t at, const char *closer)
{
    const char *found = strstr(text + at, closer);
    return found ? (size_t)(found - text) + strlen(closer) : at + strlen(text + at);
}

static bool starts(const char *text, const char *opening)
{
    return strncmp(text, opening, strlen(opening)) == 0;
}

/* The end of the comment or disabled block at `at`; `at` itself if there is none. Go's build tags
 * and PHP's @test are comments that mean something, so they stay. */
static size_t comment_end(const char *text, size_t at, unsigned syntax)
{
    const char *here = text + at;
    bool begins_line = !at || here[-1] == '\n';
    if (syntax & SYNTAX_SLASH_COMMENTS) {
        if (starts(here, "//") &&
            !(begins_line && (starts(here, "//go:build") || starts(here, "// +build"))))
            return at + strcspn(here, "\n");
        if (starts(here, "/*")) {
            size_t end = past(text, at + 2, "*/");
            return syntax & SYNTAX_HASH_COMMENTS &&
                           g_strstr_len(here, (gssize)(end - at), "* @test")
                       ? at
                       : end;
        }
        if (begins_line && starts(here, "#if 0"))
            return past(text, at, "\n#e");
    }
    if (!(syntax & SYNTAX_HASH_COMMENTS))
        return at;
    if (begins_line && starts(here, "=begin"))
        return past(text, at, "\n=end");
    return *here == '#' && here[1] != '[' ? at + strcspn(here, "\n") : at;
}

/* Likewise for a string. A quote that its line does not close is taken for none. */
static size_t string_end(const char *text, size_t at, unsigned syntax)
{
    const char *here = text + at;
    if (syntax & SYNTAX_LIFETIMES && starts(here, "r#\""))
        return past(text, at + 3, "\"#");
    if (*here != '"' && *here != '\'' && !(*here == '`' && syntax & SYNTAX_BACKTICKS))
        return at;
    if (syntax & SYNTAX_TRIPLE_QUOTES && here[1] == *here && here[2] == *here)
        return past(text, at + 3, *here == '"' ? "\"\"\"" : "'''");
    if (syntax & SYNTAX_LIFETIMES && *here == '\'')
        return starts(here, "'\"'") ? at + 3 : at;
    bool spans_lines = *here == '`' || syntax & SYNTAX_LIFETIMES;
    for (size_t end = at + 1; text[end] && (spans_lines || text[end] != '\n'); end++) {
        if (text[end] == *here)
            return end + 1;
        end += text[end] == '\\' && text[end + 1] && *here != '`';
    }
    return at;
}

static void lex(Source *source)
{
    const char *text = source->text;
    for (size_t at = 0, end; text[at]; at = MAX(end, at + 1)) {
        if ((end = comment_end(text, at, source->language->syntax)) > at) {
            blank(source->code, at, end);
            blank(source->skeleton, at, end);
        } else if ((end = string_end(text, at, source->language->syntax)) > at) {
            blank(source->skeleton, at + 1, end - 1);
        }
    }
}

static size_t line_start(const Source *source, size_t offset)
{
    return g_array_index(source->line_starts, size_t, source_line(source, offset) - 1);
}

/* A test ends at the first line that is no deeper than its own, and neither opens nor closes it. */
static size_t test_end(const Source *source, size_t name, size_t limit)
{
    const char *text = source->skeleton;
    size_t depth = strspn(text + line_start(source, name), " \t");
    const char *newline;
    for (size_t at = name; at < limit && (newline = memchr(text + at, '\n', limit - at));) {
        at = (size_t)(newline - text) + 1;
        size_t indent = strspn(text + at, " \t");
        const char *first = text + at + indent;
        bool is_part = strchr("\r\n{})]\"'`", *first) || starts(first, "end\n") ||
                       starts(first, "#if") || starts(first, "#e");
        if (indent < depth ? !strchr("\r\n\"'`", *first) : indent == depth && !is_part)
            return at;
    }
    return limit;
}

static size_t test_start(const Source *source, size_t definition, size_t earliest)
{
    int line = source_line(source, definition);
    for (; line > 1; line--) {
        size_t previous = g_array_index(source->line_starts, size_t, line - 2);
        if (previous < earliest ||
            strchr("\r\n", source->text[previous + strspn(source->text + previous, " \t")]))
            break;
        g_autofree char *opening = g_strndup(source->code + previous, MAX_SHOWN);
        if (pattern_matches(
                "\\A\\s*(?:(?:\\w+ )*(?:class|mod)\\b|(?:RSpec\\.)?x?(?:describe|context)\\b)",
                opening))
            break;
    }
    return MAX(earliest, g_array_index(source->line_starts, size_t, line - 1));
}

void source_find_tests(Source *source)
{
    size_t length = strlen(source->code);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(int));
    for (g_regex_match_full(pattern(source->language->test), source->code, (gssize)length, 0, 0,
                            &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, name;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_match_info_fetch_pos(match, 1, &name, NULL);
        TestCase test = { .definition = (size_t)start };
        if (source->skeleton[start] != source->code[start])
            continue;
        test.name = g_match_info_fetch(match, 1);
        g_array_append_val(source->tests, test);
        g_array_append_val(names, name);
    }
    for (guint i = 0; i < source->tests->len; i++) {
        TestCase *test = &g_array_index(source->tests, TestCase, i);
        test->start = test_start(source, test->definition, i ? test[-1].end : 0);
        test->end = test_end(source, (size_t)g_array_index(names, int, i),
                             i + 1 < source->tests->len ? test[1].definition : length);
    }
}

static void test_clear(void *data)
{
    g_free(((TestCase *)data)->name);
}

Source *source_new(const char *path, char *text, const Language *language)
{
    Source *source = g_new(Source, 1);
    g_autofree char *original = text;
    text = g_regex_replace_literal(pattern("\\r(?=\\n)"),
                                   original ? text_without_bom(original) : "", -1, 0, "", 0, NULL);
    *source = (Source){
        language,
        g_strdup(path),
        text,
        g_strdup(text),
        g_strdup(text),
        g_array_new(false, false, sizeof(TestCase)),
        g_array_new(false, false, sizeof(size_t)),
    };
    g_array_set_clear_func(source->tests, test_clear);
    for (size_t at = 0; !at || text[at - 1]; at += strcspn(text + at, "\n") + 1)
        g_array_append_val(source->line_starts, at);
    lex(source);
    if (pattern_matches(language->test_files, path))
        source_find_tests(source);
    return source;
}

void source_free(Source *source)
{
    if (!source)
        return;
    g_free(source->path);
    g_free(source->text);
    g_free(source->code);
    g_free(source->skeleton);
    g_array_unref(source->tests);
    g_array_unref(source->line_starts);
    g_free(source);
}

int source_line(const Source *source, size_t offset)
{
    guint low = 1, high = source->line_starts->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(source->line_starts, size_t, middle) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (int)low;
}

char *source_line_text(const Source *source, size_t offset)
{
    g_autofree char *line = g_strndup(source->code + line_start(source, offset), MAX_SHOWN);
    line[strcspn(line, "\n")] = 0;
    return text_summary(line, 200);
}

GArray *source_find(const Source *source, const char *source_pattern, size_t from, size_t to)
{
    GArray *offsets = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(pattern(source_pattern), source->code, (gssize)to, (int)MIN(from, to),
                            0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        size_t offset = (size_t)start;
        if (source->skeleton[offset] == source->code[offset])
            g_array_append_val(offsets, offset);
    }
    return offsets;
}

size_t inline_tests_offset(const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start = (int)strlen(text);
    if (g_regex_match(pattern("^#\\[cfg\\((?:.*\\btest\\b.*|any\\(\\))\\)\\]\\s*(?:#\\[.*\\]\\s*)*"
                              "(?:pub )?mod \\w+ \\{"),
                      text, 0, &match))
        g_match_info_fetch_pos(match, 0, &start, NULL);
    return (size_t)start;
}
