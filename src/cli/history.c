/* history and log. */
#include "report.h"

#include <string.h>

/* An iteration at a time, so that a long history needs no more memory than a short one. */
static bool print_history_json(Ledger *ledger, const Goal *goal, GError **error)
{
    print_json_piece("{\"goal\":", goal_json(ledger, goal));
    for (int n = 0; n <= goal->iterations; n++) {
        g_autoptr(Iteration) iteration = ledger_iteration(ledger, goal->id, n, DETAIL_BRIEF);
        if (!ledger_ok(ledger, error) ||
            (!iteration && !failure(error, "the ledger lacks g%d:%d", goal->id, n)))
            return false;
        print_json_piece(n ? "," : ",\"iterations\":[", iteration_json(iteration));
    }
    say("]}");
    return true;
}

bool run_history(Call *call, GError **error)
{
    static const Option forms[] = { OPT_INTERACTIVE, OPT_REPORT, OPT_MARKDOWN, OPT_HTML, OPT_JSON };
    int chosen = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        chosen += !!call->values[forms[i]];
    if (chosen > 1)
        return misuse(error, "choose one of -i, --report, --markdown, --html and --json");
    if (!check_report_options(call, error))
        return false;
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = goal_find(workspace, call_argument(call, 0), error);
    if (!goal)
        return false;
    if (call->values[OPT_JSON])
        return print_history_json(workspace->ledger, goal, error);
    if (call->values[OPT_HTML])
        return write_report_page(call, workspace, goal, error);
    if (call->values[OPT_REPORT] || call->values[OPT_MARKDOWN])
        return print_report(call, workspace, goal, error);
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
    g_autoptr(GPtrArray) verdicts = verdicts_to_log(ledger, goal),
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
