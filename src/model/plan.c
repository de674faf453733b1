#include "goalctl/model/plan.h"
#include "goalctl/base/text.h"

Plan *plan_new(void)
{
    Plan *plan = g_new(Plan, 1);
    *plan =
        (Plan){ .out_of_scope = strings_new(), .files = strings_new(), .criteria = criteria_new() };
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_free(plan->title);
    g_free(plan->text);
    g_ptr_array_unref(plan->out_of_scope);
    g_ptr_array_unref(plan->files);
    criteria_free(plan->criteria);
    g_free(plan);
}
