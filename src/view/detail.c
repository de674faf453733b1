/* What the browser shows below the table. */
#include "internal.h"

#include "goalctl/base/text.h"

#define MAX_PATCH_SHOWN (8 * MIB)

static void add_diff(Page *page, Store *store, const ObjectId *from, const ObjectId *to)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) omitted = strings_new();
    g_autoptr(GString) patch = diff_patch(store, from, to, NULL, omitted, &problem);
    g_autofree char *shown = patch ? text_abridge(patch->str, MAX_PATCH_SHOWN) : NULL;
    if (shown)
        view_patch(page, shown);
    else
        page_line(page, STYLE_BAD, "%s", problem->message);
    EACH (const char, path, omitted)
        page_line(page, STYLE_NOTABLE, "%s changed, and the snapshots do not hold its content",
                  path);
}

static void add_reply(Page *page, const JudgeCall *call)
{
    if (call->error)
        page_field(page, "no verdict", STYLE_BAD, call->error);
    page_line(page, STYLE_PLAIN, "  ");
    if (judge_call_is_unanswered(call))
        page_prose(page, STYLE_NOTABLE, "The judge " UNANSWERED ".");
    else
        page_prose(page, STYLE_PLAIN, call->reply ? call->reply : "(no reply is stored)");
}

static void add_calls(Page *page, Ledger *ledger, const Goal *goal, const Iteration *iteration,
                      Aspect aspect)
{
    g_autoptr(GPtrArray) calls = ledger_judge_calls(ledger, goal->id, iteration->n);
    if (aspect == ASPECT_VERDICT)
        view_decision(page, iteration);
    for (guint i = 0; i < calls->len; i++) {
        const JudgeCall *call = calls->pdata[i];
        g_autofree char *title = judge_call_title(calls, i);
        if (aspect == ASPECT_PROMPT && !call->prompt)
            continue;
        if (page->lines->len)
            page_gap(page);
        if (aspect == ASPECT_VERDICT || calls->len > 1)
            page_line(page, STYLE_BOLD, "%s", title);
        if (aspect == ASPECT_PROMPT)
            page_block(page, "", call->prompt);
        else
            add_reply(page, call);
    }
}

void view_aspect(Page *page, Ledger *ledger, Store *store, const Goal *goal, int n, Aspect aspect)
{
    g_autoptr(Iteration) iteration = ledger_iteration(ledger, goal->id, n, DETAIL_FULL);
    g_autoptr(Iteration) previous =
        aspect == ASPECT_DIFF ? ledger_iteration(ledger, goal->id, n - 1, DETAIL_BRIEF) : NULL;
    if (!iteration)
        return;
    if (aspect == ASPECT_SUMMARY)
        view_iteration(page, ledger, goal, iteration);
    else if (aspect == ASPECT_OUTPUT)
        view_output(page, goal, iteration);
    else if (aspect == ASPECT_REPORT)
        page_block(page, "", iteration->report ? iteration->report : "");
    else if (aspect == ASPECT_VERDICT || aspect == ASPECT_PROMPT)
        add_calls(page, ledger, goal, iteration, aspect);
    else if (!goal->is_collected)
        add_diff(page, store, previous ? &previous->tree : &iteration->base, &iteration->tree);
    if (!page->lines->len)
        page_line(page, STYLE_DIM,
                  goal->is_collected ? "There is none, or `goalctl gc` has freed it."
                                     : "This iteration has none.");
}
