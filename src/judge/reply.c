/* Reads a reply as models write it. Whatever is in doubt never reads as `achieved`. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define DECORATION " \t\r*_`\"'"
#define MAX_SECTION (64 * KIB)

typedef enum {
    LABEL_REQUIREMENT,
    LABEL_REQUIREMENTS,
    LABEL_VERDICT,
    LABEL_EVIDENCE,
    LABEL_FEEDBACK,
    LABEL_NONE
} Label;
static const char *const label_names[] = { "requirement", "requirements", "verdict", "evidence",
                                           "feedback" };

/* A label with its colon, or alone on its line. A quoted line ("> ...") is somebody else's. */
static const char label_line[] =
    "(?i)\\A[ \\t#*_`+-]{0,12}(?:\\d{1,3}[.)][ *_`]{0,6})?(?:(?:final|overall) )?"
    "(requirements?|verdict|evidence|feedback)(?: ?\\d{1,3})?[*_` \\r]{0,6}"
    "(?:(?::|：)(?:[*_]{1,3}(?!\\w))?|\\z)(.*)";

typedef struct {
    Grading *grading;
    GString *evidence, *feedback;
    Label label;
    bool awaits_value;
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
    reading->label = (Label)ENUM_FROM_NAME(label_names, name);
    reading->awaits_value = reading->label == LABEL_VERDICT || reading->label == LABEL_REQUIREMENT;
    bool is_alone = !value[strspn(value, DECORATION)];
    if (reading->label == LABEL_REQUIREMENTS || (reading->label == LABEL_REQUIREMENT && is_alone))
        grading_start_list(reading->grading);
    else if (reading->label != LABEL_EVIDENCE || reading->outcome != UNKNOWN)
        grading_end_list(reading->grading); /* before the verdict, evidence may be an item's own */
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

static void take_line(Reading *reading, const char *line)
{
    if (pattern_matches("\\A\\s*(?:```|~~~)\\w*\\s*\\z", line))
        return;
    if (reading->outcome == OUTCOME_ACHIEVED && retracts(line))
        reading->problem = "it holds two verdicts that disagree";
    g_autofree char *value = take_label(reading, line);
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
        grading_take_line(reading->grading, line);
    else if (reading->label == LABEL_VERDICT)
        take_verdict(reading, bare);
    else
        grading_take_requirement(reading->grading, line);
    reading->awaits_value = false;
}

static bool says_nothing(const char *text)
{
    return pattern_matches("(?i)\\A[\\s[:punct:]]*+(?:none|n/?a|nothing)?[\\s[:punct:]]*+\\z",
                           text);
}

/* A judge that grades a requirement as unproven has not found the objective achieved. */
static void reconcile(Verdict *verdict)
{
    g_autoptr(GString) gaps = g_string_new(NULL);
    EACH (const Requirement, requirement, verdict->requirements)
        if (requirement->grade != GRADE_PROVEN)
            g_string_append_printf(gaps, "\n- %s: %s", grade_names[requirement->grade],
                                   requirement->text);
    bool is_overruled = verdict->outcome == OUTCOME_ACHIEVED && gaps->len;
    if (is_overruled)
        verdict->outcome = OUTCOME_NOT_ACHIEVED;
    if (is_overruled || (verdict->outcome != OUTCOME_ACHIEVED && says_nothing(verdict->feedback))) {
        g_free(verdict->feedback);
        verdict->feedback = gaps->len
                                ? g_strconcat("These requirements are not proven:", gaps->str, NULL)
                                : g_strdup(verdict->evidence);
    }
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
    return pattern_replace("(?<=[a-z][.!?])(?=(?:VERDICT|REQUIREMENTS?):)"
                           "|(?<=[a-z.;]) (?=(?:REQUIREMENT|EVIDENCE|FEEDBACK):)",
                           reply, "\n");
}

Verdict *reply_read(const char *reply, const char *fence, GError **error)
{
    g_autoptr(GString) answer = as_plain_text(reply);
    bool is_whole = reasoning_remove(answer);
    g_autoptr(Verdict) verdict = verdict_new(OUTCOME_NOT_ACHIEVED, NULL, NULL, NULL);
    g_autoptr(GString) evidence = g_string_new(NULL), feedback = g_string_new(NULL);
    g_autoptr(Grading) grading = grading_new(verdict);
    Reading reading = { .grading = grading,
                        .evidence = evidence,
                        .feedback = feedback,
                        .label = LABEL_NONE,
                        .outcome = UNKNOWN };
    g_autofree char *text = with_labels_on_lines(answer->str);
    for (char *line = text, *next; line; line = next) {
        if ((next = strchr(line, '\n')))
            *next++ = 0;
        take_line(&reading, line);
    }
    grading_finish(grading);
    verdict->evidence = text_trim(evidence->str);
    verdict->feedback = text_trim(feedback->str);

    if (strstr(answer->str, fence))
        reading.problem = "it repeats the prompt";
    else if (!is_whole && (reading.outcome == UNKNOWN || reading.outcome == OUTCOME_ACHIEVED))
        reading.problem = "it breaks off in the middle of its reasoning";
    else if (!reading.problem && reading.outcome == UNKNOWN)
        reading.problem = says_nothing(reply) ? "it is empty" : "it has no VERDICT line";
    else if (reading.outcome == OUTCOME_ACHIEVED && says_nothing(verdict->evidence))
        reading.problem = "it says achieved, and gives no evidence";
    if (reading.problem) {
        failure(error, "the judge's reply is no verdict: %s", reading.problem);
        return NULL;
    }
    verdict->outcome = (Outcome)reading.outcome;
    reconcile(verdict);
    return g_steal_pointer(&verdict);
}
