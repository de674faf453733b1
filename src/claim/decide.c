#include "decide.h"

#include "goalctl/base/text.h"
#include "goalctl/judge.h"
#include "goalctl/model/finding.h"

#define MAX_FINDINGS 3

static void weigh_judges(Conditions *conditions, const Grounds *grounds)
{
    const char *name;
    for (guint i = 0; (name = spec_judge_at(grounds->spec, i)); i++) {
        Condition *condition = conditions_add(conditions, CONDITION_JUDGE, name);
        const Verdict *verdict = i < grounds->verdicts->len ? grounds->verdicts->pdata[i] : NULL;
        if (i == grounds->verdicts->len && grounds->judge_failure)
            condition_set(condition, STATUS_UNKNOWN, MENDER_NOBODY, "%s", grounds->judge_failure);
        if (!verdict || !object_id_equal(&verdict->tree, &grounds->evidence->tree))
            continue;
        if (verdict->outcome == OUTCOME_ACHIEVED)
            condition->status = STATUS_MET;
        else
            condition_set(condition, STATUS_FAILED, MENDER_AGENT, "Its verdict is %s.",
                          outcome_names[verdict->outcome]);
    }
}

/* To say that one is blocked skips the checks, and so all that rests on them. */
static void weigh_all(Conditions *conditions, const Grounds *grounds, bool with_rules)
{
    for (ConditionKind kind = 0; kind < N_CONDITION_KINDS; kind++) {
        Weigher *weigh =
            rule_weighers[kind] && with_rules ? rule_weighers[kind] : gate_weighers[kind];
        if (weigh && (grounds->claim == CLAIM_DONE || kind == CONDITION_CLAIM))
            weigh(conditions, grounds);
    }
    weigh_judges(conditions, grounds);
    if (grounds->claim == CLAIM_DONE)
        weigh_criteria(conditions, grounds);
}

static GString *advice_of(const Conditions *conditions, Stage stage)
{
    GString *out = g_string_new(NULL);
    EACH (const Condition, condition, conditions)
        if (condition->mender == MENDER_AGENT && condition_kinds[condition->kind].stage == stage)
            g_string_append_printf(out, "%s\n%s%s", condition->detail,
                                   condition->advice ? condition->advice : "",
                                   condition->advice && *condition->advice ? "\n" : "");
    return out;
}

/* No judge will mention the findings, and one may be why a gate failed. */
static char *feedback_of_gates(const Conditions *conditions, const Evidence *evidence)
{
    GString *out = advice_of(conditions, STAGE_GATE);
    guint count = 0;
    EACH (const Finding, finding, evidence->findings) {
        g_autofree char *text = finding_text(finding);
        if (finding->kind == FINDING_FLAKY || finding->kind == FINDING_REGRESSION ||
            finding->kind == FINDING_FAILED_AT_BASELINE) {
            if (conditions_unmet(conditions, CONDITION_CHECK))
                g_string_append_printf(out, "Note: %s.\n", finding->detail);
        } else if (finding->is_strong && ++count <= MAX_FINDINGS) {
            g_string_append_printf(out, "%s- %s\n", count > 1 ? "" : "goalctl also found:\n", text);
        }
    }
    return g_strchomp(g_string_free(out, false));
}

static bool goes_by_rules(const GoalSpec *spec)
{
    for (guint i = 0; spec_judge_at(spec, i); i++)
        if (!judge_is_model(spec_judge_at(spec, i)))
            return true;
    return false;
}

static bool has_passed_gates(const Conditions *conditions)
{
    const Condition *obstacle = conditions_obstacle(conditions);
    return !obstacle || condition_kinds[obstacle->kind].stage != STAGE_GATE ||
           (obstacle->status == STATUS_FAILED && !obstacle->mender);
}

Decision *decide(const Grounds *grounds)
{
    Decision *decision = decision_new();
    Conditions *conditions = decision->conditions;
    weigh_all(conditions, grounds, goes_by_rules(grounds->spec));
    const Verdicts *verdicts = grounds->verdicts;
    const Verdict *last = verdicts->len ? verdicts->pdata[verdicts->len - 1] : NULL;
    const Condition *judge = conditions_unmet(conditions, CONDITION_JUDGE);
    if (decision_is_by_gate(decision)) {
        decision->feedback = feedback_of_gates(conditions, grounds->evidence);
    } else if (last && conditions_are_met(conditions)) {
        decision->outcome = OUTCOME_ACHIEVED;
        decision->feedback = g_strdup(last->feedback);
    } else if (last && has_passed_gates(conditions) && judge && judge->status == STATUS_FAILED) {
        decision->outcome =
            last->outcome == OUTCOME_ACHIEVED ? OUTCOME_NOT_ACHIEVED : last->outcome;
        decision->feedback = g_strdup(last->feedback);
    }
    decision->is_settled = decision->feedback;
    return decision;
}

bool decision_awaits_judge(const Decision *decision)
{
    const Condition *judge = conditions_unmet(decision->conditions, CONDITION_JUDGE);
    return !decision->is_settled && has_passed_gates(decision->conditions) && judge &&
           !judge->detail && !decision_needs_user(decision);
}

Verdict *verdict_by_rules(const Grounds *grounds)
{
    g_autoptr(GPtrArray) conditions = conditions_new();
    weigh_all(conditions, grounds, true);
    g_autoptr(Verdict) verdict = verdict_new(
        OUTCOME_NOT_ACHIEVED, "checks",
        "No model read the objective: this verdict rests on the checks and findings alone.",
        "The checks judge cannot weigh an obstacle. Look for another way; saying three times in a row that you are blocked ends the goal.");
    verdict->tree = grounds->evidence->tree;
    if (grounds->claim != CLAIM_DONE)
        return g_steal_pointer(&verdict);
    bool all_met = true;
    EACH (const Condition, condition, conditions) {
        static const Grade grades[N_STATUSES] = { [STATUS_UNKNOWN] = GRADE_MISSING,
                                                  [STATUS_MET] = GRADE_PROVEN,
                                                  [STATUS_FAILED] = GRADE_CONTRADICTED };
        if (condition_kinds[condition->kind].stage != STAGE_RULE)
            continue;
        g_autofree char *text =
            g_strjoin(". ", condition_kinds[condition->kind].holds,
                      condition->status == STATUS_MET ? condition->detail : NULL, NULL);
        *text = g_ascii_toupper(*text);
        verdict_require(verdict, grades[condition->status], text);
        all_met &= condition->status == STATUS_MET;
    }
    g_free(verdict->feedback);
    verdict->feedback = g_strchomp(g_string_free(advice_of(conditions, STAGE_RULE), false));
    if (all_met)
        verdict->outcome = OUTCOME_ACHIEVED;
    return all_met || *verdict->feedback ? g_steal_pointer(&verdict) : NULL;
}
