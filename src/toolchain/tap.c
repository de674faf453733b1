/* Each test of a TAP stream. Subtests come first, four spaces deeper than the line that names their
 * parent, so they are held until that comes. */
#include "internal.h"

#define MAX_DEPTH 8
#define MAX_HELD_ID 1000

typedef struct {
    char *id;
    TestOutcome outcome;
    size_t depth;
} Held;

typedef struct {
    int64_t planned, seen;
    bool has_plan;
} Level;

typedef struct {
    GArray *held;
    Level levels[MAX_DEPTH + 1];
} Tap;

static void held_clear(void *held)
{
    g_free(((Held *)held)->id);
}

static void tap_clear(void *tap)
{
    g_array_unref(((Tap *)tap)->held);
}

static Tap *tap_of(Listing *listing)
{
    Tap *tap = listing_state(listing, sizeof *tap, tap_clear);
    if (!tap->held) {
        tap->held = g_array_new(false, false, sizeof(Held));
        g_array_set_clear_func(tap->held, held_clear);
    }
    return tap;
}

/* Puts the subtests under `parent`. True if they are the whole of why it failed. */
static bool adopt(Tap *tap, const Held *parent)
{
    bool has_failure = false;
    for (guint i = tap->held->len; i && g_array_index(tap->held, Held, i - 1).depth > parent->depth;
         i--) {
        Held *child = &g_array_index(tap->held, Held, i - 1);
        g_autofree char *own = child->id;
        child->id = g_strdup_printf("%s > %.*s", parent->id, MAX_HELD_ID, own);
        child->depth = parent->depth;
        if (parent->outcome == TEST_SKIPPED) /* a todo */
            child->outcome = TEST_SKIPPED;
        has_failure |= child->outcome == TEST_FAILED;
    }
    Level below = tap->levels[parent->depth + 1];
    tap->levels[parent->depth + 1] = (Level){ 0 };
    return has_failure && parent->outcome == TEST_FAILED && below.has_plan &&
           below.planned == below.seen;
}

void tap_hear(Listing *listing, const GMatchInfo *match)
{
    Tap *tap = tap_of(listing);
    g_autofree char *indent = match_group(match, "indent"), *plan = match_group(match, "plan"),
                    *id = match_group(match, "id");
    size_t depth = strlen(indent) / 4;
    if (depth >= MAX_DEPTH || tap->held->len > MAX_TESTS) {
        listing->is_lost = true;
        return;
    }
    if (plan) {
        tap->levels[depth].has_plan = true;
        tap->levels[depth].planned += g_ascii_strtoll(plan, NULL, 10);
        return;
    }
    tap->levels[depth].seen++;
    /* A number changes as tests are added, so it is no id, and no failure is known by it. */
    Held test = { g_strdup_printf("%.*s", MAX_HELD_ID, *id ? id : "(unnamed)"),
                  match_outcome(match), depth };
    listing->is_lost |= !*id && test.outcome == TEST_FAILED;
    if (adopt(tap, &test))
        held_clear(&test);
    else
        g_array_append_val(tap->held, test);
    if (depth)
        return;
    listing_count(listing, test.outcome);
    for (guint i = 0; i < tap->held->len; i++) {
        const Held *held = &g_array_index(tap->held, Held, i);
        listing_add(listing, (Test){ .id = held->id, .outcome = held->outcome });
    }
    g_array_set_size(tap->held, 0);
}

void tap_hear_end(Listing *listing)
{
    const Tap *tap = tap_of(listing);
    listing->is_lost |=
        tap->held->len || (tap->levels->has_plan && tap->levels->planned != tap->levels->seen);
}
