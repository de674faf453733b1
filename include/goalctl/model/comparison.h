/* What the lists of a check and its experiments show, side by side. A list that is NULL is unknown,
 * and so is a test that is absent or skipped: neither ever counts as a pass or as a failure. */
#pragma once

#include "goalctl/model/tests.h"

typedef struct {
    const TestList *check;     /* the new tests on the new source */
    const TestList *baseline;  /* the old tests on the old source */
    const TestList *old_tests; /* the old tests on the new source */
    const TestList *new_tests; /* the new tests on the old source */
    bool were_tests_edited;    /* as against only added, in files of their own */
    bool were_tests_added;
} Lists;

/* It failed on the old source and passes on the new, as the same test. `test` is the check's. */
bool test_is_fixed(const Lists *lists, const Test *test);
/* As it was, it fails on the new source, and the check does not show that. It is of `old_tests`. */
bool test_is_changed(const Lists *lists, const Test *test);
/* It ran in the list that it is from, and does not in `later`. */
bool test_is_lost(const Test *test, const TestList *later);

/* How the tests fared that one definition, or one file, gave rise to. */
typedef struct {
    guint count;
    TestOutcome worst; /* TEST_ABSENT if there is none */
} Sighting;

/* `name` is as the source spells it, or NULL for all of the file. */
Sighting tests_find(const TestList *list, const char *file, const char *name);
/* Runners put a suite before a test's name, and its parameters or subtests after it. */
bool test_id_holds_name(const char *id, const char *name);
/* The id without the parameters of one case. */
char *test_family(const Test *test);
/* `given` is the whole id, or what follows a separator: "adds" names "calc > adds", but not "never
 * adds". */
bool test_is_named(const char *id, const char *given);
/* One of `patterns` names it or its file, or matches either as a glob. Either may be NULL. */
bool test_matches(const char *id, const char *file, const GPtrArray *patterns);
