/* rejudge and acp-oneshot: asking a judge from the terminal. */
#include "internal.h"

#include "goalctl/claim.h"

#include <string.h>

#define ONESHOT_TIMEOUT (300 * SECOND)
#define MAX_ONESHOT_PROMPT (16 * MIB)

bool run_rejudge(Call *call, GError **error)
{
    if (!call_argument(call, 0))
        return misuse(error,
                      "`rejudge` needs an iteration, such as g1:3; `goalctl history` lists them");
    int n;
    bool is_outdated = false;
    JudgeOptions options = { .judge = call->values[OPT_JUDGE],
                             .model = call->values[OPT_JUDGE_MODEL] };
    if (!call_duration(call, OPT_JUDGE_TIMEOUT, &options.timeout, error))
        return false;
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = goal_find_iteration(workspace, call_argument(call, 0), NULL, &n, error);
    g_autoptr(Verdict) verdict =
        goal ? claim_rejudge(workspace, goal, n, &options, &is_outdated, error) : NULL;
    if (!verdict)
        return false;
    if (call->values[OPT_JSON]) {
        cJSON *object = json_wrap("verdict", verdict_json(verdict));
        cJSON_AddBoolToObject(object, "work_tree_differs", is_outdated);
        print_json(object);
        return true;
    }
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    page_line(page, STYLE_PLAIN,
              "A second opinion on g%d:%d. It changes no state, and is never exported.", goal->id,
              n);
    if (is_outdated)
        page_line(
            page, STYLE_NOTABLE,
            "The work tree is no longer that iteration's, so files on disk may have misled it.");
    page_gap(page);
    view_verdict(page, verdict);
    print_page(call, page);
    return true;
}

bool run_acp_oneshot(Call *call, GError **error)
{
    JudgeOptions options = { .model = call->values[OPT_JUDGE_MODEL]
                                          ? call->values[OPT_JUDGE_MODEL]
                                          : g_getenv("GOALCTL_JUDGE_MODEL"),
                             .timeout = ONESHOT_TIMEOUT };
    g_autofree char *prompt = call_duration(call, OPT_JUDGE_TIMEOUT, &options.timeout, error)
                                  ? read_stdin(MAX_ONESHOT_PROMPT, error)
                                  : NULL;
    if (prompt && !*g_strstrip(prompt))
        return misuse(error, "there is no prompt on stdin");
    g_autoptr(GString) answer = g_string_new(NULL);
    if (!prompt || !ask_devin(prompt, &options, answer, error))
        return false;
    if (!*g_strchomp(answer->str))
        return failure(error, "the ACP agent ended its turn with no answer");
    say("%s", answer->str);
    return true;
}
