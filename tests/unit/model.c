/* The state machine, under seeded random events. */
#include "goalctl/model/loop.h"
#include "goalctl/model/run.h"
#include "unit.h"

#define SEEDS 2000
#define STEPS 200

static int below(GRand *random, int end)
{
    return g_rand_int_range(random, 0, end);
}

static void randomise(Settings *settings, GRand *random)
{
    settings->max_claims = below(random, 2) * 25;
    settings->max_iterations = below(random, 4) ? 0 : 30;
    settings->wait_for = below(random, 2) ? g_strdup("true") : NULL;
}

static Step random_step(GRand *random, StepKind kind)
{
    return (Step){
        .kind = kind,
        .used_tools = below(random, 2),
        .progressed = below(random, 2),
        .claim = 1 + below(random, 3),
        .claim_kind = (ClaimKind)below(random, 2),
        .waited = below(random, 2) * MINUTE,
    };
}

/* Any but one that completes, which promise.c is about. */
static Decision *random_decision(GRand *random)
{
    static const Outcome outcomes[] = { OUTCOME_NOT_ACHIEVED, OUTCOME_WAITING, OUTCOME_BLOCKED };
    Decision *decision = decision_new();
    decision->is_settled = below(random, 2);
    decision->outcome = outcomes[below(random, G_N_ELEMENTS(outcomes))];
    Condition *condition =
        conditions_add(decision->conditions, (ConditionKind)below(random, N_CONDITION_KINDS), NULL);
    condition_set(condition, STATUS_FAILED, (Mender)below(random, N_MENDERS), "No.");
    condition->timed_out = !below(random, 5);
    return decision;
}

TEST(only_the_user_wakes_a_goal_and_one_that_rests_has_a_reason)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(Settings) settings;
        settings_init(&settings);
        randomise(&settings, random);
        Standing standing = { .state = STATE_ACTIVE };
        for (int i = 0; i < STEPS; i++) {
            g_autoptr(Decision) decision = random_decision(random);
            Step step = random_step(
                random, (StepKind)below(random, below(random, 20) ? STEP_CLEAR : N_STEP_KINDS));
            step.decision = decision;
            Standing next = loop_advance(standing, &settings, &step);
            if (!state_is_live(standing.state) ||
                (standing.state != STATE_ACTIVE && step.kind < STEP_MESSAGE))
                assert_int_equal(next.state, standing.state);
            assert_true((next.state == STATE_ACTIVE) == (next.reason == REASON_NONE));
            standing = next;
        }
    }
}

/* A stop is one step, or an attempt and then its ending, unless the hook is killed in between. */
static Standing stop_without_progress(Standing standing, const Settings *settings, GRand *random,
                                      int kinds)
{
    Step step = random_step(random, (StepKind)(STEP_ATTEMPT - below(random, kinds)));
    step.progressed = false;
    standing = loop_advance(standing, settings, &step);
    if (step.kind != STEP_ATTEMPT || !below(random, 4))
        return standing;
    g_autoptr(Decision) decision = random_decision(random);
    step.kind = STEP_DECISION;
    step.decision = decision;
    return loop_advance(standing, settings, &step);
}

TEST(a_loop_with_no_progress_always_ends)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(Settings) settings;
        settings_init(&settings);
        randomise(&settings, random);
        Standing standing = { .state = STATE_ACTIVE };
        int kinds = 1 + below(random, 4), most = settings.stall_no_progress + MAX_IN_A_ROW +
                                                 (kinds > 2 ? (int)(MAX_WAITING / MINUTE) : 0);
        for (int stops = 0; standing.state == STATE_ACTIVE; stops++) {
            assert_true(stops <= most);
            standing = stop_without_progress(standing, &settings, random, kinds);
        }
        assert_int_not_equal(standing.state, STATE_COMPLETE);
    }
}

TEST(so_does_one_that_only_waits)
{
    g_auto(Settings) settings;
    settings_init(&settings);
    Standing standing = { .state = STATE_ACTIVE };
    int stops = 0;
    for (; standing.state == STATE_ACTIVE && stops < 1000; stops++)
        standing =
            loop_advance(standing, &settings, &(Step){ .kind = STEP_WAIT, .used_tools = true });
    assert_int_equal(stops, MAX_WAITING / MINUTE + settings.stall_no_progress);
}

TEST(an_excerpt_keeps_failures_and_the_end_within_its_size)
{
    g_autoptr(GString) output = g_string_new(NULL);
    for (int i = 0; i < 10000; i++)
        g_string_append(output,
                        i == 4000 ? "FAILED test_needle\n" : "test_error_handling passed é\n");
    g_string_append(output, "the end\n");
    for (size_t max = 1500; max < 9000; max += 317) {
        g_autofree char *excerpt = output_excerpt(output->str, max);
        assert_contains(excerpt, "FAILED test_needle");
        assert_true(g_str_has_suffix(excerpt, "the end\n") && strlen(excerpt) <= max);
    }
}

RUN_TESTS(cmocka_unit_test(only_the_user_wakes_a_goal_and_one_that_rests_has_a_reason),
          cmocka_unit_test(a_loop_with_no_progress_always_ends),
          cmocka_unit_test(so_does_one_that_only_waits),
          cmocka_unit_test(an_excerpt_keeps_failures_and_the_end_within_its_size))
