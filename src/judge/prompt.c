/* Fills prompts/judge.md, giving each part a share of the budget. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"

#include <string.h>

#define UNLIMITED (G_MAXSIZE / 64)

static char *objective_of(const ClaimRecord *record)
{
    return text_printable(record->goal->spec.objective);
}

static char *plan_of(const ClaimRecord *record)
{
    return text_printable(record->plan ? record->plan->text : "");
}

static char *out_of_scope_of(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; record->plan && i < record->plan->out_of_scope->len; i++) {
        g_autofree char *item = text_summary(record->plan->out_of_scope->pdata[i], MAX_COLUMNS);
        g_string_append_printf(out, "- %s\n", item);
    }
    return g_string_free(out, false);
}

static char *additions_of(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    guint number = 0;
    EACH (const Addition, addition, record->additions) {
        g_autofree char *quoted = addition_quoted(addition);
        if (*addition->text)
            g_string_append_printf(out, "Message %u:\n", ++number);
        g_string_append(out, quoted);
        if (*addition->options)
            g_string_append_printf(
                out,
                "Before iteration %d, the user changed the goal's checks, criteria or settings.\n",
                addition->iteration);
    }
    return g_string_free(out, false);
}

typedef enum { SAID_CLAIM, SAID_LAST_MESSAGE, SAID_REPORT, N_SAID } Said;

/* Empty if another of the agent's texts says all of it. Of equal ones, the first stays. */
static char *said(const ClaimRecord *record, Said which)
{
    const Iteration *iteration = record->iteration;
    const char *texts[N_SAID] = { iteration->claim->text, iteration->last_message,
                                  iteration->report };
    if (!texts[which] || record->goal->spec.origin != ORIGIN_GOAL)
        return g_strdup("");
    g_autofree char *text = text_trim(texts[which]);
    for (Said i = 0; i < N_SAID; i++) {
        g_autofree char *other = text_trim(texts[i] ? texts[i] : "");
        if (g_str_equal(other, text) ? i < which : strstr(other, text) != NULL)
            return g_strdup("");
    }
    return text_printable(text);
}

static char *claim_of(const ClaimRecord *record)
{
    return said(record, SAID_CLAIM);
}

static char *last_message_of(const ClaimRecord *record)
{
    return said(record, SAID_LAST_MESSAGE);
}

static char *report_of(const ClaimRecord *record)
{
    return said(record, SAID_REPORT);
}

typedef struct {
    const char *name;
    const char *chapter; /* names a heading that goes if all of its parts are empty, or NULL */
    Priority priority;
    size_t weight;
    /* One of the two: a part that is cut as plain text, or one that cuts itself. */
    char *(*whole)(const ClaimRecord *record);
    char *(*within)(const ClaimRecord *record, size_t max);
} Part;

static const Part parts[] = {
    { "objective", NULL, FIRST_ASKED, 16, objective_of, NULL },
    { "plan", NULL, FIRST_ASKED, 8, plan_of, NULL },
    { "out_of_scope", NULL, FIRST_ASKED, 2, out_of_scope_of, NULL },
    { "additions", NULL, FIRST_ASKED, 8, additions_of, NULL },
    { "documents", NULL, FIRST_ASKED, 8, content_of_documents, NULL },
    { "proof", NULL, THEN_FACTS, 2, facts_of_proof, NULL },
    { "runs", NULL, THEN_FACTS, 4, facts_of_runs, NULL },
    { "findings", NULL, THEN_FACTS, 4, facts_of_findings, NULL },
    { "gaps", NULL, THEN_FACTS, 2, facts_of_gaps, NULL },
    { "paths", NULL, THEN_CODE, 4, facts_of_paths, NULL },
    { "skipped", NULL, THEN_ACCOUNTS, 1, facts_of_skipped, NULL },
    { "commits", NULL, THEN_ACCOUNTS, 1, facts_of_commits, NULL },
    { "upstream", NULL, THEN_ACCOUNTS, 1, facts_of_upstream, NULL },
    { "diff", "content", THEN_CODE, 16, NULL, content_of_diff },
    { "output", "content", THEN_ACCOUNTS, 5, NULL, content_of_output },
    { "commands", "content", THEN_ACCOUNTS, 2, content_of_commands, NULL },
    { "claim", "words", THEN_ACCOUNTS, 1, claim_of, NULL },
    { "last_message", "words", THEN_ACCOUNTS, 1, last_message_of, NULL },
    { "report", "words", THEN_ACCOUNTS, 3, report_of, NULL },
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
                            const char *folder, const char *whole, size_t max)
{
    Attachment *attachment = g_new(Attachment, 1);
    *attachment = (Attachment){ g_strdup_printf("%s/%s.txt", folder, part->name), g_strdup(whole) };
    g_ptr_array_add(prompt->attachments, attachment);

    g_autofree char *path = text_line(attachment->path);
    g_autofree char *notice =
        g_strdup_printf("[This part was cut to fit. All of it is in %s]", path);
    size_t room = max - MIN(max, strlen(notice) + 1);
    g_autofree char *body = part->within ? part->within(record, room) : g_strdup(whole);
    g_autofree char *fitted = text_abridge(body, room);
    return g_strconcat(g_strchomp(fitted), "\n", notice, NULL);
}

static bool has_chapter(const GPtrArray *texts, const char *chapter)
{
    for (size_t i = 0; i < N_PARTS; i++)
        if (g_strcmp0(parts[i].chapter, chapter) == 0 && *(const char *)texts->pdata[i])
            return true;
    return false;
}

static bool is_any_masked(const GPtrArray *texts)
{
    EACH (const char, text, texts)
        if (strstr(text, MASK))
            return true;
    return false;
}

/* `texts` has one for each part. */
static char *fill(const ClaimRecord *record, const char *fence, const GPtrArray *texts)
{
    Origin origin = record->goal->spec.origin;
    g_autofree char *setting = facts_of_setting(record),
                    *legend = g_strchomp(facts_of_legend(record));
    g_autofree char *only = strings_summary(record->goal->spec.settings.only, MAX_NAMED_FAILURES);
    const char *pairs[][2] = {
        [N_PARTS] = { "fence", fence },
        { "setting", setting },
        { "only", only },
        { "legend", legend },
        { "agent", text_flag(origin == ORIGIN_GOAL) },
        { "from_commits", text_flag(origin == ORIGIN_COMMIT_MESSAGES) },
        { "masked", text_flag(is_any_masked(texts)) },
        { "content", text_flag(has_chapter(texts, "content")) },
        { "words", text_flag(has_chapter(texts, "words")) },
        { NULL, NULL },
    };
    for (size_t i = 0; i < N_PARTS; i++) {
        pairs[i][0] = parts[i].name;
        pairs[i][1] = texts->pdata[i];
    }
    return text_fill(embedded_file("prompts/judge.md"), (const char *const *)pairs);
}

Prompt *prompt_build(const ClaimRecord *record, const char *folder)
{
    Prompt *prompt = g_new0(Prompt, 1);
    prompt->fence = g_uuid_string_random();
    prompt->attachments = g_ptr_array_new_with_free_func(attachment_free);

    g_autoptr(GPtrArray) texts = strings_new();
    Share shares[N_PARTS + 1], *diff = shares, *bulk = &shares[N_PARTS];
    size_t wanted = 0;
    for (size_t i = 0; i < N_PARTS; i++) {
        g_autofree char *raw =
            parts[i].whole ? parts[i].whole(record) : parts[i].within(record, UNLIMITED);
        char *whole = g_strchomp(boundary_pass(raw));
        g_ptr_array_add(texts, whole);
        shares[i] = (Share){ .wanted = strlen(whole),
                             .weight = parts[i].weight,
                             .priority = parts[i].priority };
        wanted += shares[i].wanted;
        if (parts[i].within == content_of_diff)
            diff = &shares[i];
    }
    /* The diff's documents and data have a share of their own, which comes last. */
    size_t code = content_size_of_code(record);
    *bulk = (Share){ .wanted = diff->wanted - MIN(diff->wanted, code),
                     .weight = 1,
                     .priority = THEN_BULK };
    diff->wanted -= bulk->wanted;
    /* Filled once with nothing cut, to learn what the words around the parts cost. */
    g_autofree char *uncut = fill(record, prompt->fence, texts);
    size_t frame = strlen(uncut) - wanted + question_size(record), budget = prompt_budget(record);
    budget_spend(shares, G_N_ELEMENTS(shares), budget - MIN(budget, frame));
    diff->wanted += bulk->wanted;
    diff->granted += bulk->granted;

    for (size_t i = 0; i < N_PARTS; i++) {
        if (shares[i].granted < shares[i].wanted) {
            g_autofree char *whole = texts->pdata[i];
            texts->pdata[i] =
                cut_and_attach(prompt, record, &parts[i], folder, whole, shares[i].granted);
        }
    }
    prompt->text = fill(record, prompt->fence, texts);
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
