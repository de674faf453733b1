/* `goalctl plan OBJECTIVE`: the judge's program drafts a plan, for the user to edit. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"
#include "goalctl/judge.h"
#include "goalctl/plan.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool load_settings(Settings *settings, const Call *call, const Place *place, GError **error)
{
    static const struct {
        Option option;
        const char *flag;
    } given[] = { { OPT_JUDGE, "judge" },
                  { OPT_JUDGE_MODEL, "judge-model" },
                  { OPT_JUDGE_TIMEOUT, "judge-timeout" } };
    g_autoptr(cJSON) flags = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        const char *value = call->values[given[i].option];
        if (value && !settings_add_flag(flags, given[i].flag, value, error))
            return false;
    }
    const SettingsSources sources = {
        .flags = flags, .environment = true, .project_dir = place->dir, .project_root = place->root
    };
    g_autoptr(GPtrArray) warnings = strings_new();
    if (!settings_load(settings, &sources, warnings, error))
        return false;
    warn_all(warnings);
    if (!settings->judge && !(settings->judge = judge_choose(error)))
        return false;
    if (!judge_is_model(settings->judge))
        return failure(error,
                       "the checks judge has no model to draft a plan; name one with --judge");
    return judge_is_present(settings->judge, error);
}

static bool check_output(const char *path, GError **error)
{
    if (file_exists(path))
        return failure(error, "'%s' exists already; remove it, or name another --output", path);
    g_autofree char *folder = g_path_get_dirname(path);
    while (!file_exists(folder)) {
        g_autofree char *absent = folder;
        folder = g_path_get_dirname(absent);
    }
    g_autofree char *inside = g_strconcat(folder, "/.", NULL);
    return access(inside, W_OK) == 0 || system_failure(error, "cannot write '%s'", path);
}

/* The file may have appeared while the model was at work. */
static bool write_new(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, 0777, error))
        return false;
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0 && fd_write(fd, text, strlen(text)))
        return true;
    system_failure(error, "cannot write '%s'", path);
    if (fd >= 0)
        unlink(path);
    return false;
}

static bool show_progress(G_GNUC_UNUSED void *data)
{
    progress_report("Drafting the plan", 0);
    return false;
}

static bool ask(const char *objective, const Settings *settings, const Place *place, GString *reply,
                GError **error)
{
    g_autofree char *prompt = draft_prompt(objective, place);
    /* The sandbox does not start if one of its folders is absent. */
    const char *state = file_exists(place->state_dir) ? place->state_dir : place->root;
    const JudgeRequest request = {
        .judge = settings->judge,
        .model = settings->judge_model,
        .root = place->root,
        .dir = place->dir,
        .guard = place->state_dir,
        .prompt = prompt,
        .deadline = clock_steady() + settings->judge_timeout,
        .read_only = settings->no_sandbox ? NULL : LIST(place->root, state, place->common_dir),
        .watch = &(Watch){ .is_cancelled = show_progress },
    };
    bool has_answered = judge_ask(&request, reply, error);
    progress_report(NULL, 0);
    return has_answered;
}

/* Fails with `problem`, but first prints what the user has paid for. */
static bool salvage(const char *bytes, size_t length, const GError *problem, GError **error)
{
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
    if (*g_strchomp(text))
        say("%s", text);
    return failure(error, "no plan was written: %s%s", problem->message,
                   *text ? ". The reply is on stdout" : "");
}

/* `file` is as the user typed it, or NULL. */
static void conclude(const Plan *plan, guint questions, const char *file)
{
    guint criteria = plan->criteria->all->len;
    g_autofree char *open = text_count(questions, "open question"),
                    *word = text_shell_word(file ? file : "FILE");
    warn("the draft has %u %s and %s", criteria, criteria == 1 ? "criterion" : "criteria", open);
    warn("%s, and start the goal with `goalctl start --plan %s`",
         !file       ? "save it, edit it"
         : questions ? "settle each question in its criteria, delete the question"
                     : "read it over",
         word);
}

bool run_draft(Call *call, GError **error)
{
    if (call->only->len || call->values[OPT_JSON])
        return misuse(error, "--only and --json go with `plan --read`");
    g_autofree char *text = read_text(call, MAX_OBJECTIVE, error);
    if (!text)
        return false;
    g_autofree char *objective = text_trim(text);
    if (!*objective)
        return misuse(error, "`plan` needs an objective to draft a plan for, or --read PATH");
    const char *file =
        g_strcmp0(call->values[OPT_OUTPUT_FILE], "-") ? call->values[OPT_OUTPUT_FILE] : NULL;
    g_autoptr(Place) place = place_find(call->dir, error);
    g_autofree char *path = place && file ? path_as_typed(file, place->dir) : NULL;
    g_auto(Settings) settings;
    settings_init(&settings);
    if (!place || (path && !check_output(path, error)) ||
        !load_settings(&settings, call, place, error))
        return false;
    boundary_add_folder(place->root, NULL);
    warn("asking %s for a plan", settings.judge);

    g_autoptr(GString) reply = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    guint questions = 0;
    g_autofree char *draft = ask(objective, &settings, place, reply, &problem)
                                 ? draft_read(reply, &questions, &problem)
                                 : NULL;
    g_autoptr(Plan) plan =
        draft ? plan_parse(draft, strlen(draft), "the draft", NULL, NULL, &problem) : NULL;
    if (!plan)
        return salvage(reply->str, reply->len, problem, error);
    if (path && !write_new(path, draft, &problem))
        return salvage(draft, strlen(draft), problem, error);
    if (!path)
        print_bytes(draft, strlen(draft));
    conclude(plan, questions, file);
    return true;
}
