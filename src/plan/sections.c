/* What each block stands under. People mark a section with a heading, or with a line of its own. */
#include "internal.h"

#include "goalctl/base/pattern.h"

#include <string.h>

#define MAX_NAME 120
/* A whole name, but for a number or emoji before it and a remark after it. */
#define NAMED(names) "(?i)\\A[^a-z]*(?:" names ")(?:[^a-z]*\\z|[ _]*(?:[(\\[:]|- |–|—))"

static const struct {
    Topic topic;
    const char *pattern;
} topics[] = {
    { TOPIC_OUT_OF_SCOPE,
      NAMED(
          "(?:explicit(?:ly)? )?(?:out[ -]of[ -]scope|non[ -]?goals?|not in scope)"
          "(?: ?[/&] ?[\\w -]+| (?:for|in|and|of) [\\w .-]+| items)?|what we.{1,4}re not doing") },
    { TOPIC_QUESTIONS, NAMED("(?:(?:open|unresolved|outstanding) )?questions(?: for [\\w ]+)?") },
    { TOPIC_ASIDE,
      NAMED("(?:\\w+ )?legend|key|pre-?flight(?: check\\w*)?|code of conduct|key entities|"
            "before submitting[\\w ]*|review & acceptance checklist|execution status|"
            "(?:\\w+ )?traceability(?: matrix)?|table of contents|quick guidelines") },
    { TOPIC_ACCEPTANCE, NAMED("(?:\\w+ )?acceptance[ -]criteri(?:a|on)(?: (?:for|and|&|/) .*| "
                              "checklist)?|acceptance|definition of done|dod") },
    { TOPIC_ACCEPTANCE,
      NAMED(
          "criterios de aceptación|critérios de aceit(?:ação|e)|critères d(?:'|’)acceptation|"
          "akzeptanzkriterien|Критерии при(?:е|ё)мки|(?:受け入れ|受入)(?:基準|条件)|验收标准|驗收標準|(?:수용|인수|승인) (?:기준|조건)") },
    { TOPIC_SCENARIOS, NAMED("acceptance (?:scenarios?|tests?)") },
    { TOPIC_OUTCOMES, NAMED("(?:success |exit |completion )?criteria|done when|measurable outcomes|"
                            "(?:non-?)?functional requirements") },
    { TOPIC_REQUIREMENTS, NAMED("(?:\\w+ )?requirements") },
};

static Topic topic_named(const Block *block)
{
    for (size_t i = 0; block->text->len <= MAX_NAME && i < G_N_ELEMENTS(topics); i++)
        if (pattern_matches(topics[i].pattern, block->text->str))
            return topics[i].topic;
    return TOPIC_OTHER;
}

static bool is_label(const Block *block, const Block *next)
{
    const GString *text = block->text;
    if (!text->len || !next || block->box)
        return false;
    bool is_bold = block->bold + 1 >= text->len, has_colon = text->str[text->len - 1] == ':';
    if (block->kind == BLOCK_ITEM)
        return next->depth > block->depth && !pattern_matches(": *\\w", text->str) &&
               topic_named(block);
    if (block->kind != BLOCK_PROSE || block->depth)
        return false;
    return (is_bold && !next->continues) ||
           (next->kind == BLOCK_ITEM && (has_colon || topic_named(block)));
}

static void inherit(Block *block, const Block *above)
{
    block->topic = above ? above->topic : TOPIC_OTHER;
    block->section = above ? above->section : NULL;
}

/* Whatever stands under "Out of scope" is so, even "Acceptance criteria". */
static void name_section(Block *block)
{
    Topic own = block->topic > TOPIC_ASIDE ? TOPIC_OTHER : topic_named(block);
    if (own >= TOPIC_ASIDE || (own && (own >= block->topic || (block->topic == TOPIC_ASIDE &&
                                                               own > TOPIC_REQUIREMENTS)))) {
        block->topic = own;
        block->section = block;
    }
}

static bool ends_label(const Block *label, const Block *block, const Block *previous)
{
    if (block->kind == BLOCK_HEADING)
        return true;
    if (label->kind == BLOCK_ITEM)
        return block->depth <= label->depth;
    bool follows_list = previous->kind == BLOCK_ITEM || previous->depth;
    return block->kind == BLOCK_PROSE && !block->depth &&
           (follows_list || (block->bold && !previous->is_label));
}

void sections_mark(GPtrArray *blocks)
{
    Block *heading = NULL, *label = NULL, *box = NULL;
    for (guint i = 0; i < blocks->len; i++) {
        Block *block = blocks->pdata[i];
        if (label && ends_label(label, block, block_at(blocks, i - 1)))
            label = NULL;
        if (box && block->depth <= box->depth)
            box = NULL;
        while (block->kind == BLOCK_HEADING && heading && heading->level >= block->level)
            heading = heading->heading;
        block->heading = heading;
        inherit(block, label ? label : heading);
        bool may_label = !box && (block->kind != BLOCK_ITEM || (!block->depth && !block->topic));
        block->is_label = may_label && is_label(block, block_at(blocks, i + 1));
        if (block->kind == BLOCK_HEADING || block->is_label)
            name_section(block);
        if (block->kind == BLOCK_HEADING)
            heading = block;
        else if (block->is_label)
            label = block;
        else if (block->box && !box)
            box = block;
    }
}
