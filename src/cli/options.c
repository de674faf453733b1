#include "internal.h"

#include "goalctl/base/pattern.h"

#include <getopt.h>
#include <string.h>

#define FIRST_LONG_OPTION 256 /* getopt_long's values below this are letters */

static const Flag options[N_OPTIONS] = {
    [OPT_HOST] = { "host", "HOST", "devin, claude or codex" },
    [OPT_PROJECT] = { "project", NULL, "This project's settings, not the user's" },
    [OPT_SCOPE] = { "scope", "SCOPE", "Where this hook is installed: user or project" },
    [OPT_STOP_TIMEOUT] = { "stop-timeout", "TIME", "The Stop hook's time-out (20m)" },
    [OPT_GOAL] = { "goal", "GOAL", "Which goal, such as g2" },
    [OPT_FOR] = { "for", "TIME", "How long to wait" },
    [OPT_PID] = { "pid", "N", "Wait until this process ends" },
    [OPT_DONE] = { "done", "ID", "A criterion that is now done; may be repeated" },
    [OPT_ALL] = { "all", NULL, "Leave nothing out" },
    [OPT_INTERACTIVE] = { "interactive", NULL, "Browse it in the terminal" },
    [OPT_HTML] = { "html", "FILE", "Write the report as one page; - is stdout" },
    [OPT_PROMPT] = { "prompt", NULL, "Only the judge's exact prompt" },
    [OPT_REPLY] = { "reply", NULL, "Only the judge's exact reply" },
    [OPT_REPORT] = { "report", NULL, "Only the report" },
    [OPT_HIDDEN] = { "hidden", NULL, "Only the source of the hidden tests" },
    [OPT_TESTS] = { "tests", "N", "Only the tests of run N, each with its outcome" },
    [OPT_OUTPUT] = { "output", "N", "Only the output of run N, from 1" },
    [OPT_STAT] = { "stat", NULL, "A line for each file, not a patch" },
    [OPT_DRY_RUN] = { "dry-run", NULL, "Only say what would be done" },
    [OPT_JUDGE] = { "judge", "JUDGE", "devin, claude, codex, acp:CMD, cmd:CMD or checks" },
    [OPT_JUDGE_MODEL] = { "judge-model", "MODEL", "The judge's model" },
    [OPT_JUDGE_TIMEOUT] = { "judge-timeout", "TIME", "How long the judge may take" },
    [OPT_CALL_JUDGE] = { "judge", NULL, "Also make one small, real call to the judge" },
    [OPT_COMMIT] = { "commit", "REV", "Export to this commit, even if its tree differs" },
    [OPT_SIGN] = { "sign", "KEY", "Sign the verdicts with this SSH key" },
    [OPT_BASE] = { "base", "REV", "Cover everything since the merge base with REV" },
    [OPT_REQUIRE_MODEL] = { "require-model", NULL, "Count only what a model judged achieved" },
    [OPT_SIGNERS] = { "signers", "FILE", "Count only verdicts signed by a key in FILE" },
    [OPT_MARKDOWN] = { "markdown", NULL, "Print Markdown, as for a pull request" },
    [OPT_GITHUB] = { "github", NULL, "Annotate the pull request, in GitHub Actions" },
    [OPT_AGENT] = { "agent", "AGENT", "devin, claude, codex, acp:CMD or cmd:CMD" },
    [OPT_AGENT_ARG] = { "agent-arg", "ARG", "An argument for the agent's program" },
    [OPT_WORKTREE] = { "worktree", NULL, "Work on a branch, in a work tree of the goal's own" },
    [OPT_QUEUE] = { "queue", NULL, "Take the queued goals in order, each as with --worktree" },
    [OPT_FRESH] = { "fresh", NULL, "Start a new session at each turn" },
    [OPT_APPROVE_ALL] = { "approve-all", NULL, "Grant whatever an ACP agent asks for" },
    [OPT_RETRY_FOR] = { "retry-for", "TIME", "Retry a failing agent for this long" },
    [OPT_TURN_TIMEOUT] = { "turn-timeout", "TIME", "How long one turn may take (2h)" },
    [OPT_IDLE_TIMEOUT] = { "idle-timeout", "TIME", "How long the agent may be silent (30m)" },
    [OPT_VERBOSE] = { "verbose", NULL, "Show the agent's messages and commands" },
    [OPT_OLDER_THAN] = { "older-than", "TIME", "Only goals idle for this long (14d); 0 is all" },
    [OPT_KEEP] = { "keep", NULL, "Keep the sample repository, to explore" },
    [OPT_OUTPUT_FILE] = { "output", "FILE", "Write the draft to this new file" },
    [OPT_READ] = { "read", "PATH", "Show this plan's criteria; - is stdin" },
    [OPT_ONLY] = { "only", "GLOB", "Only the criteria with such ids; may be repeated" },
    [OPT_JSON] = { "json", NULL, "Print JSON" },
    [OPT_COLOR] = { "color", "[WHEN]", "always, never or auto" },
    [OPT_NO_COLOR] = { "no-color", NULL, "The same as --color=never" },
    [OPT_NO_PAGER] = { "no-pager", NULL, "Do not use the pager" },
    [OPT_DIR] = { "dir", "PATH", "Act as if run in this folder" },
    [OPT_HELP] = { "help", NULL, "Show this" },
};

char flag_letter(const Flag *flag)
{
    static const char letters[N_OPTIONS] = {
        [OPT_INTERACTIVE] = 'i', [OPT_DRY_RUN] = 'n', [OPT_DIR] = 'C', [OPT_HELP] = 'h'
    };
    for (Option option = 0; option < N_OPTIONS; option++)
        if (flag == &options[option])
            return letters[option];
    return 0;
}

size_t command_flags(const Command *command, const Flag *flags[MAX_FLAGS])
{
    size_t count = 0;
    for (size_t i = 0; command->traits & TAKES_GOAL_OPTIONS && settings_flag_at(i); i++)
        flags[count++] = settings_flag_at(i);
    for (const Option *option = command->options; *option; option++)
        flags[count++] = &options[*option];
    for (Option option = OPT_JSON; command->traits & SHOWS_PAGE && option <= OPT_NO_PAGER; option++)
        flags[count++] = &options[option];
    if (!(command->traits & TAKES_NO_DIR))
        flags[count++] = &options[OPT_DIR];
    flags[count++] = &options[OPT_HELP];
    return count;
}

static bool store(Call *call, const Flag *flag, const char *value, GError **error)
{
    if (flag == &options[OPT_AGENT_ARG])
        g_ptr_array_add(call->agent_args, g_strdup(value));
    if (flag == &options[OPT_DONE])
        g_ptr_array_add(call->done, g_strdup(value));
    if (flag == &options[OPT_ONLY])
        g_ptr_array_add(call->only, g_strdup(value));
    for (Option option = 0; option < N_OPTIONS; option++) {
        if (flag == &options[option]) {
            call->values[option] = value ? value : "";
            return true;
        }
    }
    return settings_add_flag(call->goal_flags, flag->name, value, error);
}

/* An agent's text may well start with a dash, as in "- fixed the parser". */
static bool looks_like_option(const char *word)
{
    return *word == '-' && pattern_matches("\\A--?[A-Za-z][\\w-]*(?:=|\\z)", word);
}

static bool take_option(Call *call, int argc, char **argv, GError **error)
{
    const Flag *flags[MAX_FLAGS];
    size_t count = command_flags(call->command, flags);
    struct option table[MAX_FLAGS + 1] = { 0 };
    g_autoptr(GString) letters = g_string_new("+:");
    for (size_t i = 0; i < count; i++) {
        const char *argument = flags[i]->argument;
        table[i] = (struct option){ flags[i]->name,
                                    !argument          ? no_argument
                                    : *argument == '[' ? optional_argument
                                                       : required_argument,
                                    NULL, FIRST_LONG_OPTION + (int)i };
        if (flag_letter(flags[i]))
            g_string_append_printf(letters, "%c%s", flag_letter(flags[i]), argument ? ":" : "");
    }
    char *word = argv[optind];
    for (char *at = word; word[1] == '-' && *at && *at != '='; at++)
        *at = g_ascii_tolower(*at);
    int found = getopt_long(argc, argv, letters->str, table, NULL);
    for (size_t i = 0; i < count; i++)
        if (found == table[i].val || found == flag_letter(flags[i]))
            return store(call, flags[i], optarg, error);
    if (found == ':')
        return misuse(error, "%s needs a value", word);
    return misuse(error, "`%s` takes no option '%s'; see `goalctl %s --help`", call->command->name,
                  word, call->command->name);
}

static bool check_dash(const Call *call, const char *word, GError **error)
{
    g_autofree char *name =
        *word == '\xe2' ? pattern_capture("\\A(?:–|—|−)-?([a-z-]+)(?:=|\\z)", word) : NULL;
    const Flag *flags[MAX_FLAGS];
    for (size_t i = name ? command_flags(call->command, flags) : 0; i--;)
        if (g_str_equal(name, flags[i]->name))
            return misuse(error, "the option '%s' starts with a long dash; type two hyphens: --%s",
                          name, name);
    return true;
}

bool call_parse(Call *call, int argc, char **argv, GError **error)
{
    const Command *command = call->command;
    GPtrArray *words = call->arguments;
    bool reads_options = true;
    for (opterr = 0, optind = 1; optind < argc;) {
        char *word = argv[optind];
        if (reads_options && looks_like_option(word)) {
            if (!take_option(call, argc, argv, error))
                return false;
            continue;
        }
        optind++;
        if (reads_options && g_str_equal(word, "--")) {
            reads_options = false;
            words = command->traits & TAKES_PATHS ? call->paths : words;
            continue;
        }
        if (reads_options && !check_dash(call, word, error))
            return false;
        g_ptr_array_add(words, word);
        bool names_goal =
            command->traits & NAMES_GOAL_FIRST && words->len == 1 && goal_id_parse(word);
        /* Goal options count only before the objective. */
        reads_options &= !(command->traits & TAKES_GOAL_OPTIONS) || names_goal;
    }
    call->dir = call->values[OPT_DIR] ? call->values[OPT_DIR] : ".";
    const char *colour = call->values[OPT_COLOR],
               *extra = call_argument(call, (guint)command->max_arguments);
    if (colour && !g_strv_contains(LIST("", "always", "never", "auto"), colour))
        return misuse(error, "--color takes always, never or auto");
    return !extra ||
           misuse(error, "`%s` did not expect '%s'%s; see `goalctl %s --help`", command->name,
                  extra, command->traits & TAKES_PATHS ? " (paths go after --)" : "",
                  command->name);
}

const char *call_argument(const Call *call, guint index)
{
    return index < call->arguments->len ? call->arguments->pdata[index] : NULL;
}

bool call_duration(const Call *call, Option option, Millis *duration, GError **error)
{
    if (!call->values[option] || duration_parse(duration, call->values[option], error))
        return true;
    g_prefix_error(error, "--%s: ", options[option].name);
    return false;
}

bool call_pathspec(const Call *call, const Place *place, Pathspec **pathspec, GError **error)
{
    g_autofree char *here = path_resolve(call->dir);
    const char *below = path_is_within(here, place->root) ? here + strlen(place->root) : "";
    g_autofree char *prefix = *below ? g_strconcat(below + 1, "/", NULL) : g_strdup("");
    return !call->paths->len || (*pathspec = pathspec_new(call->paths, place->root, prefix, error));
}
