#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/ledger/earlier.h"

#include <string.h>

#define MAX_RECENT_RUNS 10
#define RUN_COLUMNS                                                                                \
    "id, n, command, role, view, tree, exit, timed_out, duration, passed, failed, skipped, "       \
    "failing, remark, inconclusive, scratch, confinement, cut_short, hides_failure, needs_reach, by_tests, excused"
#define IS_CHECK "role IN ('gate', 'detected')"

#define SINCE_AMENDMENT "n >= (SELECT ifnull(max(n), 0) FROM amendment WHERE goal = ?1)"

#define FAILURES_REMEMBERED 100 /* iterations, so that a claim costs the same in a long goal */

static void store_output(Ledger *ledger, int64_t run, const char *output)
{
    size_t size = strlen(output);
    g_autoptr(GString) data = compressed(ledger, output, size);
    EXECUTE(ledger, "INSERT INTO output VALUES (?, 'zlib', ?, ?)", NUMBER(run), NUMBER(size),
            BLOB(data->str, data->len));
}

char *ledger_run_output(Ledger *ledger, int64_t run)
{
    g_auto(Rows) row = QUERY(ledger, "SELECT size, data FROM output WHERE run = ?", NUMBER(run));
    return rows_next(&row) ? g_string_free(take_compressed(&row), false) : NULL;
}

static Run *take_run(Rows *rows)
{
    Run *run = run_new(NULL, RUN_GATE, VIEW_SUBMITTED, &(ObjectId){ "" });
    run->id = take_number(rows);
    run->iteration = take_int(rows);
    run->command = g_strdup(take_text(rows));
    run->role = TAKE_ENUM(rows, run_role_names);
    run->view = TAKE_ENUM(rows, run_view_names);
    run->tree = object_id(take_text(rows));
    run->exit = take_int(rows);
    run->timed_out = take_int(rows);
    run->duration = take_number(rows);
    run->counts.passed = take_int(rows);
    run->counts.failed = take_int(rows);
    run->counts.skipped = take_int(rows);
    const char *failing = take_text(rows);
    g_ptr_array_extend_and_steal(run->failing, strings_split(failing, strlen(failing), '\n'));
    run->remark = take_copy(rows);
    run->is_inconclusive = take_int(rows);
    run->scratch = TAKE_ENUM(rows, scratch_means_names);
    run->confinement = TAKE_ENUM(rows, confinement_names);
    run->cut_short = take_copy(rows);
    run->hides_failure = take_int(rows);
    run->needs_reach = take_copy(rows);
    run->obstacle = run->needs_reach ? OBSTACLE_SERVICE : OBSTACLE_NONE;
    run->by_tests = take_int(rows);
    const char *excused = take_text(rows);
    g_ptr_array_extend_and_steal(run->excused, strings_split(excused, strlen(excused), '\n'));
    return run;
}

static GPtrArray *take_runs(Rows rows, Detail detail)
{
    GPtrArray *runs = runs_new();
    while (rows_next(&rows)) {
        Run *run = take_run(&rows);
        if (detail == DETAIL_FULL && run->view != VIEW_HIDDEN)
            run->output = ledger_run_output(rows.ledger, run->id);
        g_ptr_array_add(runs, run);
    }
    rows_clear(&rows);
    return runs;
}

void runs_load(Ledger *ledger, int goal, Iteration *iteration, Detail detail)
{
    g_ptr_array_extend_and_steal(
        iteration->runs,
        take_runs(QUERY(ledger,
                        "SELECT " RUN_COLUMNS " FROM run WHERE goal = ? AND n = ? ORDER BY id",
                        NUMBER(goal), NUMBER(iteration->n)),
                  detail));
}

GPtrArray *ledger_recent_runs(Ledger *ledger, int goal, int up_to_iteration)
{
    return take_runs(
        QUERY(ledger,
              "SELECT " RUN_COLUMNS
              " FROM run WHERE id IN (SELECT max(id) FROM run WHERE goal = ? AND n <= ?"
              " AND NOT " IS_CHECK " GROUP BY command ORDER BY 1 DESC LIMIT ?) ORDER BY id",
              NUMBER(goal), NUMBER(up_to_iteration), NUMBER(MAX_RECENT_RUNS)),
        DETAIL_FULL);
}

static GPtrArray *with_tests(Ledger *ledger, GPtrArray *runs)
{
    EACH (Run, run, runs)
        run->tests = ledger_run_tests(ledger, run->id);
    return runs;
}

GPtrArray *ledger_baseline_runs(Ledger *ledger, const Goal *goal)
{
    /* A rerun that names no scratch is from format 1, and had no control. */
    GPtrArray *runs = take_runs(
        QUERY(
            ledger,
            "SELECT " RUN_COLUMNS
            " FROM run WHERE id IN (SELECT min(id) FROM run WHERE goal = ? AND tree = ?"
            " AND " IS_CHECK
            " AND exit NOT NULL AND (view = 'submitted' OR view = 'baseline' AND scratch NOT NULL)"
            " AND (needs_reach IS NULL OR " SINCE_AMENDMENT ")"
            " GROUP BY command) ORDER BY id",
            NUMBER(goal->id), TEXT(goal->spec.base_tree.hex)),
        DETAIL_FULL);
    EACH (Run, run, runs)
        run->view = VIEW_BASELINE;
    return with_tests(ledger, runs);
}

GPtrArray *ledger_last_passes(Ledger *ledger, int goal)
{
    return take_runs(
        QUERY(ledger,
              "SELECT " RUN_COLUMNS
              " FROM run WHERE id IN (SELECT max(id) FROM run WHERE goal = ? AND exit = 0"
              " AND view = 'submitted' GROUP BY command)",
              NUMBER(goal)),
        DETAIL_BRIEF);
}

EarlierRuns ledger_earlier_runs(Ledger *ledger, const Goal *goal, int n)
{
    return (EarlierRuns){
        .recent = ledger_recent_runs(ledger, goal->id, n),
        .baseline = ledger_baseline_runs(ledger, goal),
        .last_passes = ledger_last_passes(ledger, goal->id),
        .failures = take_runs(
            QUERY(
                ledger,
                "SELECT " RUN_COLUMNS
                " FROM run WHERE id IN (SELECT max(id) FROM run WHERE goal = ? AND n > ?"
                " AND (exit > 0 OR hides_failure) AND view IN ('submitted', 'hidden') AND " IS_CHECK
                " GROUP BY command, view, tree, failing)",
                NUMBER(goal->id), NUMBER(n - FAILURES_REMEMBERED)),
            DETAIL_BRIEF),
        .refused =
            take_runs(QUERY(ledger,
                            "SELECT " RUN_COLUMNS
                            " FROM run WHERE id IN (SELECT max(id) FROM run WHERE goal = ?1"
                            " AND needs_reach NOT NULL"
                            " AND inconclusive AND " SINCE_AMENDMENT " GROUP BY command, view)",
                            NUMBER(goal->id)),
                      DETAIL_BRIEF),
        .experiments = with_tests(
            ledger,
            take_runs(
                QUERY(ledger,
                      "SELECT " RUN_COLUMNS " FROM run WHERE goal = ?1"
                      " AND n = (SELECT max(n) FROM decision WHERE goal = ?1) AND " SINCE_AMENDMENT
                      " AND view IN ('old_tests', 'new_tests') AND NOT inconclusive",
                      NUMBER(goal->id)),
                DETAIL_FULL)),
        .own_baseline = take_runs(
            QUERY(ledger,
                  "SELECT " RUN_COLUMNS
                  " FROM run WHERE goal = ? AND role = 'observed' AND tree = ? ORDER BY id LIMIT ?",
                  NUMBER(goal->id), TEXT(goal->spec.base_tree.hex), NUMBER(MAX_RECENT_RUNS)),
            DETAIL_BRIEF),
    };
}

void ledger_add_run(Ledger *ledger, int goal, int iteration, const Run *run)
{
    g_autoptr(GString) failing = g_string_new(NULL), excused = g_string_new(NULL);
    EACH (const char, name, run->excused)
        if (strings_contain(run->failing, name))
            g_string_append_printf(excused, "%s\n", name);
    EACH (const char, name, run->failing)
        g_string_append_printf(failing, "%s\n", name);
    int64_t id = EXECUTE(
        ledger,
        "INSERT INTO run(goal, " RUN_COLUMNS ")"
        " VALUES (?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        NUMBER(goal), NUMBER(iteration), TEXT(run->command), TEXT(run_role_names[run->role]),
        TEXT(run_view_names[run->view]), TEXT(run->tree.hex), COUNT(run->exit),
        NUMBER(run->timed_out), NUMBER(run->duration), COUNT(run->counts.passed),
        COUNT(run->counts.failed), COUNT(run->counts.skipped), TEXT(failing->str),
        PROSE(run->remark), NUMBER(run->is_inconclusive), TEXT(run_scratch_name(run)),
        TEXT(confinement_names[run->confinement]), TEXT(run->cut_short), NUMBER(run->hides_failure),
        TEXT(run->needs_reach), NUMBER(run->by_tests), TEXT(excused->str));
    if (run->tests)
        tests_store(ledger, id, run->tests);
    if (run->output)
        store_output(ledger, id, run->output);
}
