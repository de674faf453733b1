/* How Devin is started, whether it works or judges. */
#pragma once

#include "goalctl/base/json.h"

/* Devin may hand its turns to a shared daemon, which is outside our sandbox and environment, and
 * outlives a time-out. These two keep the turns in the process that we start. */
void devin_configure_in_process(cJSON *config);
/* Adds the program, and the option if its version has it. */
void devin_begin_command(GStrvBuilder *words, const char *program);
