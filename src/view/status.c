/* Where a goal stands: the summary that a person reads in the morning. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/diagnosis.h"
#include "goalctl/model/event.h"
#include "goalctl/model/owner.h"

#define MAX_LISTED 10
#define MAX_ADDITIONS 5
#define MAX_OPEN 5
#define MAX_FEEDBACK_COLUMNS 400

Style state_style(GoalState state)
{
    static const Style styles[N_STATES] = {
        [STATE_ACTIVE] = STYLE_ACCENT,   [STATE_COMPLETE] = STYLE_GOOD,
        [STATE_WAITING] = STYLE_NOTABLE, [STATE_BLOCKED] = STYLE_BAD,
        [STATE_PAUSED] = STYLE_NOTABLE,  [STATE_JUDGE_ERROR] = STYLE_BAD,
        [STATE_CLEARED] = STYLE_DIM,     [STATE_QUEUED] = STYLE_PLAIN,
    };
    return styles[state];
}

void goal_headline(Page *page, const Goal *goal)
{
    g_autofree char *state = goal_state_text(goal);
    const Line *line = page_line(page, STYLE_BOLD, "g%d  ", goal->id);
    page_add(page, state_style(goal->standing.state), "%s  ", state);
    g_autofree char *objective =
        text_summary(goal->spec.objective, MAX(page->width - text_width(line->text->str), 10));
    page_add(page, STYLE_PLAIN, "%s", objective);
}

/* Takes over `text`, and leaves the field out if that is NULL or empty. */
static void add_field(Page *page, const char *label, Style style, char *text)
{
    if (text && *text)
        page_field(page, label, style, text);
    g_free(text);
}

/* On one line, so that it can be copied. `path` may be NULL. */
static void add_path(Page *page, const char *label, const char *path)
{
    if (!path)
        return;
    page_field(page, label, STYLE_PLAIN, "");
    page_add(page, STYLE_PLAIN, "%s", path);
}

static void add_additions(Page *page, Ledger *ledger, const Goal *goal)
{
    g_autoptr(GPtrArray) additions = additions_to_show(ledger, goal);
    guint first = additions->len - MIN(additions->len, MAX_ADDITIONS);
    if (first)
        add_field(page, "earlier", STYLE_DIM,
                  g_strdup_printf("%u more, in `goalctl show g%d:0`", first, goal->id));
    for (guint i = first; i < additions->len; i++) {
        g_autofree char *text = addition_text(additions->pdata[i]);
        add_field(page, addition_label(additions->pdata[i]), STYLE_PLAIN,
                  text_summary(text, 2 * PAGE_WIDTH));
    }
}

static char *agent_text(const Goal *goal)
{
    const Owner *owner = &goal->owner;
    Presence presence = goal_presence(goal);
    if (presence == PRESENCE_NONE)
        return g_strdup("none yet: the next session in this folder takes the goal");
    g_autofree char *who = owner_is_run(owner)
                               ? g_strdup_printf("%s under `goalctl run`", owner->host)
                               : g_strdup_printf("%s %s", owner->host, owner->session),
                    *silence = rough_duration(clock_now() - goal->activity.time);
    if (presence == PRESENCE_GONE)
        return g_strdup_printf("%s, which has ended; last heard from %s ago", who, silence);
    if (presence == PRESENCE_QUIET)
        return g_strdup_printf("%s has gone quiet: nothing for %s. It may be in a long command, be "
                               "waiting for a permission, or have hit an error or a usage limit.",
                               who, silence);
    return g_strdup_printf("%s; last heard from %s ago", who, silence);
}

/* Empty if nothing that was asked for has been listed. */
static GString *tally_text(const Goal *goal, const Progress *progress)
{
    GString *out = g_string_new(NULL);
    const Verdict *listing = progress->listing;
    if (listing ? verdict_is_by_rules(listing) : !progress->criteria->all->len)
        return out;
    g_autofree char *all = criteria_count(progress->tally.total);
    g_string_printf(out, "%u of %s proven", progress->tally.proven, all);
    if (progress->iteration != UNKNOWN)
        g_string_append_printf(out, " at g%d:%d", goal->id, progress->iteration);
    if (listing && listing->is_on_whole)
        g_string_append(out, ", in a verdict on the whole");
    if (progress->is_set_aside)
        g_string_append(out, ", of a list that the last verdict did not go by");
    if (progress->tally.reported)
        g_string_append_printf(out, ", %u more reported done", progress->tally.reported);
    if (progress->tally.dropped)
        g_string_append_printf(out, ", %u dropped", progress->tally.dropped);
    return g_string_append(out, "; ");
}

/* On one line, however long it is. */
static void add_open(Page *page, Style style, const char *grade, const char *id, const char *text)
{
    page_field(page, "", style, grade);
    const Line *line = page->lines->pdata[page->lines->len - 1];
    g_autofree char *whole = g_strconcat(id ? id : "", id ? " " : "", text, NULL),
                    *brief =
                        text_summary(whole, MAX(page->width - text_width(line->text->str) - 2, 10));
    page_add(page, style, ": %s", brief);
}

static void add_progress(Page *page, Ledger *ledger, const Goal *goal)
{
    g_auto(Progress) progress = goal_progress(ledger, goal);
    g_autoptr(GString) tally = tally_text(goal, &progress);
    g_autofree char *iterations = text_count(goal->iterations, "iteration"),
                    *claims = text_count(goal->claims, "claim");
    add_field(page, "progress", STYLE_PLAIN,
              g_strdup_printf("%s%s, %s", tally->str, iterations, claims));
    guint count = 0;
    g_autoptr(GPtrArray) open = open_criteria(progress.criteria);
    EACH (const Criterion, criterion, open)
        if (count++ < MAX_OPEN)
            add_open(page, criterion_style(criterion),
                     criterion->is_reported ? "reported done" : criterion_grade_name(criterion),
                     criterion->id, criterion->text);
    if (tally->len && progress.listing)
        EACH (const Requirement, requirement, progress.listing->requirements)
            if (grade_is_gap(requirement->grade) && count++ < MAX_OPEN)
                add_open(page, STYLE_BAD, grade_names[requirement->grade], NULL, requirement->text);
    if (count > MAX_OPEN)
        add_field(page, "", STYLE_DIM,
                  g_strdup_printf("and %u more, in `goalctl history g%d --report`",
                                  count - MAX_OPEN, goal->id));
}

/* What the checks showed at the last claim that got a verdict. */
static void add_tests(Page *page, Ledger *ledger, const Goal *goal)
{
    g_autoptr(Iteration) claim = ledger_last_settled(ledger, goal->id);
    if (!claim)
        return;
    g_autoptr(GPtrArray) facts = strings_new();
    bool has_checks = false;
    EACH (const Run, run, claim->runs)
        has_checks |= run_is_check(run);
    Counts counts = iteration_counts(claim);
    g_autofree char *tests = counts_text(&counts);
    bool passed = iteration_passed(claim, goal->spec.settings.allow_failing);
    if (has_checks)
        strings_addf(facts, "the checks %s%s%s%s", passed ? "passed" : "did not pass",
                     *tests ? " (" : "", tests, *tests ? ")" : "");
    g_ptr_array_extend_and_steal(facts, claim_remarks(claim));
    g_autofree char *strong = text_count(strong_findings(claim), "strong finding");
    if (strong_findings(claim))
        strings_addf(facts, "%s", strong);
    if (!facts->len)
        return;
    g_ptr_array_add(facts, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)facts->pdata);
    add_field(page, "tests", STYLE_PLAIN,
              g_strdup_printf("at g%d:%d, %s", goal->id, claim->n, list));
}

/* That the work was mended since does not make the attempt uninteresting. */
static void add_earlier_findings(Page *page, Ledger *ledger, const Goal *goal)
{
    g_autoptr(GPtrArray) claims = ledger_suspect_iterations(ledger, goal->id, goal->iterations);
    g_autofree char *names = strings_summary(claims, MAX_LISTED);
    if (claims->len)
        add_field(page, "earlier", STYLE_NOTABLE,
                  g_strdup_printf("strong findings at %s; see `goalctl show %s`", names,
                                  (char *)claims->pdata[0]));
}

static char *change_text(Store *store, const Goal *goal)
{
    if (object_id_equal(&goal->spec.base_tree, &goal->tree))
        return g_strdup(goal_is_active(goal) ? "nothing, as of the last stop" : "nothing");
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) changes =
        diff_trees(store, &goal->spec.base_tree, &goal->tree, DIFF_COUNTS, &problem);
    if (!changes)
        return g_strconcat("unknown: ", problem->message, NULL);
    g_autofree char *summary = changes_summary(changes), *names = changes_names(changes);
    return g_strdup_printf("%s: %s", summary, names);
}

static char *gates_text(const Goal *goal)
{
    const Settings *settings = &goal->spec.settings;
    g_autofree char *checks = goal_checks_text(goal);
    return g_strconcat(checks, settings->hidden ? "; hidden tests must pass too" : "",
                       settings->prove ? "; a test must prove the change" : "", NULL);
}

/* How a goal that is not active is set going again. */
static char *resume_step(const Goal *goal)
{
    g_autofree char *run = goal_run_command(goal);
    if (run)
        return g_strdup_printf("`%s`", run);
    if (goal->owner.released)
        return g_strdup_printf("type `%s resume g%d` in a new session",
                               trigger_in(goal->owner.host), goal->id);
    return g_strdup_printf("`goalctl resume g%d`", goal->id);
}

static char *next_while_active(const Goal *goal, const char *resume)
{
    switch (goal_presence(goal)) {
    case PRESENCE_NONE:
        return g_strdup_printf(
            "start an agent here and send it any message, or `goalctl run --agent AGENT --goal g%d`",
            goal->id);
    case PRESENCE_GONE:
        return g_strdup(resume);
    case PRESENCE_QUIET:
        if (owner_is_run(&goal->owner))
            return g_strdup_printf("look at its terminal; or `goalctl pause g%d`, then %s",
                                   goal->id, resume);
        return g_strdup_printf("look at its window and send it any message, or type `%s resume "
                               "g%d` in a new session",
                               trigger_in(goal->owner.host), goal->id);
    default:
        return g_strdup_printf("`goalctl history -i g%d` follows it; `goalctl pause g%d` stops it",
                               goal->id, goal->id);
    }
}

static char *next_while_paused(const Goal *goal, const char *resume)
{
    /* Going on without these would only pause it again. */
    static const char *const amendments[N_REASONS] = {
        [REASON_MAX_TOKENS] = "--max-tokens N",
        [REASON_CHECK_TIMEOUT] = "--check-timeout TIME",
        [REASON_UNSETTLED] = "--exclude PATH",
    };
    const char *amendment = amendments[goal->standing.reason];
    if (amendment)
        return g_strdup_printf("`goalctl amend g%d %s`, then %s", goal->id, amendment, resume);
    if (goal->standing.reason == REASON_AGENT_FAILED || goal->standing.reason == REASON_NEEDS_USER)
        return g_strdup_printf("mend the cause, then %s", resume);
    return g_strdup_printf("%s, or `goalctl clear g%d`", resume, goal->id);
}

static char *next_step(const Goal *goal)
{
    g_autofree char *resume = resume_step(goal);
    bool can_be_told = !goal->owner.released && !owner_is_run(&goal->owner);
    bool lacks_commit =
        goal->standing.state == STATE_COMPLETE && goal->branch && !goal_is_wound_up(goal);
    if (goal->standing.state == STATE_QUEUED || lacks_commit) {
        g_autofree char *command = goal_command_to_take(goal);
        return g_strdup_printf("`%s`", command);
    }
    switch (goal->standing.state) {
    case STATE_ACTIVE:
        return next_while_active(goal, resume);
    case STATE_PAUSED:
        return next_while_paused(goal, resume);
    case STATE_WAITING:
        return g_strconcat(can_be_told ? "send the agent any message, or run " : "", resume, NULL);
    case STATE_JUDGE_ERROR:
        return g_strconcat("mend the cause (`goalctl doctor --judge` tries the judge), then ",
                           resume, NULL);
    case STATE_BLOCKED:
        if (can_be_told)
            return g_strconcat("answer the agent, then ", resume, NULL);
        return g_strdup_printf("answer with `goalctl amend g%d TEXT`, then %s", goal->id, resume);
    default:
        return g_strdup_printf("`goalctl history g%d --report`", goal->id);
    }
}

void view_status(Page *page, Ledger *ledger, Store *store, const Goal *goal)
{
    bool is_live = state_is_live(goal->standing.state);
    goal_headline(page, goal);
    if (ledger)
        add_additions(page, ledger, goal);
    add_field(page, "why", STYLE_PLAIN, goal_explanation(goal));
    if (goal->branch) {
        add_field(page, "branch", STYLE_PLAIN, g_strdup(goal->branch->name));
        add_path(page, "work tree", goal->branch->work_tree);
        add_field(page, "problem", STYLE_BAD, g_strdup(goal->branch->problem));
    }
    bool is_under_way =
        is_live && goal->spec.origin == ORIGIN_GOAL && goal->standing.state != STATE_QUEUED;
    if (is_under_way) {
        Presence presence = goal_presence(goal);
        bool is_lost = goal_is_active(goal) && presence >= PRESENCE_QUIET;
        add_field(page, "agent", is_lost ? STYLE_NOTABLE : STYLE_PLAIN, agent_text(goal));
    }
    add_field(page, "now", STYLE_PLAIN, g_strdup(goal->activity.doing));
    add_progress(page, ledger, goal);
    if (ledger) {
        add_tests(page, ledger, goal);
        add_earlier_findings(page, ledger, goal);
    }
    if (store && goal->iterations && !goal->is_collected)
        add_field(page, "changed", STYLE_PLAIN, change_text(store, goal));
    add_field(page, "cost", STYLE_PLAIN, ledger ? cost_text(goal) : NULL);
    add_field(page, "checks", STYLE_PLAIN, gates_text(goal));
    add_field(page, "judge", STYLE_PLAIN, goal_judges_text(goal));
    if (is_under_way)
        add_path(page, "report", goal->report);
    if (is_under_way && goal->is_shared)
        page_field(page, "shared", STYLE_PLAIN, "another goal is active in this checkout");
    if (is_live && goal->feedback && !goal->detail)
        add_field(page, "feedback", STYLE_PLAIN,
                  text_summary(goal->feedback, MAX_FEEDBACK_COLUMNS));
    if (!is_live || goal->spec.origin == ORIGIN_GOAL)
        add_field(page, "next", STYLE_BOLD, next_step(goal));
}

void view_work_tree(Page *page, const Goal *goal)
{
    add_path(page, "work tree", goal->spec.root);
}

void view_other_goals(Page *page, const GPtrArray *goals, const Goal *shown)
{
    guint listed = 0, others = 0;
    for (guint i = goals->len; i--;) {
        const Goal *goal = goals->pdata[i];
        if (goal->id == shown->id || ++others > MAX_LISTED)
            continue;
        if (!listed++) {
            page_gap(page);
            page_line(page, STYLE_DIM, "Other goals here:");
        }
        goal_headline(page, goal);
    }
    if (others > listed)
        page_line(page, STYLE_DIM, "and %u older; `goalctl status --all` lists them",
                  others - listed);
}

void view_diagnoses(Page *page, const GPtrArray *diagnoses)
{
    static const Style styles[N_HEALTHS] = {
        [HEALTH_OK] = STYLE_GOOD, [HEALTH_WARNING] = STYLE_NOTABLE, [HEALTH_FAULT] = STYLE_BAD
    };
    EACH (const Diagnosis, diagnosis, diagnoses) {
        page_line(page, styles[diagnosis->health], "%-8s", health_names[diagnosis->health]);
        page_add(page, STYLE_BOLD, "%-11s", diagnosis->topic);
        page_prose(page, STYLE_PLAIN, diagnosis->detail);
        if (diagnosis->cure) {
            page_line(page, STYLE_ACCENT, "%19scure: ", "");
            page_prose(page, STYLE_PLAIN, diagnosis->cure);
        }
    }
}
