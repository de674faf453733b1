/* A document of the user's that lists a goal's criteria. It is frozen when the goal starts. */
#pragma once

#include "goalctl/model/criteria.h"

typedef struct {
    char *title;             /* one line, which stands for the objective if none is given */
    char *text;              /* all that was read; in a folder, each file under its name */
    GPtrArray *out_of_scope; /* the items of its "Out of scope" and "Non-goals" lists */
    GPtrArray *files;        /* those that were read, and those that it links as binding. They are
                              * absolute as it is read, and from the work tree's root once frozen. */
    Criteria *criteria;      /* as it is read; the ledger keeps them apart */
} Plan;

Plan *plan_new(void);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
