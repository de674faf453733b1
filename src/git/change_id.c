/* libgit2's patch id will not do: it is blind to white space, and to a binary file's content. */
#include "goalctl/git/commits.h"
#include "store.h"

#define MAX_DELTAS 1000

static int add_file(const git_diff_delta *delta, G_GNUC_UNUSED float progress, void *sum)
{
    g_autofree char *heading = g_strdup_printf(
        "\n%o %o %s %s\n", delta->old_file.mode, delta->new_file.mode,
        delta->flags & GIT_DIFF_FLAG_BINARY ? git_oid_tostr_s(&delta->new_file.id) : "text",
        delta->new_file.path);
    g_checksum_update(sum, (const guchar *)heading, -1);
    return 0;
}

static int add_line(G_GNUC_UNUSED const git_diff_delta *delta,
                    G_GNUC_UNUSED const git_diff_hunk *hunk, const git_diff_line *line, void *sum)
{
    g_checksum_update(sum, (const guchar *)&line->origin, 1);
    g_checksum_update(sum, (const guchar *)line->content, (gssize)line->content_len);
    return 0;
}

ObjectId store_change_id(Store *store, const ObjectId *from, const ObjectId *to)
{
    g_autoptr(git_tree) before = store_tree(store, from, NULL), after = store_tree(store, to, NULL);
    g_autoptr(git_diff) diff = NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    const git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
                                       .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE,
                                       .max_size = (git_off_t)MAX_BLOB };
    bool is_known = before && after &&
                    git_diff_tree_to_tree(&diff, store->repository, before, after, &options) == 0 &&
                    git_diff_num_deltas(diff) <= MAX_DELTAS &&
                    git_diff_foreach(diff, add_file, NULL, NULL, add_line, sum) == 0;
    return object_id(is_known ? g_checksum_get_string(sum) : NULL);
}
