#include "internal.h"

#include <zlib.h>

#define MAX_STORED_SIZE (64 * MIB) /* far above what is ever written */

GString *compressed(Ledger *ledger, const char *bytes, size_t size)
{
    uLongf length = compressBound(size);
    GString *data = g_string_sized_new(length);
    if (compress2((Bytef *)data->str, &length, (const Bytef *)bytes, size, Z_BEST_SPEED) != Z_OK)
        ledger_fail(ledger, "a text could not be compressed");
    return g_string_set_size(data, length);
}

GString *take_compressed(Rows *rows)
{
    uLongf size = (uLongf)take_number(rows);
    size = MIN(size, MAX_STORED_SIZE);
    const Bytef *data = sqlite3_column_blob(rows->statement, rows->column);
    uLong length = (uLong)sqlite3_column_bytes(rows->statement, rows->column++);
    GString *bytes = g_string_sized_new(size);
    if (uncompress((Bytef *)bytes->str, &size, data, length) != Z_OK) {
        ledger_fail(rows->ledger, "a run's output or a hidden test is damaged");
        size = 0;
    }
    return g_string_set_size(bytes, size);
}
