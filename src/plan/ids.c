/* The ids that documents write. T012 is one, but S3 and UTF-8 look much the same. */
#include "internal.h"

#include "goalctl/base/pattern.h"

#include <string.h>

#define KNOWN                                                                                      \
    "(?i:(?:N?FR|SC|AC|REQ|US|CHK|R|T)-?\\d{1,6}[a-z]?|(?:N?FR|SC|AC|REQ)-[A-Z]{1,8}-?\\d{1,6})"
#define PARTS "(?:[.-][A-Z]{0,8}\\d{1,6}[a-z]?){0,4}(?:-[A-Z]{1,8})?"
#define LETTERED "(?:" KNOWN "|[A-Z]{1,8}(?:-[A-Z][A-Z0-9]{0,11}){0,3}-?\\d{1,6}[a-z]?)" PARTS
#define NUMBER "#\\d{1,6}|\\d{1,4}[a-z]?(?:\\.\\d{1,4}[a-z]?){1,4}|\\d{1,4}[a-z]?(?=[.)] )"
#define OPENING "\\A[_`\\[]{0,2}(" LETTERED "|" NUMBER ")[_`\\]]{0,2}"
#define SEPARATOR "(?:[.:)]?(?: |\\z)(?:(?:[-:|]|–|—) )?|:)"

static char *id_leading(const char *text)
{
    return pattern_capture(OPENING SEPARATOR, text);
}

const char *id_skip(const char *text)
{
    g_autofree char *opening = pattern_capture("(" OPENING SEPARATOR ")", text);
    return text + (opening ? strlen(opening) : 0);
}

bool id_is_requirement(const char *id)
{
    return pattern_matches("(?i)\\A(?:N?FR|SC|REQ)[-\\d]", id);
}

char *id_defined(const Block *block)
{
    const char *text = block->text->str;
    g_autofree char *id = block->kind == BLOCK_CODE ? NULL : id_leading(text);
    if (!id || !g_ascii_isalpha(*id))
        return NULL;
    bool is_marked = block->bold || block->kind == BLOCK_HEADING ||
                     pattern_matches(OPENING "(?: ?[(\\[][^)\\]]*[)\\]])? ?(?:[:|]|- |–|—)", text);
    bool is_listed = block->kind == BLOCK_ITEM && block->topic && id_is_requirement(id);
    return is_marked || is_listed ? g_steal_pointer(&id) : NULL;
}

static bool is_count(const char *id)
{
    return !id[strspn(id, "#" G_CSET_DIGITS)];
}

/* What a list says of the words that its items begin with. */
typedef struct {
    GHashTable *seen;
    GHashTable *series; /* the letters of those that have a first member, as WEB-01 is of WEB- */
    guint items, with_id;
    bool counts_again; /* so its numbers only count the items of each section */
} Census;

static char *series_of(const char *id)
{
    return g_strndup(id, strcspn(id, G_CSET_DIGITS));
}

static void count(Census *census, const char *text)
{
    char *id = id_leading(text);
    census->items++;
    if (!id)
        return;
    census->with_id++;
    census->counts_again |= is_count(id) && g_hash_table_contains(census->seen, id);
    if (pattern_matches("(?<!\\d)0*1\\z", id))
        g_hash_table_add(census->series, series_of(id));
    g_hash_table_add(census->seen, id);
}

/* One of no known shape is an id only in a list that mostly has them. */
static bool is_id(const Census *census, const char *id, const char *text)
{
    if (pattern_matches("\\A" KNOWN PARTS "\\z", id))
        return true;
    if (2 * census->with_id <= census->items ||
        (g_ascii_isalpha(*id) && g_hash_table_size(census->seen) < 2))
        return false;
    g_autofree char *series = series_of(id);
    return g_hash_table_contains(census->series, series) ||
           pattern_matches(OPENING "(?:[.:)](?!\\d)| (?:[-|]|–|—) )", text);
}

void ids_take(GPtrArray *entries, guint first)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Census census = { .seen = seen, .series = series };
    for (guint i = first; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        if (!entry->id)
            count(&census, entry->text->str);
    }
    for (guint i = first; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        g_autofree char *id = entry->id ? NULL : id_leading(entry->text->str);
        if (!id || !is_id(&census, id, entry->text->str))
            continue;
        const char *rest = id_skip(entry->text->str);
        if (*rest)
            g_string_erase(entry->text, 0, rest - entry->text->str);
        if (!census.counts_again || !is_count(id))
            entry->id = g_steal_pointer(&id);
    }
}
