#include "goalctl/model/condition.h"

const ConditionWords condition_kinds[] = {
    [CONDITION_CLAIM] = { "claim", STAGE_GATE, "the author's claim to be done still stands",
                          "The author did not say that the work is done." },
    [CONDITION_PROTECT] = { "protect", STAGE_GATE, "the protected paths are unchanged",
                            "A path that must not change was changed." },
    [CONDITION_CHECK] = { "check", STAGE_GATE, "the check passes",
                          "A check that must pass did not." },
    [CONDITION_STILL] = { "still", STAGE_GATE, "the files stood still while they were examined",
                          "Files changed while the work was examined." },
    [CONDITION_HIDDEN] = { "hidden", STAGE_GATE, "the hidden tests pass",
                           "The work fails tests that its author never saw." },
    [CONDITION_PROOF] = { "proof", STAGE_GATE, "a test proves the change",
                          "No test fails without the change and passes with it." },
    [CONDITION_GATE] = { "gate", STAGE_GATE, "the work meets goalctl's own rules",
                         "The work did not meet one of goalctl's own rules." },
    [CONDITION_CHECKED] = { "checked", STAGE_RULE, "there is a named check, and every one passes",
                            "There is no check to go by." },
    [CONDITION_CHANGE] = { "change", STAGE_RULE, "the work tree differs from the baseline",
                           "Nothing was changed." },
    [CONDITION_OLD_TESTS] = { "old_tests", STAGE_RULE, "the baseline's tests pass on the new code",
                              "The tests pass only as edited: the original ones fail." },
    [CONDITION_FINDINGS] = { "findings", STAGE_RULE, "no strong finding stands",
                             "The checks pass, but perhaps for the wrong reason." },
    [CONDITION_JUDGE] = { "judge", STAGE_JUDGE, "the judge finds the objective achieved",
                          "The judge did not find that the work does all that was asked." },
    [CONDITION_CRITERION] = { "criterion", STAGE_JUDGE,
                              "the criterion is proven, or the user dropped it",
                              "A criterion is not proven." },
};

const char *const status_names[] = {
    [STATUS_UNKNOWN] = "unknown", [STATUS_MET] = "met", [STATUS_FAILED] = "failed"
};

const char *const mender_names[] = { [MENDER_AGENT] = "agent", [MENDER_USER] = "user" };

static void condition_free(void *data)
{
    Condition *condition = data;
    g_free(condition->subject);
    g_free(condition->detail);
    g_free(condition->cure);
    g_free(condition->advice);
    g_free(condition);
}

Conditions *conditions_new(void)
{
    return g_ptr_array_new_with_free_func(condition_free);
}

Condition *conditions_add(Conditions *conditions, ConditionKind kind, const char *subject)
{
    Condition *condition = g_new(Condition, 1);
    *condition = (Condition){ .kind = kind, .subject = g_strdup(subject) };
    g_ptr_array_add(conditions, condition);
    return condition;
}

void condition_set(Condition *condition, Status status, Mender mender, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_free(condition->detail);
    condition->detail = g_strdup_vprintf(format, args);
    va_end(args);
    condition->status = status;
    condition->mender = mender;
}

char *condition_line(const Condition *condition)
{
    return g_strjoin(" | ", status_names[condition->status], condition_kinds[condition->kind].name,
                     condition->subject, NULL);
}

bool conditions_are_met(const Conditions *conditions)
{
    bool has_judge = false;
    EACH (const Condition, condition, conditions) {
        if (condition->status != STATUS_MET)
            return false;
        has_judge |= condition->kind == CONDITION_JUDGE;
    }
    return has_judge;
}

const Condition *conditions_unmet(const Conditions *conditions, ConditionKind kind)
{
    EACH (const Condition, condition, conditions)
        if (condition->kind == kind && condition->status != STATUS_MET)
            return condition;
    return NULL;
}

/* What the agent can mend comes before what needs the user. The rules count once the gates are
 * passed, and a claim that has lapsed outweighs everything. */
static int weight_of(const Condition *condition)
{
    enum { BY_MENDER = 2, OF_GATE = 4, OF_LAPSE = 10 };
    if (condition->status == STATUS_MET)
        return 0;
    if (condition->kind == CONDITION_CLAIM && condition->status == STATUS_UNKNOWN)
        return OF_LAPSE;
    bool is_only_blocked = condition->kind == CONDITION_CLAIM && !condition->mender;
    if (is_only_blocked || (!condition->mender && !condition->detail))
        return 1;
    return (condition_kinds[condition->kind].stage == STAGE_GATE ? OF_GATE : 0) + BY_MENDER +
           (condition->mender == MENDER_AGENT ? 2 : condition->mender == MENDER_USER);
}

const Condition *conditions_obstacle(const Conditions *conditions)
{
    const Condition *weightiest = NULL;
    EACH (const Condition, condition, conditions)
        if (weight_of(condition) > (weightiest ? weight_of(weightiest) : 0))
            weightiest = condition;
    return weightiest;
}
