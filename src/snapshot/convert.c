/* From a file's bytes to the blob that git would store. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

#include <string.h>
#include <sys/stat.h>

/* By git's rule; libgit2 would take any CR, even in a binary file. */
static bool is_crlf_text(Store *store, const Entry *entry)
{
    git_oid oid = oid_from_entry(entry);
    g_autoptr(git_blob) blob = NULL;
    if (!S_ISREG(entry->mode) || !store_holds(store, &oid) ||
        git_blob_lookup(&blob, store->repository, &oid) < 0 || git_blob_is_binary(blob))
        return false;
    const char *text = git_blob_rawcontent(blob), *end = text + git_blob_rawsize(blob);
    bool has_crlf = false;
    for (; (text = memchr(text, '\r', (size_t)(end - text))); has_crlf = true)
        if (++text == end || *text != '\n')
            return false;
    return has_crlf;
}

/* Under text=auto, a file that was staged with CRLF keeps it. This blob is staged in its place,
 * since the real one may be a .gitattributes whose old rules libgit2 would obey. */
static bool write_crlf_hint(Store *store, git_oid *hint, GError **error)
{
    return libgit2_ok(git_odb_write(hint, store->own, "\r\n", 2, GIT_OBJECT_BLOB),
                      "convert line endings", error);
}

bool convert_content(Store *store, const NodePath *file, GString *content, GError **error)
{
    /* Most content has nothing to convert, and skips the lookup of its attributes. */
    if (file->node->facts.found == FOUND_LINK || (!memchr(content->str, '\r', content->len) &&
                                                  !memmem(content->str, content->len, "$Id", 3)))
        return true;
    g_autoptr(git_filter_list) filters = NULL;
    const char *action = "convert line endings";
    if (!libgit2_ok(git_filter_list_load(&filters, store->repository, NULL, file->path,
                                         GIT_FILTER_TO_ODB, GIT_FILTER_ALLOW_UNSAFE),
                    action, error))
        return false;
    if (!filters)
        return true;
    git_index_entry hint = { .mode = GIT_FILEMODE_BLOB, .path = file->path };
    if (is_crlf_text(store, &file->node->facts.staged)) {
        if (!write_crlf_hint(store, &hint.id, error))
            return false;
        git_index_add(store->index, &hint);
    }
    g_auto(git_buf) converted = { 0 };
    if (!libgit2_ok(libgit2_filter(&converted, filters, content), action, error))
        return false;
    g_string_append_len(g_string_truncate(content, 0), converted.ptr, (gssize)converted.size);
    return true;
}

/* Where git works, so that it writes nothing to the user's repository. */
typedef struct {
    const Store *store;
    const char *scratch; /* for the index and git-lfs's copies */
    bool stores;         /* git writes our objects; otherwise it only reads the user's */
} PrivateGit;

static GString *run_private(const PrivateGit *git, const char *const *command)
{
    const Store *store = git->store;
    g_autofree char *storage = g_strconcat("lfs.storage=", git->scratch, NULL);
    g_autofree char *index = g_strconcat("GIT_INDEX_FILE=", git->scratch, "/index", NULL);
    g_autofree char *objects = g_strconcat("GIT_OBJECT_DIRECTORY=", store->objects, NULL);
    g_autofree char *git_dir =
        store->is_self_contained ? g_strconcat("GIT_DIR=", store->place->state_dir, NULL) : NULL;
    /* Saving a split or a sparse index writes to the repository as well. */
    g_auto(GStrv) args =
        strv_concat(LIST("-c", storage, "-c", "core.safecrlf=false", "-c", "core.splitIndex=false",
                         "-c", "index.sparse=false", "-c", "core.ignoreStat=false"),
                    command);
    const GitCall call = { .args = (const char *const *)args,
                           .env = LIST("GIT_WORK_TREE=.", index,
                                       git->stores ? objects : "GIT_OBJECT_DIRECTORY", git_dir) };
    return run_git(store, &call, NULL);
}

/* hash-object reads no index, so it cannot know that a file keeps the CRLF of its `old` blob. */
static bool add_over(const PrivateGit *git, const char *path, const git_oid *old, git_oid *oid)
{
    if (old) {
        ObjectId id = id_from_oid(old);
        g_autoptr(GString) staged =
            run_private(git, LIST("update-index", "--add", "--cacheinfo", "100644", id.hex, path));
        if (!staged)
            return false;
    }
    g_autofree char *name = g_strconcat(":0:", path, NULL);
    g_autoptr(GString) added =
        run_private(git, git->stores ? LIST("update-index", "--add", "--", path)
                                     : LIST("update-index", "--add", "--info-only", "--", path));
    g_autoptr(GString) id = added ? run_private(git, LIST("rev-parse", name)) : NULL;
    return id && git_oid_fromstrn(oid, id->str, GIT_OID_HEXSZ) == 0;
}

bool convert_to_id(Store *store, const NodePath *file, git_oid *oid)
{
    g_autoptr(TempFolder) scratch = temp_folder_new(store->place->state_dir, NULL);
    const PrivateGit git = { .store = store, .scratch = scratch };
    const Entry *staged = &file->node->facts.staged;
    git_oid old = oid_from_entry(staged);
    bool has_old = S_ISREG(staged->mode) && git_odb_exists(store->all, &old);
    return scratch && add_over(&git, file->path, has_old ? &old : NULL, oid);
}

bool convert_with_git(Store *store, NodePath *const *files, guint count, git_oid *oids)
{
    g_autoptr(TempFolder) scratch = temp_folder_new(store->place->state_dir, NULL);
    if (!scratch)
        return false;
    const PrivateGit git = { .store = store, .scratch = scratch, .stores = true };
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "hash-object", "-w", "--", NULL);
    for (guint i = 0; i < count; i++)
        g_strv_builder_add(words, files[i]->path);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autoptr(GString) out = run_private(&git, (const char *const *)command);
    if (!out || out->len != (size_t)count * (GIT_OID_HEXSZ + 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        git_oid hint;
        git_oid_fromstrn(&oids[i], out->str + i * (GIT_OID_HEXSZ + 1), GIT_OID_HEXSZ);
        if (is_crlf_text(store, &files[i]->node->facts.staged) &&
            !(write_crlf_hint(store, &hint, NULL) &&
              add_over(&git, files[i]->path, &hint, &oids[i])))
            return false;
    }
    return true;
}
