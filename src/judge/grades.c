/* The lines of a reply that grade a requirement, and those that cite its evidence. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_LINE (4 * KIB)
#define MAX_CITATIONS 20

#define BULLET "\\s*+(?:[-*+•] |\\d{1,3}[.)] )?"
#define GAP                                                                                        \
    "(?:missing|contradicted|incomplete|weak|partial|un(?:proven|met|verified)"                    \
    "|not[ *_-]{1,4}(?:proven|met))"

static char *opening_of(const char *line)
{
    return g_strstrip(g_strndup(line, text_fit(line, MAX_LINE)));
}

static int grade_of_cell(const char *cell)
{
    g_autofree char *word = pattern_capture("(?i)\\A[^a-z~]*+([a-z]++)[^a-z~?]*+\\z", cell);
    return word ? ENUM_FROM_NAME(grade_names, word) : UNKNOWN;
}

bool line_leads_with_grade(const char *line)
{
    return pattern_matches("(?i)\\A" BULLET "[a-z*_` ]{1,24}\\|", line);
}

/* The grade has the first cell to itself, or else the last. */
void requirement_read(Verdict *verdict, const char *value)
{
    g_autofree char *line = opening_of(value);
    char *first = strchr(line, '|'), *last = strrchr(line, '|');
    g_autofree char *head = first ? g_strndup(line, (size_t)(first - line)) : NULL;
    int grade = first ? grade_of_cell(head) : UNKNOWN;
    char *text = line;
    if (grade < 0 && last && (grade = grade_of_cell(last + 1)) >= 0)
        *last = 0;
    else if (first && (grade >= 0 || !pattern_matches("\\d", head)))
        text = first + 1;
    verdict_require(verdict, grade < 0 ? GRADE_MISSING : (Grade)grade, g_strstrip(text));
}

/* A comma within brackets or quotes belongs to a test's name. */
void citations_read(Citations *citations, const char *value)
{
    g_autofree char *line = opening_of(value);
    EACH_MATCH (match, "(?:`[^`]*`|\"[^\"]*\"|\\([^()]*\\)|\\[[^\\[\\]]*\\]|[^,;])+", line) {
        g_autofree char *item = g_match_info_fetch(match, 0),
                        *bare = pattern_replace("\\A[\\s*]+(?:and )?|[\\s*.]+\\z|`", item, "");
        if (bare && *bare && citations->len < MAX_CITATIONS)
            citations_add(citations, bare);
    }
}

/* These two only raise a doubt, which the judge is asked to clear up. They give no grade. */

bool line_hints_at_gap(const char *line)
{
    g_autofree char *opening = opening_of(line);
    return pattern_matches("(?i)(?:\\A" BULLET "|[|:(\\[>—–]|\\*\\*| - )[ *_`\"]*+" GAP
                           "[ *_`\"]*+(?:\\z|[|:)\\]}—–]|- )|\\A" BULLET "(?:❌|✗|✘|\\[ \\])",
                           opening) &&
           !pattern_matches("(?i):[*_ ]*(?:none|nothing|0)\\W*\\z|\\bnow (?:proven|fixed)\\b",
                            opening);
}

bool line_hints_at_grades(const char *line)
{
    g_autofree char *opening = opening_of(line);
    return pattern_matches("(?i)\\A[#* |]*(?:\\w+ ){0,2}(?:requirements?|criteria)\\b[\\w ]{0,12}"
                           "[*: ]*\\z|\\A(?:[-*+•|#\\d]|proven).*\\b(?:proven|requirement)\\b",
                           opening);
}
