#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "store.h"

#include <string.h>

#define MAX_PATCH MIB
#define MAX_PATCHES (32 * MIB) /* past this, each further patch is only a sample */
#define SAMPLE (2 * KIB)

static bool is_blob(uint32_t mode)
{
    return mode && mode != GIT_FILEMODE_COMMIT;
}

/* NULL if the content is not held. */
static GString *content_of(Store *store, const Entry *entry)
{
    const git_oid oid = oid_from_entry(entry);
    GString *content = NULL;
    g_autoptr(git_odb_object) blob = NULL;
    if (!is_blob(entry->mode)) {
        content = g_string_new(NULL);
        if (entry->mode)
            g_string_printf(content, "Subproject commit %s\n", id_from_oid(&oid).hex);
    } else if (store_holds(store, &oid) && git_odb_read(&blob, store->all, &oid) == 0) {
        content = g_string_new_len(git_odb_object_data(blob), (gssize)git_odb_object_size(blob));
    }
    return content;
}

/* git takes one NUL for a sign of binary content, but most languages allow one in a comment or a
 * string. So it is binary only if it does not read as text otherwise. */
static bool reads_as_text(const GString *content)
{
    if (!memchr(content->str, 0, content->len))
        return true;
    size_t nuls = 0, controls = 0, visible = 0;
    for (const char *byte = content->str; byte < content->str + content->len; byte++) {
        nuls += !*byte;
        controls += *byte && g_ascii_iscntrl(*byte) && !g_ascii_isspace(*byte);
        visible += g_ascii_isgraph(*byte);
    }
    return nuls < visible && controls <= visible / 128;
}

/* The lines with which both begin and end count for nothing, and are most of what would be read. */
static void drop_common_ends(GString *old, GString *new)
{
    size_t head = 0, tail = 0, limit = MIN(old->len, new->len);
    for (size_t i = 0; i < limit && old->str[i] == new->str[i]; i++)
        if (old->str[i] == '\n')
            head = i + 1;
    for (size_t i = 1; i <= limit - head && old->str[old->len - i] == new->str[new->len - i]; i++)
        if (old->str[old->len - i] == '\n')
            tail = i - 1;
    g_string_erase(g_string_truncate(old, old->len - tail), 0, (gssize)head);
    g_string_erase(g_string_truncate(new, new->len - tail), 0, (gssize)head);
}

static int take_line(G_GNUC_UNUSED const git_diff_delta *delta,
                     G_GNUC_UNUSED const git_diff_hunk *hunk, const git_diff_line *line, void *data)
{
    GString *out = data;
    if (line->origin == GIT_DIFF_LINE_FILE_HDR)
        return 0;
    if (strchr("+- ", line->origin))
        g_string_append_c(out, line->origin);
    const char *at = line->content, *end = at + line->content_len;
    for (const char *nul; (nul = memchr(at, 0, (size_t)(end - at))); at = nul + 1)
        g_string_append(g_string_append_len(out, at, nul - at), "\\x00");
    g_string_append_len(out, at, end - at);
    return 0;
}

/* The patch is made from buffers, where libgit2 looks up no attribute such as -diff. */
static void describe(Store *store, const Delta *delta, Change *change, GString *text)
{
    if (text && delta->new.mode &&
        delta->new.mode != (delta->old.mode ? delta->old.mode : GIT_FILEMODE_BLOB))
        g_string_append_printf(text, "new mode %o\n", delta->new.mode);
    if (memcmp(delta->old.id, delta->new.id, sizeof delta->new.id) == 0) {
        change->added = change->deleted = 0;
        return;
    }
    g_autoptr(GString) old = content_of(store, &delta->old), new = content_of(store, &delta->new);
    g_autoptr(git_patch) patch = NULL;
    const git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
                                       .flags = GIT_DIFF_FORCE_TEXT,
                                       .context_lines = 3 };
    bool is_text = old && new &&reads_as_text(old) && reads_as_text(new);
    if (is_text && !text)
        drop_common_ends(old, new);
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

static ChangeKind kind_of(const Delta *delta)
{
    if (delta->old_path)
        return CHANGE_RENAMED;
    return !delta->old.mode ? CHANGE_ADDED : !delta->new.mode ? CHANGE_DELETED : CHANGE_MODIFIED;
}

GPtrArray *diff_trees(Store *store, const ObjectId *from, const ObjectId *to, DiffDetail detail,
                      GError **error)
{
    g_autoptr(GPtrArray) deltas = compare_trees(store, from, to, error);
    if (!deltas || (detail != DIFF_PATHS && !compare_find_renames(deltas, store, from, to, error)))
        return NULL;
    GPtrArray *changes = changes_new();
    size_t held = 0;
    EACH (const Delta, delta, deltas) {
        if (delta->is_source)
            continue;
        Change *change = changes_add(changes, kind_of(delta), delta->path,
                                     delta->old_path ? delta->old_path : delta->path);
        g_autoptr(GString) text = detail == DIFF_PATCHES ? g_string_new(NULL) : NULL;
        if (detail != DIFF_PATHS)
            describe(store, delta, change, text);
        if (text) {
            /* Findings are read from it, so it is masked only if it must be cut. */
            size_t room = held < MAX_PATCHES ? MAX_PATCH : SAMPLE;
            change->patch = text->len > room ? text_abridge(text->str, room) : g_strdup(text->str);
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

void diff_hide_secrets(Store *store, GPtrArray *changes)
{
    g_autoptr(GPtrArray) paths = changes_paths(changes);
    g_autoptr(GHashTable) filtered = filtered_among(store, paths);
    EACH (Change, change, changes) {
        if (path_holds_secrets(change->path) ||
            (change->kind == CHANGE_RENAMED && path_holds_secrets(change->old_path)) ||
            g_hash_table_contains(filtered, change->path)) {
            g_free(change->patch);
            change->patch = g_strdup(
                "(its content is withheld: the file may hold secrets, or git filters it)\n");
        } else {
            g_autofree char *raw = change->patch;
            change->patch = boundary_pass(raw);
        }
    }
}

GString *diff_patch(Store *store, const ObjectId *from, const ObjectId *to, const Pathspec *only,
                    GPtrArray *omitted, GError **error)
{
    g_autoptr(GPtrArray) deltas = compare_trees(store, from, to, error), paths = g_ptr_array_new();
    if (!deltas)
        return NULL;
    EACH (const Delta, delta, deltas)
        if (!only || pathspec_matches(only, delta->path))
            g_ptr_array_add(paths, delta->path);
    g_autoptr(git_diff) diff = NULL;
    if (paths->len && !(diff = compare_paths(store, from, to, paths, error)))
        return NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; diff && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        if ((is_blob(delta->old_file.mode) && !git_odb_exists(store->all, &delta->old_file.id)) ||
            (is_blob(delta->new_file.mode) && !git_odb_exists(store->all, &delta->new_file.id))) {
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
