/* Ralph's prd.json. */
#include "internal.h"

#include <string.h>

/* cJSON tells no lines, so each criterion gets that of its story's list. */
typedef struct {
    const char *at;
    int line;
} Cursor;

static int next_list_line(Cursor *cursor)
{
    const char *found = strstr(cursor->at, "\"acceptanceCriteria\"");
    for (; found && cursor->at <= found; cursor->at++)
        cursor->line += *cursor->at == '\n';
    return cursor->line;
}

static char *story_id(const cJSON *story, int position)
{
    const cJSON *id = json_get(story, "id");
    return cJSON_IsString(id) && *id->valuestring
               ? g_strdup(id->valuestring)
               : g_strdup_printf("US-%03d", cJSON_IsNumber(id) ? id->valueint : position);
}

bool ralph_read(Reading *reading, const Document *document, const cJSON *root, const char *text,
                GError **error)
{
    const cJSON *stories = json_get(root, "userStories"), *story, *criterion;
    if (!cJSON_IsArray(stories))
        return failure(error, "%s is JSON, but has no list of \"userStories\"", document->name);
    Cursor cursor = { text, 1 };
    int position = 0;
    cJSON_ArrayForEach (story, stories) {
        g_autofree char *id = story_id(story, ++position);
        const cJSON *list = json_get(story, "acceptanceCriteria");
        if (!cJSON_IsArray(list) || !list->child)
            return failure(error, "%s: the story %s has no list of \"acceptanceCriteria\"",
                           document->name, id);
        int line = next_list_line(&cursor), number = 0;
        cJSON_ArrayForEach (criterion, list) {
            g_autofree char *words =
                one_line(cJSON_IsString(criterion) ? criterion->valuestring : "");
            if (!*words)
                return failure(error, "%s, line %d: criterion %d of %s is no text", document->name,
                               line, number + 1, id);
            entry_add(reading, document, line, g_strdup_printf("%s.%d", id, ++number), words);
        }
    }
    return true;
}
