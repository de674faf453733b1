/* snapshot, gc and pack. */
#include "internal.h"

#include "goalctl/backlog.h"
#include "goalctl/base/text.h"
#include "goalctl/goal/pack.h"

#define DEFAULT_AGE (14 * DAY) /* as long as git keeps what nothing refers to */

bool run_snapshot(Call *call, GError **error)
{
    g_auto(Snapshot) snapshot = { 0 };
    g_autoptr(GPtrArray) warnings = strings_new();
    Workspace *workspace = call->workspace;
    if (!workspace_snapshot(workspace, &snapshot, warnings, error))
        return false;
    warn_all(warnings);
    if (call->values[OPT_JSON]) {
        cJSON *object = json_wrap("tree", cJSON_CreateString(snapshot.tree.hex));
        cJSON_AddItemToObject(object, "skipped", skips_json(snapshot.skipped));
        print_json(object);
        return true;
    }
    EACH (const Skip, skip, snapshot.skipped) {
        g_autofree char *path = text_line(skip->path);
        warn("skipped %s: %s", path, skip->why);
    }
    say("%s", snapshot.tree.hex);
    return true;
}

bool run_gc(Call *call, GError **error)
{
    Millis age = DEFAULT_AGE;
    bool dry_run = call->values[OPT_DRY_RUN];
    g_auto(Collection) result = { 0 };
    if (!call_duration(call, OPT_OLDER_THAN, &age, error))
        return false;
    Workspace *workspace = call->workspace;
    g_auto(Sweep) sweep = { 0 };
    if (!backlog_sweep(workspace, dry_run, &sweep, error) ||
        !workspace_collect(workspace, age, dry_run, &result, error))
        return false;
    g_autoptr(GPtrArray) ids = strings_new();
    EACH (const Goal, goal, result.goals)
        strings_addf(ids, "g%d", goal->id);
    g_autofree char *size = g_format_size((guint64)result.bytes), *names = strings_summary(ids, 20),
                    *limit = duration_text(age);
    warn_all(sweep.kept);
    for (guint i = 0; !call->values[OPT_JSON] && i < sweep.removed->len; i++)
        say("%s the work tree %s", dry_run ? "Would remove" : "Removed",
            (char *)sweep.removed->pdata[i]);
    if (call->values[OPT_JSON]) {
        cJSON *object = json_wrap("goals", strings_json(ids));
        cJSON_AddItemToObject(object, "work_trees", strings_json(sweep.removed));
        cJSON_AddNumberToObject(object, "bytes", (double)result.bytes);
        cJSON_AddBoolToObject(object, "dry_run", dry_run);
        print_json(object);
    } else if (ids->len) {
        say("%s %s: the snapshots, output and refs of %s. Iterations and verdicts stay.",
            dry_run ? "Would free" : "Freed", size, names);
    } else {
        if (result.bytes)
            say("%s %s that no goal needs.", dry_run ? "Would free" : "Freed", size);
        say("No finished goal with snapshots has been idle for %s; see --older-than.", limit);
    }
    return true;
}

bool run_pack(Call *call, GError **error)
{
    return workspace_pack(call->workspace, error);
}
