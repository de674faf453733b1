/* Fills prompts/judge.md, giving each part a share of the budget. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define LEAST_BUDGET (24 * KIB)
#define UNLIMITED (G_MAXSIZE / 64)

static char *printable_or(const char *text, const char *fallback)
{
    return text_printable(text && text[strspn(text, " \t\r\n")] ? text : fallback);
}

static char *objective_of(const ClaimRecord *record)
{
    return text_printable(record->objective);
}

static char *messages_of(const ClaimRecord *record)
{
    g_autoptr(GString) out = g_string_new(NULL);
    EACH (const char, message, record->messages)
        g_string_append_printf(out, "<message>\n%s\n</message>\n", message);
    return printable_or(out->str, "None.");
}

static char *claim_of(const ClaimRecord *record)
{
    return printable_or(record->iteration->claim->text, "(empty)");
}

static char *last_message_of(const ClaimRecord *record)
{
    return printable_or(record->iteration->last_message, "(none)");
}

static char *report_of(const ClaimRecord *record)
{
    return printable_or(record->iteration->report, "(empty)");
}

typedef struct {
    const char *name;
    size_t weight;
    /* One of the two: a part that is cut as plain text, or one that cuts itself. */
    char *(*whole)(const ClaimRecord *record);
    char *(*within)(const ClaimRecord *record, size_t max);
} Part;

static const Part parts[] = {
    { "objective", 16, objective_of, NULL },
    { "messages", 4, messages_of, NULL },
    { "paths", 4, facts_of_paths, NULL },
    { "skipped", 1, facts_of_skipped, NULL },
    { "commits", 1, facts_of_commits, NULL },
    { "runs", 4, facts_of_runs, NULL },
    { "findings", 4, facts_of_findings, NULL },
    { "gaps", 2, facts_of_gaps, NULL },
    { "diff", 16, NULL, content_of_diff },
    { "output", 5, NULL, content_of_output },
    { "claim", 1, claim_of, NULL },
    { "last_message", 1, last_message_of, NULL },
    { "report", 3, report_of, NULL },
};
#define N_PARTS G_N_ELEMENTS(parts)

static void attachment_free(void *data)
{
    Attachment *attachment = data;
    g_free(attachment->path);
    g_free(attachment->text);
    g_free(attachment);
}

static char *cut_and_attach(Prompt *prompt, const ClaimRecord *record, const Part *part,
                            const char *whole, size_t max)
{
    g_autofree char *name = g_strdup_printf("judge/%s.txt", part->name);
    Attachment *attachment = g_new(Attachment, 1);
    *attachment = (Attachment){ goal_file(record->goal, name), g_strdup(whole) };
    g_ptr_array_add(prompt->attachments, attachment);

    g_autofree char *path = text_line(attachment->path + strlen(record->goal->spec.root) + 1);
    g_autofree char *notice =
        g_strdup_printf("[This part was cut to fit. All of it is in %s]", path);
    size_t room = max - MIN(max, strlen(notice) + 1);
    g_autofree char *body = part->within ? part->within(record, room) : g_strdup(whole);
    g_autofree char *fitted = text_abridge(body, room);
    return g_strconcat(g_strchomp(fitted), "\n", notice, NULL);
}

Prompt *prompt_build(const ClaimRecord *record)
{
    Prompt *prompt = g_new0(Prompt, 1);
    prompt->fence = g_uuid_string_random();
    prompt->attachments = g_ptr_array_new_with_free_func(attachment_free);
    g_autofree char *setting = facts_of_setting(record);

    /* Filled with empty parts first, to learn what the rest costs. */
    const char *pairs[2 * N_PARTS + 7] = {
        [2 * N_PARTS] = "fence",
        prompt->fence,
        "setting",
        setting,
        "claim_kind",
        claim_kind_names[record->iteration->claim->kind],
    };
    g_autoptr(GPtrArray) texts = strings_new();
    Share shares[N_PARTS];
    for (size_t i = 0; i < N_PARTS; i++) {
        char *whole = g_strchomp(parts[i].whole ? parts[i].whole(record)
                                                : parts[i].within(record, UNLIMITED));
        g_ptr_array_add(texts, whole);
        shares[i] = (Share){ .wanted = strlen(whole), .weight = parts[i].weight };
        pairs[2 * i] = parts[i].name;
        pairs[2 * i + 1] = "";
    }
    const char *template = embedded_file("prompts/judge.md");
    g_autofree char *frame = text_fill(template, pairs);
    size_t budget = MAX((size_t)record->goal->spec.settings.prompt_kib * KIB, LEAST_BUDGET);
    budget_divide(shares, N_PARTS, budget - MIN(budget, strlen(frame)));

    for (size_t i = 0; i < N_PARTS; i++) {
        if (shares[i].granted < shares[i].wanted) {
            g_autofree char *whole = texts->pdata[i];
            texts->pdata[i] = cut_and_attach(prompt, record, &parts[i], whole, shares[i].granted);
        }
        pairs[2 * i + 1] = texts->pdata[i];
    }
    prompt->text = text_fill(template, pairs);
    return prompt;
}

void prompt_free(Prompt *prompt)
{
    if (!prompt)
        return;
    g_free(prompt->text);
    g_free(prompt->fence);
    g_ptr_array_unref(prompt->attachments);
    g_free(prompt);
}
