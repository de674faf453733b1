#include "internal.h"

#include "goalctl/base/text.h"

char *one_line(const char *text)
{
    return text_as_name(text, G_MAXINT / 8);
}

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->id);
    g_string_free(entry->text, true);
    g_free(entry);
}

void entry_add(Reading *reading, const Document *document, int line, char *id, const char *text)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){ NULL, g_string_new(text), document->name, line, document->capability };
    entry->id = id;
    g_ptr_array_add(reading->entries, entry);
}

Reading reading_begin(GPtrArray *warnings)
{
    return (Reading){ plan_new(), g_ptr_array_new_with_free_func(entry_free), warnings,
                      g_string_new(NULL), g_string_chunk_new(KIB) };
}

void reading_clear(Reading *reading)
{
    plan_free(reading->plan);
    g_ptr_array_unref(reading->entries);
    g_string_free(reading->text, true);
    g_string_chunk_free(reading->names);
}
