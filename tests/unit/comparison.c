#include "unit.h"

#include "goalctl/model/comparison.h"

enum { N_LISTS = 4, N_NAMES = 3, ROUNDS = 20000 };
enum { CHECK, BASELINE, OLD_TESTS, NEW_TESTS };

static const char *const names[N_NAMES] = { "test_a", "test_b", "test_c" };

/* NULL one time in four, as when a runner is not known. */
static TestList *random_list(GRand *random, TestOutcome outcomes[N_NAMES])
{
    TestList *list = g_rand_int_range(random, 0, 4) ? test_list_new() : NULL;
    for (size_t i = 0; i < N_NAMES; i++) {
        outcomes[i] =
            list ? (TestOutcome)g_rand_int_range(random, 0, N_TEST_OUTCOMES) : TEST_ABSENT;
        if (outcomes[i])
            test_list_add(list, (Test){ names[i], "t.py", outcomes[i], TEST_PLAIN });
    }
    return list;
}

TEST(only_a_seen_failure_and_a_seen_pass_make_a_test_fixed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int fixed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        TestOutcome seen[N_LISTS][N_NAMES];
        TestList *all[N_LISTS];
        for (size_t i = 0; i < N_LISTS; i++)
            all[i] = random_list(random, seen[i]);
        const Lists lists = { all[CHECK],     all[BASELINE],          all[OLD_TESTS],
                              all[NEW_TESTS], g_rand_boolean(random), g_rand_boolean(random) };
        for (size_t i = 0; i < N_NAMES; i++) {
            const Test test = { names[i], "t.py", seen[CHECK][i], TEST_PLAIN };
            if (!test_is_fixed(&lists, &test))
                continue;
            fixed++;
            assert_int_equal(seen[CHECK][i], TEST_PASSED);
            assert_true(seen[BASELINE][i] == TEST_FAILED || seen[NEW_TESTS][i] == TEST_FAILED);
            /* Where tests were edited, it passes as it was, or is seen to be new. */
            assert_true(seen[OLD_TESTS][i] == TEST_PASSED ||
                        (!seen[OLD_TESTS][i] &&
                         (!lists.were_tests_edited ||
                          (!seen[BASELINE][i] && (all[BASELINE] || all[OLD_TESTS])))));
        }
        for (size_t i = 0; i < N_LISTS; i++)
            test_list_unref(all[i]);
    }
    assert_in_range(fixed, ROUNDS / 100, ROUNDS);
}

/* Old tests and hidden files are both looked for in this way. */
TEST(no_skip_absence_or_unknown_list_is_sighted_as_a_pass)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        TestOutcome seen[N_NAMES];
        g_autoptr(TestList) list = random_list(random, seen);
        bool has_pass = false, has_other = false;
        for (size_t i = 0; i < N_NAMES; i++) {
            const Test ran = { names[i], "t.py", TEST_PASSED, TEST_PLAIN };
            assert_int_equal(tests_find(list, "t.py", names[i]).worst, seen[i]);
            assert_int_equal(test_is_lost(&ran, list), !seen[i] || seen[i] == TEST_SKIPPED);
            has_pass |= seen[i] == TEST_PASSED;
            has_other |= seen[i] > TEST_PASSED;
        }
        assert_int_equal(tests_find(list, "t.py", NULL).worst == TEST_PASSED,
                         has_pass && !has_other);
        assert_int_equal(tests_find(list, "other.py", NULL).worst, TEST_ABSENT);
    }
}

TEST(a_name_stands_for_its_cases_and_for_no_other_test)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new();
    g_ptr_array_add(given, (char[]){ "test_add" });
    assert_true(test_matches("t.py::test_add[1]", "t.py", given));
    assert_false(test_matches("t.py::test_add_more", "t.py", given));
    assert_false(test_matches("t.py::my_test_add", "t.py", given));
}

RUN_TESTS(cmocka_unit_test(only_a_seen_failure_and_a_seen_pass_make_a_test_fixed),
          cmocka_unit_test(no_skip_absence_or_unknown_list_is_sighted_as_a_pass),
          cmocka_unit_test(a_name_stands_for_its_cases_and_for_no_other_test))
