/* Asking a judge's program for a plan, and finding the plan in what it says. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define FENCE "\\A(?:```|~~~)"
#define BARE_FENCE "\\A(?:```+|~~~+)\\s*\\z"
#define HEADING "\\A#{1,6} "
#define ITEM "(?:[-*+]|\\d+[.)]) "
#define SECTION(names) "(?i)\\A(?:#{1,6} |\\*\\*)[\\W\\d]*(?:" names ")\\b"
#define ANY_SECTION SECTION("acceptance criteria|out of scope|open questions")

char *draft_prompt(const char *objective, const Place *place)
{
    g_autofree char *request = text_printable(objective), *root = text_line(place->root),
                    *folder = text_line(g_str_equal(place->dir, place->root) ? "" : place->dir);
    return text_fill(embedded_file("prompts/plan.md"),
                     LIST("objective", request, "root", root, "folder", folder));
}

static GString *without_controls(const GString *reply)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    text_append_uncoloured(plain, reply->str, reply->len);
    g_autofree char *valid = g_utf8_make_valid(plain->str, (gssize)plain->len);
    GString *text = g_string_new(NULL);
    for (const char *at = text_without_bom(valid); *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\n' || c == '\t' || !g_unichar_iscntrl(c))
            g_string_append_unichar(text, c);
    }
    return text;
}

/* The lines from `start` up to `end`. */
typedef struct {
    char *const *lines;
    int start, end;
} Lines;

/* These two give UNKNOWN if no line matches. */
static int first_line(Lines range, const char *source)
{
    for (int i = range.start; i < range.end; i++)
        if (pattern_matches(source, range.lines[i]))
            return i;
    return UNKNOWN;
}

static int last_line(Lines range, const char *source)
{
    for (int i = range.end - 1; i >= range.start; i--)
        if (pattern_matches(source, range.lines[i]))
            return i;
    return UNKNOWN;
}

/* At the title nearest to its first section, of those that are no comment in a block of code. */
static int start_of_plan(Lines all)
{
    int section = first_line(all, ANY_SECTION);
    if (section == UNKNOWN)
        return MAX(first_line(all, HEADING "|\\A" ITEM "\\["), 0);
    bool is_code = false;
    for (int i = section - 1; i >= 0; i--) {
        is_code ^= pattern_matches(FENCE, all.lines[i]);
        if (!is_code && g_str_has_prefix(all.lines[i], "# "))
            return i;
    }
    return first_line(all, HEADING "|" ANY_SECTION);
}

/* Where the fence closes that opens above the plan, if one does. */
static int end_of_fence(Lines plan, int last_section)
{
    int above = last_line((Lines){ plan.lines, 0, plan.start }, "\\S");
    if (above == UNKNOWN || !pattern_matches(FENCE, plan.lines[above]))
        return plan.end;
    bool is_code = false;
    for (int i = last_section; i < plan.end; i++) {
        if (!is_code && pattern_matches(BARE_FENCE, plan.lines[i]))
            return i;
        is_code ^= pattern_matches(FENCE, plan.lines[i]);
    }
    return plan.end;
}

/* Paragraphs after the last list, or after "None.", are addressed to the user. */
static int end_of_plan(Lines plan)
{
    int section = MAX(last_line(plan, ANY_SECTION), plan.start);
    plan.end = end_of_fence(plan, section);
    int item = last_line((Lines){ plan.lines, section, plan.end }, "\\A(?:" ITEM "|\\W*None\\b)");
    for (int i = item + 1; item != UNKNOWN && i < plan.end; i++)
        if (!*plan.lines[i - 1] && pattern_matches("\\A\\S", plan.lines[i]))
            return first_line((Lines){ plan.lines, i, plan.end }, HEADING) == i ? plan.end : i;
    return plan.end;
}

static guint count_questions(Lines plan)
{
    int heading = last_line(plan, SECTION("open questions"));
    guint items = 0, paragraphs = 0;
    for (int i = heading + 1; heading != UNKNOWN && i < plan.end; i++) {
        const char *line = plan.lines[i];
        if (pattern_matches("\\A##? ", line))
            break;
        items += pattern_matches("\\A" ITEM "(?!\\W*None\\W*\\z)", line);
        paragraphs += pattern_matches("\\A\\S.*\\?", line);
    }
    return items ? items : paragraphs;
}

char *draft_read(const GString *reply, guint *questions, GError **error)
{
    g_autoptr(GString) text = without_controls(reply);
    if (!reasoning_remove(text)) {
        failure(error, "the reply ends in the middle of the model's reasoning");
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    Lines plan = { lines, 0, (int)g_strv_length(lines) };
    plan.start = start_of_plan(plan);
    plan.end = end_of_plan(plan);
    *questions = count_questions(plan);
    g_string_truncate(text, 0);
    for (int i = plan.start; i < plan.end; i++)
        g_string_append_printf(text, "%s\n", lines[i]);
    g_autofree char *printable = text_printable(text->str);
    return g_strconcat(g_strchomp(printable), "\n", NULL);
}
