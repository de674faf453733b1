#include "goalctl/model/subject.h"
#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"
#include "goalctl/model/run.h"

void earlier_runs_clear(EarlierRuns *earlier)
{
    g_clear_pointer(&earlier->recent, g_ptr_array_unref);
    g_clear_pointer(&earlier->baseline, g_ptr_array_unref);
    g_clear_pointer(&earlier->last_passes, g_ptr_array_unref);
    g_clear_pointer(&earlier->failures, g_ptr_array_unref);
    g_clear_pointer(&earlier->refused, g_ptr_array_unref);
    g_clear_pointer(&earlier->experiments, g_ptr_array_unref);
    g_clear_pointer(&earlier->own_baseline, g_ptr_array_unref);
}

static void hidden_file_free(void *data)
{
    HiddenFile *file = data;
    g_free(file->path);
    file_content_clear(&file->content);
    g_free(file);
}

GPtrArray *hidden_files_new(void)
{
    return g_ptr_array_new_with_free_func(hidden_file_free);
}

void hidden_files_add(GPtrArray *files, const char *path, bool is_executable, GString *bytes)
{
    HiddenFile *file = g_new(HiddenFile, 1);
    *file = (HiddenFile){ g_strdup(path), { is_executable ? FILE_EXECUTABLE : FILE_PLAIN, bytes } };
    g_ptr_array_add(files, file);
}

static void edited_test_free(void *data)
{
    EditedTest *test = data;
    g_free(test->path);
    g_free(test->name);
    g_free(test);
}

void edited_tests_add(GPtrArray *tests, const char *path, const char *name)
{
    EditedTest *test = g_new(EditedTest, 1);
    *test = (EditedTest){ g_strdup(path), g_strdup(name) };
    g_ptr_array_add(tests, test);
}

Evidence *evidence_new(void)
{
    Evidence *evidence = g_new(Evidence, 1);
    *evidence = (Evidence){
        .skipped = skips_new(),
        .changes = changes_new(),
        .runs = runs_new(),
        .findings = findings_new(),
        .fixed = strings_new(),
        .changed = strings_new(),
        .edited = g_ptr_array_new_with_free_func(edited_test_free),
        .disputed = strings_new(),
        .breaches = strings_new(),
        .moved = strings_new(),
    };
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    if (!evidence)
        return;
    g_ptr_array_unref(evidence->skipped);
    g_ptr_array_unref(evidence->changes);
    g_ptr_array_unref(evidence->runs);
    g_ptr_array_unref(evidence->findings);
    g_ptr_array_unref(evidence->fixed);
    g_ptr_array_unref(evidence->changed);
    g_ptr_array_unref(evidence->edited);
    g_ptr_array_unref(evidence->disputed);
    g_ptr_array_unref(evidence->breaches);
    g_ptr_array_unref(evidence->moved);
    g_free(evidence);
}
