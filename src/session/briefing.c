/* What the agent is reminded of in every message. A message may have room for only a part, so each
 * is also written out. That may fail, which must not keep the message from going. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/ledger/decisions.h"
#include "goalctl/model/addition.h"

#include <string.h>

static void write_out(const Goal *goal, const char *name, const char *text)
{
    g_autofree char *path = goal_file(goal, name);
    if (mailbox_prepare(goal, NULL))
        mailbox_write(path, text, NULL);
}

static void attach_additions(Ledger *ledger, Notice *notice)
{
    g_autoptr(GPtrArray) additions = ledger_additions(ledger, notice->goal->id, G_MAXINT);
    if (!additions->len)
        return;
    g_autoptr(GString) text = g_string_new("# What the user added to the goal, oldest first\n");
    EACH (const Addition, addition, additions) {
        if (*addition->text)
            g_string_append_printf(text, "\n## %s\n%s\n",
                                   addition->kind == ADDITION_AMENDMENT ? "Amendment" : "Message",
                                   addition->text);
    }
    write_out(notice->goal, ADDITIONS_FILE, text->str);
    notice->additions = g_steal_pointer(&additions);
}

static bool is_item_on_dropped(const char *line, const Criteria *criteria)
{
    if (!criteria || !g_str_has_prefix(line, "- ") || !g_str_has_suffix(line, ")"))
        return false;
    for (const char *at = line; (at = strstr(at, " (")); at++) {
        g_autofree char *id = g_strndup(at + 2, strlen(at + 2) - 1);
        const Criterion *criterion = criteria_find(criteria, id);
        if (criterion)
            return criterion_is_dropped(criterion);
    }
    return false;
}

/* Feedback may be a list of gaps, as "- missing: TEXT (ID)", some of which the user has dropped
 * since. */
static char *less_dropped(const char *feedback, const Criteria *criteria)
{
    g_auto(GStrv) lines = g_strsplit(feedback, "\n", -1);
    g_autoptr(GString) out = g_string_new(NULL);
    bool is_left_out = false;
    for (char **line = lines; *line; line++) {
        is_left_out = is_item_on_dropped(*line, criteria) || (is_left_out && **line == ' ');
        if (!is_left_out)
            g_string_append_printf(out, "%s%s", line > lines ? "\n" : "", *line);
    }
    return g_strdup(out->str);
}

/* Every gap that it found is one that the user has since dropped. */
static bool is_moot(const Verdict *verdict, const Criteria *criteria)
{
    bool has_gap = false;
    EACH (const Requirement, requirement, verdict->requirements) {
        const Criterion *criterion =
            requirement->id ? criteria_find(criteria, requirement->id) : NULL;
        if (grade_is_gap(requirement->grade) && !(criterion && criterion_is_dropped(criterion)))
            return false;
        has_gap |= grade_is_gap(requirement->grade);
    }
    return has_gap;
}

static void attach_feedback(Ledger *ledger, Notice *notice)
{
    const char *latest = notice->goal->feedback;
    if (!latest)
        return;
    g_autofree char *open = ledger_open_feedback(ledger, notice->goal->id);
    g_autoptr(Verdict) last =
        notice->criteria ? ledger_verdict_before(ledger, notice->goal->id, G_MAXINT) : NULL;
    const char *moot = last && is_moot(last, notice->criteria) ? last->feedback : NULL;
    if (g_strcmp0(latest, moot) != 0)
        notice->feedback = less_dropped(latest, notice->criteria);
    if (open && !strstr(latest, open) && g_strcmp0(open, moot) != 0)
        notice->open_feedback = less_dropped(open, notice->criteria);
    g_autofree char *text =
        g_strjoin("\n\n# The judge's earlier feedback, which still stands\n",
                  notice->feedback ? notice->feedback : "", notice->open_feedback, NULL);
    write_out(notice->goal, FEEDBACK_FILE, text);
}

/* Its later lines are indented, so that none can pass for an item or a heading. */
static void add_indented(GString *out, const char *opening, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *joined = g_strjoinv("\n    ", lines);
    g_string_append_printf(out, "%s%s\n", opening, joined);
}

static void add_criterion(GString *out, const Criterion *criterion)
{
    g_autofree char *id = text_shell_word(criterion->id);
    bool is_dropped = criterion_is_dropped(criterion), is_open = criterion_is_open(criterion);
    g_string_append_printf(out, "- %s (%s%s)", id,
                           criterion->is_graded ? grade_names[criterion->grade] : "open",
                           is_dropped ? " by the user, and no longer asked for"
                           : is_open && criterion->is_reported ? "; you call it done"
                                                               : "");
    add_indented(out, ": ", criterion->text);
    if (is_open && criterion->why && *criterion->why)
        add_indented(out, "  The judge: ", criterion->why);
}

static char *list_text(const Criteria *criteria, const Plan *plan)
{
    g_autoptr(GString) out = g_string_new(
        "# Criteria\n\nOnly the judge grades them, and only the user drops one. Editing this file changes nothing.\n\n");
    EACH (const Criterion, criterion, criteria->all)
        add_criterion(out, criterion);
    if (!plan)
        return text_printable(out->str);
    g_string_append(out, plan->out_of_scope->len ? "\n# Out of scope\n\n" : "");
    EACH (const char, item, plan->out_of_scope)
        add_indented(out, "- ", item);
    add_indented(
        out,
        "\n# The plan, as it was when the goal began\n\nWhere it has more criteria, the list above holds.\n\n    ",
        plan->text);
    return text_printable(out->str);
}

static void attach_criteria(Ledger *ledger, Notice *notice)
{
    g_autoptr(Criteria) criteria = ledger_criteria(ledger, notice->goal->id, G_MAXINT);
    if (!criteria->all->len)
        return;
    g_autoptr(GPtrArray) ids = mailbox_reported(notice->goal); /* in the turn that is under way */
    EACH (const char, id, ids) {
        Criterion *criterion = criteria_find(criteria, id);
        if (criterion)
            criterion->is_reported = true;
    }
    g_autoptr(Plan) plan = ledger_plan(ledger, notice->goal->id);
    g_autofree char *text = list_text(criteria, plan);
    write_out(notice->goal, CRITERIA_FILE, text);
    notice->criteria = g_steal_pointer(&criteria);
    notice->has_plan = plan;
}

void notice_complete(Workspace *workspace, Notice *notice)
{
    if (!notice_instructs(notice))
        return;
    attach_additions(workspace->ledger, notice);
    attach_criteria(workspace->ledger, notice);
    attach_feedback(workspace->ledger, notice);
}
