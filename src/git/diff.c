#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_PATCH MIB
#define MAX_PATCHES (32 * MIB) /* past this, each further patch is only a sample */
#define SAMPLE (2 * KIB)
#define MAX_RENAME_PAIRS 250000 /* past this, only identical files are paired */

typedef struct {
    Store *store;
    const Pathspec *only;
    GString *path;
    GPtrArray *paths;
    GError **error;
} Comparison;

static bool compare_trees(Comparison *comparison, const git_tree *old, const git_tree *new);

static bool compare_entries(Comparison *comparison, const git_tree_entry *old,
                            const git_tree_entry *new)
{
    if (old && new &&oid_equal(git_tree_entry_id(old), git_tree_entry_id(new)) &&
        git_tree_entry_filemode(old) == git_tree_entry_filemode(new))
        return true;
    const git_tree_entry *either = old ? old : new;
    size_t mark = path_push(comparison->path, git_tree_entry_name(either));
    bool ok = true;
    if (git_tree_entry_type(either) == GIT_OBJECT_TREE) {
        git_repository *repository = comparison->store->repository;
        g_autoptr(git_tree) old_tree = NULL, new_tree = NULL;
        const char *action = "read a snapshot";
        ok = (!old || libgit2_ok(git_tree_lookup(&old_tree, repository, git_tree_entry_id(old)),
                                 action, comparison->error)) &&
             (!new || libgit2_ok(git_tree_lookup(&new_tree, repository, git_tree_entry_id(new)),
                                 action, comparison->error)) &&
             compare_trees(comparison, old_tree, new_tree);
    } else if (!comparison->only || pathspec_matches(comparison->only, comparison->path->str)) {
        g_ptr_array_add(comparison->paths, g_strdup(comparison->path->str));
    }
    g_string_truncate(comparison->path, mark);
    return ok;
}

static bool compare_trees(Comparison *comparison, const git_tree *old, const git_tree *new)
{
    for (size_t i = 0, j = 0;;) {
        const git_tree_entry *left = old ? git_tree_entry_byindex(old, i) : NULL;
        const git_tree_entry *right = new ? git_tree_entry_byindex(new, j) : NULL;
        if (!left && !right)
            return true;
        int order = !left ? 1 : !right ? -1 : git_tree_entry_cmp(left, right);
        if (!compare_entries(comparison, order <= 0 ? left : NULL, order >= 0 ? right : NULL))
            return false;
        i += order <= 0;
        j += order >= 0;
    }
}

/* libgit2 reads every subtree, equal or not, unless it is told which paths differ. */
static bool make_diff(git_diff **diff, Store *store, const ObjectId *from, const ObjectId *to,
                      const Pathspec *only, uint32_t flags, GError **error)
{
    if (object_id_equal(from, to))
        return true;
    g_autoptr(git_tree) old = store_tree(store, from, error),
                        new = old ? store_tree(store, to, error) : NULL;
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GPtrArray) paths = strings_new();
    Comparison comparison = { store, only, path, paths, error };
    if (!new || !compare_trees(&comparison, old, new))
        return false;
    const git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION,
        .flags = flags | GIT_DIFF_DISABLE_PATHSPEC_MATCH,
        .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE,
        .pathspec = { (char **)paths->pdata, paths->len },
        .context_lines = 3,
        .id_abbrev = GIT_OID_HEXSZ,
        .old_prefix = "a/",
        .new_prefix = "b/",
    };
    return !paths->len ||
           libgit2_ok(git_diff_tree_to_tree(diff, store->repository, old, new, &options),
                      "compare snapshots", error);
}

static bool find_renames(git_diff *diff, GError **error)
{
    size_t pairs = git_diff_num_deltas_of_type(diff, GIT_DELTA_ADDED) *
                   git_diff_num_deltas_of_type(diff, GIT_DELTA_DELETED);
    const git_diff_find_options options = {
        .version = GIT_DIFF_FIND_OPTIONS_VERSION,
        .flags =
            GIT_DIFF_FIND_RENAMES | (pairs > MAX_RENAME_PAIRS ? GIT_DIFF_FIND_EXACT_MATCH_ONLY : 0),
    };
    return !pairs || libgit2_ok(git_diff_find_similar(diff, &options), "find renames", error);
}

static bool is_blob(const git_diff_file *file)
{
    return file->mode && file->mode != GIT_FILEMODE_COMMIT;
}

/* NULL if the content is not held. */
static GString *content_of(Store *store, const git_diff_file *file)
{
    GString *content = NULL;
    g_autoptr(git_odb_object) blob = NULL;
    if (!is_blob(file)) {
        content = g_string_new(NULL);
        if (file->mode)
            g_string_printf(content, "Subproject commit %s\n", id_from_oid(&file->id).hex);
    } else if (store_holds(store, &file->id) && git_odb_read(&blob, store->all, &file->id) == 0) {
        content = g_string_new_len(git_odb_object_data(blob), (gssize)git_odb_object_size(blob));
    }
    return content;
}

static int take_line(G_GNUC_UNUSED const git_diff_delta *delta,
                     G_GNUC_UNUSED const git_diff_hunk *hunk, const git_diff_line *line, void *data)
{
    GString *out = data;
    if (line->origin == GIT_DIFF_LINE_FILE_HDR)
        return 0;
    if (strchr("+- ", line->origin))
        g_string_append_c(out, line->origin);
    g_string_append_len(out, line->content, (gssize)line->content_len);
    return 0;
}

/* The patch is made from buffers, where libgit2 looks up no attribute such as -diff. */
static void describe(Store *store, const git_diff_delta *delta, Change *change, GString *text)
{
    const git_diff_file *old_file = &delta->old_file, *new_file = &delta->new_file;
    if (text && new_file->mode &&
        new_file->mode != (old_file->mode ? old_file->mode : GIT_FILEMODE_BLOB))
        g_string_append_printf(text, "new mode %o\n", new_file->mode);
    g_autoptr(GString) old = content_of(store, old_file), new = content_of(store, new_file);
    g_autoptr(git_patch) patch = NULL;
    const git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
                                       .flags = GIT_DIFF_FORCE_TEXT,
                                       .context_lines = 3 };
    bool is_text = old && new && !memchr(old->str, 0, old->len) && !memchr(new->str, 0, new->len);
    if (!is_text || git_patch_from_buffers(&patch, old->str, old->len, NULL, new->str, new->len,
                                           NULL, &options) < 0) {
        if (text)
            g_string_append(text, old && new ? "(binary content)\n"
                                             : "(its content is not in the snapshot)\n");
        return;
    }
    size_t added = 0, deleted = 0;
    git_patch_line_stats(NULL, &added, &deleted, patch);
    change->added = (int)added;
    change->deleted = (int)deleted;
    if (text)
        git_patch_print(patch, take_line, text);
}

static ChangeKind kind_of(const git_diff_delta *delta)
{
    switch (delta->status) {
    case GIT_DELTA_ADDED:
        return CHANGE_ADDED;
    case GIT_DELTA_DELETED:
        return CHANGE_DELETED;
    case GIT_DELTA_RENAMED:
        return CHANGE_RENAMED;
    default:
        return CHANGE_MODIFIED;
    }
}

GPtrArray *diff_trees(Store *store, const ObjectId *from, const ObjectId *to, DiffDetail detail,
                      GError **error)
{
    g_autoptr(git_diff) diff = NULL;
    if (!make_diff(&diff, store, from, to, NULL, GIT_DIFF_INCLUDE_TYPECHANGE, error) ||
        (diff && detail != DIFF_PATHS && !find_renames(diff, error)))
        return NULL;
    GPtrArray *changes = changes_new();
    size_t held = 0;
    for (size_t i = 0; diff && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        Change *change =
            changes_add(changes, kind_of(delta), delta->new_file.path, delta->old_file.path);
        g_autoptr(GString) text = detail == DIFF_PATCHES ? g_string_new(NULL) : NULL;
        if (detail != DIFF_PATHS)
            describe(store, delta, change, text);
        if (text) {
            change->patch = text_abridge(text->str, held < MAX_PATCHES ? MAX_PATCH : SAMPLE);
            held += strlen(change->patch);
        }
    }
    return changes;
}

/* A hunk that is empty on one side names the line before it there. */
static int take_hunk(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk,
                     void *edits)
{
    const LineEdit edit = { (guint)(hunk->old_start - (hunk->old_lines > 0)),
                            (guint)hunk->old_lines,
                            (guint)(hunk->new_start - (hunk->new_lines > 0)),
                            (guint)hunk->new_lines };
    g_array_append_val(edits, edit);
    return 0;
}

GArray *diff_lines(const char *old, const char *new)
{
    GArray *edits = g_array_new(false, false, sizeof(LineEdit));
    const git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
                                       .flags = GIT_DIFF_FORCE_TEXT };
    if (libgit2_start(NULL))
        git_diff_buffers(old, strlen(old), NULL, new, strlen(new), NULL, &options, NULL, NULL,
                         take_hunk, NULL, edits);
    return edits;
}

void diff_hide_secrets(Store *store, GPtrArray *changes, const Masker *masker)
{
    EACH (Change, change, changes) {
        if (path_holds_secrets(change->path) || path_holds_secrets(change->old_path) ||
            store_is_filtered(store, change->path)) {
            g_free(change->patch);
            change->patch = g_strdup(
                "(its content is withheld: the file may hold secrets, or git filters it)\n");
        } else {
            masker_rewrite(masker, &change->patch);
        }
    }
}

GString *diff_patch(Store *store, const ObjectId *from, const ObjectId *to, const Pathspec *only,
                    GPtrArray *omitted, GError **error)
{
    g_autoptr(git_diff) diff = NULL;
    if (!make_diff(&diff, store, from, to, only, GIT_DIFF_SHOW_BINARY, error) ||
        (diff && !find_renames(diff, error)))
        return NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; diff && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        if ((is_blob(&delta->old_file) && !git_odb_exists(store->all, &delta->old_file.id)) ||
            (is_blob(&delta->new_file) && !git_odb_exists(store->all, &delta->new_file.id))) {
            g_ptr_array_add(omitted, g_strdup(delta->new_file.path));
            continue;
        }
        g_autoptr(git_patch) patch = NULL;
        g_auto(git_buf) text = { 0 };
        if (!libgit2_ok(git_patch_from_diff(&patch, diff, i), "make a patch", error) ||
            !libgit2_ok(git_patch_to_buf(&text, patch), "make a patch", error))
            return NULL;
        g_string_append_len(out, text.ptr, (gssize)text.size);
    }
    return g_steal_pointer(&out);
}
