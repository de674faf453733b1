#include "grading.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_ID 256
#define MAX_NAMED 20
#define MAX_COLUMNS 300

struct Grading {
    GradingTerms terms;
    GPtrArray *due; /* the Criterions that need a grade, the open ones first */
    guint asked;    /* how many of them have been put to the judge */
    Question question;
    char *objection;
    JudgeReply *first; /* the reply that was objected to */
    Verdict *verdict;
    GHashTable *graded; /* its Requirements, by their Criterion */
    bool is_over;
};

/* ---- The order of the calls ---- */

typedef enum { RANK_GAP, RANK_UNGRADED, RANK_PROVEN, RANK_DROPPED } Rank;

static Rank rank_of(const Criterion *criterion)
{
    return criterion_is_dropped(criterion) ? RANK_DROPPED
           : !criterion->is_graded         ? RANK_UNGRADED
           : criterion_is_open(criterion)  ? RANK_GAP
                                           : RANK_PROVEN;
}

static void next_batch(Grading *grading)
{
    guint left = grading->due->len - grading->asked, calls = (left + BATCH_SIZE - 1) / BATCH_SIZE;
    g_ptr_array_set_size(grading->question.criteria, 0);
    for (guint size = left ? (left + calls - 1) / calls : 0; size; size--)
        g_ptr_array_add(grading->question.criteria, grading->due->pdata[grading->asked++]);
}

Grading *grading_new(const GradingTerms *terms)
{
    Grading *grading = g_new(Grading, 1);
    *grading = (Grading){ .terms = *terms,
                          .due = g_ptr_array_new(),
                          .question.criteria = g_ptr_array_new(),
                          .verdict = verdict_new(OUTCOME_NOT_ACHIEVED, NULL, "", ""),
                          .graded = g_hash_table_new(NULL, NULL) };
    for (Rank rank = 0; rank < RANK_DROPPED; rank++)
        EACH (Criterion, criterion, terms->criteria->all)
            if (rank_of(criterion) == rank)
                g_ptr_array_add(grading->due, criterion);
    grading->question.is_part = grading->due->len > BATCH_SIZE;
    next_batch(grading);
    return grading;
}

void grading_free(Grading *grading)
{
    if (!grading)
        return;
    g_ptr_array_unref(grading->due);
    g_ptr_array_unref(grading->question.criteria);
    g_free(grading->objection);
    reply_free(grading->first);
    verdict_free(grading->verdict);
    g_hash_table_unref(grading->graded);
    g_free(grading);
}

const Question *grading_question(const Grading *grading)
{
    return grading->is_over ? NULL : &grading->question;
}

char *grading_progress(const Grading *grading)
{
    return grading->question.is_part
               ? g_strdup_printf("%u of %u criteria",
                                 grading->asked - grading->question.criteria->len,
                                 grading->due->len)
               : NULL;
}

/* ---- Which criterion a line is about ---- */

/* R1 is not the start of R12, of R1.2 or of R1-R5. */
static bool ends_id(const char *rest)
{
    return !g_ascii_isalnum(*rest) && !(*rest && strchr("-./", *rest) && g_ascii_isalnum(rest[1]));
}

static bool holds_id(const char *text, const char *id)
{
    for (const char *at = text; (at = strcasestr(at, id)); at++)
        if ((at == text || !g_ascii_isalnum(at[-1])) && ends_id(at + strlen(id)))
            return true;
    return false;
}

/* The longest id that `text` begins with. `rest` is then what follows it. */
static Criterion *criterion_leading(const Criteria *criteria, const char *text, const char **rest)
{
    for (const char *const *marks = LIST("", " *_`\"'[(#"); *marks; marks++) {
        const char *start = text + strspn(text, *marks);
        g_autofree char *id = g_strndup(start, MAX_ID);
        for (size_t length = strlen(id); length; id[--length] = 0) {
            Criterion *found = ends_id(start + length) ? criteria_find(criteria, id) : NULL;
            *rest = start + length;
            if (found)
                return found;
        }
    }
    return NULL;
}

static Criterion *criterion_worded(const Criteria *criteria, const char *text)
{
    EACH (Criterion, criterion, criteria->all)
        if (g_ascii_strcasecmp(criterion->text, text) == 0)
            return criterion;
    return NULL;
}

static void name_requirement(Requirement *requirement, const Criterion *criterion)
{
    g_free(requirement->text);
    requirement->text = g_strdup(criterion->text);
    requirement->id = g_strdup(criterion->id);
}

static void identify(const Grading *grading, Verdict *reply)
{
    const Criteria *criteria = grading->terms.criteria;
    EACH (Requirement, requirement, reply->requirements) {
        const char *rest = NULL;
        const Criterion *criterion = criterion_leading(criteria, requirement->text, &rest);
        reply->has_ids |= criterion != NULL;
        g_autofree char *words =
            criterion ? pattern_replace("\\A(?:[\\s*_`\"'\\])|:.,-]|–|—)+", rest, "") : NULL;
        if (words && *words && g_ascii_strcasecmp(words, criterion->text) != 0)
            requirement->why = g_steal_pointer(&words);
        if (criterion || (criterion = criterion_worded(criteria, requirement->text)))
            name_requirement(requirement, criterion);
    }
}

/* ---- What is wrong with a reply ---- */

static bool has_gap(const Verdict *verdict)
{
    EACH (const Requirement, requirement, verdict->requirements)
        if (grade_is_gap(requirement->grade))
            return true;
    return false;
}

static bool grades(const Verdict *reply, const Criterion *criterion)
{
    EACH (const Requirement, requirement, reply->requirements)
        if (g_strcmp0(requirement->id, criterion->id) == 0)
            return true;
    return false;
}

/* The ids that were asked for, and that it does not grade; or "". */
static char *left_out(const Grading *grading, const Verdict *reply)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    EACH (const Criterion, criterion, grading->question.criteria)
        if (!grades(reply, criterion))
            g_ptr_array_add(ids, criterion->id);
    return strings_summary(ids, BATCH_SIZE);
}

static bool is_on_whole(const Grading *grading, const Verdict *reply)
{
    g_autofree char *omitted = left_out(grading, reply);
    return grading->terms.may_be_on_whole && !reply->has_ids && !grading->verdict->has_ids &&
           (*omitted || !reply->requirements->len);
}

/* NULL if there is none. A rejection stands however it is written, but its grades are wanted. */
static char *objection_to(const Grading *grading, const JudgeReply *reply)
{
    const Verdict *said = reply->verdict;
    bool approves = said->outcome == OUTCOME_ACHIEVED && !has_gap(said);
    if (!grading->terms.is_of_work || said->outcome == OUTCOME_WAITING ||
        said->outcome == OUTCOME_BLOCKED)
        return NULL;
    if (reply->unread) {
        g_autofree char *line = text_summary(reply->unread, MAX_COLUMNS);
        return g_strconcat(
            "The reply has a REQUIREMENT line with no one grade before its bar: ", line, NULL);
    }
    if (approves && reply->doubt) {
        g_autofree char *line = text_summary(reply->doubt, MAX_COLUMNS);
        return g_strconcat(
            "The reply has what may be a grade outside its REQUIREMENT lines: ", line, NULL);
    }
    if (is_on_whole(grading, said))
        return NULL;
    if (!said->requirements->len && (grading->due->len || !grading->terms.criteria->all->len))
        return g_strdup("The reply has no REQUIREMENT line.");
    g_autofree char *omitted = left_out(grading, said);
    return *omitted && (approves || !said->has_ids)
               ? g_strconcat("The reply has no REQUIREMENT line for: ", omitted, NULL)
               : NULL;
}

/* ---- Taking a reply's grades ---- */

static void lower(Grading *grading, Requirement *requirement, Grade grade, char *why)
{
    requirement->grade = grade;
    g_free(requirement->why);
    requirement->why = why;
    grading->verdict->is_overruled = true;
}

/* The judge may give a message's number, quote it, or rely on one that has the criterion's id. */
static const Addition *message_cited(const Grading *grading, const Requirement *requirement)
{
    const GPtrArray *additions = grading->terms.additions;
    g_autoptr(GString) words = g_string_new(requirement->why  ? requirement->why
                                            : requirement->id ? ""
                                                              : requirement->text);
    EACH (const Citation, citation, requirement->see)
        g_string_append_printf(words, " %s", citation->text);
    int number = pattern_number("(?i)\\b(?:message|amendment) #?(\\d{1,6})", words->str);
    if (number != UNKNOWN)
        return addition_spoken(additions, (guint)number);
    g_autofree char *quote = pattern_capture("(?:\"|“)(.{8,}?)[.]?(?:\"|”)", words->str);
    for (guint i = additions_spoken(additions); i; i--) {
        const Addition *message = addition_spoken(additions, i);
        if ((quote && strstr(message->text, quote)) ||
            (requirement->id && holds_id(message->text, requirement->id)))
            return message;
    }
    bool points_to_user = pattern_matches("(?i)\\b(?:user|message|amendment)\\b", words->str);
    return points_to_user && additions_spoken(additions) == 1 ? addition_spoken(additions, 1)
                                                              : NULL;
}

/* Only the user drops a criterion, so there must be words of theirs. */
static void check_drop(Grading *grading, Requirement *requirement)
{
    const Addition *message = message_cited(grading, requirement);
    if (!message) {
        lower(grading, requirement, GRADE_MISSING,
              g_strdup("The judge called it dropped, but cited no message that the user wrote."));
        return;
    }
    g_autofree char *words = text_summary(message->text, MAX_COLUMNS);
    g_free(requirement->why);
    requirement->why = g_strconcat("The user wrote: ", words, NULL);
}

static void check_proof(Grading *grading, Requirement *requirement)
{
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    EACH (const Citation, citation, requirement->see)
        if (citation->status == STATUS_FAILED)
            g_ptr_array_add(failed, citation->text);
    g_autofree char *names = strings_summary(failed, 3);
    if (failed->len && failed->len == requirement->see->len)
        lower(
            grading, requirement, GRADE_WEAK,
            g_strconcat("The judge cited only what does not exist or did not pass: ", names, NULL));
}

static void check_grade(Grading *grading, Requirement *requirement)
{
    grading->terms.check(requirement->see, grading->terms.data);
    if (requirement->grade == GRADE_DROPPED)
        check_drop(grading, requirement);
    else if (requirement->grade == GRADE_PROVEN)
        check_proof(grading, requirement);
}

/* NULL if the list is full, or if a later line has no words but an id that is not on it. */
static Criterion *add_criterion(const Grading *grading, Requirement *requirement,
                                bool is_first_list)
{
    Criteria *criteria = grading->terms.criteria;
    g_autofree char *text = pattern_replace("\\A[*_`]*R\\d+[*_`:.)]* +", requirement->text, "");
    if (!text || criteria->all->len >= MAX_CRITERIA || !*text ||
        (!is_first_list && pattern_matches("\\A\\S*\\d\\S*\\z", text)))
        return NULL;
    Criterion *criterion = criterion_worded(criteria, text);
    if (!criterion) {
        criterion = criteria_add_numbered(criteria, text);
        criterion->since = grading->terms.iteration;
    }
    name_requirement(requirement, criterion);
    return criterion;
}

static void swap(Requirement *a, Requirement *b)
{
    Requirement kept = *a;
    *a = *b;
    *b = kept;
}

/* Of two grades for one criterion, a gap counts. `criterion` may be NULL. */
static void keep(Grading *grading, Criterion *criterion, Requirement *requirement)
{
    Requirement *kept = criterion ? g_hash_table_lookup(grading->graded, criterion) : NULL;
    if (kept && (grade_is_gap(kept->grade) || !grade_is_gap(requirement->grade)))
        return;
    if (!kept)
        kept = verdict_require(grading->verdict, GRADE_MISSING, NULL);
    swap(kept, requirement);
    if (criterion)
        g_hash_table_insert(grading->graded, criterion, kept);
}

/* The first list is the judge's own. Later it grows only by gaps, and only if the judge has shown
 * that it knows the list, since otherwise each new wording would be a new criterion. */
static void take_grades(Grading *grading, const Verdict *reply)
{
    const Criteria *criteria = grading->terms.criteria;
    bool is_first_list = !criteria->all->len;
    EACH (Requirement, requirement, reply->requirements) {
        Criterion *criterion = requirement->id ? criteria_find(criteria, requirement->id) : NULL;
        bool is_dropped = criterion && criterion_is_dropped(criterion);
        if (is_dropped && (!criterion->iteration || requirement->grade == GRADE_DROPPED))
            continue;
        check_grade(grading, requirement);
        bool is_gap = grade_is_gap(requirement->grade);
        bool is_asked = is_dropped || g_ptr_array_find(grading->question.criteria, criterion, NULL);
        if (grading->verdict->is_on_whole) {
            g_clear_pointer(&requirement->id, g_free);
            keep(grading, NULL, requirement);
        } else if (!criterion && (is_first_list || (is_gap && reply->has_ids))) {
            keep(grading, add_criterion(grading, requirement, is_first_list), requirement);
        } else if (is_gap || is_asked) {
            keep(grading, criterion, requirement);
        }
    }
}

static char *gaps_of(const Verdict *verdict)
{
    GString *out = g_string_new("These are not proven:");
    guint count = 0;
    EACH (const Requirement, requirement, verdict->requirements) {
        if (!grade_is_gap(requirement->grade) || ++count > MAX_NAMED)
            continue;
        g_autofree char *text = text_summary(requirement->text, MAX_COLUMNS);
        g_string_append_printf(out, "\n- %s: %s", grade_names[requirement->grade], text);
        if (requirement->id)
            g_string_append_printf(out, " (%s)", requirement->id);
        if (requirement->why)
            g_string_append_printf(out, "\n  %s", requirement->why);
    }
    if (count > MAX_NAMED)
        g_string_append_printf(out, "\n- and %u more", count - MAX_NAMED);
    return g_string_free(out, false);
}

/* A judge that leaves a gap or a doubt has not found the objective achieved. */
static void take_outcome(Grading *grading, const Verdict *reply, const char *objection)
{
    Verdict *verdict = grading->verdict;
    char *evidence =
        g_strjoin(*verdict->evidence ? "\n" : "", verdict->evidence, reply->evidence, NULL);
    g_free(verdict->evidence);
    verdict->evidence = evidence;
    verdict->outcome = reply->outcome;
    bool approves = reply->outcome == OUTCOME_ACHIEVED;
    g_free(verdict->feedback);
    if (has_gap(verdict) && (approves || reply_says_nothing(reply->feedback)))
        verdict->feedback = gaps_of(verdict);
    else if (approves && objection)
        verdict->feedback = g_strconcat(
            "The judge said achieved, which does not count, though it was asked twice. ", objection,
            NULL);
    else
        verdict->feedback = g_strdup(
            !approves && reply_says_nothing(reply->feedback) ? reply->evidence : reply->feedback);
    verdict->is_overruled |= objection != NULL;
    verdict->is_defective = approves && objection && !has_gap(verdict);
    if (approves && (objection || has_gap(verdict)))
        verdict->outcome = OUTCOME_NOT_ACHIEVED;
}

/* The second reply may give only what the first left out. It cannot turn a no into a yes. */
static JudgeReply *join_replies(JudgeReply *first, JudgeReply *second)
{
    Verdict *early = first->verdict, *late = second->verdict;
    if ((early->outcome != OUTCOME_ACHIEVED || has_gap(early)) &&
        late->outcome == OUTCOME_ACHIEVED) {
        reply_free(second);
        return first;
    }
    /* Where both have gaps, one with no id is most likely the other's in other words. */
    bool keeps_gaps = !has_gap(late);
    EACH (Requirement, requirement, early->requirements)
        if (requirement->id || (keeps_gaps && grade_is_gap(requirement->grade)))
            swap(verdict_require(late, GRADE_MISSING, NULL), requirement);
    late->has_ids |= early->has_ids;
    reply_free(first);
    return second;
}

void grading_take(Grading *grading, JudgeReply *reply)
{
    identify(grading, reply->verdict);
    bool is_second = grading->first;
    if (is_second)
        reply = join_replies(g_steal_pointer(&grading->first), reply);
    g_free(grading->objection);
    grading->objection = objection_to(grading, reply);
    grading->question.objection = is_second ? NULL : grading->objection;
    if (grading->question.objection) {
        grading->first = reply;
        return;
    }
    Verdict *verdict = grading->verdict;
    verdict->is_on_whole = is_on_whole(grading, reply->verdict);
    verdict->has_ids |= reply->verdict->has_ids;
    take_grades(grading, reply->verdict);
    take_outcome(grading, reply->verdict, grading->objection);
    reply_free(reply);
    grading->is_over = verdict->outcome != OUTCOME_ACHIEVED || verdict->is_on_whole ||
                       !grading->terms.is_of_work || grading->asked == grading->due->len;
    if (!grading->is_over)
        next_batch(grading);
}

Verdict *grading_verdict(Grading *grading)
{
    return g_steal_pointer(&grading->verdict);
}
