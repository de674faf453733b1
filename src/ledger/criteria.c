#include "goalctl/ledger/criteria.h"
#include "internal.h"

#include "goalctl/base/text.h"

static void add_plan_items(Ledger *ledger, int goal, const GPtrArray *items, bool are_files)
{
    EACH (const char, item, items)
        EXECUTE(ledger, "INSERT INTO plan_item VALUES (?, ?, ?)", NUMBER(goal), NUMBER(are_files),
                TEXT(item));
}

void ledger_add_plan(Ledger *ledger, int goal, const Plan *plan)
{
    EXECUTE(ledger, "INSERT INTO plan VALUES (?, ?, ?)", NUMBER(goal), TEXT(plan->title),
            TEXT(plan->text));
    add_plan_items(ledger, goal, plan->out_of_scope, false);
    add_plan_items(ledger, goal, plan->files, true);
    EACH (const Criterion, criterion, plan->criteria->all)
        ledger_add_criterion(ledger, goal, criterion);
}

Plan *ledger_plan(Ledger *ledger, int goal)
{
    g_auto(Rows) row = QUERY(ledger, "SELECT title, text FROM plan WHERE goal = ?", NUMBER(goal));
    if (!rows_next(&row))
        return NULL;
    Plan *plan = plan_new();
    plan->title = take_copy(&row);
    plan->text = take_copy(&row);
    g_auto(Rows) items = QUERY(
        ledger, "SELECT is_file, text FROM plan_item WHERE goal = ? ORDER BY rowid", NUMBER(goal));
    while (rows_next(&items)) {
        GPtrArray *list = take_int(&items) ? plan->files : plan->out_of_scope;
        g_ptr_array_add(list, take_copy(&items));
    }
    return plan;
}

void ledger_add_criterion(Ledger *ledger, int goal, const Criterion *criterion)
{
    EXECUTE(ledger, "INSERT OR IGNORE INTO criterion(goal, id, text, n) VALUES (?, ?, ?, ?)",
            NUMBER(goal), TEXT(criterion->id), TEXT(criterion->text), NUMBER(criterion->since));
}

void ledger_drop_criterion(Ledger *ledger, int goal, const char *id, int n, const char *why)
{
    EXECUTE(
        ledger,
        "UPDATE criterion SET dropped = ?, why = ? WHERE goal = ? AND id = ? AND dropped ISNULL",
        NUMBER(n), PROSE(why), NUMBER(goal), TEXT(id));
}

void ledger_report_criterion(Ledger *ledger, int goal, const char *id, int n)
{
    EXECUTE(ledger, "UPDATE criterion SET reported = ? WHERE goal = ? AND id = ?", NUMBER(n),
            NUMBER(goal), TEXT(id));
}

static void take_grade(Criterion *criterion, Rows *row)
{
    criterion->is_graded = true;
    criterion->iteration = take_int(row);
    criterion->grade = TAKE_ENUM(row, grade_names);
    criterion->why = take_copy(row);
    int64_t verdict = take_number(row);
    citations_load(row->ledger, verdict, criterion->id, criterion->see);
}

Criteria *ledger_criteria(Ledger *ledger, int goal, int n)
{
    Criteria *criteria = criteria_new();
    g_auto(Rows) rows = QUERY(
        ledger,
        "SELECT c.id, c.text, c.n, iif(reported <= ?2, reported, NULL), dropped <= ?2, c.why,"
        " v.id NOT NULL, v.n, grade, r.why, v.id"
        " FROM criterion c LEFT JOIN verdict v ON v.id ="
        " (SELECT v.id FROM verdict v JOIN requirement r ON r.verdict = v.id AND r.criterion = c.id"
        " WHERE v.goal = ?1 AND v.n <= ?2 AND v.n >= (SELECT coalesce(max(n), 0) FROM verdict"
        " WHERE goal = ?1 AND n <= ?2 AND is_on_whole)"
        " ORDER BY v.n DESC, v.id DESC LIMIT 1)"
        " LEFT JOIN requirement r ON r.verdict = v.id AND r.criterion = c.id"
        " WHERE c.goal = ?1 AND c.n <= ?2 ORDER BY c.rowid",
        NUMBER(goal), NUMBER(n));
    while (rows_next(&rows)) {
        const char *id = take_text(&rows);
        Criterion *criterion = criteria_add(criteria, id, take_text(&rows));
        if (!criterion)
            continue;
        criterion->since = take_int(&rows);
        int reported = take_int(&rows);
        bool is_dropped = take_int(&rows) == 1;
        const char *why = take_text(&rows);
        if (is_dropped) {
            criterion->is_graded = true;
            criterion->grade = GRADE_DROPPED;
            criterion->why = *why ? g_strdup(why) : NULL;
        } else if (take_int(&rows)) {
            take_grade(criterion, &rows);
        }
        criterion->is_reported = reported != UNKNOWN &&
                                 (reported > criterion->iteration || !criterion_is_open(criterion));
    }
    return criteria;
}
