#pragma once

#include "goalctl/base/json.h"
#include "goalctl/plan.h"

/* ---- tidy.c ---- */

char *tidy_text(const char *bytes, size_t length); /* with no BOM, colour, CR or no-break space */
/* `stray_line` gets that of a fence or comment that lacks its other half and hides a list, or 0. */
char *tidy_markdown(const char *text, int *stray_line);

/* ---- outline.c: Markdown to a flat list of blocks ---- */

typedef enum { BLOCK_HEADING, BLOCK_ITEM, BLOCK_PROSE, BLOCK_ROW, BLOCK_CODE } BlockKind;
typedef enum { BOX_NONE, BOX_OPEN, BOX_TICKED } Box;

/* What a section is about. */
typedef enum {
    TOPIC_OTHER,
    TOPIC_REQUIREMENTS, /* which may as well be what has to be installed first */
    TOPIC_OUTCOMES,     /* criteria, beside the boxes */
    TOPIC_SCENARIOS,    /* the same, but in a story they are all that counts */
    TOPIC_ACCEPTANCE,   /* criteria, which make the other boxes steps */
    /* No criterion stands under the rest. */
    TOPIC_ASIDE,
    TOPIC_QUESTIONS,
    TOPIC_OUT_OF_SCOPE,
} Topic;

typedef struct Block Block;
struct Block {
    BlockKind kind;
    GString *text;    /* with no box, emphasis or comment */
    size_t bold;      /* how much of its opening was bold */
    GPtrArray *links; /* their targets, or NULL */
    int line;
    int level;      /* of a heading */
    int depth;      /* how many items it is within */
    int number;     /* of an item in an ordered list, from 1 */
    bool continues; /* prose has a block for each line, and this is not its paragraph's first */
    Box box;
    /* sections_mark fills in the rest. */
    Topic topic;
    bool is_label;    /* it serves as a heading, as "**Non-goals:**" does */
    Block *heading;   /* the one that it is under, or NULL */
    Block *section;   /* the heading or label that gave the topic, or NULL */
    bool defines_ids; /* lists.c marks a section whose requirements have ids; the rest are notes */
};

GPtrArray *outline_parse(const char *markdown);
const Block *block_at(const GPtrArray *blocks, guint index); /* NULL past the last */
/* The index past all that is nested in an item, under a heading, or left of a paragraph. */
guint block_end(const GPtrArray *blocks, guint index);
/* Adds a block's words to a criterion's. */
void block_append(GString *text, const Block *block);

/* ---- sections.c ---- */

void sections_mark(GPtrArray *blocks);

/* ---- reading.c: what is gathered from the documents ---- */

/* A criterion as a document has it. */
typedef struct {
    char *id; /* or NULL */
    GString *text;
    const char *file;
    int line;
    const char *capability; /* in OpenSpec, which tells equal names apart; or NULL */
} Entry;

typedef struct {
    Plan *plan;
    GPtrArray *entries, *warnings;
    GString *text;
    GStringChunk *names;
} Reading;

Reading reading_begin(GPtrArray *warnings);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

typedef struct {
    const char *name;       /* for messages; it lasts as long as the Reading */
    const char *folder;     /* where its links start from */
    const char *capability; /* see Entry */
    bool is_background;     /* it gives a title and remarks, but no criteria */
} Document;

/* Takes over `id`. */
void entry_add(Reading *reading, const Document *document, int line, char *id, const char *text);
char *one_line(const char *text);

/* ---- document.c ---- */

bool document_read(Reading *reading, const Document *document, const char *bytes, size_t length,
                   GError **error);

/* ---- folder.c ---- */

bool path_read(Reading *reading, const char *path, GError **error);

/* ---- ids.c ---- */

/* The id that a specification's block defines, as "**FR-001**: ..." does; or NULL. */
char *id_defined(const Block *block);
bool id_is_requirement(const char *id); /* such as FR-001, wherever it stands */
/* `text` past the id that it begins with. */
const char *id_skip(const char *text);
/* Gives the entries from `first` on the ids that their texts begin with, if those are ids. */
void ids_take(GPtrArray *entries, guint first);

/* ---- lists.c, ralph.c and remarks.c ---- */

void lists_read(Reading *reading, const Document *document, const GPtrArray *blocks);
bool ralph_read(Reading *reading, const Document *document, const cJSON *root, const char *text,
                GError **error);
/* What is out of scope, what is linked as binding, and what is still open. */
void remarks_read(Reading *reading, const Document *document, const GPtrArray *blocks);
