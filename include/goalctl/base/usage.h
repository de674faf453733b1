/* Token counts, as programs report them. A count is all that the model read, from a cache or not,
 * and all that it wrote. Each reader accepts NULL, and gives UNKNOWN if it finds no count. */
#pragma once

#include "goalctl/base/json.h"

/* The `usage` of a message in a transcript, or of the result of `claude -p`. */
int64_t usage_of_claude(const cJSON *usage);
/* One model's entry in that result. */
int64_t usage_of_claude_model(const cJSON *usage);
/* The `usage` of `turn.completed`, or `last_token_usage` in a transcript. */
int64_t usage_of_codex(const cJSON *usage);
/* The `usage` in the result of `session/prompt`. */
int64_t usage_of_acp(const cJSON *usage);
/* The `final_metrics` of Devin's export. */
int64_t usage_of_devin(const cJSON *metrics);

/* UNKNOWN only if both are. */
int64_t tokens_add(int64_t a, int64_t b);
