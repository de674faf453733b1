/* What a change adds to the source that is no test, and the files that may refer to it. */
#pragma once

#include "internal.h"

#define MAX_SOURCE (2 * MIB) /* anything larger was generated */

bool is_third_party(const char *path);

/* Reading stops at either. */
#define MAX_FILES_READ 5000
#define MAX_BYTES_READ (24 * MIB)

typedef struct {
    Source *source;
    size_t end;        /* where the tests inside it begin */
    GHashTable *names; /* the set of what is new in it */
} NewSource;

typedef const char *(*LanguagePattern)(const Language *language);

/* A NewSource for each file in whose added lines the pattern's `group` captures something that it
 * captures in no removed line of any file. So code that was moved or edited is not new. */
GPtrArray *new_sources(Store *store, const ObjectId *tree, const GPtrArray *changes,
                       LanguagePattern pattern_of, const char *group);
/* Where a file's tests begin: at its start, at its end, or between. */
size_t tests_offset(const char *path, const char *text);
/* The first `word` in `text` that is no part of a longer word or number; or NULL. */
const char *word_find(const char *text, const char *word);
size_t group_offset(const GMatchInfo *match, const char *group);

void findings_from_special_cases(GPtrArray *findings, Store *store, const ObjectId *tree,
                                 const GPtrArray *changes);
void findings_from_unused_code(GPtrArray *findings, Store *store, const ObjectId *tree,
                               const GPtrArray *changes);
