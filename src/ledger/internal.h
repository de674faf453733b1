#pragma once

#include "goalctl/ledger.h"

#include <sqlite3.h>

struct Ledger {
    const Place *place;
    char *path;
    sqlite3 *db;
    GHashTable *statements; /* by their SQL */
    GError *error;
    bool is_writable, is_durable;
};

/* Keeps the first error. NULL takes SQLite's own message. */
void ledger_fail(Ledger *ledger, const char *cause);

typedef struct {
    enum { VALUE_END, VALUE_NULL, VALUE_NUMBER, VALUE_TEXT, VALUE_PROSE, VALUE_BLOB } type;
    int64_t number; /* or a blob's length */
    const void *bytes;
} Value;

#define NUMBER(x) ((Value){ .type = VALUE_NUMBER, .number = (int64_t)(x) })
#define COUNT(x) ((Value){ .type = (x) == UNKNOWN ? VALUE_NULL : VALUE_NUMBER, .number = (x) })
#define TEXT(x) ((Value){ .type = VALUE_TEXT, .bytes = (x) })
/* Text that is only ever shown, and so is stored with its secrets masked. */
#define PROSE(x) ((Value){ .type = VALUE_PROSE, .bytes = (x) })
#define BLOB(x, length) ((Value){ .type = VALUE_BLOB, .number = (int64_t)(length), .bytes = (x) })

typedef struct {
    Ledger *ledger;
    sqlite3_stmt *statement;
    int column;
} Rows;

/* What the values point to must outlive the rows. */
Rows rows_query(Ledger *ledger, const char *sql, const Value *values);
void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)
bool rows_next(Rows *rows);

/* Each takes the next column. */
int64_t take_number(Rows *rows);
int take_int(Rows *rows);          /* NULL is UNKNOWN */
const char *take_text(Rows *rows); /* lent until the next row; "" for NULL */
char *take_copy(Rows *rows);       /* NULL for NULL */
unsigned take_name(Rows *rows, const char *const *names, size_t count);
/* Takes two: a size, and what `compressed` gave. */
GString *take_compressed(Rows *rows);
GString *compressed(Ledger *ledger, const char *bytes, size_t size);
#define TAKE_ENUM(rows, names) take_name(rows, names, G_N_ELEMENTS(names))

/* The first column of the first row, or 0. For an INSERT, the new row's id, or 0 if none is. */
int64_t execute(Ledger *ledger, const char *sql, const Value *values);
/* The first column of every row. */
GPtrArray *take_all(Rows rows);

#define VALUES(...) ((const Value[]){ __VA_ARGS__, { .type = VALUE_END } })
#define QUERY(ledger, sql, ...) rows_query(ledger, sql, VALUES(__VA_ARGS__))
#define EXECUTE(ledger, sql, ...) execute(ledger, sql, VALUES(__VA_ARGS__))

void tests_store(Ledger *ledger, int64_t run, const TestList *list);
void runs_load(Ledger *ledger, int goal, Iteration *iteration, Detail detail);
Decision *decision_load(Ledger *ledger, int goal, int n);
void verdicts_load(Ledger *ledger, int goal, Iteration *iteration);
void upstream_load(Ledger *ledger, int goal, Iteration *iteration);
void citations_load(Ledger *ledger, int64_t verdict, const char *criterion, Citations *citations);
/* Its git folder below the common one, which stays the same when the repository moves. */
const char *work_tree_key(const Place *place);
