#include "goalctl/model/excerpt.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/model/run.h"

#include <string.h>

#define LINES_BEFORE 2
#define LINES_AFTER 6
#define MAX_LINE 400
#define LEAST_FOLD 8 /* lines; fewer may well be two failures that look alike */
#define GAP "[...]\n"

/* A passing test's name may hold any word, so these are spellings kept for failures. */
static const char failure_sign[] =
    "\\bFAIL(?:ED|URE)?\\b|\\bERROR\\b|\\*\\*\\*Failed|Failure(?:/Error)?:"
    "|(?:Error|Exception|\\berror(?:\\[\\w+\\])?):|panicked at|Assertion"
    "|Segmentation fault|✕|✖|●|^(?:\\s{0,12}not ok |E  |panic:|Traceback| {0,4}\\d+\\) )";

/* Every sign holds one of these, which are many times cheaper to look for. */
static const char *const failure_cues[] = {
    "FAIL",      "ERROR",        "Fail", "rror:",   "rror[", "Exception:", "panic",
    "Assertion", "Segmentation", "\xe2", "not ok ", "E  ",   "Traceback",  ") ",
};

typedef struct {
    const char *end;
    const char *next[G_N_ELEMENTS(failure_cues)]; /* where each was last found; NULL at first */
} FailureSearch;

static const char *line_start(const char *first, const char *at)
{
    while (at > first && at[-1] != '\n')
        at--;
    return at;
}

static const char *line_after(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

static const char *next_cue(FailureSearch *search, const char *from)
{
    const char *first = search->end;
    for (size_t i = 0; i < G_N_ELEMENTS(failure_cues); i++) {
        if (!search->next[i] || search->next[i] < from) {
            const char *found = strstr(from, failure_cues[i]);
            search->next[i] = found ? found : search->end;
        }
        first = MIN(first, search->next[i]);
    }
    return first;
}

/* The first line, from the one that begins at `from`, that shows a failure; or NULL. */
static const char *next_failure(FailureSearch *search, const char *from)
{
    for (const char *cue; (cue = next_cue(search, from)) < search->end;) {
        const char *line = line_start(from, cue);
        from = line_after(cue, search->end);
        if (g_regex_match_full(pattern(failure_sign), line, from - line, 0, 0, NULL, NULL))
            return line;
    }
    return NULL;
}

static void append_lines(GString *out, const char *from, const char *to, size_t max)
{
    for (const char *next; from < to && out->len < max; from = next) {
        next = line_after(from, to);
        size_t length = (size_t)(next - from) - (next[-1] == '\n');
        g_string_append_len(out, from,
                            (gssize)(length > MAX_LINE ? text_fit(from, MAX_LINE) : length));
        g_string_append(out, length > MAX_LINE ? " [...]\n" : "\n");
    }
}

void output_append_failures(GString *out, const char *text, size_t length, size_t max)
{
    const char *done = text, *end = text + length;
    FailureSearch search = { .end = end };
    for (const char *from; out->len < max && (from = next_failure(&search, done));) {
        const char *to = from;
        for (int i = 0; i < LINES_BEFORE && from > done; i++)
            from = line_start(done, from - 1);
        for (int i = 0; i <= LINES_AFTER; i++)
            to = line_after(to, end);
        if (from > done)
            g_string_append(out, GAP);
        append_lines(out, from, to, max);
        done = to;
    }
    if (done < end && !g_str_has_suffix(out->str, GAP) && out->len < max + MAX_LINE)
        g_string_append(out, GAP);
}

char *output_excerpt(const char *output, size_t max)
{
    size_t length = strlen(output);
    if (length <= max)
        return g_strdup(output);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "[cut from %zu bytes to its failures and its end]\n", length);
    size_t room = max - MIN(max, MAX_LINE + out->len);
    const char *end = output + length, *tail = line_start(output, end - room / 2);
    output_append_failures(out, output, (size_t)(tail - output), out->len + room / 2);

    /* What the failures left unused goes to the end, if that repeats none of them. */
    size_t left = max - MIN(max, out->len);
    if ((size_t)(end - tail) > left || !pattern_matches(failure_sign, out->str))
        tail = end - left;
    const char *whole_line = tail[-1] == '\n' ? tail : line_after(tail, end);
    g_autofree char *ending = g_utf8_make_valid(whole_line < end ? whole_line : tail, -1);
    return g_string_free(g_string_append(out, ending), false);
}

/* Appends the stretch of `count` lines from `from` to `to`, all of which were printed before. */
static void append_repeats(GString *out, const char *from, const char *to, size_t count)
{
    if (count < LEAST_FOLD)
        g_string_append_len(out, from, to - from);
    else
        g_string_append_printf(out, "[%zu lines that repeat earlier ones]\n", count);
}

char *output_fold(const char *output)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *out = g_string_new(NULL);
    const char *end = output + strlen(output), *stretch = output;
    size_t repeats = 0;
    for (const char *line = output, *next; line < end; line = next) {
        next = line_after(line, end);
        bool is_new = g_hash_table_add(seen, g_strndup(line, (size_t)(next - line)));
        /* The last line is often the result, whatever came before. */
        if (!is_new && next < end) {
            repeats++;
            continue;
        }
        append_repeats(out, stretch, line, repeats);
        g_string_append_len(out, line, next - line);
        stretch = next;
        repeats = 0;
    }
    return g_string_free(out, false);
}

char *output_ending(const char *output, size_t max)
{
    size_t length = strlen(output);
    if (length <= max)
        return g_utf8_make_valid(output, -1);
    const char *end = output + length, *whole_line = line_after(end - max - 1, end);
    g_autofree char *ending = g_utf8_make_valid(whole_line < end ? whole_line : end - max, -1);
    return g_strconcat("[cut to its end]\n", ending, NULL);
}
