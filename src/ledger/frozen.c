/* What is frozen with a goal's baseline, besides its snapshot. */
#include "internal.h"

#include "goalctl/model/subject.h"

void ledger_add_dependencies(Ledger *ledger, int goal, GBytes *state)
{
    if (state && g_bytes_get_size(state))
        EXECUTE(ledger, "INSERT INTO dependencies VALUES (?, ?)", NUMBER(goal),
                BLOB(g_bytes_get_data(state, NULL), g_bytes_get_size(state)));
}

GBytes *ledger_dependencies(Ledger *ledger, int goal)
{
    g_auto(Rows) row = QUERY(ledger, "SELECT state FROM dependencies WHERE goal = ?", NUMBER(goal));
    if (!rows_next(&row))
        return NULL;
    const void *state = sqlite3_column_blob(row.statement, 0);
    return g_bytes_new(state, (size_t)sqlite3_column_bytes(row.statement, 0));
}

void ledger_set_hidden_files(Ledger *ledger, int goal, const GPtrArray *files)
{
    EXECUTE(ledger, "DELETE FROM hidden_file WHERE goal = ?", NUMBER(goal));
    EACH (const HiddenFile, file, files) {
        const GString *bytes = file->content.bytes;
        g_autoptr(GString) data = compressed(ledger, bytes->str, bytes->len);
        EXECUTE(ledger, "INSERT INTO hidden_file VALUES (?, ?, ?, ?, ?)", NUMBER(goal),
                TEXT(file->path), NUMBER(file->content.kind == FILE_EXECUTABLE), NUMBER(bytes->len),
                BLOB(data->str, data->len));
    }
}

GPtrArray *ledger_hidden_files(Ledger *ledger, int goal)
{
    GPtrArray *files = hidden_files_new();
    g_auto(Rows) rows =
        QUERY(ledger, "SELECT path, executable, size, data FROM hidden_file WHERE goal = ?",
              NUMBER(goal));
    while (rows_next(&rows)) {
        const char *path = take_text(&rows);
        bool is_executable = take_int(&rows);
        hidden_files_add(files, path, is_executable, take_compressed(&rows));
    }
    return files;
}
