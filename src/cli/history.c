/* history and log. */
#include "internal.h"

#include <string.h>

static void print_piece(const char *before, cJSON *value)
{
    g_autofree char *text = json_print(value);
    print_bytes(before, strlen(before));
    print_bytes(text, strlen(text));
    cJSON_Delete(value);
}

/* An iteration at a time, so that a long history needs no more memory than a short one. */
static bool print_history_json(Ledger *ledger, const Goal *goal, GError **error)
{
    print_piece("{\"goal\":", goal_json(ledger, goal));
    for (int n = 0; n <= goal->iterations; n++) {
        g_autoptr(Iteration) iteration = ledger_iteration(ledger, goal->id, n, DETAIL_BRIEF);
        if (!ledger_ok(ledger, error) ||
            (!iteration && !failure(error, "the ledger lacks g%d:%d", goal->id, n)))
            return false;
        print_piece(n ? "," : ",\"iterations\":[", iteration_json(iteration));
    }
    say("]}");
    return true;
}

static bool write_html(Workspace *workspace, const Goal *goal, const char *path, GError **error)
{
    g_autofree char *html =
        history_html(workspace->ledger, workspace->store, goal, workspace_masker(workspace), error);
    if (html && g_str_equal(path, "-")) {
        print_bytes(html, strlen(html));
        return true;
    }
    if (html && file_exists(path) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return failure(error, "'%s' is not a regular file; use - for stdout", path);
    if (!html || !file_update(path, html, error))
        return false;
    say("Wrote the history of g%d to %s.", goal->id, path);
    return true;
}

bool run_history(Call *call, GError **error)
{
    if (!!call->values[OPT_INTERACTIVE] + !!call->values[OPT_HTML] + !!call->values[OPT_JSON] > 1)
        return misuse(error, "choose one of -i, --html and --json");
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = goal_find(workspace, call_argument(call, 0), error);
    if (!goal)
        return false;
    if (call->values[OPT_JSON])
        return print_history_json(workspace->ledger, goal, error);
    if (call->values[OPT_HTML])
        return write_html(workspace, goal, call->values[OPT_HTML], error);
    if (call->values[OPT_INTERACTIVE])
        return browse(workspace, goal, console_has_colour(call), error);
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    view_history(page, workspace->ledger, goal, !call->values[OPT_ALL]);
    g_autoptr(GPtrArray) goals = goals_list(workspace, error);
    if (!goals)
        return false;
    if (!call_argument(call, 0))
        view_other_goals(page, goals, goal);
    print_page(call, page);
    return true;
}

static cJSON *log_json(Ledger *ledger, const Goal *goal)
{
    g_autoptr(GPtrArray) verdicts = ledger_verdicts(ledger, goal->id),
                         calls = ledger_judge_calls(ledger, goal->id, UNKNOWN);
    cJSON *object = json_wrap("goal", goal_json(ledger, goal));
    cJSON *call_list = cJSON_AddArrayToObject(object, "calls"),
          *verdict_list = cJSON_AddArrayToObject(object, "verdicts");
    EACH (const JudgeCall, judge_call, calls)
        cJSON_AddItemToArray(call_list, judge_call_json(judge_call));
    EACH (const Verdict, verdict, verdicts)
        cJSON_AddItemToArray(verdict_list, verdict_json(verdict));
    return object;
}

bool run_log(Call *call, GError **error)
{
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = goal_find(workspace, call_argument(call, 0), error);
    if (!goal)
        return false;
    g_autoptr(cJSON) object = call->values[OPT_JSON] ? log_json(workspace->ledger, goal) : NULL;
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    if (!object)
        view_log(page, workspace->ledger, goal);
    if (!ledger_ok(workspace->ledger, error))
        return false;
    if (object)
        print_json(g_steal_pointer(&object));
    else
        print_page(call, page);
    return true;
}
