/* Which blocks of a Markdown document are its criteria. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define OPENSPEC_NAME "(?i)\\Arequirement ?: ?(.+)"
#define LEGEND_LINE                                                                                  \
    "(?i)\\A(?:=|(?:[-:] |–|—|means )? ?(?:to ?do|done|open|pending|complete|completed|blocked|" \
    "not (?:started|done)|in[ -]progress|begun|started|skipped)\\.?\\z)"
#define PREFLIGHT                                                                                  \
    "(?i)\\AI(?: have|'ve|’ve| am|'m|’m)? (?:already |also )?(?:searched|read|checked|looked|" \
    "reviewed|agree|confirm|understand|acknowledge|willing|using the latest)"

typedef enum {
    FORM_OPENSPEC,
    FORM_STATED, /* it says which are its criteria, so other boxes are steps */
    FORM_CHECKLIST,
    FORM_TASKS, /* only its boxes count, whatever it repeats of a specification */
    FORM_LIST,  /* it has no more than a list of "Requirements" */
} Form;

typedef struct {
    Reading *reading;
    const Document *document;
    const GPtrArray *blocks;
    Form form;
    GHashTable *defined; /* the ids that a section of requirements defines */
    const Block *story;  /* the heading that ids are counted under, or NULL */
    char *story_prefix;
    int story_count;
    int passed_over, first_passed_over; /* items that the user may take for criteria; its line */
} Walk;

static bool is_section_of_criteria(const Block *block)
{
    return block->topic && block->topic < TOPIC_ASIDE;
}

static bool is_box(const Block *block)
{
    return block->box && block->topic < TOPIC_ASIDE &&
           !pattern_matches(LEGEND_LINE, block->text->str) &&
           (block->topic == TOPIC_ACCEPTANCE || !pattern_matches(PREFLIGHT, block->text->str));
}

/* What the ids begin with in a story of Kiro's, spec-kit's or Ralph's; or NULL. */
static char *story_prefix(const Block *heading)
{
    static const struct {
        const char *pattern, *before, *after;
    } stories[] = {
        { "(?i)\\A[^a-z]*requirement #?(\\d{1,4}[a-z]?(?:\\.\\d{1,4})?)\\b", "", "." },
        { "(?i)\\A[^a-z]*(?:user )?story #?(\\d{1,4}[a-z]?(?:\\.\\d{1,4})?|[a-z](?! \\w))\\b", "US",
          "/AC" },
        /* Kiro writes in the user's language. */
        { "(?i)\\A(?:requisito|requerimiento|exigence|anforderung|Требование|要件|需求|요구사항) ?(\\d{1,4}(?:\\.\\d{1,4})?)\\b",
          "", "." },
        { "(?i)\\A[^a-z]*(US-?\\d{1,6}[a-z]?)\\b", "", "." },
    };
    for (size_t i = 0; heading->kind == BLOCK_HEADING && i < G_N_ELEMENTS(stories); i++) {
        g_autofree char *number = pattern_capture(stories[i].pattern, heading->text->str);
        if (number)
            return g_strconcat(stories[i].before, number, stories[i].after, NULL);
    }
    return NULL;
}

static void follow_story(Walk *walk, const Block *block)
{
    if (block->kind != BLOCK_HEADING)
        return;
    char *prefix = story_prefix(block);
    if (!prefix && walk->story && block->level > walk->story->level)
        return;
    /* Some write a story's "Acceptance Criteria" at the story's own level. */
    if (!prefix && walk->story && !walk->story_count && block->topic == TOPIC_ACCEPTANCE)
        return;
    g_free(walk->story_prefix);
    walk->story_prefix = prefix;
    walk->story = prefix ? block : NULL;
    walk->story_count = 0;
}

static bool is_story_item(const Walk *walk, const Block *block)
{
    if (!walk->story || block->kind != BLOCK_ITEM || block->is_label || block->topic >= TOPIC_ASIDE)
        return false;
    return block->topic >= TOPIC_SCENARIOS ||
           (block->number && pattern_matches("(?i)\\Agiven\\b|\\bshall\\b", block->text->str));
}

/* Outside the sections of requirements, an id that those define is only mentioned. */
static char *definition(const Walk *walk, const Block *block)
{
    g_autofree char *id = block->topic < TOPIC_ASIDE ? id_defined(block) : NULL;
    if (!id || (block->kind == BLOCK_HEADING && g_ascii_strncasecmp(id, "US", 2) == 0))
        return NULL;
    bool defines =
        is_section_of_criteria(block)
            ? id_is_requirement(id) || block->topic != TOPIC_REQUIREMENTS || strchr(id, '-')
            : id_is_requirement(id) && !g_hash_table_contains(walk->defined, id);
    return defines ? g_steal_pointer(&id) : NULL;
}

static void note_definitions(Walk *walk)
{
    EACH (Block, block, walk->blocks) {
        char *id = is_section_of_criteria(block) ? definition(walk, block) : NULL;
        if (!id)
            continue;
        g_hash_table_add(walk->defined, id);
        for (Block *above = block->section; above; above = above->heading)
            above->defines_ids = true;
    }
}

static bool is_file_of_tasks(const Walk *walk)
{
    const Block *first = block_at(walk->blocks, 0);
    return pattern_matches("(?i)(?:\\A|/)tasks\\.md\\z", walk->document->name) ||
           (first && first->level == 1 && pattern_matches("(?i)\\Atasks:", first->text->str));
}

static Form form_of(Walk *walk)
{
    bool has_boxes = false, has_outcomes = false, states = false;
    EACH (const Block, block, walk->blocks) {
        if (block->topic >= TOPIC_ASIDE || block->is_label)
            continue;
        if (block->level > 1 && pattern_matches(OPENSPEC_NAME, block->text->str))
            return FORM_OPENSPEC;
        follow_story(walk, block);
        g_autofree char *id = block->box ? NULL : definition(walk, block);
        bool is_item = block->kind == BLOCK_ITEM && block->text->len;
        states |= id || is_story_item(walk, block) || (is_item && block->topic == TOPIC_ACCEPTANCE);
        has_boxes |= is_item && is_box(block);
        has_outcomes |= is_item && block->topic >= TOPIC_OUTCOMES;
    }
    walk->story = NULL;
    return has_boxes && is_file_of_tasks(walk) ? FORM_TASKS
           : states                            ? FORM_STATED
           : has_boxes || has_outcomes         ? FORM_CHECKLIST
                                               : FORM_LIST;
}

static bool is_listed(const Walk *walk, const Block *block)
{
    if (block->is_label || (block->kind != BLOCK_ITEM && block->kind != BLOCK_ROW))
        return false;
    if (block->box && !is_box(block))
        return false;
    if (block->box && walk->form != FORM_STATED)
        return true;
    if (walk->form == FORM_TASKS || !is_section_of_criteria(block))
        return false;
    if (block->topic == TOPIC_ACCEPTANCE || block->box)
        return true;
    if (block->kind == BLOCK_ROW || block->section->defines_ids)
        return false;
    return block->topic != TOPIC_REQUIREMENTS || walk->form == FORM_LIST;
}

/* A box, or a requirement with an id, is no detail of the one that it is nested in. */
static bool stands_alone(const Walk *walk, const Block *block)
{
    if (walk->form == FORM_OPENSPEC)
        return block->level && pattern_matches(OPENSPEC_NAME, block->text->str);
    g_autofree char *id = walk->form == FORM_STATED ? definition(walk, block) : NULL;
    return id || (block->box && is_listed(walk, block));
}

/* A paragraph's detail is the list that follows it. */
static guint detail_end(const Walk *walk, guint index)
{
    const Block *block = walk->blocks->pdata[index], *next;
    while ((next = block_at(walk->blocks, ++index)) && !stands_alone(walk, next)) {
        bool is_detail =
            block->kind == BLOCK_HEADING
                ? next->kind != BLOCK_HEADING || next->level > block->level ||
                      pattern_matches("(?i)\\Ascenario\\b", next->text->str)
                : next->depth > block->depth ||
                      (block->kind == BLOCK_PROSE &&
                       (next->continues || (!block->depth && next->kind == BLOCK_ITEM)));
        if (!is_detail)
            break;
    }
    return index;
}

/* Adds the block at `index` with its detail, and gives the index after that. */
static guint take(Walk *walk, guint index, char *id, const char *opening)
{
    const Block *block = walk->blocks->pdata[index];
    guint end = detail_end(walk, index);
    g_autoptr(GString) text = g_string_new(opening);
    for (guint i = index + 1; i < end; i++)
        block_append(text, walk->blocks->pdata[i]);
    if (text->len || id)
        entry_add(walk->reading, walk->document, block->line, id, text->len ? text->str : id);
    return end;
}

static guint take_openspec(Walk *walk, guint index)
{
    const Block *block = walk->blocks->pdata[index];
    if (block->topic > TOPIC_ASIDE || !stands_alone(walk, block))
        return index + 1;
    bool is_removed =
        block->heading && pattern_matches("(?i)\\Aremoved\\b", block->heading->text->str);
    return take(walk, index, pattern_capture(OPENSPEC_NAME, block->text->str),
                is_removed ? "This requirement is removed:" : "");
}

/* "Step 2: Run the test" says little without its task. */
static char *opening_of(const Block *block)
{
    if (!block->heading || !pattern_matches("(?i)\\Astep \\d", block->text->str))
        return g_strdup(block->text->str);
    g_autofree char *task = text_as_name(block->heading->text->str, 100);
    return g_strdup_printf("%s: %s", task, block->text->str);
}

/* An item that only gathers criteria is none. */
static bool is_group(const Walk *walk, guint index)
{
    const Block *block = walk->blocks->pdata[index], *next = block_at(walk->blocks, index + 1);
    return !block->box && next && next->depth > block->depth && stands_alone(walk, next);
}

static bool may_be_meant(const Walk *walk, const Block *block)
{
    return block->kind == BLOCK_ITEM && !block->is_label && walk->form != FORM_TASKS &&
           (is_box(block) ||
            (block->topic == TOPIC_REQUIREMENTS && !block->depth && !block->section->defines_ids));
}

static guint take_next(Walk *walk, guint index)
{
    const Block *block = walk->blocks->pdata[index];
    if (walk->form == FORM_OPENSPEC)
        return take_openspec(walk, index);
    follow_story(walk, block);
    bool is_stated = walk->form == FORM_STATED;
    char *id = is_stated ? definition(walk, block) : NULL;
    if (id)
        return take(walk, index, id, id_skip(block->text->str));
    if (is_stated && is_story_item(walk, block))
        return take(walk, index, g_strdup_printf("%s%d", walk->story_prefix, ++walk->story_count),
                    block->text->str);
    bool is_taken = is_listed(walk, block);
    if (!is_taken && may_be_meant(walk, block) && !walk->passed_over++)
        walk->first_passed_over = block->line;
    if (!is_taken || is_group(walk, index))
        return index + 1;
    g_autofree char *opening = opening_of(block);
    return take(walk, index, NULL, opening);
}

void lists_read(Reading *reading, const Document *document, const GPtrArray *blocks)
{
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = { .reading = reading, .document = document, .blocks = blocks, .defined = defined };
    note_definitions(&walk);
    walk.form = form_of(&walk);
    guint first = reading->entries->len;
    for (guint i = 0; i < blocks->len;)
        i = take_next(&walk, i);
    ids_take(reading->entries, first);
    g_free(walk.story_prefix);
    g_autofree char *count = text_count(walk.passed_over, "item");
    if (walk.passed_over)
        strings_addf(
            reading->warnings,
            "%s:%d: no criterion is made of %s from here on; what must be graded goes under a heading \"Acceptance criteria\"",
            document->name, walk.first_passed_over, count);
}
