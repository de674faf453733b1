/* The morning's table: a row for each goal that has a branch. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/owner.h"

#define MAX_PROBLEM 600

static char *ending_of(const Goal *goal)
{
    const Branch *branch = goal->branch;
    if (goal->standing.state == STATE_COMPLETE && !*branch->result.hex)
        return g_strdup("complete, uncommitted");
    if (goal->standing.state == STATE_COMPLETE && branch->problem)
        return g_strdup("complete, no note");
    return goal_state_text(goal);
}

static char *criteria_met(Ledger *ledger, const Goal *goal)
{
    g_auto(Progress) progress = goal_progress(ledger, goal);
    bool has_none = !progress.tally.total || progress.is_set_aside ||
                    (progress.listing && verdict_is_by_rules(progress.listing));
    return has_none ? g_strdup("-")
                    : g_strdup_printf("%u of %u", progress.tally.proven, progress.tally.total);
}

static char *brief_cost(const Cost *cost)
{
    g_autofree char *time = rough_duration(cost->working_time);
    int64_t tokens = MAX(cost->agent_tokens, 0) + MAX(cost->judge_tokens, 0);
    return tokens ? g_strdup_printf("%s, %.1fk tokens", time, (double)tokens / 1000)
                  : g_steal_pointer(&time);
}

static void add_cells(Page *page, Style style, const char *const *cells)
{
    static const int widths[] = { 5, 22, 9, 13, 19 };
    page_line(page, STYLE_PLAIN, "%s", "");
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        page_add(page, i == 1 || style == STYLE_BOLD ? style : STYLE_PLAIN, "%-*s ", widths[i],
                 cells[i]);
    page_add(page, STYLE_BOLD, "%s", cells[G_N_ELEMENTS(widths)]);
}

void view_backlog_heading(Page *page)
{
    add_cells(page, STYLE_BOLD, LIST("goal", "ending", "criteria", "branch", "cost", "next"));
}

static void add_remark(Page *page, Style style, const char *text, int columns)
{
    g_autofree char *brief = text_summary(text, columns);
    page_line(page, STYLE_PLAIN, "      ");
    page_prose(page, style, brief);
}

void view_backlog_row(Page *page, Ledger *ledger, const Goal *goal, const char *go_on)
{
    const Branch *branch = goal->branch;
    bool is_over = goal_is_wound_up(goal);
    g_autofree char *id = g_strdup_printf("g%d", goal->id), *ending = ending_of(goal),
                    *met = criteria_met(ledger, goal), *cost = brief_cost(&goal->cost),
                    *report = g_strdup_printf("goalctl history g%d --report", goal->id),
                    *why = goal_explanation(goal);
    if (owner_is_driving(&goal->owner))
        go_on = "wait: a run is at work on it";
    add_cells(page, branch->problem ? STYLE_BAD : state_style(goal->standing.state),
              LIST(id, ending, met, branch->name ? branch->name : "-",
                   goal->standing.state == STATE_QUEUED ? "-" : cost, is_over ? report : go_on));
    g_autofree char *objective = text_summary(goal->spec.objective, page->width - 26);
    page_line(page, STYLE_DIM, "      %s", objective);
    if (branch->base_goal && branch->name)
        page_add(page, STYLE_DIM, " (on top of g%d)", branch->base_goal);
    if (branch->problem)
        add_remark(page, STYLE_BAD, branch->problem, MAX_PROBLEM);
    else if (!is_over && goal->standing.state != STATE_COMPLETE && *why)
        add_remark(page, STYLE_PLAIN, why, MAX_PROBLEM);
    g_autoptr(Iteration) last = goal->standing.state == STATE_PAUSED && !goal->detail
                                    ? ledger_last_settled(ledger, goal->id)
                                    : NULL;
    const Condition *obstacle = last ? conditions_obstacle(last->decision->conditions) : NULL;
    if (obstacle && obstacle->detail)
        add_remark(page, STYLE_PLAIN,
                   obstacle->kind == CONDITION_JUDGE ? last->decision->feedback : obstacle->detail,
                   2 * page->width);
    if (branch->left && branch->work_tree)
        page_line(page, STYLE_NOTABLE, "      Not on the branch: %s", branch->left);
    if (is_over && branch->work_tree)
        page_line(page, STYLE_NOTABLE, "      Its work tree is kept: %s", branch->work_tree);
}
