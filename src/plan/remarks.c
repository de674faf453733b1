#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define NOTHING                                                                                    \
    "(?i)\\A\\W*(?:none|n/a|nothing|no (?:open |more )?questions|no response|_no response)\\b"
#define ANSWER                                                                                     \
    "(?i)\\b(?:answer(?:ed)?|decision|decided|resolved|resolution) ?:|\\? (?:A:|→|->|=>)|\\A~~"
#define BINDING                                                                                    \
    "(?i)\\b(?:binding|normative|authoritative|source of truth|conforms?|compl(?:y|ies)|"          \
    "follows?|according to|(?:specified|defined|described|laid out|set out) (?:in|by)|per|"        \
    "match(?:es)?|implements?|satisf(?:y|ies)|spec|specification|contract)\\b"

typedef struct {
    int count, first_line;
} Sightings;

static void sight(Sightings *sightings, const Block *block)
{
    if (!sightings->count++)
        sightings->first_line = block->line;
}

static void warn_of(Reading *reading, const Document *document, Sightings sightings,
                    const char *noun, const char *rest)
{
    g_autofree char *count = text_count(sightings.count, noun);
    if (sightings.count && reading->warnings)
        strings_addf(reading->warnings, "%s, line %d: the plan has %s %s, so the agent will guess",
                     document->name, sightings.first_line, count, rest);
}

static GString *whole_text(const GPtrArray *blocks, guint index, guint end)
{
    GString *text = g_string_new(NULL);
    for (; index < end; index++)
        block_append(text, blocks->pdata[index]);
    return text;
}

static bool is_unanswered(const GPtrArray *blocks, guint index, guint end)
{
    const Block *block = blocks->pdata[index];
    g_autoptr(GString) text = whole_text(blocks, index, end);
    bool asks = block->kind == BLOCK_ITEM || strchr(text->str, '?');
    g_autofree char *answer = pattern_capture("(?:" ANSWER ")(.*)", text->str);
    return asks && text->len && block->box != BOX_TICKED &&
           !(answer && pattern_matches("[^\\s_.?]", answer)) &&
           !pattern_matches("(?i)\\b(?:resolved|answered)\\b", block->section->text->str);
}

static void add_out_of_scope(Plan *plan, const char *text)
{
    if (*text && !pattern_matches(NOTHING "\\W*\\z", text))
        g_ptr_array_add(plan->out_of_scope, g_strdup(text));
}

/* It is only named here, and never read. */
static void add_link(Plan *plan, const Document *document, const char *target, GHashTable *seen)
{
    g_autofree char *name = g_uri_unescape_segment(target, target + strcspn(target, "#?"), NULL);
    if (!name || g_path_is_absolute(name) || g_uri_peek_scheme(target))
        return;
    g_autofree char *joined = g_build_filename(document->folder, name, NULL);
    /* Tasks get ticked, so they cannot be held still. */
    if (!g_file_test(joined, G_FILE_TEST_IS_REGULAR) || g_str_has_suffix(joined, "/tasks.md"))
        return;
    char *path = path_resolve(joined);
    if (g_hash_table_add(seen, path) && !strings_contain(plan->files, path))
        g_ptr_array_add(plan->files, g_strdup(path));
}

static void read_links(Plan *plan, const Document *document, const GPtrArray *blocks)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool opening_binds = false; /* a label, or the paragraph so far */
    EACH (const Block, block, blocks) {
        bool is_opening = block->kind == BLOCK_HEADING || block->kind == BLOCK_PROSE;
        bool binds = (is_opening || block->links) && pattern_matches(BINDING, block->text->str);
        if (is_opening)
            opening_binds = (binds && block->level != 1) || (block->continues && opening_binds);
        if (!block->links || block->topic >= TOPIC_ASIDE)
            continue;
        if (binds || (opening_binds && !block->box))
            EACH (const char, target, block->links)
                add_link(plan, document, target, seen);
    }
}

void remarks_read(Reading *reading, const Document *document, const GPtrArray *blocks)
{
    Sightings marks = { 0 }, questions = { 0 };
    const Block *settled = NULL; /* a section of questions that says "None" */
    EACH (const Block, block, blocks)
        if (block->kind != BLOCK_CODE && block->topic != TOPIC_ASIDE)
            for (int n =
                     pattern_count("(?i)\\[NEEDS CLARIFICATION(?!\\]`? mark)", block->text->str);
                 n; n--)
                sight(&marks, block);
    for (guint i = 0, end; i < blocks->len; i = end) {
        const Block *block = blocks->pdata[i];
        bool is_name = block->kind == BLOCK_HEADING || block->is_label;
        end = is_name || block->topic <= TOPIC_ASIDE ? i + 1 : block_end(blocks, i);
        if (block->topic == TOPIC_QUESTIONS) {
            if (pattern_matches(NOTHING, block->text->str))
                settled = block->section;
            if (!is_name && block->section != settled && is_unanswered(blocks, i, end))
                sight(&questions, block);
        } else if (block->topic == TOPIC_OUT_OF_SCOPE && !is_name) {
            g_autoptr(GString) text = whole_text(blocks, i, end);
            add_out_of_scope(reading->plan, text->str);
        } else if (block->kind == BLOCK_PROSE && !block->is_label) {
            g_autofree char *rest = pattern_capture(
                "(?i)\\A(?:out[ -]of[ -]scope|non-?goals?): (.+)", block->text->str);
            add_out_of_scope(reading->plan, rest ? rest : "");
        }
    }
    read_links(reading->plan, document, blocks);
    warn_of(reading, document, marks, "point", "marked [NEEDS CLARIFICATION]");
    warn_of(reading, document, questions, "open question", "with no answer");
}
