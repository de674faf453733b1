/* The user's say in a goal's criteria: --plan, --only and --drop. */
#include "goalctl/goal/start.h"

#include "goalctl/base/text.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/plan.h"

#include <string.h>

#define MAX_NAMED 8

static void keep_files_within(GPtrArray *files, const char *root)
{
    for (guint i = files->len; i--;) {
        g_autofree char *path = path_resolve(files->pdata[i]);
        g_ptr_array_remove_index(files, i);
        if (path_is_within(path, root) && path[strlen(root)])
            g_ptr_array_insert(files, (int)i, g_strdup(path + strlen(root) + 1));
    }
}

static Plan *read_plan(const Settings *settings, const StartOptions *options, GPtrArray *warnings,
                       GError **error)
{
    g_autofree char *path = path_as_typed(settings->plan, options->dir);
    if (!g_str_equal(settings->plan, "-"))
        return plan_read(path, settings->only, warnings, error);
    if (options->plan_text)
        return plan_parse(options->plan_text, strlen(options->plan_text), "the plan on stdin",
                          settings->only, warnings, error);
    misuse(error, "`--plan -` reads stdin, which only a terminal's command has; name a file");
    return NULL;
}

bool goal_read_plan(Goal *goal, const StartOptions *options, GPtrArray *warnings, GError **error)
{
    const Settings *settings = &goal->spec.settings;
    if (!json_get(options->flags, "plan"))
        return !json_get(options->flags, "only") ||
               misuse(error, "--only picks criteria from a plan, so it needs --plan");
    if (!settings->plan)
        return misuse(error, "--plan needs a file, a folder, or - for stdin");
    if (!(goal->plan = read_plan(settings, options, warnings, error)))
        return false;
    keep_files_within(goal->plan->files, goal->spec.root);
    return true;
}

bool drops_check(const GPtrArray *ids, const Criteria *criteria, GError **error)
{
    EACH (const char, id, ids) {
        if (criteria && criteria_find(criteria, id))
            continue;
        if (!criteria || !criteria->all->len)
            return failure(error, "there is no criterion to drop: with no --plan, a goal gets "
                                  "its criteria from its first verdict");
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        EACH (const Criterion, criterion, criteria->all)
            g_ptr_array_add(known, criterion->id);
        g_autofree char *names = strings_summary(known, MAX_NAMED);
        return failure(error, "'%s' is no criterion; --drop takes one of %s", id, names);
    }
    return true;
}

void drops_record(Ledger *ledger, const Goal *goal, int n, const char *why)
{
    EACH (const char, id, goal->spec.settings.drop)
        ledger_drop_criterion(ledger, goal->id, id, n, why);
}
