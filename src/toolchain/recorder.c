/* A reporter is a small plugin that a runner loads because of a variable, so that the user's
 * command stays as it is. All are written into one folder for each run. A reporter finds that by
 * its own path, and appends JSON objects to the file `results` there, a whole line at a write:
 *
 *   {"runner": NAME, "begin": true}
 *   {"runner": NAME, "id": ID, "file": ABSOLUTE PATH, "outcome": "passed|failed|skipped"}
 *       with "doctest": true, or "unloaded": true for a file that stands for its tests
 *   {"runner": NAME, "end": true, "stopped": WHY, if it did not reach every test}
 *
 * NAME is a Runner's. When its runner begins, a reporter sets NESTED_VARIABLE for the tests, and it
 * does nothing if it finds that set: a suite that a test starts is no part of the record.
 *
 * If the folder has a file `only`, that lists the absolute paths of the test files that are wanted,
 * one a line. A reporter that can leaves the others out, and lets a run with none of them pass. */
#include "internal.h"

#include <stdio.h>

#define NESTED_VARIABLE "GOALCTL_NESTED" /* no check inherits it from goalctl */

struct Recorder {
    TempFolder *folder;
    char *root;
    GPtrArray *variables;
};

static bool write_in(const Recorder *recorder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(recorder->folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static bool write_files(const Recorder *recorder, const GPtrArray *only)
{
    bool ok = write_in(recorder, "results", "");
    EACH_TOOLCHAIN (toolchain)
        for (const char *const *name = toolchain->reporters; ok && name && *name; name++) {
            g_autofree char *source = g_strconcat("src/toolchain/reporters/", *name, NULL);
            ok = write_in(recorder, *name, embedded_file(source));
        }
    if (!only)
        return ok;
    g_autoptr(GString) lines = g_string_new(NULL);
    EACH (const char, path, only)
        g_string_append_printf(lines, "%s/%s\n", recorder->root, path);
    return ok && write_in(recorder, "only", lines->str);
}

/* "PYTHONPATH ?= src" takes effect only if the variable is not set, so then it must stay unset. */
void drop_variables_with_default(GPtrArray *variables, const char *scripts)
{
    for (guint i = variables->len; i-- > 0;) {
        g_autofree char *name = g_strndup(variables->pdata[i], strcspn(variables->pdata[i], "="));
        g_autofree char *gives_default = g_strdup_printf(
            "\\b%s[ \\t]*\\?=[ \\t]*\\S|\\$\\{%s:?[-=][^}]|\\{env:%s:[^}]", name, name, name);
        if (!g_getenv(name) && strstr(scripts, name) && pattern_matches(gives_default, scripts))
            g_ptr_array_remove_index(variables, i);
    }
}

void append_scripts(GString *scripts, const char *dir, int depth)
{
    g_autoptr(GDir) folder = g_dir_open(dir, 0, NULL);
    for (const char *name; folder && scripts->len < 4 * MIB && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(dir, name, NULL);
        if (pattern_matches("\\A(?:(?:GNU)?[Mm]akefile|package\\.json|tox\\.ini)|\\.(?:mk|sh)\\z",
                            name)) {
            g_autoptr(GString) text = file_read(path, MIB, NULL);
            g_string_append_printf(scripts, "\n%s", text ? text->str : "");
        } else if (depth && *name != '.' && !g_str_equal(name, "node_modules")) {
            append_scripts(scripts, path, depth - 1);
        }
    }
}

Recorder *recorder_new(const char *parent, const char *root, const Run *run)
{
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){ temp_folder_new(parent, NULL), g_strdup(root), strings_new() };
    if (!recorder->folder || !write_files(recorder, run->only))
        g_clear_pointer(&recorder->folder, temp_folder_free);
    g_autoptr(GString) scripts = g_string_new(run->command);
    if (!command_is_one_runner(run->command))
        append_scripts(scripts, root, 2);
    EACH_TOOLCHAIN (toolchain)
        if (recorder->folder && toolchain->add_reporter_variables &&
            !(toolchain->would_disturb && toolchain->would_disturb(scripts->str)))
            toolchain->add_reporter_variables(recorder->variables, recorder->folder);
    drop_variables_with_default(recorder->variables, scripts->str);
    return recorder;
}

const GPtrArray *recorder_variables(const Recorder *recorder)
{
    return recorder->variables;
}

static void add_test(TestList *list, const cJSON *line, const char *root)
{
    const char *id = json_text(line, "id"), *file = json_text(line, "file");
    int outcome = ENUM_FROM_NAME(test_outcome_names, json_text(line, "outcome"));
    bool is_inside = file && path_is_within(file, root) && file[strlen(root)];
    if (id && outcome > 0)
        test_list_add(list,
                      (Test){ id, is_inside ? file + strlen(root) + 1 : NULL, (TestOutcome)outcome,
                              cJSON_IsTrue(json_get(line, "unloaded"))  ? TEST_UNLOADED
                              : cJSON_IsTrue(json_get(line, "doctest")) ? TEST_DOCTEST
                                                                        : TEST_PLAIN });
}

void recorder_read(const Recorder *recorder, Transcript *transcript)
{
    enum { MAX_LINE = 16 * KIB };
    const AllToolchains *all = all_toolchains();
    g_autofree char *path =
        recorder->folder ? g_build_filename(recorder->folder, "results", NULL) : NULL;
    FILE *results = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!results)
        return;
    int unended[MAX_RUNNERS] = { 0 };
    for (char text[MAX_LINE]; fgets(text, sizeof text, results);) {
        g_autoptr(cJSON) line = cJSON_Parse(text);
        for (size_t i = 0; i < all->runner_count; i++) {
            if (g_strcmp0(json_text(line, "runner"), all->runners[i]->name) != 0)
                continue;
            TestList *list = transcript_reported(transcript, i);
            add_test(list, line, recorder->root);
            unended[i] += !!json_get(line, "begin") - !!json_get(line, "end");
            if (!list->stopped && json_text(line, "stopped"))
                list->stopped = text_summary(json_text(line, "stopped"), 200);
        }
    }
    (void)fclose(results);
    for (size_t i = 0; i < all->runner_count; i++) {
        TestList *list = unended[i] > 0 ? transcript_reported(transcript, i) : NULL;
        if (list && !list->stopped)
            list->stopped = g_strdup_printf("%s died before its end", all->runners[i]->name);
    }
}

void recorder_free(Recorder *recorder)
{
    g_clear_pointer(&recorder->folder, temp_folder_free);
    g_free(recorder->root);
    g_ptr_array_unref(recorder->variables);
    g_free(recorder);
}
