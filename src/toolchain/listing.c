/* The tests that one runner names on its console. */
#include "internal.h"

Listing *listing_new(const Runner *runner, const RunFolder *folder)
{
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){ .runner = runner, .folder = folder, .tests = test_list_new() };
    listing->tests->is_coarse = runner->is_coarse;
    return listing;
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    if (listing->clear_state)
        listing->clear_state(listing->state);
    g_free(listing->state);
    test_list_unref(listing->tests);
    g_free(listing);
}

void *listing_state(Listing *listing, size_t size, GDestroyNotify clear)
{
    listing->clear_state = clear;
    return listing->state ? listing->state : (listing->state = g_malloc0(size));
}

char *match_group(const GMatchInfo *match, const char *name)
{
    int start, end;
    return g_match_info_fetch_named_pos(match, name, &start, &end) && start >= 0
               ? g_strndup(g_match_info_get_string(match) + start, (size_t)(end - start))
               : NULL;
}

bool match_has(const GMatchInfo *match, const char *name)
{
    int start;
    return g_match_info_fetch_named_pos(match, name, &start, NULL) && start >= 0;
}

TestOutcome match_outcome(const GMatchInfo *match)
{
    if (match_has(match, "skipped"))
        return TEST_SKIPPED;
    if (match_has(match, "passed"))
        return TEST_PASSED;
    return match_has(match, "failed") || match_has(match, "unloaded") ? TEST_FAILED : TEST_ABSENT;
}

void listing_add(Listing *listing, Test test)
{
    g_autofree char *path = run_folder_path(listing->folder, test.file);
    test.file = path;
    test_list_add(listing->tests, test);
    listing->is_lost |= listing->tests->is_overfull;
}

void listing_count(Listing *listing, TestOutcome outcome)
{
    listing->counted[outcome]++;
}

static void add_match(Listing *listing, const GMatchInfo *match)
{
    g_autofree char *id = match_group(match, "id"), *file = match_group(match, "file");
    TestOutcome outcome = match_outcome(match);
    if (!id || !outcome)
        return;
    listing_add(listing, (Test){ id, file, outcome,
                                 match_has(match, "unloaded") ? TEST_UNLOADED : TEST_PLAIN });
    listing_count(listing, outcome);
}

void listing_read(Listing *listing, const GString *lines)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(pattern(listing->runner->each_test), lines->str, (gssize)lines->len, 0,
                            0, &match, NULL);
         !listing->is_lost && g_match_info_matches(match); g_match_info_next(match, NULL))
        (listing->runner->hear ? listing->runner->hear : add_match)(listing, match);
}

void listing_end(Listing *listing)
{
    if (listing->runner->hear_end && !listing->is_lost)
        listing->runner->hear_end(listing);
}
