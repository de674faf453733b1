#include "goalctl/base/usage.h"

#define MAX_COUNT 1e12 /* more than this is damage, and sums of it could overflow */

int64_t tokens_add(int64_t a, int64_t b)
{
    return a == UNKNOWN && b == UNKNOWN ? UNKNOWN : MAX(a, 0) + MAX(b, 0);
}

static int64_t sum_of(const cJSON *usage, const char *const *keys)
{
    int64_t sum = UNKNOWN;
    for (; *keys; keys++) {
        double count = cJSON_GetNumberValue(json_get(usage, *keys));
        if (count >= 0 && count <= MAX_COUNT)
            sum = tokens_add(sum, (int64_t)count);
    }
    return sum;
}

int64_t usage_of_claude(const cJSON *usage)
{
    return sum_of(usage, LIST("input_tokens", "cache_read_input_tokens",
                              "cache_creation_input_tokens", "output_tokens"));
}

int64_t usage_of_claude_model(const cJSON *usage)
{
    return sum_of(usage, LIST("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens",
                              "outputTokens"));
}

/* Its cached tokens are a part of the input, and its reasoning of the output. */
int64_t usage_of_codex(const cJSON *usage)
{
    return sum_of(usage, LIST("input_tokens", "output_tokens"));
}

int64_t usage_of_acp(const cJSON *usage)
{
    int64_t total = sum_of(usage, LIST("totalTokens"));
    return total != UNKNOWN ? total : sum_of(usage, LIST("inputTokens", "outputTokens"));
}

int64_t usage_of_devin(const cJSON *metrics)
{
    return sum_of(metrics, LIST("total_prompt_tokens", "total_completion_tokens"));
}
