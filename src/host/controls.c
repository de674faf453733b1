/* Telling a word about goals from an objective. A control is its word alone, give or take a goal's
 * id, some politeness and options; so "pause the video" is an objective. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define GAP "(?:[,:]|" SPACE ")++"
#define FILLER                                                                                     \
    "(?:please|pls|thanks|thank you|now|for now|it|this|that|all|(?:the |this |my |current )*goals?)"
#define GOAL "(?:" GAP "g?(?<goal>\\d{1,9})(?::\\d+)?)?"

static const struct {
    const char *words;
    RequestKind kind;
} controls[] = {
    { "status|state|list|ls|info|progress", REQUEST_STATUS },
    { "pause|stop|halt|hold|suspend", REQUEST_PAUSE },
    { "resume|continue|unpause|on|go on|carry on|keep going", REQUEST_RESUME },
    { "clear|cancel|off|abort|drop", REQUEST_CLEAR },
};

#define TERMINAL_ONLY                                                                              \
    "history|log|show|diff|restore|rejudge|review|verify|notes|doctor|install|uninstall|gc|demo|"  \
    "snapshot|version"
/* These ask for help, or could mean more than one of the controls. */
#define UNCLEAR                                                                                    \
    "help|h|usage|start|run|done|blocked|wait|complete|finish|end|quit|exit|kill|reset|"           \
    "restart|retry|delete|remove|none|disable|enable|edit|set"

/* Where the options begin if `words` is one of `names`; else NULL. */
static const char *match_control(const char *names, const char *words, int *goal)
{
    g_autofree char *source =
        g_strdup_printf("(?i)\\A" SPACE "*+(?:please" GAP ")?-{0,2}(?:%s)(?:" GAP FILLER ")*" GOAL
                        "(?:" GAP FILLER ")*(?:" CLOSING "|" SPACE "++(?=--?[a-z]))",
                        names);
    g_autofree char *opening = g_strndup(words, strnlen(words, KIB));
    g_autoptr(GRegex) regex = g_regex_new(source, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(regex, opening, 0, &match) || !g_match_info_fetch_pos(match, 0, NULL, &end))
        return NULL;
    g_autofree char *number = g_match_info_fetch_named(match, "goal");
    if (number && *number)
        *goal =
            g_ascii_strtoll(number, NULL, 10) ? (int)g_ascii_strtoll(number, NULL, 10) : UNKNOWN;
    return words + end;
}

/* The two differ by one letter, or by one pair that is swapped. */
static bool is_near(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return (*a && g_str_equal(a + 1, b)) || (*b && g_str_equal(a, b + 1)) ||
           (*a && *b && g_str_equal(a + 1, b + 1)) ||
           (*a && *b && a[0] == b[1] && a[1] == b[0] && g_str_equal(a + 2, b + 2));
}

static bool is_misspelt_control(const char *words)
{
    g_autofree char *word =
        pattern_capture("(?i)\\A" SPACE "*+([a-z]{4,12})(?: g\\d{1,9})?" CLOSING, words);
    g_autofree char *typed = word ? g_ascii_strdown(word, -1) : NULL;
    for (const char *const *name =
             LIST("status", "pause", "resume", "clear", "cancel", "amend", "history");
         typed && *name; name++)
        if (is_near(typed, *name))
            return true;
    return false;
}

static const char *answer_with_usage(Request *request, const char *trigger)
{
    request->kind = REQUEST_INVALID;
    request->text = text_fill(
        "no goal was started. These are the forms:\n"
        "  {{goal}} [OPTIONS] OBJECTIVE     start a goal; `goalctl start --help` lists the options\n"
        "  {{goal}} --plan PATH [OPTIONS]   start one from a plan's criteria\n"
        "  {{goal}} status                  show where it stands\n"
        "  {{goal}} amend [OPTIONS] [TEXT]  add to its objective, or change its options\n"
        "  {{goal}} amend --drop ID         take one of its criteria out\n"
        "  {{goal}} pause                   let the agent stop\n"
        "  {{goal}} resume [OPTIONS]        go on with it\n"
        "  {{goal}} clear                   drop it\n"
        "Put -- before an objective that reads like one of these. `goalctl help` in a terminal "
        "lists the rest.",
        LIST("goal", trigger));
    return "";
}

static const char *answer_with_command(Request *request, const char *words)
{
    g_autofree char *name = pattern_capture("(?i)(" TERMINAL_ONLY ")", words),
                    *command = g_ascii_strdown(name, -1);
    request->kind = REQUEST_INVALID;
    request->text = g_strdup_printf(
        "no goal was started: `%s` is a command for a terminal, so run `goalctl %s` there. If it "
        "was meant as an objective, put -- before it.",
        command, command);
    return "";
}

/* Unlike the others, `amend` is followed by free text. */
static const char *read_amend(Request *request, const char *words)
{
    g_autofree char *opening = g_strndup(words, strnlen(words, KIB));
    g_autofree char *verb = pattern_capture(
        "(?i)(\\A" SPACE "*+amend(?:" GAP "g\\d{1,9}(?=" GAP "|\\z))?(?:" GAP "|\\z))", opening);
    if (!verb)
        return NULL;
    g_autofree char *name = pattern_capture("(?i)(g\\d+)", verb);
    request->kind = REQUEST_AMEND;
    if (name)
        request->goal = goal_id_parse(name) ? goal_id_parse(name) : UNKNOWN;
    return words + strlen(verb);
}

const char *control_read(Request *request, const char *words, const char *trigger)
{
    const char *rest = read_amend(request, words);
    if (rest)
        return *rest ? rest : answer_with_usage(request, trigger);
    g_autofree char *name = pattern_capture("(?i)\\A" SPACE "*+(g\\d{1,9}|)" CLOSING, words);
    if (name) {
        request->kind = REQUEST_STATUS;
        request->goal = !*name ? 0 : goal_id_parse(name) ? goal_id_parse(name) : UNKNOWN;
        return "";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
        if (!(rest = match_control(controls[i].words, words, &request->goal)))
            continue;
        request->kind = controls[i].kind;
        return *rest && request->kind != REQUEST_RESUME ? answer_with_usage(request, trigger)
                                                        : rest;
    }
    if (match_control(TERMINAL_ONLY, words, &request->goal))
        return answer_with_command(request, words);
    if (match_control(UNCLEAR "|drop" GAP "(?:R|N?FR-|SC-|US-)[\\d.]+|help" GAP
                              "(?:me|amend|resume|options)",
                      words, &request->goal) ||
        is_misspelt_control(words))
        return answer_with_usage(request, trigger);
    return NULL;
}
