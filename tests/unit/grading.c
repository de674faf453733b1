/* Judges that omit, rename, repeat, regroup and invent, played against a goal's criteria.
 *
 * The judge keeps its own account of what it really said of each criterion during a claim, and the
 * promise is stated over that account. */
#include "../../src/claim/grading.h"
#include "../../src/claim/decide.h"
#include "goalctl/base/text.h"
#include "unit.h"

#define SEEDS 250
#define CLAIMS 4
#define MOST 70

typedef struct {
    GRand *random;
    GoalSpec spec;
    Criteria *criteria;
    GPtrArray *additions;
    int sloppiness; /* in how many of a hundred lines it goes astray */
    bool is_vouched[MOST * 2], is_faulted[MOST * 2];
    int calls;
} Play;

static bool chance(const Play *play, int percent)
{
    return g_rand_int_range(play->random, 0, 100) < percent;
}

static guint place_of(const Play *play, const Criterion *criterion)
{
    guint place = 0;
    assert_true(g_ptr_array_find(play->criteria->all, criterion, &place));
    assert_true(place < MOST * 2);
    return place;
}

static void check_citations(Citations *citations, G_GNUC_UNUSED void *data)
{
    EACH (Citation, citation, citations)
        citation->status = g_str_has_prefix(citation->text, "ghost") ? STATUS_FAILED : STATUS_MET;
}

static void say_of(Play *play, GString *out, const Criterion *criterion)
{
    enum { OMIT, RENAME, REPEAT, REGROUP, INVENT, GHOST, DROP, GAP, N_LAPSES };
    guint place = place_of(play, criterion);
    const char *id = criterion->id;
    switch (chance(play, play->sloppiness) ? g_rand_int_range(play->random, 0, N_LAPSES) : -1) {
    case OMIT:
        break;
    case RENAME:
        g_string_append_printf(out, "REQUIREMENT: proven | That matter of %s\n", id);
        break;
    case REPEAT:
        g_string_append_printf(
            out, "REQUIREMENT: proven | %s\nREQUIREMENT: weak | %s\nREQUIREMENT: proven | %s\n", id,
            id, id);
        play->is_faulted[place] = true;
        break;
    case REGROUP:
        g_string_append_printf(out, "REQUIREMENT: proven | %s-%s, together\n", id, id);
        break;
    case INVENT:
        g_string_append_printf(out, "REQUIREMENT: %s | %s.9 Polish\n",
                               chance(play, 80) ? "proven" : "missing", id);
        break;
    case GHOST:
        g_string_append_printf(out, "REQUIREMENT: proven | %s\nSEE: ghost.c:3, ghost_test\n", id);
        break;
    case DROP:
        g_string_append_printf(out, "REQUIREMENT: dropped | %s\nSEE: message 1\n", id);
        play->is_vouched[place] |= play->additions->len > 0;
        break;
    case GAP:
        g_string_append_printf(out, "REQUIREMENT: incomplete | **%s**: half of it\n", id);
        play->is_faulted[place] = true;
        break;
    default:
        g_string_append_printf(out, "REQUIREMENT: proven | %s\nSEE: ghost.c, a.c:1\n", id);
        play->is_vouched[place] = true;
    }
}

static Verdict *hear(Play *play, int n)
{
    g_autoptr(Grading) grading = grading_new(
        &(GradingTerms){ play->criteria, play->additions, n, true, false, check_citations, NULL });
    for (const Question *question; (question = grading_question(grading)); play->calls++) {
        assert_true(question->criteria->len <= BATCH_SIZE);
        g_autoptr(GString) text = g_string_new(NULL);
        EACH (const Criterion, criterion, question->criteria)
            say_of(play, text, criterion);
        g_string_append(text, "VERDICT: achieved\nEVIDENCE: I looked.\n");
        grading_take(grading, reply_read(text->str, "FENCE", NULL));
    }
    return grading_verdict(grading);
}

/* As the ledger would. */
static void remember(const Play *play, const Verdict *verdict, int n)
{
    EACH (const Requirement, requirement, verdict->requirements) {
        Criterion *criterion =
            requirement->id ? criteria_find(play->criteria, requirement->id) : NULL;
        if (criterion) {
            criterion->is_graded = true;
            criterion->grade = requirement->grade;
            criterion->iteration = n;
        }
    }
}

static bool claim_completes(Play *play, int n)
{
    memset(play->is_vouched, 0, sizeof play->is_vouched);
    memset(play->is_faulted, 0, sizeof play->is_faulted);
    play->calls = 0;
    guint listed = play->criteria->all->len;
    g_autoptr(GPtrArray) verdicts = verdicts_new(), none = g_ptr_array_new();
    g_ptr_array_add(verdicts, hear(play, n));
    Verdict *verdict = verdicts->pdata[0];
    const Evidence evidence = { .tree = object_id("1111111111111111111111111111111111111111"),
                                .runs = none,
                                .findings = none,
                                .disputed = none,
                                .breaches = none,
                                .moved = none };
    verdict->tree = evidence.tree;
    g_autoptr(Decision) decision = decide(
        &(Grounds){ &play->spec, CLAIM_DONE, &evidence, verdicts, .criteria = play->criteria });
    bool is_complete = conditions_are_met(decision->conditions);
    assert_true(decision->is_settled && (is_complete || *decision->feedback));
    assert_true(play->calls <= 2 * (int)(listed / BATCH_SIZE + 1));
    for (guint i = 0; is_complete && i < play->criteria->all->len; i++)
        assert_true(criterion_is_dropped(play->criteria->all->pdata[i]) ||
                    (play->is_vouched[i] && !play->is_faulted[i]));
    remember(play, verdict, n);
    EACH (const Criterion, criterion, play->criteria->all)
        assert_true(!criterion_is_dropped(criterion) || !criterion->iteration ||
                    play->additions->len);
    return is_complete;
}

static bool play_goal(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Criteria) criteria = criteria_new();
    g_autoptr(GPtrArray) additions = additions_new();
    Play play = { .random = random, .criteria = criteria, .additions = additions };
    settings_init(&play.spec.settings);
    play.spec.settings.judge = g_strdup("claude");
    for (int i = g_rand_int_range(random, 1, seed % 5 ? 8 : MOST); i; i--) {
        g_autofree char *id = g_strdup_printf(seed % 2 ? "FR-%d" : "1.%d", i);
        Criterion *criterion = criteria_add(criteria, id, "It works");
        criterion->is_graded = chance(&play, 5);
        criterion->grade = GRADE_DROPPED;
    }
    if (chance(&play, 30)) {
        Addition *message = g_new(Addition, 1);
        *message = (Addition){ .text = g_strdup("Leave that out"), .options = g_strdup("") };
        g_ptr_array_add(additions, message);
    }
    play.sloppiness = g_rand_int_range(random, 1, criteria->all->len > 10 ? 6 : 70);
    bool is_complete = false;
    for (int n = 1; n <= CLAIMS && !is_complete; n++)
        is_complete = claim_completes(&play, n);
    /* Whatever went before, a careful judge can still let the goal end. */
    play.sloppiness = 0;
    assert_true(is_complete || claim_completes(&play, CLAIMS + 1));
    settings_clear(&play.spec.settings);
    return is_complete;
}

TEST(a_goal_completes_only_with_each_criterion_proven_or_dropped)
{
    int completed = 0;
    for (guint32 seed = 0; seed < SEEDS; seed++)
        completed += play_goal(seed);
    assert_in_range(completed, SEEDS / 10, SEEDS - SEEDS / 10);
}

RUN_TESTS(cmocka_unit_test(a_goal_completes_only_with_each_criterion_proven_or_dropped))
