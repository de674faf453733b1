
#include "goalctl/model/addition.h"
#include "internal.h"

static void write_out(const Goal *goal, const GPtrArray *additions)
{
    g_autoptr(GString) text = g_string_new("# What the user added to the goal, oldest first\n");
    EACH (const Addition, addition, additions) {
        if (*addition->text)
            g_string_append_printf(text, "\n## %s\n%s\n",
                                   addition->kind == ADDITION_AMENDMENT ? "Amendment" : "Message",
                                   addition->text);
    }
    g_autofree char *path = goal_file(goal, ADDITIONS_FILE);
    if (mailbox_prepare(goal, NULL))
        mailbox_write(path, text->str, NULL); /* only for when they are too long to inject */
}

void notice_attach_additions(Workspace *workspace, Notice *notice)
{
    if (notice->kind != NOTICE_BRIEFING && notice->kind != NOTICE_CONTINUE)
        return;
    g_autoptr(GPtrArray) additions =
        ledger_additions(workspace->ledger, notice->goal->id, G_MAXINT);
    if (!additions->len)
        return;
    write_out(notice->goal, additions);
    notice->additions = g_steal_pointer(&additions);
}
