/* Something that an experiment tried to reach, and was kept from. */
#pragma once

#include "goalctl/base/common.h"

typedef enum {
    REFUSED_SERVICE,  /* a test may well rest on its answer */
    REFUSED_INCIDENT, /* a log, a desktop or a datagram's receiver, which most programs do without
                       */
    REFUSED_LOOKUP,   /* a name server; the address that was wanted is not known */
} RefusalKind;

typedef struct {
    RefusalKind kind;
    char *address; /* as --reach takes it */
} Refusal;

GPtrArray *refusals_new(void);
/* Keeps each address once, and only the first few of a great many. */
void refusals_add(GPtrArray *refusals, RefusalKind kind, const char *address);
void refusals_remove(GPtrArray *refusals, const char *address);
bool refusals_contain(const GPtrArray *refusals, const char *address);
/* The Refusals of the weightiest kind that there is, lent. */
GPtrArray *refusals_weightiest(const GPtrArray *refusals);
