#include "goalctl/model/decision.h"

#define MAX_CRITERIA_NAMED 5

Decision *decision_new(void)
{
    Decision *decision = g_new(Decision, 1);
    *decision = (Decision){ .conditions = conditions_new(), .outcome = OUTCOME_NOT_ACHIEVED };
    return decision;
}

void decision_free(Decision *decision)
{
    if (!decision)
        return;
    g_ptr_array_unref(decision->conditions);
    g_free(decision->feedback);
    g_free(decision);
}

bool decision_is_settled(const Decision *decision)
{
    return decision && decision->is_settled;
}

bool decision_is_by_gate(const Decision *decision)
{
    const Condition *obstacle = decision ? conditions_obstacle(decision->conditions) : NULL;
    return obstacle && obstacle->mender == MENDER_AGENT &&
           condition_kinds[obstacle->kind].stage == STAGE_GATE;
}

bool decision_needs_user(const Decision *decision)
{
    const Condition *obstacle = decision ? conditions_obstacle(decision->conditions) : NULL;
    return obstacle && !decision->is_settled && obstacle->mender == MENDER_USER;
}

char *decision_reason(const Decision *decision)
{
    const Condition *obstacle = conditions_obstacle(decision->conditions);
    GString *reason = g_string_new(NULL);
    guint criteria = 0;
    EACH (const Condition, condition, decision->conditions) {
        if (!obstacle || !condition->detail || condition->mender != obstacle->mender ||
            condition_kinds[condition->kind].stage != condition_kinds[obstacle->kind].stage ||
            (!obstacle->mender && condition != obstacle))
            continue;
        if (condition->kind == CONDITION_CRITERION && ++criteria > MAX_CRITERIA_NAMED)
            continue;
        g_string_append_printf(reason, "%s%s", reason->len ? "\n" : "", condition->detail);
        if (condition->cure && condition->mender == MENDER_USER)
            g_string_append_printf(reason, " To mend it, run `%s`.", condition->cure);
    }
    if (criteria > MAX_CRITERIA_NAMED)
        g_string_append_printf(reason, "\nAnd %u more.", criteria - MAX_CRITERIA_NAMED);
    return g_string_free(reason, false);
}
