/* The command table. Dispatch, help and completion all read it. */
#include "internal.h"

/* clang-format off */
static const Command commands[] = {
    { "Setting up",
      "install", "", "Arm an agent: its hooks, skills and verbs",
      run_install, NEEDS_NOTHING, 0, 0, { OPT_HOST, OPT_PROJECT, OPT_STOP_TIMEOUT } },
    { NULL, "uninstall", "", "Take all of that out again",
      run_uninstall, NEEDS_NOTHING, 0, FOR_USER_ONLY, { OPT_HOST, OPT_PROJECT } },
    { NULL, "doctor", "", "Find what is wrong, and name its cure",
      run_doctor, NEEDS_NOTHING, 0, SHOWS_PAGE, { OPT_HOST, OPT_CALL_JUDGE } },
    { NULL, "demo", "", "Play a sample goal, with no agent or model",
      run_demo, NEEDS_NOTHING, 0, TAKES_NO_DIR, { OPT_KEEP } },

    { "Getting an objective, a plan or a queue done",
      "start", "OBJECTIVE", "Start a goal for the next session here",
      run_start, NEEDS_NOTHING, ANY_NUMBER, TAKES_GOAL_OPTIONS | TAKES_NO_DIR, { OPT_JSON } },
    { NULL, "plan", "OBJECTIVE", "Draft a plan, or with --read show one's criteria",
      run_plan, NEEDS_NOTHING, ANY_NUMBER, SHOWS_PAGE,
      { OPT_OUTPUT_FILE, OPT_JUDGE, OPT_JUDGE_MODEL, OPT_JUDGE_TIMEOUT, OPT_READ, OPT_ONLY } },
    { NULL, "run", "--agent AGENT OBJECTIVE", "Drive an agent until the objective is achieved",
      run_agent, NEEDS_NOTHING, ANY_NUMBER, FOR_USER_ONLY | TAKES_GOAL_OPTIONS | TAKES_NO_DIR,
      { OPT_AGENT, OPT_AGENT_ARG, OPT_GOAL, OPT_WORKTREE, OPT_QUEUE, OPT_FRESH, OPT_APPROVE_ALL, OPT_RETRY_FOR,
        OPT_TURN_TIMEOUT, OPT_IDLE_TIMEOUT, OPT_VERBOSE, OPT_JSON } },
    { NULL, "queue", "OBJECTIVE", "Keep a goal for `run --queue`",
      run_queue, NEEDS_NOTHING, ANY_NUMBER, FOR_USER_ONLY | TAKES_GOAL_OPTIONS | TAKES_NO_DIR,
      { OPT_JSON } },
    { NULL, "amend", "[GOAL] [TEXT]", "Add to a goal's objective, or change its options",
      run_amend, NEEDS_WRITING, ANY_NUMBER,
      FOR_USER_ONLY | TAKES_GOAL_OPTIONS | TAKES_NO_DIR | NAMES_GOAL_FIRST,
      { OPT_GOAL, OPT_JSON } },
    { NULL, "status", "[GOAL]", "Show where the goals stand",
      run_status, NEEDS_LEDGER, 1, SHOWS_PAGE, { OPT_GOAL, OPT_ALL } },
    { NULL, "pause", "[GOAL]", "Let the agent stop",
      run_pause, NEEDS_WRITING, 1, FOR_USER_ONLY, { OPT_GOAL } },
    { NULL, "resume", "[GOAL]", "Go on, with fresh counters",
      run_resume, NEEDS_WRITING, 1, FOR_USER_ONLY, { OPT_GOAL } },
    { NULL, "clear", "[GOAL]", "Drop a goal, and keep its history",
      run_clear, NEEDS_WRITING, 1, FOR_USER_ONLY, { OPT_GOAL } },

    { "For the agent",
      "done", "EVIDENCE", "Claim that the objective is achieved",
      run_done, NEEDS_LEDGER, ANY_NUMBER, 0, { OPT_GOAL } },
    { NULL, "progress", "WHAT", "Say that work goes on, and claim nothing",
      run_progress, NEEDS_LEDGER, ANY_NUMBER, 0, { OPT_DONE, OPT_GOAL } },
    { NULL, "blocked", "WHY", "Say that only the user can help",
      run_blocked, NEEDS_LEDGER, ANY_NUMBER, 0, { OPT_GOAL } },
    { NULL, "wait", "WHY", "Sleep at the next stop, at no token cost",
      run_wait, NEEDS_LEDGER, ANY_NUMBER, 0, { OPT_FOR, OPT_PID, OPT_GOAL } },

    { "Seeing what was done",
      "history", "[GOAL]", "List a goal's iterations",
      run_history, NEEDS_LEDGER, 1, SHOWS_PAGE,
      { OPT_INTERACTIVE, OPT_REPORT, OPT_MARKDOWN, OPT_HTML, OPT_ALL } },
    { NULL, "show", "[ITER]", "Show one iteration, such as g1:3 or 3",
      run_show, NEEDS_LEDGER, 1, SHOWS_PAGE,
      { OPT_PROMPT, OPT_REPLY, OPT_REPORT, OPT_HIDDEN, OPT_TESTS, OPT_OUTPUT } },
    { NULL, "diff", "[ITER [ITER]] [-- PATH...]", "Print a patch, from the baseline by default",
      run_diff, NEEDS_LEDGER, 2, SHOWS_PAGE | TAKES_PATHS, { OPT_STAT } },
    { NULL, "log", "[GOAL]", "Show the judge's replies and verdicts",
      run_log, NEEDS_LEDGER, 1, SHOWS_PAGE, { OPT_END } },
    { NULL, "restore", "ITER [-- PATH...]", "Put an iteration's files back",
      run_restore, NEEDS_WRITING, 1, FOR_USER_ONLY | TAKES_PATHS, { OPT_DRY_RUN, OPT_JSON } },
    { NULL, "rejudge", "ITER", "Ask for a second opinion, which changes nothing",
      run_rejudge, NEEDS_WRITING, 1, FOR_USER_ONLY | SHOWS_PAGE,
      { OPT_JUDGE, OPT_JUDGE_MODEL, OPT_JUDGE_TIMEOUT } },

    { "Reviewing a branch or a pull request",
      "review", "[OBJECTIVE]", "Examine and judge this branch, with no agent",
      run_review, NEEDS_NOTHING, ANY_NUMBER,
      FOR_USER_ONLY | TAKES_GOAL_OPTIONS | TAKES_NO_DIR | SHOWS_PAGE,
      { OPT_GOAL, OPT_SIGN, OPT_MARKDOWN, OPT_GITHUB, OPT_HTML } },
    { NULL, "notes", "export [GOAL] | push [REMOTE] | fetch [REMOTE]",
      "Export, push or fetch verdicts as git notes",
      run_notes, NEEDS_WORK_TREE, 2, 0, { OPT_COMMIT, OPT_SIGN } },
    { NULL, "verify", "[REV | BASE..REV]", "Exit 0 if a commit, or a whole branch, was judged achieved",
      run_verify, NEEDS_NOTHING, 1, SHOWS_PAGE,
      { OPT_BASE, OPT_REQUIRE_MODEL, OPT_SIGNERS, OPT_MARKDOWN } },

    { "Housekeeping and plumbing",
      "gc", "", "Free the space of old, finished goals",
      run_gc, NEEDS_WRITING, 0, FOR_USER_ONLY, { OPT_DRY_RUN, OPT_OLDER_THAN, OPT_JSON } },
    { NULL, "pack", "", "Compress the snapshots now, as happens unasked",
      run_pack, NEEDS_LEDGER, 0, IS_UNLISTED, { OPT_END } },
    { NULL, "snapshot", "", "Take a snapshot, and print its tree id",
      run_snapshot, NEEDS_WORK_TREE, 0, 0, { OPT_JSON } },
    { NULL, "hook", "", "Act on a host's event, read from stdin",
      run_hook, NEEDS_NOTHING, 0, FOR_HOOKS | TAKES_NO_DIR,
      { OPT_HOST, OPT_SCOPE, OPT_STOP_TIMEOUT } },
    { NULL, "stop", "", "The Stop hook, under its old name",
      run_hook, NEEDS_NOTHING, 0, FOR_HOOKS | TAKES_NO_DIR | IS_UNLISTED,
      { OPT_HOST, OPT_SCOPE, OPT_STOP_TIMEOUT } },
    { NULL, "acp-oneshot", "", "Send stdin to `devin acp`, and print the answer",
      run_acp_oneshot, NEEDS_NOTHING, 0, TAKES_NO_DIR | IS_UNLISTED,
      { OPT_JUDGE_MODEL, OPT_JUDGE_TIMEOUT } },
    { NULL, "complete", "-- WORD...", "List what may follow, for a shell's completion",
      run_complete, NEEDS_NOTHING, 0, TAKES_PATHS | IS_UNLISTED, { OPT_END } },
    { NULL, "help", "[COMMAND]", "Show this, or a command's options",
      run_help, NEEDS_NOTHING, 1, TAKES_NO_DIR, { OPT_END } },
};
/* clang-format on */

const Command *command_at(size_t index)
{
    return index < G_N_ELEMENTS(commands) ? &commands[index] : NULL;
}

const Command *command_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_ascii_strcasecmp(commands[i].name, name) == 0)
            return &commands[i];
    misuse(error, "'%s' is no command; `goalctl --help` lists them", name);
    return NULL;
}

/* Goal options are parsed alike everywhere, so that a command can say why it refuses one. */
static bool has_use_for(const Command *command, const char *option)
{
    if (command->run == run_amend)
        return !g_strv_contains(LIST("base", "dir", "only", "plan"), option);
    if (command->run == run_queue)
        return !g_str_equal(option, "base");
    if (command->run == run_review)
        return !g_strv_contains(LIST("max-claims", "max-iterations", "max-time", "stall-idle",
                                     "stall-no-progress", "wait-for"),
                                option);
    return true;
}

size_t command_offered_flags(const Command *command, const Flag *flags[MAX_FLAGS])
{
    size_t kept = 0;
    for (size_t i = 0, count = command_flags(command, flags); i < count; i++)
        if (has_use_for(command, flags[i]->name))
            flags[kept++] = flags[i];
    return kept;
}
