/* Finds the graded requirements in a reply: on REQUIREMENT lines, and in lists and tables.
 * A gap, which is any grade but `proven`, counts wherever it stands. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_REQUIREMENTS 200
#define MAX_LINE (4 * KIB)

#define GAP                                                                                        \
    "missing|contradicted|incomplete|weak|un(?:proven|met|verified)"                               \
    "|(?:not(?: yet| fully)?|partly|partially|weakly)[ *_-]{1,4}(?:proven|met|verified|satisfied)"
/* These mean a gap only in a list of requirements. Elsewhere they may be about a test run. */
#define LOOSE_GAP                                                                                  \
    "part(?:ial|ially|ly)(?: done)?|fail(?:ed|s)?|not \\w+|no|todo|pending|unclear|unknown"
#define CROSS "❌|✗|✘|⚠|\\[ \\]"
#define TICK "✅|✓|✔|\\[x\\]"
#define BULLET "(?:[-*+] |•|#{0,6} ?\\**[Rr]?\\d{1,3}[.):]|\\(\\d{1,3}\\)|[a-z]\\) )"
#define DASH " -{1,2} |–|—|→|[-=]>"

/* One of the `words`, set apart from the rest of its line as in a table's cell. */
#define CELL(words)                                                                                \
    "(?i)(?:\\A\\s*+" BULLET "?|[|:;(\\[=>]|\\. |\\*\\*|" DASH ")[^a-z0-9|]{0,12}?(" words ")"     \
    "(?:\\*\\*|[^a-z0-9]{0,12}?(?:\\z|[|:;,()\\]<]|\\. |" DASH "))"
/* A line that has only the `words`, and introduces what follows. */
#define HEADING(words) "(?i)\\A[^a-z|]{0,12}(?:" words ")[^a-z|]{0,12}\\z"

static const char list_heading[] =
    HEADING("(?:\\w+[ -]){0,3}(?:requirements?|criteria|checklist|grades|grading)"
            "(?:[ -]\\w+){0,2}(?: \\([^()]*\\))?");

struct Grading {
    Verdict *verdict;
    bool is_in_list;
    int indent;         /* of the list's own items, or UNKNOWN before the first */
    int heading_grade;  /* as under "Missing:", or UNKNOWN */
    char *bare_heading; /* that heading, while nothing stands under it */
    GPtrArray *ungraded;
    guint graded_apart; /* grades that may belong to the ungraded items */
};

static int grade_named(const char *word)
{
    int grade = ENUM_FROM_NAME(grade_names, word);
    return grade >= 0 ? grade : GRADE_MISSING;
}

static bool is_item(const char *line)
{
    return pattern_matches("(?i)\\A\\s*+(?:" BULLET "|" CROSS "|" TICK ")|\\|", line);
}

/* The line less its bullet, its grade and a table's frame. */
static char *wording_of(const char *line)
{
    g_autofree char *item =
        pattern_replace("\\A[\\s|]*+(?:\\d+ *\\||" BULLET ")?|[\\s|]+\\z", line, "");
    g_autofree char *wording =
        pattern_replace("(?i)\\A[^a-z]{0,12}(?:proven|" GAP ")[*_` ]*(?:[|:\\]]|" DASH ")\\**"
                        "|(?:[|:]|" DASH ")[^a-z]{0,12}(?:proven|" GAP ")[^a-z]{0,12}\\z",
                        item ? item : line, "");
    return text_trim(wording ? wording : line);
}

static void require(const Grading *grading, int grade, const char *line)
{
    g_autofree char *wording = wording_of(line);
    if (grading->verdict->requirements->len <
        (grade == GRADE_PROVEN ? MAX_REQUIREMENTS : 2 * MAX_REQUIREMENTS))
        verdict_require(grading->verdict, (Grade)grade, wording);
}

/* After "proven |" comes the requirement's own wording, which may hold any word. */
static bool leads_with_proven(const char *line)
{
    return pattern_matches("(?i)\\A[^a-z~]{0,12}proven[*_` ]*\\|", line);
}

static int gap_in(const char *line, bool is_in_list)
{
    bool is_proven = leads_with_proven(line);
    g_autofree char *word = pattern_capture(is_proven    ? "(?i)[,;] *(" GAP ") *\\|"
                                            : is_in_list ? CELL(GAP "|" LOOSE_GAP)
                                                         : CELL(GAP),
                                            line);
    if (word)
        return grade_named(word);
    const char *cross = is_in_list && !is_proven ? CROSS : "\\A\\s*+" BULLET "? *(?:" CROSS ")";
    return pattern_matches(cross, line) ? GRADE_MISSING : UNKNOWN;
}

static int grade_in(const char *line)
{
    int gap = gap_in(line, true);
    if (gap != UNKNOWN)
        return gap;
    if (!leads_with_proven(line) &&
        pattern_matches("(?i)(?:\\bnot|n't|never|ly|~~)[*_` ]*proven"
                        "|proven[^a-z|]{0,6}(?:\\?|(?:but|only|except|in part)\\b)",
                        line))
        return GRADE_MISSING;
    /* In a row, the grade opens a cell. */
    bool is_proven =
        pattern_matches(CELL("proven"), line) &&
        (!strchr(line, '|') || pattern_matches("(?i)(?:\\A|\\|)[^a-z|]*+proven", line));
    return is_proven ? GRADE_PROVEN : UNKNOWN;
}

/* As in "Missing: none", or in an account of a gap that has been closed. */
static bool denies_gap(const char *line)
{
    return pattern_matches("(?i)\\A[^a-z]{0,12}(?:" GAP ")[*_ ]*[:|][*_ ]*(?:none|nothing|n/a|0)"
                           "[*_.| ]*\\z|\\bnow (?:proven|fixed|closed|resolved|addressed)\\b",
                           line);
}

void grading_end_list(Grading *grading)
{
    if (grading->bare_heading && grading->heading_grade != GRADE_PROVEN)
        require(grading, grading->heading_grade, grading->bare_heading);
    g_clear_pointer(&grading->bare_heading, g_free);
    grading->is_in_list = false;
    grading->indent = grading->heading_grade = UNKNOWN;
}

static bool take_heading(Grading *grading, const char *line)
{
    bool is_marked = pattern_matches("\\A\\s*(?:#|\\*\\*)|:[*_ ]*\\z", line);
    g_autofree char *grade =
        is_marked ? pattern_capture(
                        HEADING("(?:requirements )?(proven|" GAP ")(?: requirements?)?"), line)
                  : NULL;
    bool heads_list = pattern_matches(list_heading, line) &&
                      (is_marked || pattern_matches(HEADING("requirements"), line));
    bool heads_table = pattern_matches(CELL("requirements?|criteri(?:a|on)|grade"), line) &&
                       strchr(line, '|') && grade_in(line) == UNKNOWN;
    if (!grade && !heads_table && (!heads_list || gap_in(line, true) != UNKNOWN))
        return false;
    grading_end_list(grading);
    grading->is_in_list = true;
    if (grade) {
        grading->heading_grade = grade_named(grade);
        grading->bare_heading = g_strdup(line);
    }
    return true;
}

static void take_listed(Grading *grading, const char *line)
{
    int indent = (int)strspn(line, " \t"), grade = grade_in(line);
    if (grading->indent == UNKNOWN && is_item(line))
        grading->indent = indent;
    bool is_own_item = is_item(line) && indent <= grading->indent;
    if (grade == UNKNOWN && (is_own_item || grading->bare_heading))
        grade = pattern_matches("(?i)" TICK "|\\A[^a-z]{0,12}proven ", line)
                    ? GRADE_PROVEN
                    : grading->heading_grade;
    g_clear_pointer(&grading->bare_heading, g_free);

    if (pattern_matches(HEADING("(?:(?:grade|status)[*_: ]+)?proven"), line))
        grading->graded_apart++;
    else if (grade != UNKNOWN)
        require(grading, grade, line);
    else if (is_own_item && strchr(line, '|'))
        require(grading, GRADE_MISSING, line);
    else if (is_own_item && grading->ungraded->len < 2 * MAX_REQUIREMENTS)
        g_ptr_array_add(grading->ungraded, g_strdup(line));
}

static void take_line(Grading *grading, const char *line)
{
    if (!pattern_matches("[[:alnum:]\\x80-\\xff]", line) || denies_gap(line))
        return;
    if (pattern_matches(HEADING("none|nothing|n/a"), line)) {
        g_clear_pointer(&grading->bare_heading, g_free);
        return;
    }
    if (take_heading(grading, line))
        return;
    bool is_other_heading =
        !is_item(line) && pattern_matches("\\A#|\\A\\*\\*[^*]+\\*\\*\\z|:[*_ ]*\\z", line);
    if (is_other_heading && grading->indent != UNKNOWN)
        grading_end_list(grading);
    if (!grading->is_in_list && is_item(line) && pattern_matches(CELL("proven"), line))
        grading->is_in_list = true;
    if (grading->is_in_list)
        take_listed(grading, line);
    else if (gap_in(line, false) != UNKNOWN)
        require(grading, gap_in(line, false), line);
}

static char *opening_of(const char *line)
{
    return g_strchomp(g_strndup(line, text_fit(line, MAX_LINE)));
}

void grading_take_line(Grading *grading, const char *line)
{
    g_autofree char *opening = opening_of(line);
    take_line(grading, opening);
}

void grading_take_requirement(Grading *grading, const char *value)
{
    g_autofree char *opening = opening_of(value);
    int grade = grade_in(opening);
    require(grading, grade == UNKNOWN ? GRADE_MISSING : grade, opening);
    grading->graded_apart++;
}

void grading_start_list(Grading *grading)
{
    grading_end_list(grading);
    grading->is_in_list = true;
}

/* A model may first list the requirements, and grade them later. */
void grading_finish(Grading *grading)
{
    grading_end_list(grading);
    if (grading->ungraded->len > grading->graded_apart)
        EACH (const char, line, grading->ungraded)
            require(grading, GRADE_MISSING, line);
}

Grading *grading_new(Verdict *verdict)
{
    Grading *grading = g_new(Grading, 1);
    *grading = (Grading){
        .verdict = verdict, .indent = UNKNOWN, .heading_grade = UNKNOWN, .ungraded = strings_new()
    };
    return grading;
}

void grading_free(Grading *grading)
{
    if (!grading)
        return;
    g_free(grading->bare_heading);
    g_ptr_array_unref(grading->ungraded);
    g_free(grading);
}
