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

/* As in "proven - R1" or "R1: proven". */
static char *with_cells(const char *line)
{
    return strchr(line, '|') ? g_strdup(line)
                             : pattern_replace("\\A[*_`]*[A-Za-z]+[*_`]*\\K(?::| -| –| —) "
                                               "|(?::| -| –| —) (?=[*_`]*[A-Za-z]+[*_`.]*\\z)",
                                               line, " | ");
}

/* The grade has a cell to itself. Other words in the first one, such as "partly", are a gap. */
bool requirement_read(Verdict *verdict, const char *value)
{
    g_autofree char *opening = opening_of(value), *line = with_cells(opening);
    g_auto(GStrv) cells = g_strsplit(line ? line : "", "|", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    int grade = UNKNOWN;
    for (char **cell = cells; *cell; cell++) {
        int named = grade_of_cell(*cell);
        if (named >= 0 && grade >= 0 && named != grade)
            return false;
        if (named < 0)
            g_string_append_printf(text, "%s%s", text->len ? "|" : "", *cell);
        grade = MAX(grade, named);
    }
    if (grade < 0 && (!*cells || !cells[1] || !pattern_matches("(?i)\\A[a-z ~*_`?]+\\z", *cells)))
        return false;
    if (grade < 0)
        g_string_erase(text, 0, (gssize)strlen(*cells) + 1);
    verdict_require(verdict, grade < 0 ? GRADE_MISSING : (Grade)grade, g_strstrip(text->str));
    return true;
}

/* A comma within brackets or quotes belongs to a test's name. */
void citations_read(Citations *citations, const char *value)
{
    g_autofree char *line = opening_of(value);
    EACH_MATCH (match, "(?:`[^`]*`|\"[^\"]*\"|\\([^()]*\\)|\\[[^\\[\\]]*\\]|[^,;])+", line) {
        g_autofree char *item = g_match_info_fetch(match, 0),
                        *bare = pattern_replace("\\A[\\s*]+(?:and )?|[\\s*.]+\\z|`", item, "");
        /* A number alone is a further line of the file before it. */
        if (bare && !pattern_matches("\\A[\\d:-]*\\z", bare) && citations->len < MAX_CITATIONS)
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
