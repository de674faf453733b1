/* What the object folder tells of commits whose refs and reflogs are gone. */
#include "upstream.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <sys/stat.h>

static bool is_written_since(const char *path, const Outset *outset)
{
    struct stat status;
    return stat(path, &status) == 0 && outset_precedes(outset, status.st_mtime * SECOND);
}

/* A commit that is made here is a loose object until git next packs. */
static GHashTable *new_loose_objects(const Store *store, const Outset *outset)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned byte = 0; byte <= G_MAXUINT8; byte++) {
        g_autofree char *path = g_strdup_printf("%s/objects/%02x", store->place->common_dir, byte);
        g_autoptr(GDir) folder = is_written_since(path, outset) ? g_dir_open(path, 0, NULL) : NULL;
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            g_autofree char *file = g_build_filename(path, name, NULL);
            if (pattern_matches("\\A[0-9a-f]+\\z", name) && is_written_since(file, outset))
                g_hash_table_add(ids, g_strdup_printf("%02x%s", byte, name));
        }
    }
    return ids;
}

bool unreachable_commits_add(GHashTable *commits, Store *store, const Outset *outset,
                             const char *address, GError **error)
{
    g_autoptr(GHashTable) loose = new_loose_objects(store, outset);
    g_autoptr(GString) revisions = g_string_new(NULL);
    EACH_PAIR (id, same, loose)
        g_string_append_printf(revisions, "%s\n", (const char *)id);
    append_known_commits(revisions, outset);
    /* It passes over the objects that are no commits. */
    const GitCall call = { .args = LIST("log", "-z", "--no-show-signature", "--format=%H%n%ae%n%ce",
                                        "--ignore-missing", "--stdin", "--not", "--remotes", "--"),
                           .input = revisions };
    g_autoptr(GPtrArray) records = list_git(store, &call, error);
    if (!records)
        return false;
    EACH (const char, record, records) {
        g_auto(GStrv) fields = g_strsplit(record, "\n", 3);
        if (g_hash_table_contains(loose, fields[0]) &&
            g_strv_contains((const char *const *)fields + 1, address))
            g_hash_table_add(commits, g_strdup(fields[0]));
    }
    return true;
}

bool unreachable_commits_may_be_gone(const Store *store, const Outset *outset)
{
    g_autofree char *path = g_build_filename(store->place->common_dir, "objects/info/packs", NULL);
    return is_written_since(path, outset);
}
