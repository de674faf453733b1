#include "goalctl/model/change.h"
#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

#include <inttypes.h>

ObjectId object_id(const char *hex)
{
    ObjectId id = { { 0 } };
    g_strlcpy(id.hex, hex ? hex : "", sizeof id.hex);
    return id;
}

bool object_id_equal(const ObjectId *a, const ObjectId *b)
{
    return g_str_equal(a->hex, b->hex);
}

static void change_free(void *data)
{
    Change *change = data;
    g_free(change->path);
    g_free(change->old_path);
    g_free(change->patch);
    g_free(change);
}

GPtrArray *changes_new(void)
{
    return g_ptr_array_new_with_free_func(change_free);
}

Change *changes_add(GPtrArray *changes, ChangeKind kind, const char *path, const char *old_path)
{
    Change *change = g_new(Change, 1);
    *change =
        (Change){ kind, g_strdup(path), g_strdup(old_path), UNKNOWN, UNKNOWN, NULL, MATTER_SOURCE };
    g_ptr_array_add(changes, change);
    return change;
}

GPtrArray *changes_paths(const GPtrArray *changes)
{
    GPtrArray *paths = strings_new();
    EACH (const Change, change, changes)
        g_ptr_array_add(paths, g_strdup(change->path));
    return paths;
}

char *changes_names(const GPtrArray *changes)
{
    enum { MAX_NAMED = 8 };
    g_autoptr(GPtrArray) paths = changes_paths(changes);
    return strings_summary(paths, MAX_NAMED);
}

char *changes_summary(const GPtrArray *changes)
{
    int64_t added = 0, deleted = 0;
    EACH (const Change, change, changes) {
        added += MAX(change->added, 0);
        deleted += MAX(change->deleted, 0);
    }
    g_autofree char *files = text_count(changes->len, "file");
    return g_strdup_printf("%s, +%" PRId64 " -%" PRId64, files, added, deleted);
}

static void skip_free(void *data)
{
    Skip *skip = data;
    g_free(skip->path);
    g_free(skip->why);
    g_free(skip);
}

GPtrArray *skips_new(void)
{
    return g_ptr_array_new_with_free_func(skip_free);
}

void skips_add(GPtrArray *skips, const char *path, const char *why)
{
    Skip *skip = g_new(Skip, 1);
    *skip = (Skip){ g_strdup(path), g_strdup(why) };
    g_ptr_array_add(skips, skip);
}

const Skip *skips_find(const GPtrArray *skips, const char *path)
{
    EACH (const Skip, skip, skips)
        if (path_is_within(path, skip->path))
            return skip;
    return NULL;
}
