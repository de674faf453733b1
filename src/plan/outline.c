#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <md4c.h>
#include <string.h>

/* With MD_FLAG_UNDERLINE, each underscore is reported, so __init__.py keeps its name. */
#define DIALECT (MD_FLAG_TABLES | MD_FLAG_UNDERLINE)
/* md4c's own task lists lack [~], [-] and Kiro's [ ]*. */
#define BOX "\\A(\\[(?:[ xX~/!>-]|  |✓|✔|✅)?\\]\\*?)(?!\\()"

typedef struct {
    GPtrArray *blocks;
    Block *open;          /* that text goes to, or NULL */
    const char *at, *end; /* how far the lines are counted, and the source's end */
    int line, depth;
    GArray *numbers; /* for each open list, its last item's; UNKNOWN if it has bullets */
    GString *html;   /* the block of HTML that is open, or NULL */
    int html_line;
    bool is_in_comment, opens_bold, is_in_table_head;
} Parser;

static void parse(Parser *parser, const char *markdown, unsigned flags);

static void block_free(void *data)
{
    Block *block = data;
    g_string_free(block->text, true);
    g_clear_pointer(&block->links, g_ptr_array_unref);
    g_free(block);
}

static Block *begin(Parser *parser, BlockKind kind)
{
    Block *block = g_new(Block, 1);
    *block = (Block){ .kind = kind, .text = g_string_new(NULL), .depth = parser->depth };
    g_ptr_array_add(parser->blocks, block);
    return parser->open = block;
}

static Block *current(Parser *parser)
{
    return parser->open ? parser->open : begin(parser, BLOCK_PROSE);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *data)
{
    Parser *parser = data;
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        g_array_append_vals(parser->numbers, &(int){ type == MD_BLOCK_OL ? 0 : UNKNOWN }, 1);
    } else if (type == MD_BLOCK_LI) {
        int *number = &g_array_index(parser->numbers, int, parser->numbers->len - 1);
        begin(parser, BLOCK_ITEM)->number = *number == UNKNOWN ? 0 : ++*number;
        parser->depth++;
    } else if (type == MD_BLOCK_H) {
        /* One within an item is that item's detail. */
        begin(parser, parser->depth ? BLOCK_PROSE : BLOCK_HEADING)->level =
            (int)((const MD_BLOCK_H_DETAIL *)detail)->level;
    } else if (type == MD_BLOCK_CODE) {
        begin(parser, BLOCK_CODE);
    } else if (type == MD_BLOCK_THEAD) {
        parser->is_in_table_head = true;
    } else if (type == MD_BLOCK_TR) {
        begin(parser, parser->is_in_table_head ? BLOCK_PROSE : BLOCK_ROW);
    } else if ((type == MD_BLOCK_TD || type == MD_BLOCK_TH) && current(parser)->text->len) {
        g_string_append(parser->open->text, " | ");
    } else if (type == MD_BLOCK_HTML) {
        parser->html = g_string_new(NULL);
        parser->html_line = 0;
    }
    return 0;
}

/* A list straight after <details> is HTML to Markdown, but a list to whoever wrote it. */
static void leave_html(Parser *parser)
{
    g_autoptr(GString) html = g_steal_pointer(&parser->html);
    Parser inner = { .blocks = parser->blocks, .line = parser->html_line, .depth = parser->depth };
    g_autofree char *bare =
        pattern_replace("(?i)</?(?:details|summary|div|p|b|h\\d)\\b[^<>\\n]*>", html->str, "");
    if (bare && !pattern_matches("(?i)\\A\\s*<(?:pre|script|style)\\b", bare))
        parse(&inner, bare, DIALECT | MD_FLAG_NOHTMLBLOCKS);
}

static int leave_block(MD_BLOCKTYPE type, G_GNUC_UNUSED void *detail, void *data)
{
    Parser *parser = data;
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL)
        g_array_set_size(parser->numbers, parser->numbers->len - 1);
    else if (type == MD_BLOCK_LI)
        parser->depth--;
    else if (type == MD_BLOCK_THEAD)
        parser->is_in_table_head = false;
    else if (type == MD_BLOCK_HTML)
        leave_html(parser);
    if (type != MD_BLOCK_TD && type != MD_BLOCK_TH)
        parser->open = NULL;
    parser->is_in_comment = false;
    return 0;
}

static void append_mark(Block *block, MD_SPANTYPE type)
{
    if (type == MD_SPAN_CODE || type == MD_SPAN_U)
        g_string_append_c(block->text, type == MD_SPAN_CODE ? '`' : '_');
}

static int enter_span(MD_SPANTYPE type, G_GNUC_UNUSED void *detail, void *data)
{
    Parser *parser = data;
    Block *block = current(parser);
    append_mark(block, type);
    if (type == MD_SPAN_STRONG && !block->text->len)
        parser->opens_bold = true;
    return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *data)
{
    Parser *parser = data;
    Block *block = current(parser);
    append_mark(block, type);
    if (type == MD_SPAN_STRONG && parser->opens_bold) {
        block->bold = block->text->len;
        parser->opens_bold = false;
    } else if (type == MD_SPAN_A) {
        const MD_ATTRIBUTE *href = &((const MD_SPAN_A_DETAIL *)detail)->href;
        if (!block->links)
            block->links = strings_new();
        if (href->size)
            g_ptr_array_add(block->links, g_strndup(href->text, href->size));
    }
    return 0;
}

/* Other HTML stays, since Vec<String> is HTML too. A comment leaves only its line breaks. */
static void append_html(Parser *parser, GString *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const char *mark = parser->is_in_comment ? "-->" : "<!--";
        size_t length = strlen(mark);
        if (size - i >= length && memcmp(text + i, mark, length) == 0) {
            parser->is_in_comment = !parser->is_in_comment;
            i += length - 1;
        } else if (!parser->is_in_comment || text[i] == '\n') {
            g_string_append_c(out, text[i]);
        }
    }
}

static void append_entity(GString *out, const char *text, size_t size)
{
    static const char *const names[] = { "&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "&nbsp;" };
    g_autofree char *name = g_strndup(text, size);
    int found = ENUM_FROM_NAME(names, name);
    if (found < 0)
        g_string_append(out, name);
    else
        g_string_append_c(out, "&<>\"' "[found]);
}

/* md4c tells no lines, but most text points into the source. */
static void count_lines(Parser *parser, const char *text)
{
    while ((uintptr_t)parser->at < (uintptr_t)text && (uintptr_t)text < (uintptr_t)parser->end)
        parser->line += *parser->at++ == '\n';
}

static int take_text(MD_TEXTTYPE type, const char *text, MD_SIZE size, void *data)
{
    Parser *parser = data;
    count_lines(parser, text);
    if (parser->html) {
        if (!parser->html_line && text == parser->at)
            parser->html_line = parser->line;
        append_html(parser, parser->html, text, size);
        return 0;
    }
    Block *block = current(parser);
    if (!block->line)
        block->line = parser->line;
    bool is_break = type == MD_TEXT_BR || type == MD_TEXT_SOFTBR;
    if (is_break && block->kind == BLOCK_PROSE && !block->depth) {
        begin(parser, BLOCK_PROSE)->continues = true;
        parser->opens_bold = false;
    } else if (is_break) {
        g_string_append_c(block->text, ' ');
    } else if (type == MD_TEXT_HTML) {
        append_html(parser, block->text, text, size);
    } else if (type == MD_TEXT_ENTITY) {
        append_entity(block->text, text, size);
    } else {
        g_string_append_len(block->text, text, size);
    }
    return 0;
}

static void parse(Parser *parser, const char *markdown, unsigned flags)
{
    const MD_PARSER callbacks = { .flags = flags,
                                  .enter_block = enter_block,
                                  .leave_block = leave_block,
                                  .enter_span = enter_span,
                                  .leave_span = leave_span,
                                  .text = take_text };
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int));
    parser->numbers = numbers;
    parser->at = markdown;
    parser->end = markdown + strlen(markdown);
    if (md_parse(markdown, (MD_SIZE)(parser->end - markdown), &callbacks, parser) != 0)
        g_error("out of memory");
    parser->numbers = NULL;
}

static void finish(Block *block)
{
    g_autofree char *box = block->kind == BLOCK_ITEM && *block->text->str == '['
                               ? pattern_capture(BOX, block->text->str)
                               : NULL;
    if (box)
        block->box = strpbrk(box, "xX\xe2") ? BOX_TICKED : BOX_OPEN;
    g_autofree char *line = one_line(block->text->str + (box ? strlen(box) : 0));
    g_string_assign(block->text, line);
}

GPtrArray *outline_parse(const char *markdown)
{
    Parser parser = { .blocks = g_ptr_array_new_with_free_func(block_free), .line = 1 };
    parse(&parser, markdown, DIALECT);
    EACH (Block, block, parser.blocks)
        finish(block);
    return parser.blocks;
}

const Block *block_at(const GPtrArray *blocks, guint index)
{
    return index < blocks->len ? blocks->pdata[index] : NULL;
}

static bool holds(const Block *outer, const Block *block)
{
    if (outer->kind == BLOCK_HEADING)
        return block->kind != BLOCK_HEADING || block->level > outer->level;
    return outer->kind == BLOCK_ITEM ? block->depth > outer->depth : block->continues;
}

guint block_end(const GPtrArray *blocks, guint index)
{
    const Block *outer = blocks->pdata[index];
    while (++index < blocks->len && holds(outer, blocks->pdata[index]))
        ;
    return index;
}

void block_append(GString *text, const Block *block)
{
    if (!block->text->len)
        return;
    if (text->len) {
        bool runs_on = block->continues || strchr(".:;,!?", text->str[text->len - 1]);
        g_string_append(text, runs_on ? " " : "; ");
    }
    g_string_append_printf(text, block->kind == BLOCK_CODE ? "`%s`" : "%s", block->text->str);
}
