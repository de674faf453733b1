#include "internal.h"

#include "goalctl/base/pattern.h"

void print_overview(void)
{
    say("usage: goalctl [-C PATH] COMMAND [OPTIONS] [ARGUMENTS]\n\n"
        "Keeps a coding agent working until a separate judge, given the real diff and\n"
        "test results, agrees that it is done. After `goalctl install`, type\n"
        "/goalctl <objective> in the agent, or $goal <objective> in Codex.\n"
        "`goalctl review` judges a branch, and needs nothing installed in an agent.");
    const Command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (command->group)
            say("\n%s", command->group);
        if (!(command->traits & IS_UNLISTED))
            say("  %-12s %s", command->name, command->summary);
    }
    say("\n`goalctl COMMAND --help` shows its options, and `goalctl --version` the version.\n"
        "`man goalctl` has the rest.");
}

void print_usage(const Command *command)
{
    say("usage: goalctl %s [OPTIONS]%s%s\n\n%s.", command->name, *command->usage ? " " : "",
        command->usage, command->summary);
    if (command->max_arguments == ANY_NUMBER) {
        g_autofree char *text = pattern_capture("([A-Z]+)\\]?\\z", command->usage);
        say("With - as %s, it is read from stdin.", text);
        if (command->traits & TAKES_GOAL_OPTIONS)
            say("Options count only before %s. --check, --also-judge and those that take\n"
                "a GLOB, a TEST, an ID or an ADDRESS may be repeated.",
                text);
    }
    say("%s", "");
    const Flag *flags[MAX_FLAGS];
    for (size_t i = 0, count = command_offered_flags(command, flags); i < count; i++) {
        const char *argument = flags[i]->argument ? flags[i]->argument : "";
        const char short_form[] = { '-', flag_letter(flags[i]), ',', 0 };
        g_autofree char *form = *argument == '['
                                    ? g_strdup_printf("--%s[=%s", flags[i]->name, argument + 1)
                                    : g_strdup_printf("--%s %s", flags[i]->name, argument);
        say("  %-3s %-22s %s", short_form[1] ? short_form : "", form, flags[i]->help);
    }
}

bool run_help(Call *call, GError **error)
{
    const char *name = call_argument(call, 0);
    const Command *command = name ? command_find(name, error) : NULL;
    if (command)
        print_usage(command);
    else if (!name)
        print_overview();
    return command || !name;
}
