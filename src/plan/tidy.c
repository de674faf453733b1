/* From what people and models write to the Markdown that they meant. No step moves a line. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MARGIN "^([ \\t]*+)"

/* Takes over `text`. */
static char *replace(char *text, const char *source, const char *replacement)
{
    char *replaced = pattern_replace(source, text, replacement);
    if (!replaced)
        return text;
    g_free(text);
    return replaced;
}

char *tidy_text(const char *bytes, size_t length)
{
    g_autoptr(GString) text = g_string_new(NULL);
    text_append_uncoloured(text, bytes, length);
    char *lines = replace(g_strdup(text_without_bom(text->str)), "\\r\\n?", "\n");
    return replace(lines, NO_BREAK_SPACE, " ");
}

static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    return length + (line[length] == '\n');
}

/* Indented as a whole, a plan would be a block of code. */
static char *without_margin(const char *text)
{
    size_t margin = SIZE_MAX;
    for (const char *line = text; *line; line += line_length(line)) {
        size_t blanks = strspn(line, " \t");
        if (line[blanks] && line[blanks] != '\n')
            margin = MIN(margin, blanks);
    }
    GString *out = g_string_new(NULL);
    for (; *text; text += line_length(text)) {
        size_t blanks = strspn(text, " \t"), cut = MIN(margin, blanks);
        g_string_append_len(out, text + cut, (gssize)(line_length(text) - cut));
    }
    return g_string_free(out, false);
}

typedef struct {
    char *start;
    size_t length; /* 0 if the line is no fence */
    const char *info;
} Fence;

static Fence fence_at(char *line)
{
    char *start = line + strspn(line, " \t");
    size_t length = strspn(start, *start == '~' ? "~" : "`");
    const char *info = start + length + strspn(start + length, " \t");
    bool is_fence = length >= 3 && info[strcspn(info, "`\n")] != '`';
    return (Fence){ start, is_fence ? length : 0, info };
}

typedef struct {
    Fence outer, inner;
    int line;          /* of the outer one */
    bool holds_item;   /* so far */
    bool is_misplaced; /* a block begins within it, so it is probably the end of another */
} Code;

/* A block of ```markdown often holds a block of ```sh, whose end would end both, and turn the rest
 * of the plan inside out. So that end is blanked. */
static void pass_fence(Code *code, Fence fence)
{
    const char *language = code->outer.info;
    if (*fence.start != *code->outer.start || fence.length < code->outer.length)
        return;
    if (*fence.info && *fence.info != '\n') {
        if (!strncmp(language, "markdown", 8) || !strncmp(language, "md\n", 3))
            code->inner = fence;
        else
            code->is_misplaced = true;
    } else if (code->inner.length) {
        memset(fence.start, ' ', fence.length);
        code->inner.length = 0;
    } else {
        *code = (Code){ 0 };
    }
}

/* Gives the first line whose fence or comment seems to swallow a list, or 0. */
static int mend_fences(char *text)
{
    const char *last_close = g_strrstr(text, "-->");
    Code code = { 0 };
    int number = 1, stray = 0;
    for (char *line = text; *line; line += line_length(line), number++) {
        Fence fence = fence_at(line);
        if (code.outer.length && fence.length)
            pass_fence(&code, fence);
        else if (code.outer.length)
            code.holds_item |= !strncmp(fence.start, "- ", 2) || !strncmp(fence.start, "* ", 2);
        else if (fence.length)
            code = (Code){ .outer = fence, .line = number };
        else if (!stray && strncmp(line, "<!--", 4) == 0 && (!last_close || last_close < line))
            stray = number;
        if (!stray && code.holds_item && code.is_misplaced)
            stray = code.line;
    }
    /* An indented fence may be in an item, and end with it. */
    bool is_unclosed =
        code.holds_item && (code.outer.start == text || code.outer.start[-1] == '\n');
    return stray ? stray : is_unclosed ? code.line : 0;
}

char *tidy_markdown(const char *text, int *stray_line)
{
    char *markdown = without_margin(text);
    *stray_line = mend_fences(markdown);
    /* Before 0.5, md4c wants three dashes under each heading of a table. */
    markdown = replace(markdown, "((?:^(?=\\|[ |:-]*+$)|\\G(?!\\A))[ |:]*+)-++", "\\1---");
    /* And only an empty line ends its table. A lone CR makes one that is not counted. */
    markdown = replace(markdown, "^(\\|.*\\n)(?=#|[-*+] |\\d+\\. )", "\\1\r");
    /* The bullets and boxes of word processors, terminals and hasty typing. */
    markdown = replace(markdown, MARGIN "(?:•|◦|‣|▪|●|·)[ \\t]*+", "\\1- ");
    markdown = replace(markdown, MARGIN "(?:[-*+] )?☐", "\\1- [ ]");
    markdown = replace(markdown, MARGIN "(?:[-*+] )?(?:☑|☒)", "\\1- [x]");
    return replace(markdown, MARGIN "(?:[-*+]|– |— )?(\\[(?:[ xX]|✓)?\\] )", "\\1- \\2");
}
