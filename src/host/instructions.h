#pragma once

#include "goalctl/model/event.h"

/* The words for a NOTICE_STARTED, NOTICE_BRIEFING or NOTICE_CONTINUE, in about `max` bytes. */
char *instructions_for(const Notice *notice, const char *program, size_t max);
