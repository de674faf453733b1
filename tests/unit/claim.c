/* Deciding a claim, with no hook, ledger or child. */
#include "../../src/claim/decide.h"
#include "unit.h"

typedef struct {
    GoalSpec spec;
    Evidence *evidence;
    Verdicts *verdicts;
} Case;

static void case_clear(Case *facts)
{
    goal_spec_clear(&facts->spec);
    evidence_free(facts->evidence);
    g_ptr_array_unref(facts->verdicts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static Run *add_run(const Case *facts, RunView view, int exit)
{
    Run *run = run_new("make", RUN_GATE, view, &facts->evidence->tree);
    run->exit = exit;
    g_ptr_array_add(facts->evidence->runs, run);
    return run;
}

static Case case_with_check(const char *judge, int exit)
{
    Case facts = { .evidence = evidence_new(), .verdicts = verdicts_new() };
    settings_init(&facts.spec.settings);
    facts.spec.settings.judge = g_strdup(judge);
    g_ptr_array_add(facts.spec.settings.checks, g_strdup("make"));
    facts.evidence->tree = object_id("1");
    add_run(&facts, VIEW_SUBMITTED, exit);
    return facts;
}

static Grounds grounds_of(const Case *facts)
{
    return (Grounds){ &facts->spec, CLAIM_DONE, facts->evidence, facts->verdicts,
                      .amend = "amend" };
}

static Decision *decided(const Case *facts, const char *expected)
{
    const Grounds grounds = grounds_of(facts);
    Decision *decision = decide(&grounds);
    GString *lines = g_string_new(NULL);
    EACH (const Condition, condition, decision->conditions)
        g_string_append_printf(lines, "%s %s; ", condition_kinds[condition->kind].name,
                               status_names[condition->status]);
    assert_text(g_string_free(lines, false), expected);
    return decision;
}

TEST(a_failed_check_leaves_the_rest_unknown_and_accuses_of_nothing_else)
{
    g_auto(Case) facts = case_with_check("claude", 2);
    facts.spec.settings.prove = true;
    g_autoptr(Decision) decision =
        decided(&facts, "check failed; still met; proof unknown; judge unknown; ");
    assert_true(decision_is_by_gate(decision) && !decision_awaits_judge(decision));
    assert_text(decision_reason(decision), "The check `make` failed (exit 2).");
    assert_null(strstr(decision->feedback, "prove"));
}

TEST(a_proof_that_lacks_a_service_needs_the_user)
{
    g_auto(Case) facts = case_with_check("claude", 0);
    facts.spec.settings.prove = true;
    Run *run = add_run(&facts, VIEW_NEW_TESTS, 1);
    run_set_inconclusive(run, "it was refused");
    run->obstacle = OBSTACLE_SERVICE;
    run->needs_reach = g_strdup("--reach db:1");
    g_autoptr(Decision) decision =
        decided(&facts, "check met; still met; proof unknown; judge unknown; ");
    assert_true(decision_needs_user(decision) && !decision_awaits_judge(decision));
    g_autofree char *reason = decision_reason(decision);
    assert_contains(reason, "`amend --reach db:1`");
}

TEST(the_agent_mends_what_it_can_before_the_user_is_asked)
{
    g_auto(Case) facts = case_with_check("claude", 0);
    facts.spec.settings.hidden = g_strdup("/hidden");
    facts.spec.settings.prove = true;
    g_autoptr(Decision) decision =
        decided(&facts, "check met; still met; hidden unknown; proof failed; judge unknown; ");
    assert_true(decision->is_settled && !decision_needs_user(decision));
    assert_null(strstr(decision->feedback, "hidden"));
}

TEST(the_checks_judge_goes_by_the_listed_rules)
{
    g_auto(Case) facts = case_with_check("checks", 0);
    add_run(&facts, VIEW_OLD_TESTS, 1);
    const Grounds grounds = grounds_of(&facts);
    g_ptr_array_add(facts.verdicts, verdict_by_rules(&grounds));
    g_autoptr(Decision) decision = decided(
        &facts,
        "check met; still met; checked met; change met; old_tests failed; findings met; judge failed; ");
    assert_int_equal(conditions_obstacle(decision->conditions)->kind, CONDITION_OLD_TESTS);
    assert_contains(decision->feedback, "the originals did not pass");
}

RUN_TESTS(cmocka_unit_test(a_failed_check_leaves_the_rest_unknown_and_accuses_of_nothing_else),
          cmocka_unit_test(a_proof_that_lacks_a_service_needs_the_user),
          cmocka_unit_test(the_agent_mends_what_it_can_before_the_user_is_asked),
          cmocka_unit_test(the_checks_judge_goes_by_the_listed_rules))
