/* `goalctl plan --read`: what a goal would take from a plan. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/text.h"
#include "goalctl/plan.h"

#include <unistd.h>

#define MAX_ID_COLUMN 12

static Plan *read_plan(const Call *call, GPtrArray *warnings, GError **error)
{
    const char *path = call->values[OPT_READ];
    if (g_str_equal(path, "-")) {
        g_autoptr(GString) input = fd_read(STDIN_FILENO, MAX_PLAN_SIZE, error);
        return input ? plan_parse(input->str, input->len, "stdin", call->only, warnings, error)
                     : NULL;
    }
    g_autofree char *dir = path_resolve(call->dir);
    g_autofree char *found =
        call->values[OPT_DIR] || *path == '~' ? path_as_typed(path, dir) : g_strdup(path);
    return plan_read(found, call->only, warnings, error);
}

static cJSON *plan_json(const Plan *plan)
{
    cJSON *list = cJSON_CreateArray();
    EACH (const Criterion, criterion, plan->criteria->all) {
        cJSON *object = json_append_object(list);
        json_add_text(object, "id", criterion->id);
        json_add_text(object, "text", criterion->text);
    }
    return json_wrap("criteria", list);
}

static void show_plan(Page *page, const Plan *plan)
{
    int column = 0;
    EACH (const Criterion, criterion, plan->criteria->all)
        if (text_width(criterion->id) <= MAX_ID_COLUMN)
            column = MAX(column, text_width(criterion->id));
    guint count = plan->criteria->all->len;
    page_line(page, STYLE_BOLD, "%s", plan->title);
    page_add(page, STYLE_DIM, " (%u %s)", count, count == 1 ? "criterion" : "criteria");
    page_gap(page);
    EACH (const Criterion, criterion, plan->criteria->all) {
        int width = text_width(criterion->id);
        page_line(page, STYLE_ACCENT, "%s", criterion->id);
        if (width > column)
            page_line(page, STYLE_PLAIN, "%*s", column + 2, "");
        else
            page_add(page, STYLE_PLAIN, "%*s", column + 2 - width, "");
        page_prose(page, STYLE_PLAIN, criterion->text);
    }
    if (plan->out_of_scope->len) {
        page_gap(page);
        page_line(page, STYLE_BOLD, "Out of scope");
    }
    EACH (const char, item, plan->out_of_scope) {
        page_line(page, STYLE_PLAIN, "- ");
        page_prose(page, STYLE_PLAIN, item);
    }
}

bool run_plan(Call *call, GError **error)
{
    if (!call->values[OPT_READ])
        return run_draft(call, error);
    if (call->values[OPT_OUTPUT_FILE])
        return misuse(error, "`plan --read` writes no file; leave out --output");
    if (call->arguments->len)
        return misuse(
            error,
            "`plan --read` did not expect '%s'; quote a glob, so that the shell leaves it alone",
            call_argument(call, 0));
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(Plan) plan = read_plan(call, warnings, error);
    if (!plan)
        return false;
    warn_all(warnings);
    if (call->values[OPT_JSON]) {
        print_json(plan_json(plan));
        return true;
    }
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    show_plan(page, plan);
    print_page(call, page);
    return true;
}
