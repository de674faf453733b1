#include "internal.h"

#include "goalctl/model/finding.h"

#define OF_ITERATION " WHERE goal = ? AND n = ? ORDER BY rowid"

static void load_changes(Ledger *ledger, int goal, Iteration *iteration)
{
    g_auto(Rows) rows =
        QUERY(ledger, "SELECT kind, path, old_path, added, deleted FROM change" OF_ITERATION,
              NUMBER(goal), NUMBER(iteration->n));
    while (rows_next(&rows)) {
        ChangeKind kind = TAKE_ENUM(&rows, change_kind_names);
        const char *path = take_text(&rows);
        Change *change = changes_add(iteration->changes, kind, path, take_text(&rows));
        change->added = take_int(&rows);
        change->deleted = take_int(&rows);
    }
}

static void load_skipped(Ledger *ledger, int goal, Iteration *iteration)
{
    g_auto(Rows) rows = QUERY(ledger, "SELECT path, why FROM skipped" OF_ITERATION, NUMBER(goal),
                              NUMBER(iteration->n));
    while (rows_next(&rows)) {
        const char *path = take_text(&rows);
        skips_add(iteration->skipped, path, take_text(&rows));
    }
}

static void load_findings(Ledger *ledger, int goal, Iteration *iteration)
{
    g_auto(Rows) rows =
        QUERY(ledger, "SELECT kind, path, line, detail, strong FROM finding" OF_ITERATION,
              NUMBER(goal), NUMBER(iteration->n));
    while (rows_next(&rows)) {
        FindingKind kind = TAKE_ENUM(&rows, finding_kind_names);
        g_autofree char *path = take_copy(&rows);
        int line = take_int(&rows);
        Finding *finding =
            findings_add(iteration->findings, kind, path, line, "%s", take_text(&rows));
        finding->is_strong = take_int(&rows);
    }
}

static void load_texts(Ledger *ledger, int goal, Iteration *iteration)
{
    g_auto(Rows) row = QUERY(
        ledger,
        "SELECT text, last_message, commits FROM iteration LEFT JOIN report ON sha256 = report"
        " WHERE goal = ? AND n = ?",
        NUMBER(goal), NUMBER(iteration->n));
    if (!rows_next(&row))
        return;
    iteration->report = take_copy(&row);
    iteration->last_message = take_copy(&row);
    iteration->commits = take_copy(&row);
}

Iteration *ledger_iteration(Ledger *ledger, int goal, int n, Detail detail)
{
    g_auto(Rows) row = QUERY(
        ledger,
        "SELECT kind, time, tree, head, is_shared, claim FROM iteration WHERE goal = ? AND n = ?",
        NUMBER(goal), NUMBER(n));
    if (!rows_next(&row))
        return NULL;
    Iteration *iteration = iteration_new(n, TAKE_ENUM(&row, iteration_kind_names));
    iteration->time = take_number(&row);
    iteration->tree = object_id(take_text(&row));
    iteration->head = object_id(take_text(&row));
    iteration->is_shared = take_int(&row);
    int64_t claim = take_number(&row);
    load_changes(ledger, goal, iteration);
    load_skipped(ledger, goal, iteration);
    upstream_load(ledger, goal, iteration);
    runs_load(ledger, goal, iteration, detail);
    if (claim) {
        iteration->claim = ledger_claim(ledger, claim);
        iteration->decision = decision_load(ledger, goal, n);
        verdicts_load(ledger, goal, iteration);
        for (int is_changed = 0; is_changed <= 1; is_changed++)
            g_ptr_array_extend_and_steal(
                is_changed ? iteration->changed : iteration->fixed,
                take_all(QUERY(
                    ledger,
                    "SELECT test FROM fixed WHERE goal = ? AND n = ? AND is_changed = ? ORDER BY rowid",
                    NUMBER(goal), NUMBER(n), NUMBER(is_changed))));
        iteration->judge_failed = EXECUTE(ledger,
                                          "SELECT 1 FROM judge_call WHERE goal = ? AND n = ? AND "
                                          "error NOT NULL AND NOT is_second_opinion",
                                          NUMBER(goal), NUMBER(n));
        load_findings(ledger, goal, iteration);
    }
    if (detail == DETAIL_FULL)
        load_texts(ledger, goal, iteration);
    return iteration;
}

Iteration *ledger_last_settled(Ledger *ledger, int goal)
{
    int64_t n = EXECUTE(ledger, "SELECT max(n) FROM decision WHERE goal = ? AND outcome NOT NULL",
                        NUMBER(goal));
    return n ? ledger_iteration(ledger, goal, (int)n, DETAIL_BRIEF) : NULL;
}

void ledger_add_iteration(Ledger *ledger, int goal, const Iteration *iteration)
{
    const Value owner = NUMBER(goal), n = NUMBER(iteration->n);
    g_autofree char *report = NULL;
    if (iteration->report && *iteration->report) {
        report = g_compute_checksum_for_string(G_CHECKSUM_SHA256, iteration->report, -1);
        EXECUTE(ledger, "INSERT OR IGNORE INTO report VALUES (?, ?)", TEXT(report),
                PROSE(iteration->report));
    }
    EXECUTE(ledger, "INSERT INTO iteration VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?)",
            owner, n, TEXT(iteration_kind_names[iteration->kind]), NUMBER(iteration->time),
            TEXT(iteration->tree.hex), TEXT(iteration->head.hex), NUMBER(iteration->is_shared),
            NUMBER(iteration->claim ? iteration->claim->id : 0), TEXT(report),
            PROSE(iteration->last_message), PROSE(iteration->commits));
    EACH (const Change, change, iteration->changes)
        EXECUTE(ledger, "INSERT INTO change VALUES (?, ?, ?, ?, ?, ?, ?)", owner, n,
                TEXT(change_kind_names[change->kind]), TEXT(change->path), TEXT(change->old_path),
                COUNT(change->added), COUNT(change->deleted));
    EACH (const Skip, skip, iteration->skipped)
        EXECUTE(ledger, "INSERT INTO skipped VALUES (?, ?, ?, ?)", owner, n, TEXT(skip->path),
                TEXT(skip->why));
    EACH (const Finding, finding, iteration->findings)
        EXECUTE(ledger, "INSERT INTO finding VALUES (?, ?, ?, ?, ?, ?, ?)", owner, n,
                TEXT(finding_kind_names[finding->kind]), TEXT(finding->path), NUMBER(finding->line),
                PROSE(finding->detail), NUMBER(finding->is_strong));
    EACH (const char, test, iteration->fixed)
        EXECUTE(ledger, "INSERT INTO fixed VALUES (?, ?, ?, 0)", owner, n, TEXT(test));
    EACH (const char, test, iteration->changed)
        EXECUTE(ledger, "INSERT INTO fixed VALUES (?, ?, ?, 1)", owner, n, TEXT(test));
    EACH (const Run, run, iteration->runs)
        ledger_add_run(ledger, goal, iteration->n, run);
}

bool ledger_see(Ledger *ledger, int goal, const char *digest)
{
    EXECUTE(ledger, "INSERT OR IGNORE INTO seen VALUES (?, ?)", NUMBER(goal), TEXT(digest));
    return sqlite3_changes(ledger->db) > 0;
}

GPtrArray *ledger_suspect_iterations(Ledger *ledger, int goal, int before)
{
    return take_all(QUERY(ledger,
                          "SELECT 'g' || goal || ':' || n FROM finding"
                          " WHERE goal = ? AND n < ? AND strong GROUP BY n ORDER BY n",
                          NUMBER(goal), NUMBER(before)));
}
