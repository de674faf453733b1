/* A run's tests are one compressed text, since they are only ever read whole. It has a line for
 * each: a digit for its outcome, one for its kind, its file, a tab and its id. */
#include "internal.h"

#include <string.h>

void tests_store(Ledger *ledger, int64_t run, const TestList *list)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    EACH_TEST (test, list)
        g_string_append_printf(lines, "%d%d%s\t%s\n", test->outcome, test->kind,
                               test->file ? test->file : "", test->id);
    g_autoptr(GString) data = compressed(ledger, lines->str, lines->len);
    EXECUTE(ledger, "INSERT INTO tests VALUES (?, ?, ?, ?, ?)", NUMBER(run),
            NUMBER(list->is_reported), NUMBER(list->is_coarse), NUMBER(lines->len),
            BLOB(data->str, data->len));
}

TestList *ledger_run_tests(Ledger *ledger, int64_t run)
{
    g_auto(Rows) row =
        QUERY(ledger, "SELECT reported, coarse, size, data FROM tests WHERE run = ?", NUMBER(run));
    if (!rows_next(&row))
        return NULL;
    TestList *list = test_list_new();
    list->is_reported = take_int(&row);
    list->is_coarse = take_int(&row);
    g_autoptr(GString) lines = take_compressed(&row);
    for (char *line = lines->str, *tab, *end;
         (tab = strchr(line, '\t')) && tab >= line + 2 && (end = strchr(tab, '\n'));
         line = end + 1) {
        *tab = *end = 0;
        test_list_add(list, (Test){ tab + 1, line[2] ? line + 2 : NULL, (TestOutcome)(line[0] & 3),
                                    (TestKind)(line[1] & 3) });
    }
    return list;
}
