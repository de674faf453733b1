/* The part of `doctor` that is about this project rather than about a host. */
#include "goalctl/goal/lifecycle.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/judge.h"
#include "goalctl/model/diagnosis.h"
#include "goalctl/scratch.h"

#include <unistd.h>

#define TEST_PROMPT                                                                                \
    "This is a connection test. Use no tool, and reply with exactly these two lines:\nVERDICT: "   \
    "not_achieved\nFEEDBACK: ready\n"

static void call_judge(GPtrArray *diagnoses, const char *judge, const Settings *settings,
                       const Place *place)
{
    Millis start = clock_steady();
    const JudgeRequest request = {
        .judge = judge,
        .model = settings->judge_model,
        .root = place->root,
        .dir = place->dir,
        .guard = place->state_dir,
        .prompt = TEST_PROMPT,
        .deadline = start + settings->judge_timeout,
        .read_only =
            settings->no_sandbox || place_is_too_wide(place->root) ? NULL : LIST(place->root),
    };
    g_autoptr(GString) reply = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    g_autofree char *fence = g_uuid_string_random();
    g_autoptr(JudgeReply) answer =
        judge_ask(&request, reply, &problem) ? reply_read(reply->str, fence, &problem) : NULL;
    g_autofree char *time = duration_text(clock_steady() - start);
    if (answer)
        diagnoses_add(diagnoses, HEALTH_OK, "judge", NULL, "%s answered a test call in %s", judge,
                      time);
    else
        diagnoses_add(diagnoses, HEALTH_FAULT, "judge",
                      "mend that, or choose another judge with --judge or GOALCTL_JUDGE",
                      "%s failed a test call: %s", judge, problem->message);
}

/* The judge module words its errors as "what is wrong; what to do". */
static void add_judge_fault(GPtrArray *diagnoses, const GError *problem)
{
    g_auto(GStrv) halves = g_strsplit(problem->message, "; ", 2);
    diagnoses_add(diagnoses, HEALTH_FAULT, "judge", halves[1], "%s", halves[0]);
}

static void examine_judge(GPtrArray *diagnoses, const char *judge, const Settings *settings,
                          const Place *place, bool calls)
{
    g_autoptr(GError) problem = NULL;
    if (!judge_is_present(judge, &problem) || (!calls && !judge_is_logged_in(judge, &problem)))
        add_judge_fault(diagnoses, problem);
    else if (!judge_is_model(judge))
        diagnoses_add(diagnoses, HEALTH_OK, "judge", NULL, "checks, which needs no model");
    else if (calls)
        call_judge(diagnoses, judge, settings, place);
    else
        diagnoses_add(diagnoses, HEALTH_OK, "judge", NULL, "%s; `goalctl doctor --judge` tries it",
                      judge);
}

/* With none chosen, `review` takes the first that it finds. */
static void examine_unchosen_judge(GPtrArray *diagnoses, const Settings *settings,
                                   const Place *place, bool calls)
{
    g_autofree char *judge = judge_choose(NULL);
    if (judge)
        examine_judge(diagnoses, judge, settings, place, calls);
    else
        diagnoses_add(
            diagnoses, calls ? HEALTH_FAULT : HEALTH_WARNING, "judge",
            "install an agent's program and log in to it, or set GOALCTL_JUDGE=checks to go by the tests alone",
            "none is chosen, and no agent's program is installed and logged in");
}

/* The shell is asked, since the first word may be one of its own. */
static void examine_check(GPtrArray *diagnoses, const char *check, const char *dir,
                          const char *hook_path)
{
    g_autofree char *program =
        pattern_capture("\\A[\\s(]*(?:\\w+=\\S* +)*([\\w./+-]+)(?:[\\s;&|]|\\z)", check);
    g_autofree char *path = hook_path ? g_strconcat("PATH=", hook_path, NULL) : NULL;
    const ProcessSpec spec = { .argv = LIST("/bin/sh", "-c", "command -v \"$0\"", program),
                               .dir = dir,
                               .env = LIST(path),
                               .timeout = 10 * SECOND };
    g_autoptr(Process) shell = program ? process_run(&spec, NULL) : NULL;
    if (!program || process_succeeded(shell))
        diagnoses_add(diagnoses, HEALTH_OK, "check", NULL, "`%s`", check);
    else
        diagnoses_add(
            diagnoses, HEALTH_FAULT, "check",
            "name it by its full path, or start the agent from a shell that has it on PATH",
            "`%s`: '%s' is not on %s PATH", check, program,
            hook_path ? "the hook's" : "this shell's");
}

static void examine_sandbox(GPtrArray *diagnoses, const Place *place)
{
    g_autoptr(GError) problem = NULL;
    const ProcessSpec spec = { .argv = LIST("true"), .timeout = 10 * SECOND };
    g_autoptr(Process) process = sandbox_run(&spec, LIST(place->dir), &problem);
    if (process)
        diagnoses_add(diagnoses, HEALTH_OK, "sandbox", NULL,
                      "bubblewrap keeps checks from the ledger, and judges from the work tree");
    else
        diagnoses_add(diagnoses, HEALTH_WARNING, "sandbox",
                      "on Linux, install bubblewrap and allow user namespaces",
                      "%s: checks and judges run unconfined", problem->message);
}

static void examine_scratch(GPtrArray *diagnoses, const Place *place, ScratchMeans wanted)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Scratch) scratch = scratch_new(place, wanted, &problem);
    if (scratch)
        diagnoses_add(diagnoses, HEALTH_OK, "scratch", NULL,
                      "experiments run in a throw-away %s, confined by %s",
                      scratch_means_names[scratch_means(scratch)],
                      confinement_names[scratch_confinement(scratch)]);
    else
        diagnoses_add(
            diagnoses, HEALTH_WARNING, "scratch",
            "leave --scratch at auto, with a writable TMPDIR; on Linux it needs Landlock (5.13 or later) or bubblewrap 0.11",
            "no experiment can run: %s", problem->message);
}

static bool are_snapshots_readable(Workspace *workspace, const GPtrArray *live, GError **error)
{
    EACH (const Goal, goal, live) {
        g_autoptr(GPtrArray) changes =
            diff_trees(workspace->store, &goal->spec.base_tree, &goal->tree, DIFF_PATHS, error);
        if (!changes)
            return false;
    }
    return true;
}

/* Gives the live goals. */
static GPtrArray *examine_ledger(GPtrArray *diagnoses, const Place *place)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Workspace) workspace = workspace_open(place->dir, LEDGER_READ, &problem);
    Ledger *ledger = workspace ? workspace->ledger : NULL;
    GPtrArray *live = ledger ? ledger_goals(ledger, GOALS_LIVE) : goals_new();
    g_autofree char *cure = g_strdup_printf(
        "restore '%s' from a backup, or move that folder aside to start afresh", place->state_dir);
    if (problem || (ledger && (!ledger_check_integrity(ledger, &problem) ||
                               !are_snapshots_readable(workspace, live, &problem))))
        diagnoses_add(diagnoses, HEALTH_FAULT, "ledger", cure, "%s", problem->message);
    else if (ledger && access(place->state_dir, W_OK) < 0)
        diagnoses_add(diagnoses, HEALTH_FAULT, "ledger", "make it writable for the hooks",
                      "'%s' is read-only", place->state_dir);
    else
        diagnoses_add(diagnoses, HEALTH_OK, "ledger", NULL,
                      ledger ? "%s is sound" : "none yet; the first goal makes %s",
                      place->state_dir);
    return live;
}

static void add_new(GPtrArray *strings, const char *text)
{
    if (text && !strings_contain(strings, text))
        g_ptr_array_add(strings, g_strdup(text));
}

void goal_diagnose(GPtrArray *diagnoses, const DoctorOptions *options)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) warnings = strings_new(), judges = strings_new();
    g_autoptr(Place) place = place_find(options->dir, &problem);
    if (!place) {
        diagnoses_add(diagnoses, HEALTH_FAULT, "ledger", "run goalctl in your own project", "%s",
                      problem->message);
        return;
    }
    g_auto(Settings) settings;
    settings_init(&settings);
    const SettingsSources sources = { .environment = true,
                                      .project_dir = place->dir,
                                      .project_root = place->root };
    if (!settings_load(&settings, &sources, warnings, &problem))
        diagnoses_add(diagnoses, HEALTH_FAULT, "settings", "mend it; no goal can start until then",
                      "%s", problem->message);
    EACH (const char, warning, warnings)
        diagnoses_add(diagnoses, HEALTH_WARNING, "settings", "correct or remove it", "%s", warning);

    g_autoptr(GPtrArray) live = examine_ledger(diagnoses, place);
    add_new(judges, settings.judge);
    EACH (const char, host, options->hosts)
        add_new(judges, settings.judge ? NULL : host);
    g_autofree char *detected =
        settings.checks->len || settings.no_checks ? NULL : checks_detect(place->dir);
    add_new(settings.checks, detected);
    EACH (const Goal, goal, live) {
        add_new(judges, goal->spec.settings.judge);
        EACH (const char, check, goal->spec.settings.checks)
            if (!strings_contain(settings.checks, check))
                examine_check(diagnoses, check, goal->spec.dir, options->hook_path);
    }
    EACH (const char, check, settings.checks)
        examine_check(diagnoses, check, place->dir, options->hook_path);
    EACH (const char, judge, judges)
        examine_judge(diagnoses, judge, &settings, place, options->calls_judge);
    if (!judges->len)
        examine_unchosen_judge(diagnoses, &settings, place, options->calls_judge);
    examine_sandbox(diagnoses, place);
    if (!place_is_too_wide(place->root))
        examine_scratch(diagnoses, place, settings.scratch);
}
