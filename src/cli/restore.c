#include "internal.h"

#include "goalctl/base/text.h"

#define MAX_NAMED 10

/* Only the paths that were restored are to be undone, and from wherever the user now is. */
static char *undo_command(const Call *call, const Goal *goal, int undo)
{
    GString *command = g_string_new(NULL);
    g_autofree char *dir = call->values[OPT_DIR] ? text_shell_word(call->dir) : NULL;
    g_string_printf(command, "goalctl restore %s%s%sg%d:%d%s", dir ? "--dir " : "", dir ? dir : "",
                    dir ? " " : "", goal->id, undo, call->paths->len ? " --" : "");
    EACH (const char, path, call->paths) {
        g_autofree char *word = text_shell_word(path);
        g_string_append_printf(command, " %s", word);
    }
    return g_string_free(command, false);
}

static void print_restoration(const Call *call, const Restoration *result, const char *name,
                              const char *undo)
{
    static const char *const verbs[N_CHANGE_KINDS] = {
        [CHANGE_ADDED] = "create", [CHANGE_MODIFIED] = "rewrite", [CHANGE_DELETED] = "delete"
    };
    EACH (const Change, change, result->changes) {
        g_autofree char *path = text_line(change->path);
        say("  %-8s %s", verbs[change->kind], path);
    }
    EACH (const Skip, skip, result->left) {
        g_autofree char *path = text_line(skip->path);
        say("  %-8s %s (%s)", "leave", path, skip->why);
    }
    g_autofree char *ignored = strings_summary(result->ignored, MAX_NAMED);
    if (*ignored)
        say("  %-8s %s (ignored by git)", "leave", ignored);
    g_autofree char *files = text_count(result->changes->len, "file");
    if (undo)
        say("Restored %s to %s. To undo it:\n\n    %s", files, name, undo);
    else if (result->changes->len)
        say("That would restore %s to %s. Nothing was changed.", files, name);
    else
        say("There is nothing to restore: no %sfile%s differs from %s.",
            result->left->len || *ignored ? "other " : "",
            call->paths->len ? " that those paths match" : "", name);
}

bool run_restore(Call *call, GError **error)
{
    if (!call_argument(call, 0))
        return misuse(error,
                      "`restore` needs an iteration, such as g1:3; `goalctl history` lists them");
    int n;
    g_autoptr(Pathspec) only = NULL;
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = goal_find_iteration(workspace, call_argument(call, 0), NULL, &n, error);
    if (!goal || !call_pathspec(call, workspace->place, &only, error))
        return false;
    g_auto(Restoration) result = { 0 };
    bool ok = goal_restore(workspace, goal, n, only, call->values[OPT_DRY_RUN], &result, error);
    g_autofree char *undo = result.undo == UNKNOWN ? NULL : undo_command(call, goal, result.undo),
                    *name = g_strdup_printf("g%d:%d", goal->id, n);
    if (!ok && undo)
        g_prefix_error(error, "the restore stopped midway, and `%s` undoes it: ", undo);
    else if (!ok)
        g_prefix_error(error, "nothing was restored: ");
    else if (!call->values[OPT_JSON])
        print_restoration(call, &result, name, undo);
    if (ok && call->values[OPT_JSON]) {
        cJSON *object = json_wrap("changes", changes_json(result.changes));
        cJSON_AddItemToObject(object, "left", skips_json(result.left));
        cJSON *ignored = cJSON_AddArrayToObject(object, "ignored");
        EACH (const char, path, result.ignored)
            json_add_text(ignored, NULL, path);
        json_add_text(object, "undo", undo);
        print_json(object);
    }
    return ok;
}
