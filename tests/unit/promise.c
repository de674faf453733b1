/* Promise 1: no failure ever reads as `complete`.
 *
 * A simulated world plays claims through `decide` and the loop, and may be edited, paused, resumed
 * or written to between any two steps. It keeps its own account of what really happened, in plain
 * numbers that the code under test never sees, and the promise is stated over that account. */
#include "../../src/claim/decide.h"
#include "goalctl/model/attestation.h"
#include "goalctl/model/loop.h"
#include "goalctl/model/run.h"
#include "unit.h"

#define SEEDS 3000
#define STOPS 30
#define MOST 3 /* gates, and judges */

/* About the attempt under way. A tree is a number, and 0 is none. */
typedef struct {
    int gate_passed_on[MOST], judge_agreed_on[MOST], hidden_passed_on, proven_on;
    bool something_failed;
} Account;

typedef struct {
    GRand *random;
    GoalSpec spec;
    Standing standing;
    int tree; /* the work tree */
    int64_t claim;
    ClaimKind claim_kind;
    bool is_paused, is_cleared, wrote_since_claim; /* as the user would tell it */
    Account account;
} World;

static int below(const World *world, int end)
{
    return g_rand_int_range(world->random, 0, end);
}

static ObjectId tree_id(int tree)
{
    g_autofree char *hex = g_strdup_printf("%040x", (unsigned)tree);
    return object_id(hex);
}

static void take_step(World *world, Step step)
{
    world->standing = loop_advance(world->standing, &world->spec.settings, &step);
}

static void user_may_act(World *world)
{
    static const StepKind kinds[] = { STEP_PAUSE, STEP_RESUME, STEP_RESUME, STEP_MESSAGE };
    if (below(world, 8))
        return;
    StepKind kind = below(world, 100) ? kinds[below(world, G_N_ELEMENTS(kinds))] : STEP_CLEAR;
    world->is_paused = kind == STEP_PAUSE || (world->is_paused && kind != STEP_RESUME);
    world->is_cleared |= kind == STEP_CLEAR;
    world->wrote_since_claim |= kind == STEP_MESSAGE;
    take_step(world, (Step){ .kind = kind });
}

static void anything_may_happen(World *world)
{
    world->tree += !below(world, 20);
    user_may_act(world);
}

/* Gives the tree on which it passed, or 0. Runs that only look like the one asked for are added
 * too: another role's, another view's, another tree's, and one that proves nothing. */
static int run_somehow(World *world, Evidence *evidence, const char *command, RunView view,
                       int tree)
{
    const ObjectId id = tree_id(tree);
    Run *run = run_new(command, RUN_GATE, view, &id);
    g_ptr_array_add(evidence->runs, run);
    run->exit = 0;
    switch (below(world, 30)) {
    case 0:
        run->exit = 1;
        world->account.something_failed = true;
        return 0;
    case 1:
        run->exit = UNKNOWN;
        run->timed_out = below(world, 2);
        run->is_inconclusive = view != VIEW_SUBMITTED;
        run->obstacle = below(world, 2) ? OBSTACLE_TIME : OBSTACLE_NONE;
        return 0;
    case 2:
        run->view = VIEW_OLD_TESTS;
        return 0;
    case 3:
        run->role = RUN_OBSERVED;
        run->view = VIEW_SUBMITTED;
        return 0;
    case 4:
        run->tree = tree_id(tree + 1000);
        return 0;
    case 5:
        g_ptr_array_remove(evidence->runs, run);
        return 0;
    default:
        return tree;
    }
}

static void look_again(const World *world, Evidence *evidence, int submitted)
{
    if (world->tree != submitted)
        g_ptr_array_add(evidence->moved, g_strdup("edited"));
}

static Evidence *examine_somehow(World *world, int tree)
{
    const Settings *settings = &world->spec.settings;
    Account *account = &world->account;
    Evidence *evidence = evidence_new();
    evidence->tree = tree_id(tree);
    for (guint i = 0; i < settings->checks->len; i++) {
        const char *check = settings->checks->pdata[i];
        anything_may_happen(world);
        account->gate_passed_on[i] = run_somehow(world, evidence, check, VIEW_SUBMITTED, tree);
        /* A doubtful gate is repeated. */
        if (!below(world, 5) && run_somehow(world, evidence, check, VIEW_SUBMITTED, tree))
            account->gate_passed_on[i] = tree;
    }
    if (settings->hidden)
        account->hidden_passed_on = run_somehow(world, evidence, "a", VIEW_HIDDEN, tree);
    evidence->has_proof = below(world, 5);
    account->proven_on = evidence->has_proof ? tree : 0;
    anything_may_happen(world);
    look_again(world, evidence, tree);
    return evidence;
}

/* Gives false if the judge fails. */
static bool judge_somehow(World *world, GPtrArray *verdicts, guint judge, int tree)
{
    if (!below(world, 10))
        return false;
    Outcome outcome = below(world, 5) ? OUTCOME_ACHIEVED : (Outcome)below(world, N_OUTCOMES);
    Verdict *verdict = verdict_new(outcome, "judge", "", "");
    int about = below(world, 15) ? tree : tree + 1000;
    verdict->tree = tree_id(about);
    if (outcome == OUTCOME_ACHIEVED)
        world->account.judge_agreed_on[judge] = about;
    g_ptr_array_add(verdicts, verdict);
    return true;
}

static void assert_promise(const World *world)
{
    const Settings *settings = &world->spec.settings;
    const Account *account = &world->account;
    assert_true(world->claim_kind == CLAIM_DONE && !world->wrote_since_claim);
    assert_false(world->is_paused || world->is_cleared || account->something_failed);
    for (guint i = 0; i < settings->checks->len; i++)
        assert_int_equal(account->gate_passed_on[i], world->tree);
    for (guint i = 0; i <= settings->also_judge->len; i++)
        assert_int_equal(account->judge_agreed_on[i], world->tree);
    assert_true(!settings->hidden || account->hidden_passed_on == world->tree);
    assert_true(!settings->prove || account->proven_on == world->tree);
}

/* As `verify` would find the note, even one whose verdict line says achieved. */
static bool note_approves(const Decision *decision)
{
    g_autoptr(Attestation) note = attestation_new();
    note->outcome = OUTCOME_ACHIEVED;
    EACH (const Condition, condition, decision->conditions)
        g_ptr_array_add(note->conditions, condition_line(condition));
    return attestation_approves(note);
}

static void claim_somehow(World *world)
{
    if (!world->standing.open_claim || !below(world, 3)) {
        world->claim++;
        world->claim_kind = below(world, 6) ? CLAIM_DONE : CLAIM_BLOCKED;
        world->wrote_since_claim = false;
    }
    Step step = { .kind = STEP_ATTEMPT,
                  .progressed = true,
                  .claim = world->claim,
                  .claim_kind = world->claim_kind };
    take_step(world, step);
    world->account = (Account){ 0 };
    const int tree = world->tree;
    g_autoptr(Evidence) evidence = examine_somehow(world, tree);
    g_autoptr(GPtrArray) verdicts = verdicts_new();
    /* Every judge is asked, whatever stands against the claim. */
    for (guint judge = 0; judge <= world->spec.settings.also_judge->len; judge++) {
        anything_may_happen(world);
        if (!judge_somehow(world, verdicts, judge, tree))
            break;
    }
    look_again(world, evidence, tree);
    user_may_act(world);
    g_autoptr(Decision) decision =
        decide(&(Grounds){ &world->spec, world->claim_kind, evidence, verdicts, NULL,
                           !loop_awaits(&world->standing, world->claim), false, "amend", NULL });
    if (note_approves(decision) || decision->outcome == OUTCOME_ACHIEVED)
        assert_promise(world);
    step.kind = below(world, 10) ? STEP_DECISION : STEP_LAST_DECISION;
    step.decision = decision;
    if (below(world, 15)) /* or the hook is killed */
        take_step(world, step);
}

static bool completes(guint32 seed)
{
    static const char *const names[MOST] = { "a", "b", "c" };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    World world = { .random = random, .standing.state = STATE_ACTIVE, .tree = 1 };
    Settings *settings = &world.spec.settings;
    settings_init(settings);
    for (int i = below(&world, MOST + 1); i--;)
        g_ptr_array_add(settings->checks, g_strdup(names[i]));
    for (int i = below(&world, MOST); i--;)
        g_ptr_array_add(settings->also_judge, g_strdup(names[i]));
    settings->hidden = below(&world, 2) ? g_strdup("/hidden") : NULL;
    settings->prove = below(&world, 2);
    for (int i = 0; i < STOPS && world.standing.state != STATE_COMPLETE; i++) {
        anything_may_happen(&world);
        if (below(&world, 4) && world.standing.state == STATE_ACTIVE)
            claim_somehow(&world);
        else
            take_step(&world, (Step){ .kind = (StepKind)below(&world, STEP_PROGRESS + 1) });
    }
    bool is_complete = world.standing.state == STATE_COMPLETE;
    if (is_complete)
        assert_promise(&world);
    settings_clear(settings);
    return is_complete;
}

TEST(complete_needs_every_gate_and_every_judge_on_the_work_tree)
{
    int completions = 0;
    for (guint32 seed = 0; seed < SEEDS; seed++)
        completions += completes(seed);
    assert_in_range(completions, SEEDS / 10, SEEDS - SEEDS / 10);
}

/* Whatever else a decision says of itself. */
TEST(a_list_completes_only_if_it_has_a_judge_and_nothing_unmet)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Settings) settings;
    settings_init(&settings);
    int completions = 0;
    for (int i = 0; i < SEEDS; i++) {
        g_autoptr(Decision) decision = decision_new();
        decision->is_settled = true;
        decision->outcome = OUTCOME_ACHIEVED;
        int judges = 0, unmet = 0;
        for (int count = g_rand_int_range(random, 0, 5); count--;) {
            bool is_judge = g_rand_boolean(random);
            Condition *condition = conditions_add(
                decision->conditions,
                is_judge ? CONDITION_JUDGE
                         : (ConditionKind)g_rand_int_range(random, 0, CONDITION_JUDGE),
                NULL);
            if (g_rand_int_range(random, 0, 4))
                condition->status = STATUS_MET;
            judges += is_judge;
            unmet += condition->status != STATUS_MET;
        }
        const Step step = { .kind = STEP_DECISION, .claim = 1, .decision = decision };
        bool is_complete =
            loop_advance((Standing){ .open_claim = 1 }, &settings, &step).state == STATE_COMPLETE;
        assert_int_equal(is_complete, judges && !unmet);
        completions += is_complete;
    }
    assert_true(completions > SEEDS / 10);
}

RUN_TESTS(cmocka_unit_test(complete_needs_every_gate_and_every_judge_on_the_work_tree),
          cmocka_unit_test(a_list_completes_only_if_it_has_a_judge_and_nothing_unmet))
