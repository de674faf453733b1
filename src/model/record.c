#include "goalctl/model/record.h"

static void numbered_run_free(void *data)
{
    NumberedRun *numbered = data;
    run_free(numbered->run);
    g_free(numbered);
}

GPtrArray *numbered_runs_new(void)
{
    return g_ptr_array_new_with_free_func(numbered_run_free);
}

void numbered_runs_add(GPtrArray *runs, const Run *run, guint number)
{
    NumberedRun *numbered = g_new(NumberedRun, 1);
    *numbered = (NumberedRun){ run_copy(run), number };
    g_ptr_array_add(runs, numbered);
}

static void document_free(void *data)
{
    Document *document = data;
    g_free(document->path);
    g_free(document->text);
    g_free(document);
}

GPtrArray *documents_new(void)
{
    return g_ptr_array_new_with_free_func(document_free);
}

void documents_add(GPtrArray *documents, const char *path, char *text)
{
    Document *document = g_new(Document, 1);
    document->path = g_strdup(path);
    document->text = text;
    g_ptr_array_add(documents, document);
}

void claim_record_free(ClaimRecord *record)
{
    if (!record)
        return;
    goal_unref(record->goal);
    iteration_free(record->iteration);
    g_clear_pointer(&record->additions, g_ptr_array_unref);
    g_clear_pointer(&record->documents, g_ptr_array_unref);
    g_clear_pointer(&record->commands, g_ptr_array_unref);
    g_clear_pointer(&record->changes, g_ptr_array_unref);
    g_clear_pointer(&record->runs, g_ptr_array_unref);
    plan_free(record->plan);
    verdict_free(record->earlier);
    g_free(record);
}
