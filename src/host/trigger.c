/* From what the user typed to a request. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_OPTIONS 10000

static const char *skip(const char *source, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *opening = g_strndup(text, strnlen(text, 64 * KIB));
    int end = -1;
    if (g_regex_match(pattern(source), opening, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return end < 0 ? NULL : text + end;
}

static const char *skip_space(const char *text)
{
    static const char *const spaces[] = { " ",    "\t",     "\r",           "\n",
                                          "\\\n", "\\\r\n", NO_BREAK_SPACE, "\xe2\x80\x8b" };
    for (size_t i = 0; i < G_N_ELEMENTS(spaces);) {
        bool is_space = strncmp(text, spaces[i], strlen(spaces[i])) == 0;
        text += is_space ? strlen(spaces[i]) : 0;
        i = is_space ? 0 : i + 1;
    }
    return text;
}

/* What follows the trigger, or NULL if there is none. */
static char *arguments_of(const char *prompt)
{
    const char *typed = skip(
        "(?i)\\A" SPACE
        "*+(?:(?:/(?:[\\w.-]+:)?|\\$)goal(?:ctl)?|\\[\\$goal(?:ctl)?\\]\\([^)\\n]*\\))(?=" SPACE
        "|\\z)",
        prompt);
    if (typed)
        return g_strdup(typed);
    const char *from = skip("^<" SKILL_MARKER ">", prompt),
               *to = from ? g_strrstr(from, "</" SKILL_MARKER ">") : NULL;
    g_autofree char *expanded = to ? g_strndup(from, (size_t)(to - from)) : NULL;
    return expanded && !g_str_equal(g_strstrip(expanded), "$ARGUMENTS") ? g_steal_pointer(&expanded)
                                                                        : NULL;
}

static bool ends_word(const char *at)
{
    return g_ascii_isspace(*at) || strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0;
}

/* Reads one word as a shell would, and moves the cursor past it. */
static char *take_word(const char **cursor, GError **error)
{
    const char *at = *cursor;
    for (char quote = 0; *at && (quote || !ends_word(at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    g_autofree char *quoted = g_strndup(*cursor, (size_t)(at - *cursor));
    char *word = g_shell_unquote(quoted, NULL);
    if (!word)
        misuse(error, "a quote in the options is never closed%s",
               pattern_matches("”|’|“|‘", quoted)
                   ? "; one of them is a smart quote, and they must be straight"
                   : "");
    *cursor = skip_space(at);
    return word;
}

static bool take_option(const char **cursor, cJSON *flags, GError **error)
{
    g_autofree char *word = take_word(cursor, error);
    if (!word)
        return false;
    g_auto(GStrv) halves = g_strsplit(word, "=", 2);
    const Flag *flag = settings_find_flag(halves[0] + strlen("--"));
    if (!flag)
        return misuse(error,
                      "there is no option '%.60s'; see `goalctl start --help`, or put -- before an "
                      "objective that starts with a dash",
                      halves[0]);
    if (!flag->argument)
        return halves[1] ? misuse(error, "--%s takes no value", flag->name)
                         : settings_add_flag(flags, flag->name, NULL, error);
    if (!halves[1] && !**cursor)
        return misuse(error, "--%s needs a value", flag->name);
    g_autofree char *value = halves[1] ? g_strdup(halves[1]) : take_word(cursor, error);
    /* Hosts complete a path after an @, and leave that in the prompt. */
    bool is_mention = value && *value == '@' && g_str_equal(flag->name, "plan");
    return value && settings_add_flag(flags, flag->name, value + is_mention, error);
}

/* Options, and then free text. */
static bool read_words(Request *request, const char *at, GError **error)
{
    request->flags = cJSON_CreateObject();
    at = skip_space(at);
    for (int count = 0; strncmp(at, "--", 2) == 0 && g_ascii_isalpha(at[2]); count++) {
        if (count == MAX_OPTIONS)
            return misuse(error, "there are too many options");
        if (!take_option(&at, request->flags, error))
            return false;
    }
    if (strncmp(at, "--", 2) == 0 && (!at[2] || g_ascii_isspace(at[2])))
        at += 2;
    else if (!settings_check_dash(at, error))
        return false;
    request->text = text_trim(at);
    return true;
}

/* As the user would have to type it again. */
static const char *trigger_of(const char *prompt, const char *host)
{
    if (skip("\\A" SPACE "*+\\[?\\$", prompt))
        return "$goal";
    return skip("(?i)\\A" SPACE "*+/goal(?!ctl)", prompt) ? trigger_in(host) : "/goalctl";
}

static void read_arguments(Request *request, const char *arguments, const char *trigger)
{
    const char *rest = control_read(request, arguments, trigger);
    if (rest && !*rest)
        return;
    if (!rest)
        request->kind = REQUEST_START;
    g_autoptr(GError) problem = NULL;
    if (read_words(request, rest ? rest : arguments, &problem))
        return;
    g_assert(problem);
    request->kind = REQUEST_INVALID;
    request->text = g_strconcat(
        rest ? "nothing was changed: " : "no goal was started: ", problem->message, NULL);
}

Request request_parse(const char *prompt, const char *host)
{
    Request request = { .kind = REQUEST_NONE };
    if (skip("\\A\\s*+\\z", prompt))
        return request;
    g_autofree char *arguments = arguments_of(prompt);
    if (arguments) {
        read_arguments(&request, arguments, trigger_of(prompt, host));
        return request;
    }
    request.kind = pattern_matches("(?i)\\A" SPACE "*+(?:stop|pause)" CLOSING, prompt)
                       ? REQUEST_STOP_WORD
                       : REQUEST_MESSAGE;
    request.text = text_trim(prompt);
    return request;
}
