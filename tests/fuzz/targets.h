#pragma once

#include "goalctl/base/common.h"

/* One of our parsers. `run` aborts if what must hold of its result does not. */
typedef struct {
    const char *name;
    void (*run)(const GString *input);
    const char *seeds[6]; /* with the inputs that fuzzing has found a fault with */
} Target;

const Target *target_at(size_t index); /* NULL past the last */
