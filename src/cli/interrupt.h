/* While one exists, Ctrl-C, SIGTERM and SIGHUP pause a driven goal. A second Ctrl-C kills us. */
#pragma once

#include "goalctl/model/goal.h"

typedef struct Interrupter Interrupter;

/* Freeing it sets `was_signalled` if a signal came, and gives signals their old effect. */
Interrupter *interrupter_new(const Goal *goal, bool *was_signalled, GError **error);
void interrupter_free(Interrupter *interrupter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interrupter, interrupter_free)
