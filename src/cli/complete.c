/* The shells' completion scripts ask here, so they cannot fall behind the command table. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"
#include "goalctl/host.h"

#include <string.h>

/* The word that is being completed, and the part of it that comes before a value: "--judge=". */
typedef struct {
    const char *whole, *prefix;
} Typed;

static void offer(Typed typed, const char *word, const char *meaning)
{
    g_autofree char *candidate = g_strconcat(typed.prefix, word, NULL);
    if (g_str_has_prefix(candidate, typed.whole))
        say("%s\t%s", candidate, meaning);
}

static void offer_all(Typed typed, const char *const *words)
{
    for (; *words; words++)
        offer(typed, *words, "");
}

static void offer_goals(const Call *call, Typed typed, bool as_iterations)
{
    g_autoptr(Workspace) workspace = workspace_find(call->dir, LEDGER_READ, NULL);
    g_autoptr(GPtrArray) goals = workspace ? goals_list(workspace, NULL) : NULL;
    for (guint i = 0; goals && i < goals->len; i++) {
        const Goal *goal = goals->pdata[i];
        g_autofree char *objective = text_summary(goal->spec.objective, 50);
        g_autofree char *name = as_iterations
                                    ? g_strdup_printf("g%d:%d", goal->id, goal->iterations)
                                    : g_strdup_printf("g%d", goal->id);
        offer(typed, name, objective);
    }
}

static void offer_revisions(const Call *call, Typed typed)
{
    g_autoptr(Workspace) workspace = workspace_open(call->dir, LEDGER_READ, NULL);
    g_autoptr(GPtrArray) names = workspace ? store_ref_names(workspace->store) : strings_new();
    EACH (const char, name, names)
        offer(typed, name, "");
}

/* Offers nothing where a file's name is wanted, which the scripts leave to the shell. */
static void offer_value(const Call *call, Typed typed, const char *kind)
{
    if (g_str_equal(kind, "HOST"))
        for (size_t i = 0; host_at(i); i++)
            offer(typed, host_name(host_at(i)), "");
    else if (g_str_equal(kind, "JUDGE"))
        offer_all(typed, LIST("devin", "claude", "codex", "checks", "acp:", "cmd:"));
    else if (g_str_equal(kind, "AGENT"))
        offer_all(typed, LIST("devin", "claude", "codex", "acp:", "cmd:"));
    else if (g_str_equal(kind, "MEANS"))
        for (size_t i = 0; i < N_SCRATCH_MEANS; i++)
            offer(typed, scratch_means_names[i], "");
    else if (g_str_equal(kind, "SCOPE"))
        offer_all(typed, LIST("user", "project"));
    else if (g_str_equal(kind, "[WHEN]"))
        offer_all(typed, LIST("always", "never", "auto"));
    else if (g_str_has_prefix(kind, "export"))
        offer_all(typed, LIST("export", "push", "fetch"));
    else if (strstr(kind, "REV"))
        offer_revisions(call, typed);
    else if (strstr(kind, "GOAL") || strstr(kind, "ITER"))
        offer_goals(call, typed, strstr(kind, "ITER"));
}

/* Gives true if the word is an option, or an option's value. */
static bool complete_option(const Call *call, const Command *command, const char *previous,
                            const char *word)
{
    const Flag *flags[MAX_FLAGS];
    for (size_t i = 0, count = command_offered_flags(command, flags); i < count; i++) {
        const char *kind = flags[i]->argument;
        g_autofree char *option = g_strconcat("--", flags[i]->name, NULL),
                        *joined = g_strconcat(option, "=", NULL);
        if (*word == '-')
            offer((Typed){ word, "" }, option, flags[i]->help);
        if (kind && g_str_has_prefix(word, joined))
            offer_value(call, (Typed){ word, joined }, kind);
        if (kind && *kind != '[' && *word != '-' && g_str_equal(previous, option)) {
            offer_value(call, (Typed){ word, "" }, kind);
            return true;
        }
    }
    return *word == '-';
}

bool run_complete(Call *call, G_GNUC_UNUSED GError **error)
{
    const GPtrArray *words = call->paths;
    const Typed typed = { words->len ? words->pdata[words->len - 1] : "", "" };
    const Command *command = words->len > 1 ? command_find(words->pdata[0], NULL) : NULL;
    if (words->len <= 1 || (command && command->run == run_help))
        for (size_t i = 0; command_at(i); i++)
            if (!(command_at(i)->traits & IS_UNLISTED))
                offer(typed, command_at(i)->name, command_at(i)->summary);
    if (!command || (*typed.whole != '-' && strings_contain(words, "--")))
        return true;
    if (!complete_option(call, command, words->pdata[words->len - 2], typed.whole) &&
        (command->run != run_notes || words->len == 2))
        offer_value(call, typed, command->usage);
    return true;
}
