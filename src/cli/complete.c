/* The shells' completion scripts ask here, so they cannot fall behind the command table. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/host.h"

#include <string.h>

static void offer(const char *typed, const char *prefix, const char *word, const char *meaning)
{
    g_autofree char *whole = g_strconcat(prefix, word, NULL);
    if (g_str_has_prefix(whole, typed))
        say("%s\t%s", whole, meaning);
}

static void offer_all(const char *typed, const char *const *words)
{
    for (; *words; words++)
        offer(typed, "", *words, "");
}

static void offer_goals(const Call *call, const char *typed, bool as_iterations)
{
    g_autoptr(Workspace) workspace = workspace_find(call->dir, LEDGER_READ, NULL);
    g_autoptr(GPtrArray) goals = workspace ? goals_list(workspace, NULL) : NULL;
    for (guint i = 0; goals && i < goals->len; i++) {
        const Goal *goal = goals->pdata[i];
        g_autofree char *objective = text_summary(goal->spec.objective, 50);
        g_autofree char *name = as_iterations
                                    ? g_strdup_printf("g%d:%d", goal->id, goal->iterations)
                                    : g_strdup_printf("g%d", goal->id);
        offer(typed, "", name, objective);
    }
}

/* Offers nothing where a file's name is wanted, which the scripts leave to the shell. */
static void offer_value(const Call *call, const char *typed, const char *kind)
{
    if (g_str_equal(kind, "HOST"))
        for (size_t i = 0; host_at(i); i++)
            offer(typed, "", host_name(host_at(i)), "");
    else if (g_str_equal(kind, "JUDGE"))
        offer_all(typed, LIST("devin", "claude", "codex", "checks"));
    else if (g_str_has_prefix(kind, "export"))
        offer_all(typed, LIST("export", "push", "fetch"));
    else if (strstr(kind, "GOAL") || strstr(kind, "ITER"))
        offer_goals(call, typed, strstr(kind, "ITER"));
}

bool run_complete(Call *call, G_GNUC_UNUSED GError **error)
{
    const GPtrArray *words = call->paths;
    const char *typed = words->len ? words->pdata[words->len - 1] : "";
    const Command *command = words->len > 1 ? command_find(words->pdata[0], NULL) : NULL;
    if (words->len <= 1 || (command && command->run == run_help))
        for (size_t i = 0; command_at(i); i++)
            offer(typed, "", command_at(i)->name, command_at(i)->summary);
    if (!command || (*typed != '-' && strings_contain(words, "--")))
        return true;
    const char *previous = words->pdata[words->len - 2], *wanted = command->usage;
    const Flag *flags[MAX_FLAGS];
    for (size_t i = 0, count = command_flags(command, flags); i < count; i++) {
        if (*typed == '-')
            offer(typed, "--", flags[i]->name, flags[i]->help);
        if (flags[i]->argument && g_str_has_prefix(previous, "--") &&
            g_str_equal(previous + 2, flags[i]->name))
            wanted = flags[i]->argument;
    }
    if (*typed != '-' && (command->run != run_notes || words->len == 2))
        offer_value(call, typed, wanted);
    return true;
}
