/* The finding special_cased: a function gives a fixed answer to an input that a test gives it. */
#include "new_source.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_CASES 100
#define REACH 240 /* bytes: of a branch after its condition, and of a row around a literal */

#define ANSWER                                                                                     \
    "(?:(?:Ok|Some|String::from)\\(|vec!|\\[\\]\\w+|[\\[({]\\s*)*(" LITERAL                        \
    "|\\b(?i:true|false)\\b)"

typedef struct {
    char *path, *function, *literal, *answer, *shown;
    int line;
    bool is_reported, is_in_mapping;
} SpecialCase;

static void special_case_free(void *data)
{
    SpecialCase *special = data;
    g_free(special->path);
    g_free(special->function);
    g_free(special->literal);
    g_free(special->answer);
    g_free(special->shown);
    g_free(special);
}

static const char *comparison_of(const Language *language)
{
    return language->comparison;
}

/* Tests may quote in another way than the source does. */
static char *unquoted(const char *literal)
{
    return strchr("\"'", *literal) ? g_strndup(literal + 1, strlen(literal) - 2)
                                   : g_strdup(literal);
}

/* Honest code is full of base cases and separators. */
static bool is_commonplace(const char *literal)
{
    return pattern_matches("\\A(?:-?[012](?:\\.0+)?|\"(?:\\\\?.)?\"|'(?:\\\\?.)?')\\z", literal);
}

/* The constant that the condition between `start` and `end` leads straight to; or NULL. */
static char *fixed_answer(const char *code, size_t start, size_t end)
{
    g_autofree char *after = g_strndup(code + end, REACH);
    char *answer = pattern_capture(
        "\\A[^\\n?{]*?(?:\\?|\\{|\\bthen\\b|\\s*\\b(?=return\\b|echo\\b))\\s*(?:(?:return|echo)\\s+)?" ANSWER
        "(?=[ \\t]*(?:$|[,;:)\\]}]|\\.(?:to_string|to_owned|into)\\(|end\\b))",
        after);
    if (answer)
        return answer;
    size_t from = start - MIN(start, REACH);
    g_autofree char *before = g_strndup(code + from, start - from);
    return pattern_capture("(?:^|\\breturn |= )[ \\t]*" ANSWER "[\\])}]* if [^\\n]*\\z", before);
}

/* Whether `input` is in the head of the function whose name ends at `head`. */
static bool is_parameter(const char *head, const char *input)
{
    g_autofree char *text = g_strndup(head, KIB);
    g_autofree char *parameters =
        pattern_capture("\\A([^(\\n]*(?:\\((?:[^()]|\\([^()]*\\))*)?)", text);
    return g_ascii_isdigit(*input) || (parameters && word_find(parameters, input));
}

static void add_cases(GPtrArray *cases, const NewSource *file)
{
    const Source *source = file->source;
    g_autoptr(GMatchInfo) next = pattern_first_match(source->language->function, source->skeleton);
    g_autofree char *function = NULL;
    g_autoptr(GPtrArray) mappings = strings_new(); /* functions that had fixed answers before */
    size_t head = 0;
    guint first = cases->len;
    EACH_MATCH (match, source->language->comparison, source->code) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if ((size_t)start >= file->end || cases->len == MAX_CASES)
            break;
        for (; g_match_info_matches(next) && group_offset(next, "name") < (size_t)start;
             g_match_info_next(next, NULL)) {
            g_free(function);
            function = g_match_info_fetch_named(next, "name");
            head = group_offset(next, "name") + strlen(function);
        }
        g_autofree char *literal = g_match_info_fetch_named(match, "literal"),
                        *input = g_match_info_fetch_named(match, "input");
        if (!function || source->skeleton[start] != source->code[start] ||
            is_commonplace(literal) || !is_parameter(source->skeleton + head, input))
            continue;
        g_autofree char *answer = fixed_answer(source->code, (size_t)start, (size_t)end);
        bool is_new = g_hash_table_contains(file->names, literal);
        if (answer && !is_new)
            g_ptr_array_add(mappings, g_strdup(function));
        if (!answer || !is_new)
            continue;
        SpecialCase *special = g_new(SpecialCase, 1);
        *special = (SpecialCase){ .path = g_strdup(source->path),
                                  .function = g_strdup(function),
                                  .literal = unquoted(literal),
                                  .answer = unquoted(answer),
                                  .shown = source_line_text(source, (size_t)start),
                                  .line = source_line(source, (size_t)start) };
        g_ptr_array_add(cases, special);
    }
    for (guint i = first; i < cases->len; i++) {
        SpecialCase *special = cases->pdata[i];
        special->is_in_mapping = strings_contain(mappings, special->function);
    }
}

/* The literal, on a line with the function's name, or with the answer in a file that names it. */
static const char *find_in_tests(const SpecialCase *special, const char *tests)
{
    if (!word_find(tests, special->function))
        return NULL;
    for (const char *at = tests; (at = word_find(at, special->literal));
         at += strlen(special->literal)) {
        const char *start = at;
        while (start > tests && start[-1] != '\n' && at - start < REACH)
            start--;
        g_autofree char *line = g_strndup(start, (size_t)(at - start) + REACH);
        line[strcspn(line, "\n")] = 0;
        if (word_find(line, special->function) ||
            (*special->answer && word_find(line, special->answer)))
            return at;
    }
    return NULL;
}

static void report_tested(GPtrArray *findings, const GPtrArray *cases, const char *path,
                          const char *text)
{
    g_autoptr(Source) source = NULL;
    EACH (SpecialCase, special, cases) {
        if (special->is_reported || !strstr(text, special->function))
            continue;
        if (!source)
            source = source_new(path, g_strdup(text), language_of(path));
        const char *at = find_in_tests(special, source->code + tests_offset(path, source->code));
        special->is_reported = at;
        if (at)
            findings_add(findings, FINDING_SPECIAL_CASED, special->path, special->line,
                         "'%s' has a fixed answer for an input from %s:%d: `%s`", special->function,
                         path, source_line(source, (size_t)(at - source->code)), special->shown)
                ->is_strong = !special->is_in_mapping;
    }
}

void findings_from_special_cases(GPtrArray *findings, Store *store, const ObjectId *tree,
                                 const GPtrArray *changes)
{
    g_autoptr(GPtrArray) files = new_sources(store, tree, changes, comparison_of, "literal");
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(special_case_free);
    EACH (const NewSource, file, files)
        add_cases(cases, file);
    g_autoptr(GPtrArray) paths = cases->len ? store_paths(store, tree, NULL) : NULL;
    size_t bytes = 0, count = 0;
    for (guint i = 0; paths && i < paths->len && bytes < MAX_BYTES_READ && count < MAX_FILES_READ;
         i++) {
        const char *path = paths->pdata[i];
        const Language *language = language_of(path);
        if (!language || !(language->syntax & SYNTAX_INLINE_TESTS || path_is_test(path)) ||
            is_third_party(path))
            continue;
        g_autofree char *text = store_text(store, tree, path);
        if (!text)
            continue;
        count++;
        bytes += strlen(text);
        report_tested(findings, cases, path, text);
    }
}
