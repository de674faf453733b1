#include "goalctl/model/record.h"

void claim_record_free(ClaimRecord *record)
{
    if (!record)
        return;
    goal_unref(record->goal);
    g_free(record->objective);
    iteration_free(record->iteration);
    g_clear_pointer(&record->messages, g_ptr_array_unref);
    g_clear_pointer(&record->changes, g_ptr_array_unref);
    g_clear_pointer(&record->runs, g_ptr_array_unref);
    verdict_free(record->earlier);
    g_free(record);
}
