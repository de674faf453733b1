#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

static const char *const verbs[] = { "done", "progress", "blocked", "wait", "status", NULL };

GPtrArray *verb_rules(const char *goalctl, const char *opening, const char *closing)
{
    GPtrArray *rules = strings_new();
    g_autofree char *program = text_shell_word(goalctl);
    for (const char *const *verb = verbs; *verb; verb++)
        strings_addf(rules, "%s%s %s%s", opening, program, *verb, closing);
    return rules;
}

/* Plain words and quoted text, in which a shell finds nothing to expand, redirect or chain. */
static bool is_simple(const char *command)
{
    return pattern_matches(
        "\\A(?:[\\w./=:,@%+ \\x80-\\xff-]++|'[^']*+'|\"(?:[^\"$`\\\\]++|\\\\[\"$`\\\\])*+\")++\\s*\\z",
        command);
}

bool command_is_verb(const char *command, const char *goalctl)
{
    g_auto(GStrv) words = NULL;
    return command && is_simple(command) && g_shell_parse_argv(command, NULL, &words, NULL) &&
           g_str_equal(words[0], goalctl) && words[1] && g_strv_contains(verbs, words[1]);
}
