/* show and diff. A raw part and a patch keep their own bytes. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/host.h"
#include "goalctl/model/subject.h"

#include <string.h>

/* The calls that the claim itself made; or if it made none, the second opinions. */
static GPtrArray *calls_to_show(Ledger *ledger, const Goal *goal, int n)
{
    GPtrArray *calls = ledger_judge_calls(ledger, goal->id, n);
    bool has_own = false;
    EACH (const JudgeCall, call, calls)
        has_own |= !call->is_second_opinion;
    for (guint i = calls->len; has_own && i--;)
        if (((const JudgeCall *)calls->pdata[i])->is_second_opinion)
            g_ptr_array_remove_index(calls, i);
    return calls;
}

static char *each_under_a_title(const GPtrArray *calls, bool wants_prompts)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < calls->len; i++) {
        const JudgeCall *call = calls->pdata[i];
        const char *text = wants_prompts ? call->prompt : call->reply;
        g_autofree char *title = judge_call_title(calls, i);
        g_string_append_printf(out, "%s==> %s%s <==\n%s", i ? "\n" : "", title,
                               judge_call_is_unanswered(call) ? ", which " UNANSWERED
                               : call->error                  ? ", which gave no verdict"
                                                              : "",
                               text ? text : "");
    }
    return g_string_free(out, false);
}

static char *judge_part(const Call *call, Ledger *ledger, const Goal *goal, int n, GError **error)
{
    g_autoptr(GPtrArray) calls = calls_to_show(ledger, goal, n);
    if (!ledger_ok(ledger, error))
        return NULL;
    const JudgeCall *first = calls->len ? calls->pdata[0] : NULL;
    if (!first)
        failure(error, "no model was asked at g%d:%d; `goalctl log g%d` shows where one was",
                goal->id, n, goal->id);
    else if (!first->prompt)
        failure(error, "`goalctl gc` has freed the prompts and replies of g%d", goal->id);
    else if (calls->len > 1)
        return each_under_a_title(calls, call->values[OPT_PROMPT]);
    else if (call->values[OPT_PROMPT])
        return g_strdup(first->prompt);
    else if (judge_call_is_unanswered(first))
        failure(error, "the judge of g%d:%d " UNANSWERED, goal->id, n);
    else
        return g_strconcat("", first->reply, NULL);
    return NULL;
}

/* What a check or a judge prints may reach the agent too. */
static bool may_see_hidden_tests(GError **error)
{
    if (!host_runs_this_shell() && !g_getenv(INSIDE_VARIABLE))
        return true;
    return failure(error, "the source and output of hidden tests are for the user, and this is the "
                          "shell of an agent, a check or a judge");
}

static char *hidden_source(Ledger *ledger, const Goal *goal, GError **error)
{
    if (!may_see_hidden_tests(error))
        return NULL;
    g_autoptr(GPtrArray) files = ledger_hidden_files(ledger, goal->id);
    if (!ledger_ok(ledger, error))
        return NULL;
    if (!files->len) {
        failure(error, "the ledger holds no hidden tests for g%d", goal->id);
        return NULL;
    }
    GString *out = g_string_new(NULL);
    EACH (const HiddenFile, file, files) {
        const GString *bytes = file->content.bytes;
        g_autofree char *path = text_line(file->path);
        g_string_append_printf(out, "%s==> %s <==\n%s", out->len ? "\n" : "", path,
                               strlen(bytes->str) == bytes->len ? bytes->str : "(not text)\n");
    }
    return g_string_free(out, false);
}

static char *output_of(Ledger *ledger, const Run *run, GError **error)
{
    if (run->view == VIEW_HIDDEN && !may_see_hidden_tests(error))
        return NULL;
    g_autofree char *output = ledger_run_output(ledger, run->id);
    return ledger_ok(ledger, error) ? g_strconcat("", output, NULL) : NULL;
}

static const Run *numbered_run(const char *number, const Goal *goal, const Iteration *iteration,
                               GError **error)
{
    guint64 index;
    if (!iteration->runs->len)
        failure(error, "g%d:%d has no run", goal->id, iteration->n);
    else if (!g_ascii_string_to_unsigned(number, 10, 1, iteration->runs->len, &index, NULL))
        failure(error, "cannot find the run '%s'; those of g%d:%d are numbered 1 to %u", number,
                goal->id, iteration->n, iteration->runs->len);
    else if (goal->is_collected)
        failure(error, "`goalctl gc` has freed the output of g%d", goal->id);
    else
        return iteration->runs->pdata[index - 1];
    return NULL;
}

static bool print_tests(const Call *call, Ledger *ledger, const Goal *goal,
                        const Iteration *iteration, GError **error)
{
    const Run *run = numbered_run(call->values[OPT_TESTS], goal, iteration, error);
    if (!run || (run->view == VIEW_HIDDEN && !may_see_hidden_tests(error)))
        return false;
    g_autoptr(TestList) tests = ledger_run_tests(ledger, run->id);
    if (!ledger_ok(ledger, error))
        return false;
    if (call->values[OPT_JSON]) {
        print_json(json_wrap("tests", tests_json(tests)));
        return true;
    }
    if (!tests)
        return failure(error, "the tests of that run are not known by name");
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    view_tests(page, tests);
    print_page(call, page);
    return true;
}

static char *read_part(const Call *call, Ledger *ledger, const Goal *goal,
                       const Iteration *iteration, GError **error)
{
    if (call->values[OPT_OUTPUT]) {
        const Run *run = numbered_run(call->values[OPT_OUTPUT], goal, iteration, error);
        return run ? output_of(ledger, run, error) : NULL;
    }
    if (call->values[OPT_HIDDEN])
        return hidden_source(ledger, goal, error);
    if (call->values[OPT_REPORT])
        return g_strconcat("", iteration->report, NULL);
    return judge_part(call, ledger, goal, iteration->n, error);
}

static bool print_part(const Call *call, Ledger *ledger, const Goal *goal,
                       const Iteration *iteration, GError **error)
{
    g_autofree char *part = read_part(call, ledger, goal, iteration, error);
    if (part && call->values[OPT_JSON]) {
        cJSON *object = cJSON_CreateObject();
        json_add_text(object, "text", part);
        print_json(object);
    } else if (part) {
        g_autoptr(GString) text = g_string_new(part);
        print_paged(call, text);
    }
    return part;
}

bool run_show(Call *call, GError **error)
{
    int n, parts = 0;
    for (Option option = OPT_PROMPT; option <= OPT_OUTPUT; option++)
        parts += !!call->values[option];
    if (parts > 1)
        return misuse(error,
                      "choose one of --prompt, --reply, --report, --hidden, --tests and --output");
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = goal_find_iteration(workspace, call_argument(call, 0), NULL, &n, error);
    g_autoptr(Iteration) iteration =
        goal ? ledger_iteration(workspace->ledger, goal->id, n, DETAIL_FULL) : NULL;
    if (!goal || !ledger_ok(workspace->ledger, error))
        return false;
    if (!iteration)
        return failure(error, "the ledger lacks g%d:%d", goal->id, n);
    if (call->values[OPT_TESTS])
        return print_tests(call, workspace->ledger, goal, iteration, error);
    if (parts)
        return print_part(call, workspace->ledger, goal, iteration, error);
    if (call->values[OPT_JSON]) {
        cJSON *object = iteration_json(iteration);
        json_add_text(object, "report", iteration->report);
        json_add_text(object, "last_message", iteration->last_message);
        print_json(object);
        return true;
    }
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    view_iteration(page, workspace->ledger, goal, iteration);
    print_page(call, page);
    return true;
}

/* Gives the goal, and sets `iteration`. */
static Goal *find_snapshot(Workspace *workspace, const char *name, Goal *context,
                           Iteration **iteration, GError **error)
{
    int n;
    g_autoptr(Goal) goal = goal_find_iteration(workspace, name, context, &n, error);
    if (!goal || !goal_has_snapshots(goal, error))
        return NULL;
    *iteration = ledger_iteration(workspace->ledger, goal->id, n, DETAIL_BRIEF);
    if (!ledger_ok(workspace->ledger, error) ||
        (!*iteration && !failure(error, "the ledger lacks g%d:%d", goal->id, n)))
        return NULL;
    return g_steal_pointer(&goal);
}

static bool print_changes(const Call *call, Store *store, const ObjectId *from, const ObjectId *to,
                          const Pathspec *only, GError **error)
{
    g_autoptr(GPtrArray) all = diff_trees(store, from, to, DIFF_COUNTS, error),
                         changes = g_ptr_array_new();
    if (!all)
        return false;
    EACH (Change, change, all)
        if (!only || pathspec_matches(only, change->path) ||
            pathspec_matches(only, change->old_path))
            g_ptr_array_add(changes, change);
    if (call->values[OPT_JSON]) {
        print_json(json_wrap("changes", changes_json(changes)));
        return true;
    }
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    view_stat(page, changes);
    print_page(call, page);
    return true;
}

bool run_diff(Call *call, GError **error)
{
    g_autoptr(Pathspec) only = NULL;
    g_autoptr(Iteration) first = NULL, second = NULL;
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = find_snapshot(workspace, call_argument(call, 0), NULL, &first, error);
    if (!goal || !call_pathspec(call, workspace->place, &only, error))
        return false;
    ObjectId from = first->base, to = first->tree;
    if (call_argument(call, 1)) {
        g_autoptr(Goal) other =
            find_snapshot(workspace, call_argument(call, 1), goal, &second, error);
        if (!other)
            return false;
        from = first->tree;
        to = second->tree;
    }
    if (call->values[OPT_STAT] || call->values[OPT_JSON])
        return print_changes(call, workspace->store, &from, &to, only, error);
    g_autoptr(GPtrArray) omitted = strings_new();
    g_autoptr(GString) patch = diff_patch(workspace->store, &from, &to, only, omitted, error);
    if (!patch)
        return false;
    g_autoptr(GString) coloured = console_has_colour(call) ? patch_coloured(patch) : NULL;
    print_paged(call, coloured ? coloured : patch);
    g_autofree char *names = strings_summary(omitted, 10);
    if (*names)
        warn("the patch leaves out what the snapshots hold no content for: %s", names);
    return true;
}
