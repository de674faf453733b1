/* What must be true of a goal's work, as a list whose ids never change. */
#pragma once

#include "goalctl/model/verdict.h"

#define MAX_CRITERIA 2000
#define CRITERIA_FILE "criteria.md" /* all of them, in the goal's part of the agent's folder */

typedef struct {
    char *id, *text;
    int since;      /* the iteration whose verdict added it, or 0 if the plan has it */
    bool is_graded; /* otherwise the next four say nothing */
    Grade grade;    /* the latest */
    int iteration;  /* the claim that gave it; 0 if the user dropped it with --drop */
    char *why;      /* the judge's words on it, or the user's for dropping it; or NULL */
    Citations *see;
    bool is_reported; /* the agent says that it is done, and no judge has since found otherwise */
} Criterion;

typedef struct {
    GPtrArray *all; /* Criterions, in their order */
    /* The rest is private. */
    GHashTable *by_id;
    guint last_number;
} Criteria;

Criteria *criteria_new(void);
void criteria_free(Criteria *criteria);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Criteria, criteria_free)
/* NULL if the id is taken. */
Criterion *criteria_add(Criteria *criteria, const char *id, const char *text);
/* Adds one with the first of R1, R2... that comes after all such ids. */
Criterion *criteria_add_numbered(Criteria *criteria, const char *text);
/* In any letter case. NULL if there is none. */
Criterion *criteria_find(const Criteria *criteria, const char *id);

/* It is neither proven nor dropped. */
bool criterion_is_open(const Criterion *criterion);
bool criterion_is_dropped(const Criterion *criterion);

typedef struct {
    guint total; /* less the dropped ones */
    guint proven, dropped;
    guint reported; /* of the open ones */
} Tally;

Tally criteria_tally(const Criteria *criteria);
