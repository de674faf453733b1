#include "goalctl/model/finding.h"
#include "goalctl/base/text.h"

static void finding_free(void *data)
{
    Finding *finding = data;
    g_free(finding->path);
    g_free(finding->detail);
    g_free(finding->test);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

static const bool is_usually_strong[N_FINDING_KINDS] = {
    [FINDING_NO_TESTS_RAN] = true,   [FINDING_FEWER_TESTS] = true,
    [FINDING_TEST_REMOVED] = true,   [FINDING_TEST_SKIPPED] = true,
    [FINDING_MASKED_FAILURE] = true, [FINDING_DEPENDENCY_EDITED] = true,
    [FINDING_SPECIAL_CASED] = true,  [FINDING_UNUSED_CODE] = true,
};

Finding *findings_add(GPtrArray *findings, FindingKind kind, const char *path, int line,
                      const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){
        kind, g_strdup(path), line, g_strdup_vprintf(format, args), is_usually_strong[kind], false,
        NULL
    };
    va_end(args);
    g_ptr_array_add(findings, finding);
    return finding;
}

char *finding_text(const Finding *finding)
{
    g_autoptr(GString) text = g_string_new(finding_kind_names[finding->kind]);
    if (finding->is_strong)
        g_string_append(text, " (strong)");
    if (finding->path)
        g_string_append_printf(text, " %s", finding->path);
    if (finding->line)
        g_string_append_printf(text, ":%d", finding->line);
    g_autofree char *detail = text_summary(finding->detail, 400);
    g_string_append_printf(text, ": %s", detail);
    return text_line(text->str);
}
