/* Text, and lists of it. Input may be any bytes; a result that is meant for display is valid
 * UTF-8. */
#pragma once

#include "goalctl/base/common.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* These three and text_abridge make text fit to be shown, so they mask its secrets first. */
/* Spells out control and direction characters, but keeps line breaks and tabs. */
char *text_printable(const char *text);
/* The same on one line: for a path, a name or a command. */
char *text_line(const char *text);
/* Prose on one line of at most `columns`, with white space folded. */
char *text_summary(const char *text, int columns);
/* For a log: breaks up what a CI runner would obey, such as `::error::` or `##[group]`. */
char *text_inert(const char *text);
/* As text_summary with nothing masked: for a name that is kept and compared, such as a test's. */
char *text_as_name(const char *text, int columns);
int text_width(const char *utf8);
/* The length of the longest opening of `text` that fits `max` bytes and splits no character. */
size_t text_fit(const char *text, size_t max);
/* At most `max` bytes: the opening, the end, and a line that says how much is missing. */
char *text_abridge(const char *whole, size_t max);
/* Appends a program's output less its terminal escape sequences. */
void text_append_uncoloured(GString *out, const char *bytes, size_t length);
char *text_trim(const char *text);
/* "1 file", "2 files". */
char *text_count(int64_t count, const char *noun);
/* Quotes for a POSIX shell, if it has to. */
char *text_shell_word(const char *word);
const char *text_without_bom(const char *text);
/* Replaces each {{name}} in one pass, so values are never expanded. `pairs` is name, value, ...
 * The lines between {{#name}} and {{/name}} stay only if that value is not empty, and those after
 * {{^name}} only if it is. Each such mark has a line of its own. */
char *text_fill(const char *template, const char *const *pairs);
/* A value for text_fill that only decides a section. */
const char *text_flag(bool is_set);
/* The index of `name` in `names`, in any letter case, or -1. */
int text_lookup(const char *const *names, size_t count, const char *name);
#define ENUM_FROM_NAME(names, name) text_lookup(names, G_N_ELEMENTS(names), name)

GPtrArray *strings_new(void); /* owns its strings */
void strings_addf(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool strings_contain(const GPtrArray *strings, const char *text);
/* The first `max` strings, each on one line, and "and N more". */
char *strings_summary(const GPtrArray *strings, guint max);
/* One NULL-terminated list after another. `second` may be NULL. */
GStrv strv_concat(const char *const *first, const char *const *second);
/* Splits at `separator`, dropping empty pieces. */
GPtrArray *strings_split(const char *bytes, size_t length, char separator);

/* A file of the source tree that was compiled in, such as "prompts/judge.md". */
const char *embedded_file(const char *path);
