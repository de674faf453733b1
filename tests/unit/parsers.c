/* The fuzzers' targets, on their seeds and on seeded mutations of those. */
#include "../fuzz/targets.h"
#include "unit.h"

#define MUTATIONS 400

static void mutate(GString *text, GRand *random)
{
    int length = (int)text->len, at = g_rand_int_range(random, 0, length + 1),
        from = g_rand_int_range(random, 0, length + 1);
    g_autofree char *piece = g_strndup(text->str + from, (size_t)g_rand_int_range(random, 1, 8));
    if (g_rand_boolean(random))
        g_string_insert(text, at, piece);
    else if (g_rand_boolean(random))
        g_string_insert_c(text, at, (char)g_rand_int(random));
    else
        g_string_erase(text, at, MIN(length - at, (int)strlen(piece)));
}

static void holds_for_mutated_seeds(void **state)
{
    const Target *target = target_at(GPOINTER_TO_SIZE(*state));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    assert_non_null(target->seeds[0]);
    for (const char *const *seed = target->seeds; *seed; seed++) {
        for (int i = 0; i < MUTATIONS; i++) {
            g_autoptr(GString) input = g_string_new(*seed);
            for (int edits = i % 4; edits; edits--)
                mutate(input, random);
            target->run(input);
        }
    }
}

int main(void)
{
    int failures = 0;
    for (size_t i = 0; target_at(i); i++) {
        const struct CMUnitTest tests[] = { { .name = target_at(i)->name,
                                              .test_func = holds_for_mutated_seeds,
                                              .initial_state = GSIZE_TO_POINTER(i) } };
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
