#include "goalctl/ledger.h"
#include "unit.h"

typedef struct {
    Place place;
    Ledger *ledger;
    Goal *goal;
} Fixture;

static int open_ledger(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->place.root = fixture->place.state_dir = temp_folder_new(NULL, NULL);
    assert_true(ledger_create(&fixture->place, NULL));
    fixture->ledger = ledger_open(&fixture->place, LEDGER_WRITE, NULL);
    Goal *goal = fixture->goal = goal_new();
    goal->id = 1;
    goal->spec.root = g_strdup(fixture->place.root);
    goal->spec.dir = g_strdup(goal->spec.root);
    goal->report = g_strconcat(goal->spec.root, "/report.md", NULL);
    goal->spec.objective = g_strdup("'); DROP TABLE goal; -- \xff");
    g_autoptr(Iteration) baseline = iteration_new(0, ITERATION_BASELINE);
    ledger_begin(fixture->ledger);
    ledger_add_goal(fixture->ledger, goal, "{}");
    ledger_add_iteration(fixture->ledger, 1, baseline);
    return !ledger_commit(fixture->ledger, NULL);
}

static int close_ledger(void **state)
{
    g_autofree Fixture *fixture = *state;
    ledger_close(fixture->ledger);
    goal_unref(fixture->goal);
    temp_folder_free(fixture->place.root);
    return 0;
}

static void any_bytes_read_back(void **state)
{
    const Fixture *fixture = *state;
    g_autoptr(Goal) goal = ledger_goal(fixture->ledger, 1);
    assert_string_equal(goal->spec.objective, fixture->goal->spec.objective);
    assert_true(ledger_see(fixture->ledger, 1, "tree"));
    assert_false(ledger_see(fixture->ledger, 1, "tree"));
    assert_true(ledger_check_integrity(fixture->ledger, NULL));
}

static void one_failed_write_undoes_the_whole_transaction(void **state)
{
    const Fixture *fixture = *state;
    g_autoptr(Iteration) duplicate = iteration_new(0, ITERATION_STOP);
    g_autoptr(GError) error = NULL;
    fixture->goal->standing.state = STATE_COMPLETE;
    ledger_begin(fixture->ledger);
    ledger_add_standing(fixture->ledger, fixture->goal);
    ledger_add_iteration(fixture->ledger, 1, duplicate);
    assert_false(ledger_commit(fixture->ledger, &error));
    assert_contains(error->message, "UNIQUE");
    ledger_refresh(fixture->ledger, fixture->goal);
    assert_int_equal(fixture->goal->standing.state, STATE_ACTIVE);
}

RUN_TESTS(cmocka_unit_test_setup_teardown(any_bytes_read_back, open_ledger, close_ledger),
          cmocka_unit_test_setup_teardown(one_failed_write_undoes_the_whole_transaction,
                                          open_ledger, close_ledger))
