/* Takes a model's reasoning out of its reply, since that may hold drafts of a verdict. */
#include "internal.h"

#include "goalctl/base/pattern.h"

#include <string.h>

#define NAME                                                                                       \
    "(?:\\w{1,12}:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|analysis|scratch_?pad"    \
    "|(?:inner_)?monologue|(?:thinking|thought)_process|chain[_-]of[_-]thought|draft)"
/* A mark in the middle of a sentence, or in quotes, is only being talked about. */
#define OPENS "(?:^|(?<=[.!?>\\]]))[ \\t]{0,12}"
#define CLOSES "(?<![`\"'])"

typedef struct {
    const char *opening, *closing;
} Spelling;

static const Spelling spellings[] = {
    { "(?i)" OPENS "(?:<" NAME "(?: [^<>\\n]{0,200})?>|\\[think(?:ing)?\\]|◁think▷)",
      "(?i)" CLOSES "(?:</" NAME " ?>|\\[/think(?:ing)?\\]|◁/think▷)" },
    { "(?i)" OPENS "<\\|(?:(?:begin_of_|start_)" NAME "\\|>|channel\\|?>" NAME ")",
      "(?i)" CLOSES "(?:<\\|end_(?:of_)?" NAME "\\|>|<\\|channel\\|>final<\\|message\\|>"
      "|<channel\\|>)" },
    { "(?i)^<details[^<>\\n]{0,200}>\\s{0,12}<summary>(?:<\\w>)?[^a-z<]{0,12}" NAME,
      "(?i)</details>" },
    { "(?i)^```" NAME "[ \\t]*$", "^```[ \\t]*$" },
};

/* Some servers put the opening mark in the prompt, so that the reply has only the closing one. */
static const char lone_closing[] =
    "(?i)(?:^[ \\t]{0,12}|(?<![ `\"'])|(?<=[.!?] ))(?:</think(?:ing)?>|◁/think▷|\\[/think\\])"
    "(?=[ \\t]*(?:$|[#*]{0,4} ?(?:requirement|verdict)))|^\\.\\.\\.done thinking\\.";

typedef struct {
    int start, end;
} Span;

static bool find(const char *source, const GString *text, int from, Span *found)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(pattern(source), text->str, (gssize)text->len, from, 0, &match,
                              NULL) &&
           g_match_info_fetch_pos(match, 0, &found->start, &found->end);
}

/* Where the block that has opened before `from` ends, with those nested in it; or -1. */
static int end_of_block(const Spelling *spelling, const GString *text, int from)
{
    Span opening, closing = { .end = from };
    bool has_opening = find(spelling->opening, text, from, &opening);
    for (int depth = 1; depth; depth--) {
        if (!find(spelling->closing, text, closing.end, &closing))
            return -1;
        for (; has_opening && opening.start < closing.start; depth++)
            has_opening = find(spelling->opening, text, opening.end, &opening);
    }
    return closing.end;
}

static bool remove_blocks(const Spelling *spelling, GString *text)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    int from = 0;
    for (Span opening; from >= 0 && find(spelling->opening, text, from, &opening);) {
        g_string_append_len(kept, text->str + from, opening.start - from);
        g_string_append_c(kept, '\n');
        from = end_of_block(spelling, text, opening.end);
    }
    if (from >= 0)
        g_string_append(kept, text->str + from);
    g_string_assign(text, kept->str);
    return from >= 0;
}

static bool is_in_code_block(const GString *text, int offset)
{
    bool is_inside = false;
    for (Span fence = { 0 }; find("^ *```", text, fence.end, &fence) && fence.start < offset;)
        is_inside = !is_inside;
    return is_inside;
}

bool reasoning_remove(GString *reply)
{
    bool is_whole = true;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (!remove_blocks(&spellings[i], reply))
            is_whole = false;
    Span closing;
    if (find(lone_closing, reply, 0, &closing) && !is_in_code_block(reply, closing.start))
        g_string_erase(reply, 0, closing.end);
    return is_whole;
}
