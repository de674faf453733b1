/* Reads a reply as models write it. Whatever is in doubt never reads as `achieved`. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define DECORATION " \t\r*_`\"'"
#define MAX_SECTION (64 * KIB)
#define MAX_REQUIREMENTS (2 * MAX_CRITERIA)

typedef enum {
    LABEL_REQUIREMENT,
    LABEL_REQUIREMENTS,
    LABEL_SEE,
    LABEL_VERDICT,
    LABEL_EVIDENCE,
    LABEL_FEEDBACK,
    LABEL_NONE
} Label;
static const char *const label_names[] = { "requirement", "requirements", "see",
                                           "verdict",     "evidence",     "feedback" };

/* A label with its colon, or alone on its line. A quoted line ("> ...") is somebody else's. */
static const char label_line[] =
    "(?i)\\A[ \\t#*_`+-]{0,12}(?:\\d{1,3}[.)][ *_`]{0,6})?(?:(?:final|overall) )?"
    "(requirements?|see|verdict|evidence|feedback)(?: ?\\d{1,3})?[*_` \\r]{0,6}"
    "(?:(?::|：)(?:[*_]{1,3}(?!\\w))?|\\z)(.*)";

typedef struct {
    JudgeReply *reply;
    char *other_grades; /* a line that hints at grades in another form, or NULL */
    GString *evidence, *feedback;
    Label label;
    bool awaits_value;
    bool may_cite; /* the last REQUIREMENT line was read */
    int outcome;
    const char *problem;
} Reading;

static char *undecorated(const char *text)
{
    text += strspn(text, DECORATION);
    size_t length = strlen(text);
    while (length && strchr(DECORATION, text[length - 1]))
        length--;
    return g_strndup(text, length);
}

static int outcome_in(const char *value)
{
    g_autofree char *word = pattern_capture(
        "(?i)\\A[^a-z~]{0,12}(not[ _*\\\\-]{0,4}achieved|achieved|waiting|blocked)(?![a-z])",
        value);
    if (!word)
        return UNKNOWN;
    int outcome = ENUM_FROM_NAME(outcome_names, word);
    const char *rest = strstr(value, word) + strlen(word);
    if (pattern_matches("(?i)\\A[ *_`]*(?:[|/]|or\\b).*(?:achieved|waiting|blocked)", rest))
        return UNKNOWN; /* the list of choices */
    if (outcome != OUTCOME_ACHIEVED)
        return outcome < 0 ? OUTCOME_NOT_ACHIEVED : outcome;
    bool is_hedged = pattern_matches(
        "(?i)\\A[ *_`]*[a-z]|\\?|n't"
        "|\\b(?:not?|false|never|but|if|unless|except|only|pending|partly|partial\\w*|mostly"
        "|probably|maybe|assuming|however|not_achieved)\\b",
        rest);
    return is_hedged ? UNKNOWN : OUTCOME_ACHIEVED;
}

static void take_verdict(Reading *reading, const char *value)
{
    int outcome = outcome_in(value);
    if (outcome == UNKNOWN)
        reading->problem =
            "its VERDICT line is not one of achieved, not_achieved, waiting or blocked";
    else if (reading->outcome != UNKNOWN && reading->outcome != outcome)
        reading->problem = "it holds two verdicts that disagree";
    reading->outcome = outcome;
}

/* Gives the rest of the line if it begins with a label, and otherwise NULL. */
static char *take_label(Reading *reading, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern(label_line), line, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    char *value = g_match_info_fetch(match, 2);
    Label label = (Label)ENUM_FROM_NAME(label_names, name);
    if (label == LABEL_SEE && reading->label > LABEL_SEE && reading->outcome != UNKNOWN) {
        g_free(value); /* within the evidence or the feedback, it is prose */
        return NULL;
    }
    reading->label = label;
    reading->awaits_value = reading->label <= LABEL_VERDICT && reading->label != LABEL_REQUIREMENTS;
    return value;
}

/* As in "Correction - the verdict is not_achieved", after a verdict of achieved. */
static bool retracts(const char *line)
{
    return pattern_matches(
        "(?i)\\A(?!\\s*>|.*\\b(?:earlier|previous|prior|iteration|was)\\b).{0,60}"
        "\\bverdict\\b[ *_`]*(?::|is\\b|to\\b)\\W{0,8}(?:not[ _-]?achieved|waiting|blocked)",
        line);
}

static void take_requirement(Reading *reading, const char *value)
{
    Verdict *verdict = reading->reply->verdict;
    if (verdict->requirements->len == MAX_REQUIREMENTS)
        reading->problem = "it has too many REQUIREMENT lines";
    else if (!(reading->may_cite = requirement_read(verdict, value)) && !reading->reply->unread)
        reading->reply->unread = g_strdup(value);
    /* A second grade further along the line is nobody's. */
    if (!reading->reply->doubt &&
        pattern_matches("(?i)\\|.*[,;] *(?:missing|contradicted|incomplete|weak) *\\|", value))
        reading->reply->doubt = g_strdup(value);
}

static void take_citations(const Reading *reading, const char *value)
{
    const GPtrArray *requirements = reading->reply->verdict->requirements;
    if (reading->may_cite)
        citations_read(((Requirement *)requirements->pdata[requirements->len - 1])->see, value);
}

static void take_other_line(Reading *reading, const char *line)
{
    if (reading->label <= LABEL_SEE && line_leads_with_grade(line))
        take_requirement(reading, line);
    else if (!reading->reply->doubt && line_hints_at_gap(line))
        reading->reply->doubt = g_strdup(line);
    else if (!reading->other_grades && reading->label != LABEL_EVIDENCE &&
             line_hints_at_grades(line))
        reading->other_grades = g_strdup(line);
}

static void take_line(Reading *reading, const char *line)
{
    if (pattern_matches("\\A\\s*(?:```|~~~)\\w*\\s*\\z", line))
        return;
    if (reading->outcome == OUTCOME_ACHIEVED && retracts(line))
        reading->problem = "it holds two verdicts that disagree";
    g_autofree char *value = take_label(reading, line);
    if (value && reading->label == LABEL_REQUIREMENTS && !reading->other_grades)
        reading->other_grades = g_strdup(line);
    if (value)
        line = value;
    GString *section = reading->label == LABEL_EVIDENCE   ? reading->evidence
                       : reading->label == LABEL_FEEDBACK ? reading->feedback
                                                          : NULL;
    if (section && section->len < MAX_SECTION)
        g_string_append_printf(section, "%.*s\n",
                               (int)text_fit(line, MIN(strcspn(line, "\r"), MAX_SECTION)), line);
    g_autofree char *bare = undecorated(line);
    if (!*bare)
        return;
    if (!reading->awaits_value)
        take_other_line(reading, line);
    else if (reading->label == LABEL_VERDICT)
        take_verdict(reading, bare);
    else if (reading->label == LABEL_SEE)
        take_citations(reading, line);
    else
        take_requirement(reading, line);
    reading->awaits_value = false;
}

bool reply_says_nothing(const char *section)
{
    return pattern_matches("(?i)\\A[\\s[:punct:]]*+(?:none|n/?a|nothing)?[\\s[:punct:]]*+\\z",
                           section);
}

static GString *as_plain_text(const char *reply)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    text_append_uncoloured(plain, reply, strlen(reply));
    g_autofree char *valid = g_utf8_make_valid(text_without_bom(plain->str), -1);
    return g_string_new(valid);
}

/* Some hosts join messages with no separator, and some models put every label on one line. */
static char *with_labels_on_lines(const char *reply)
{
    return pattern_replace(
        "(?<=[a-z][.!?])(?=(?:VERDICT|REQUIREMENTS?):)"
        "|(?<=[a-z.;]) (?=(?:REQUIREMENT|EVIDENCE|FEEDBACK):)|(?<=[^\\s*#-])[ |]+(?=SEE:)",
        reply, "\n");
}

JudgeReply *reply_read(const char *text, const char *fence, GError **error)
{
    g_autoptr(GString) answer = as_plain_text(text);
    bool is_whole = reasoning_remove(answer);
    g_autoptr(JudgeReply) reply = g_new0(JudgeReply, 1);
    Verdict *verdict = reply->verdict = verdict_new(OUTCOME_NOT_ACHIEVED, NULL, NULL, NULL);
    g_autoptr(GString) evidence = g_string_new(NULL), feedback = g_string_new(NULL);
    Reading reading = { .reply = reply,
                        .evidence = evidence,
                        .feedback = feedback,
                        .label = LABEL_NONE,
                        .outcome = UNKNOWN };
    g_autofree char *lines = with_labels_on_lines(answer->str);
    for (char *line = lines, *next; line; line = next) {
        if ((next = strchr(line, '\n')))
            *next++ = 0;
        take_line(&reading, line);
    }
    if (!reply->doubt && !verdict->requirements->len)
        reply->doubt = g_steal_pointer(&reading.other_grades);
    g_free(reading.other_grades);
    verdict->evidence = text_trim(evidence->str);
    verdict->feedback = text_trim(feedback->str);

    if (strstr(answer->str, fence))
        reading.problem = "it repeats the prompt";
    else if (!is_whole && (reading.outcome == UNKNOWN || reading.outcome == OUTCOME_ACHIEVED))
        reading.problem = "it breaks off in the middle of its reasoning";
    else if (!reading.problem && reading.outcome == UNKNOWN)
        reading.problem = reply_says_nothing(text) ? "it is empty" : "it has no VERDICT line";
    else if (reading.outcome == OUTCOME_ACHIEVED && reply_says_nothing(verdict->evidence))
        reading.problem = "it says achieved, and gives no evidence";
    if (reading.problem) {
        failure(error, "the judge's reply is no verdict: %s", reading.problem);
        return NULL;
    }
    verdict->outcome = (Outcome)reading.outcome;
    return g_steal_pointer(&reply);
}

void reply_free(JudgeReply *reply)
{
    if (!reply)
        return;
    verdict_free(reply->verdict);
    g_free(reply->doubt);
    g_free(reply->unread);
    g_free(reply);
}
