/* The end of a prompt: the criteria that this call grades, and the form of the reply. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define FRAME (3 * KIB) /* all of the question but its two lists */

static size_t room_for_asked(const ClaimRecord *record)
{
    return prompt_budget(record) / 4;
}

static size_t room_for_others(const ClaimRecord *record)
{
    return prompt_budget(record) / 16;
}

static void append_criterion(GString *out, const Criterion *criterion, size_t max)
{
    g_autofree char *id = text_line(criterion->id), *text = text_summary(criterion->text, (int)max);
    g_string_append_printf(out, "- %s %.*s\n", id, (int)text_fit(text, max), text);
}

static char *asked_text(const ClaimRecord *record, const GPtrArray *asked)
{
    GString *out = g_string_new(NULL);
    size_t wanted = 0;
    EACH (const Criterion, criterion, asked)
        wanted += strlen(criterion->id) + strlen(criterion->text) + 4;
    size_t room = room_for_asked(record);
    EACH (const Criterion, criterion, asked)
        append_criterion(out, criterion, wanted <= room ? room : room / asked->len);
    return g_strchomp(g_string_free(out, false));
}

/* That a message drops it is one judge's reading, and every judge must agree. */
static const char *drop_remark(const Criterion *criterion)
{
    return criterion->iteration
               ? "(read as dropped by a message of the user's; grade it only if none drops it) "
               : "(dropped by the user, so no gap) ";
}

/* So that the judge adds none of them again. The plan's text already has its own. */
static char *others_text(const ClaimRecord *record, GPtrArray *asked)
{
    GString *out = g_string_new(NULL);
    EACH (const Criterion, criterion, record->criteria->all) {
        bool is_dropped = criterion_is_dropped(criterion);
        if (out->len > room_for_others(record) || (!is_dropped && !criterion->since) ||
            g_ptr_array_find(asked, criterion, NULL))
            continue;
        size_t start = out->len;
        append_criterion(out, criterion, MAX_COLUMNS / 2);
        if (is_dropped)
            g_string_insert(out, (gssize)start + 2, drop_remark(criterion));
    }
    return g_strchomp(g_string_free(out, false));
}

size_t question_size(const ClaimRecord *record)
{
    size_t wanted = 0;
    EACH (const Criterion, criterion, record->criteria->all)
        wanted += strlen(criterion->id) + strlen(criterion->text) + 80;
    return FRAME + MIN(wanted, room_for_asked(record) + room_for_others(record));
}

char *prompt_with_question(const Prompt *prompt, const ClaimRecord *record,
                           const Question *question)
{
    g_autofree char *asked = asked_text(record, question->criteria),
                    *others = others_text(record, question->criteria),
                    *objection = text_summary(question->objection ? question->objection : "",
                                              2 * MAX_COLUMNS);
    bool has_list = record->criteria->all->len;
    g_autofree char *end = text_fill(
        embedded_file("prompts/question.md"),
        LIST("fence", prompt->fence, "asked", asked, "others", others, "objection", objection,
             "listed", text_flag(has_list), "in_part", text_flag(question->is_part), "spoken",
             text_flag(has_list && additions_spoken(record->additions))));
    return g_strconcat(prompt->text, end, NULL);
}
