/* What a message tells the agent of its goal's criteria. It stays short, however many there are. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_COLUMNS 200
#define MAX_ROWS 15
#define MAX_DROPPED 8
#define TELLING_BYTES 60 /* so much of a text shows that it is quoted */

/* In the order in which they are listed. */
typedef enum { RANK_GAP, RANK_REPORTED_GAP, RANK_UNTOUCHED, RANK_UNLISTED } Rank;

static Rank rank_of(const Criterion *criterion)
{
    if (!criterion_is_open(criterion))
        return RANK_UNLISTED;
    if (criterion->is_graded)
        return criterion->is_reported ? RANK_REPORTED_GAP : RANK_GAP;
    return criterion->is_reported ? RANK_UNLISTED : RANK_UNTOUCHED;
}

/* "1.2" is not in "11.2" or in "1.2.3". */
static bool names(const char *text, const char *id)
{
    for (const char *at = text; *id && (at = strstr(at, id)); at++) {
        const char *end = at + strlen(id);
        if ((at == text || !(g_ascii_isalnum(at[-1]) || strchr(".-/", at[-1]))) &&
            !g_ascii_isalnum(*end) && !(*end == '.' && g_ascii_isalnum(end[1])))
            return true;
    }
    return false;
}

static bool quotes(const char *text, const char *words)
{
    g_autofree char *opening = g_strndup(words, text_fit(words, TELLING_BYTES));
    return strstr(text, opening);
}

/* NULL if `said` has all of it. */
static char *row_of(const Criterion *criterion, const char *said)
{
    g_autofree char *text = text_summary(criterion->text, MAX_COLUMNS),
                    *why = text_summary(criterion->why ? criterion->why : "", MAX_COLUMNS),
                    *name = text_line(criterion->id), *id = text_shell_word(name);
    bool is_named = names(said, name), has_text = is_named && quotes(said, text),
         has_why = !*why || (is_named && quotes(said, why));
    if (has_text && has_why)
        return NULL;
    GString *row = g_string_new(NULL);
    g_string_printf(row, "\n- %s", id);
    if (criterion->is_graded)
        g_string_append_printf(row, " (%s%s)", grade_names[criterion->grade],
                               criterion->is_reported ? "; you have since called it done" : "");
    if (!has_text)
        g_string_append_printf(row, ": %s", text);
    if (!has_why)
        g_string_append_printf(row, "\n  The judge: %s", why);
    return g_string_free(row, false);
}

static char *rows_of(const Criteria *criteria, const char *said, size_t max)
{
    g_autoptr(GString) out = g_string_new(NULL);
    guint shown = 0, left_out = 0;
    for (Rank rank = 0; rank < RANK_UNLISTED; rank++) {
        EACH (const Criterion, criterion, criteria->all) {
            if (rank_of(criterion) != rank)
                continue;
            g_autofree char *row = left_out ? NULL : row_of(criterion, said);
            if (left_out || (row && (++shown > MAX_ROWS || out->len + strlen(row) > max)))
                left_out++;
            else if (row)
                g_string_append(out, row);
        }
    }
    if (left_out && out->len)
        g_string_append_printf(out, "\n- and %u more", left_out);
    return g_strconcat(out->len ? "\nStill open:" : "", out->str, NULL);
}

static void add_dropped(GString *out, const Criteria *criteria)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    EACH (const Criterion, criterion, criteria->all)
        if (criterion_is_dropped(criterion))
            g_ptr_array_add(ids, criterion->id);
    g_autofree char *all = strings_summary(ids, MAX_DROPPED),
                    *shown = text_summary(all, MAX_COLUMNS);
    if (ids->len)
        g_string_append_printf(out, "\nDropped by the user, whatever else asks for it: %s", shown);
}

char *open_criteria_text(const Notice *notice, const char *said, size_t max)
{
    if (!notice->criteria)
        return g_strdup("");
    const Tally tally = criteria_tally(notice->criteria);
    g_autofree char *path = goal_file(notice->goal, CRITERIA_FILE);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Criteria: %u of %u proven", tally.proven, tally.total);
    if (tally.reported)
        g_string_append_printf(out, ", and %u more that you call done", tally.reported);
    g_string_append_printf(out, ". The whole list%s in %s",
                           notice->has_plan ? " and the plan are" : " is", path);
    add_dropped(out, notice->criteria);
    size_t used = out->len + strlen("\nStill open:\n- and 9999 more");
    g_autofree char *rows = rows_of(notice->criteria, said, max - MIN(max, used));
    return g_string_free(g_string_append(out, rows), false);
}
