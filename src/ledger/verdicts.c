/* Claims, and what judges made of them. */
#include "internal.h"

#include "goalctl/ledger/criteria.h"

#define SELECT_VERDICT                                                                                                        \
    "SELECT id, n, verdict.time, tree, outcome, judge, evidence, feedback, prompt_sha256, is_on_whole, has_ids, is_defective" \
    " FROM verdict JOIN iteration USING (goal, n) WHERE goal = ?"

bool ledger_has_claim(Ledger *ledger, const char *token)
{
    return EXECUTE(ledger, "SELECT 1 FROM claim WHERE token = ?", TEXT(token));
}

void ledger_add_claim(Ledger *ledger, int goal, Claim *claim)
{
    claim->id = EXECUTE(ledger, "INSERT INTO claim VALUES (NULL, ?, ?, ?, ?, ?)", NUMBER(goal),
                        NUMBER(clock_now()), TEXT(claim->token),
                        TEXT(claim_kind_names[claim->kind]), PROSE(claim->text));
}

Claim *ledger_claim(Ledger *ledger, int64_t id)
{
    g_auto(Rows) row =
        QUERY(ledger, "SELECT token, kind, text FROM claim WHERE id = ?", NUMBER(id));
    if (!rows_next(&row))
        return NULL;
    Claim *claim = g_new0(Claim, 1);
    claim->id = id;
    claim->token = take_copy(&row);
    claim->kind = TAKE_ENUM(&row, claim_kind_names);
    claim->text = g_strdup(take_text(&row));
    return claim;
}

void ledger_add_verdict(Ledger *ledger, int goal, const Verdict *verdict, const char *fingerprint)
{
    int64_t id = EXECUTE(
        ledger, "INSERT INTO verdict VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        NUMBER(goal), NUMBER(verdict->iteration), NUMBER(verdict->time),
        TEXT(outcome_names[verdict->outcome]), PROSE(verdict->by), PROSE(verdict->evidence),
        PROSE(verdict->feedback), TEXT(verdict->prompt_sha256), TEXT(fingerprint),
        NUMBER(verdict->is_on_whole), NUMBER(verdict->has_ids), NUMBER(verdict->is_defective));
    EACH (const Requirement, requirement, verdict->requirements) {
        EXECUTE(ledger, "INSERT INTO requirement VALUES (?, ?, ?, ?, ?)", NUMBER(id),
                TEXT(grade_names[requirement->grade]), PROSE(requirement->text),
                TEXT(requirement->id), PROSE(requirement->why));
        for (guint i = 0; requirement->id && i < requirement->see->len; i++) {
            const Citation *citation = requirement->see->pdata[i];
            EXECUTE(ledger, "INSERT INTO citation VALUES (?, ?, ?, ?, ?, ?, ?)", NUMBER(id),
                    TEXT(requirement->id), PROSE(citation->text), TEXT(cited_names[citation->kind]),
                    TEXT(status_names[citation->status]), TEXT(citation->path),
                    NUMBER(citation->number));
        }
    }
}

void citations_load(Ledger *ledger, int64_t verdict, const char *criterion, Citations *citations)
{
    g_auto(Rows) rows = QUERY(ledger,
                              "SELECT text, kind, status, path, number FROM citation"
                              " WHERE verdict = ? AND criterion = ? ORDER BY rowid",
                              NUMBER(verdict), TEXT(criterion));
    while (rows_next(&rows)) {
        Citation *citation = citations_add(citations, take_text(&rows));
        citation->kind = TAKE_ENUM(&rows, cited_names);
        citation->status = TAKE_ENUM(&rows, status_names);
        citation->path = take_copy(&rows);
        citation->number = take_int(&rows);
    }
}

static Verdict *next_verdict(Rows *rows)
{
    if (!rows_next(rows))
        return NULL;
    Verdict *verdict = verdict_new(OUTCOME_NOT_ACHIEVED, NULL, NULL, NULL);
    int64_t id = take_number(rows);
    verdict->iteration = take_int(rows);
    verdict->time = take_number(rows);
    verdict->tree = object_id(take_text(rows));
    verdict->outcome = TAKE_ENUM(rows, outcome_names);
    verdict->by = g_strdup(take_text(rows));
    verdict->evidence = g_strdup(take_text(rows));
    verdict->feedback = g_strdup(take_text(rows));
    verdict->prompt_sha256 = take_copy(rows);
    verdict->is_on_whole = take_int(rows);
    verdict->has_ids = take_int(rows);
    verdict->is_defective = take_int(rows);
    g_auto(Rows) requirements = QUERY(
        rows->ledger,
        "SELECT grade, text, criterion, why FROM requirement WHERE verdict = ? ORDER BY rowid",
        NUMBER(id));
    while (rows_next(&requirements)) {
        Grade grade = TAKE_ENUM(&requirements, grade_names);
        Requirement *requirement = verdict_require(verdict, grade, take_text(&requirements));
        requirement->id = take_copy(&requirements);
        requirement->why = take_copy(&requirements);
        if (requirement->id)
            citations_load(rows->ledger, id, requirement->id, requirement->see);
    }
    return verdict;
}

void verdicts_load(Ledger *ledger, int goal, Iteration *iteration)
{
    g_auto(Rows) rows =
        QUERY(ledger, SELECT_VERDICT " AND n = ? ORDER BY id", NUMBER(goal), NUMBER(iteration->n));
    for (Verdict *verdict; (verdict = next_verdict(&rows));) {
        g_ptr_array_add(iteration->verdicts, verdict);
        iteration->verdict = verdict;
    }
}

Verdict *ledger_verdict_for(Ledger *ledger, int goal, const char *fingerprint)
{
    g_auto(Rows) row =
        QUERY(ledger, SELECT_VERDICT " AND fingerprint = ?", NUMBER(goal), TEXT(fingerprint));
    return next_verdict(&row);
}

Verdict *ledger_verdict_before(Ledger *ledger, int goal, int n)
{
    g_auto(Rows) row = QUERY(ledger, SELECT_VERDICT " AND n < ? ORDER BY n DESC, id DESC",
                             NUMBER(goal), NUMBER(n));
    return next_verdict(&row);
}

bool ledger_judge_used_ids(Ledger *ledger, int goal, const char *judge)
{
    return EXECUTE(ledger, "SELECT 1 FROM verdict WHERE goal = ? AND judge = ? AND has_ids",
                   NUMBER(goal), PROSE(judge));
}
