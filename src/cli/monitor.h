/* What `run` shows on stderr while it works: one line that keeps changing on a terminal, and plain
 * lines anywhere else. */
#pragma once

#include "goalctl/agent.h"
#include "goalctl/model/goal.h"
#include "goalctl/model/iteration.h"

typedef struct Monitor Monitor;

Monitor *monitor_new(void);
void monitor_free(Monitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Monitor, monitor_free)

void monitor_doing(Monitor *monitor, const Goal *goal, int iteration, const char *what);
/* Each line of `text` stays, masked and behind a mark that none of our own lines has. */
void monitor_relay(Monitor *monitor, const Goal *goal, int iteration, Remark kind,
                   const char *text);
void monitor_stopped(Monitor *monitor, const Goal *goal, const Iteration *iteration);
void monitor_warn(Monitor *monitor, const char *warning);
/* Asks whether the agent may do `what`. With nobody at a terminal, the answer is no. */
bool monitor_ask(Monitor *monitor, const char *what, const Watch *watch);
