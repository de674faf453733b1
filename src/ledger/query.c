/* Binding values and reading rows, with the error kept in the ledger. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"

void ledger_fail(Ledger *ledger, const char *cause)
{
    if (!ledger->error)
        failure(&ledger->error, "cannot use the ledger '%s': %s", ledger->path,
                cause ? cause : sqlite3_errmsg(ledger->db));
}

bool ledger_ok(Ledger *ledger, GError **error)
{
    if (!ledger->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&ledger->error));
    return false;
}

static int bind(sqlite3_stmt *statement, int index, const Value *value)
{
    switch (value->type) {
    case VALUE_NUMBER:
        return sqlite3_bind_int64(statement, index, value->number);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, index, value->bytes, -1, SQLITE_STATIC);
    case VALUE_PROSE:
        return sqlite3_bind_text(statement, index, boundary_pass(value->bytes), -1, g_free);
    case VALUE_BLOB:
        return sqlite3_bind_blob(statement, index, value->bytes, (int)value->number, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

Rows rows_query(Ledger *ledger, const char *sql, const Value *values)
{
    Rows rows = { .ledger = ledger };
    if (ledger->error)
        return rows;
    rows.statement = g_hash_table_lookup(ledger->statements, sql);
    if (!rows.statement) {
        if (sqlite3_prepare_v2(ledger->db, sql, -1, &rows.statement, NULL) != SQLITE_OK) {
            ledger_fail(ledger, NULL);
            return rows;
        }
        g_hash_table_insert(ledger->statements, g_strdup(sql), rows.statement);
    }
    for (int i = 0; values && values[i].type != VALUE_END; i++)
        if (bind(rows.statement, i + 1, &values[i]) != SQLITE_OK)
            ledger_fail(ledger, NULL);
    return rows;
}

void rows_clear(Rows *rows)
{
    sqlite3_reset(rows->statement);
}

bool rows_next(Rows *rows)
{
    if (rows->ledger->error)
        return false;
    int status = sqlite3_step(rows->statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        ledger_fail(rows->ledger, NULL);
    rows->column = 0;
    return status == SQLITE_ROW;
}

int64_t take_number(Rows *rows)
{
    return sqlite3_column_int64(rows->statement, rows->column++);
}

int take_int(Rows *rows)
{
    bool is_null = sqlite3_column_type(rows->statement, rows->column) == SQLITE_NULL;
    int value = (int)take_number(rows);
    return is_null ? UNKNOWN : value;
}

static const char *take_nullable(Rows *rows)
{
    return (const char *)sqlite3_column_text(rows->statement, rows->column++);
}

const char *take_text(Rows *rows)
{
    const char *text = take_nullable(rows);
    return text ? text : "";
}

char *take_copy(Rows *rows)
{
    return g_strdup(take_nullable(rows));
}

unsigned take_name(Rows *rows, const char *const *names, size_t count)
{
    const char *name = take_nullable(rows);
    int index = text_lookup(names, count, name);
    if (name && index < 0)
        ledger_fail(rows->ledger, "it holds a value that this version does not know");
    return (unsigned)MAX(index, 0);
}

int64_t execute(Ledger *ledger, const char *sql, const Value *values)
{
    sqlite3_set_last_insert_rowid(ledger->db, 0);
    g_auto(Rows) rows = rows_query(ledger, sql, values);
    return rows_next(&rows) ? take_number(&rows) : sqlite3_last_insert_rowid(ledger->db);
}

GPtrArray *take_all(Rows rows)
{
    GPtrArray *texts = strings_new();
    while (rows_next(&rows))
        g_ptr_array_add(texts, g_strdup(take_text(&rows)));
    rows_clear(&rows);
    return texts;
}
