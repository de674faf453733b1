/* The entries of a tree, and their names. None of this needs libgit2. */
#pragma once

#include "goalctl/base/common.h"

/* A line of a git tree, less its name. */
typedef struct {
    uint32_t mode; /* 0 for none */
    uint8_t id[20];
} Entry;

#define MODE_GITLINK 0160000
bool entry_equal(const Entry *a, const Entry *b);

/* Which spellings git takes for one name. */
typedef enum {
    NAMING_IGNORES_CASE = 1 << 0, /* core.ignorecase, which knows only ASCII */
    NAMING_PRECOMPOSES = 1 << 1,  /* core.precomposeUnicode */
} Naming;

/* Joins letters and their accents. A name that is not UTF-8 stays as it is. */
char *name_precompose(const char *name);
