#include "goalctl/model/record.h"

void dossier_free(Dossier *dossier)
{
    if (!dossier)
        return;
    goal_unref(dossier->goal);
    g_free(dossier->objective);
    iteration_free(dossier->iteration);
    g_clear_pointer(&dossier->messages, g_ptr_array_unref);
    g_clear_pointer(&dossier->changes, g_ptr_array_unref);
    g_clear_pointer(&dossier->runs, g_ptr_array_unref);
    verdict_free(dossier->earlier);
    g_free(dossier);
}
