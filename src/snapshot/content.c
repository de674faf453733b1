/* Reading files, symlinks and nested repositories into entries. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BATCH 100

typedef struct {
    SnapshotJob *job;
    bool trusts_exec_bit, has_symlinks;
    GHashTable *filtered_paths;
    GPtrArray *filtered; /* files that git has to read */
} Reading;

static bool is_unread(const Node *node)
{
    return node->facts.found != FOUND_FOLDER &&
           (node_has(node, NEEDS_READING) || !node->facts.entry.mode);
}

static bool open_reading(Reading *reading, const GPtrArray *files, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    EACH (const NodePath, file, files)
        if (is_unread(file->node))
            g_ptr_array_add(paths, file->path);
    if (!paths->len)
        return true;
    reading->job->scan->is_dirty = true;
    Store *store = reading->job->store;
    g_autoptr(git_config) config = NULL;
    if (!store_open(store, error) || !libgit2_ok(git_repository_config(&config, store->repository),
                                                 "read git's settings", error))
        return false;
    int value;
    reading->trusts_exec_bit = git_config_get_bool(&value, config, "core.filemode") < 0 || value;
    reading->has_symlinks = git_config_get_bool(&value, config, "core.symlinks") < 0 || value;
    reading->filtered = g_ptr_array_new();
    git_attr_cache_flush(store->repository);
    git_index_clear(store->index);
    reading->filtered_paths = filtered_among(store, paths);
    return true;
}

static uint32_t mode_of(const Reading *reading, const Node *node)
{
    uint32_t staged = node->facts.staged.mode;
    if (node->facts.found == FOUND_LINK || (staged == GIT_FILEMODE_LINK && !reading->has_symlinks))
        return GIT_FILEMODE_LINK;
    bool is_executable = reading->trusts_exec_bit ? node->facts.found == FOUND_EXECUTABLE
                                                  : staged == GIT_FILEMODE_BLOB_EXECUTABLE;
    return is_executable ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB;
}

/* Sets errno on failure. The path may have become anything since the walk saw it. */
static GString *read_content(int root_fd, const NodePath *file)
{
    if (file->node->facts.found == FOUND_LINK) {
        char target[PATH_MAX];
        ssize_t length = readlinkat(root_fd, file->path, target, sizeof target);
        return length < 0 ? NULL : g_string_new_len(target, length);
    }
    g_auto(Fd) fd = openat(root_fd, file->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return NULL;
    g_autoptr(GString) content = S_ISREG(status.st_mode) ? fd_read(fd, MAX_BLOB, NULL) : NULL;
    errno = EIO;
    return content && content->len <= MAX_BLOB ? g_steal_pointer(&content) : NULL;
}

static bool record_blob(Reading *reading, const NodePath *file, GError **error)
{
    Store *store = reading->job->store;
    NodeFacts *facts = &file->node->facts;
    g_autoptr(GString) content = read_content(reading->job->root_fd, file);
    if (!content && errno == ENOENT) {
        facts->entry = (Entry){ 0 };
        return true;
    }
    if (!content) {
        keep_unreadable(reading->job, file->node, file->path);
        return true;
    }
    git_oid oid, staged = oid_from_entry(&facts->staged);
    if (!convert_content(store, file, content, error) ||
        !libgit2_ok(git_odb_hash(&oid, content->str, content->len, GIT_OBJECT_BLOB), "store a file",
                    error))
        return false;
    /* A file that is as it was staged can probably be borrowed. */
    bool is_as_staged = oid_equal(&oid, &staged) &&
                        (!facts->entry.mode || entry_equal(&facts->entry, &facts->staged));
    Writer *writer = reading->job->writer;
    if (!is_as_staged && !writer_borrows(writer, &oid) &&
        !writer_add_blob(writer, &oid, content->str, content->len, error))
        return false;
    facts->entry = entry_new(mode_of(reading, file->node), &oid);
    return true;
}

static bool hash_with_git(Reading *reading, NodePath *const *files, guint count)
{
    git_oid oids[BATCH];
    if (!convert_with_git(reading->job->store, files, count, oids))
        return false;
    for (guint i = 0; i < count; i++)
        files[i]->node->facts.entry = entry_new(mode_of(reading, files[i]->node), &oids[i]);
    return true;
}

static void record_with_git(Reading *reading, NodePath *const *files, guint count)
{
    if (hash_with_git(reading, files, count))
        return;
    for (guint i = 0; i < count; i++)
        if (count == 1 || !hash_with_git(reading, &files[i], 1))
            keep_unreadable(reading->job, files[i]->node, files[i]->path);
}

static void record_id_only(Reading *reading, const NodePath *file)
{
    git_oid oid;
    if (convert_to_id(reading->job->store, file, &oid))
        file->node->facts.entry = entry_new(mode_of(reading, file->node), &oid);
    else
        keep_unreadable(reading->job, file->node, file->path);
}

static void record_repository(SnapshotJob *job, const NodePath *file)
{
    NodeFacts *facts = &file->node->facts;
    bool is_submodule = facts->staged.mode == MODE_GITLINK;
    git_oid head = is_submodule ? oid_from_entry(&facts->staged) : (git_oid){ 0 };
    if (node_has(file->node, NODE_HAS_GIT)) {
        g_autofree char *dir = g_build_filename(job->store->place->root, file->path, NULL);
        const GitCall call = {
            .args = LIST("status", "--porcelain=v2", "--branch", "--no-ahead-behind"), .dir = dir
        };
        g_autoptr(GString) status = run_git(job->store, &call, NULL);
        if (!status) {
            keep_unreadable(job, file->node, file->path);
            return;
        }
        g_autofree char *hex = pattern_capture("^# branch\\.oid (\\w+)$", status->str);
        ObjectId id = object_id(hex);
        head = oid_from_id(&id);
        if (!is_submodule || pattern_matches("^[^#]", status->str))
            skips_add(job->snapshot->skipped, file->path,
                      is_submodule ? SKIP_DIRTY_SUBMODULE : SKIP_NESTED_REPOSITORY);
    }
    facts->entry = oid_is_zero(&head) ? (Entry){ 0 } : entry_new(MODE_GITLINK, &head);
}

static bool record(Reading *reading, NodePath *file, GError **error)
{
    SnapshotJob *job = reading->job;
    const NodeFacts *facts = &file->node->facts;
    if (facts->found == FOUND_FOLDER) {
        record_repository(job, file);
        return true;
    }
    bool must_read = is_unread(file->node);
    if (facts->size > MAX_BLOB) {
        if (must_read)
            record_id_only(reading, file);
        if (!entry_equal(&facts->entry, &facts->staged))
            skips_add(job->snapshot->skipped, file->path, "content of a tracked file over 10 MiB");
    } else if (must_read && facts->found != FOUND_LINK &&
               g_hash_table_contains(reading->filtered_paths, file->path)) {
        g_ptr_array_add(reading->filtered, file);
    } else if (must_read) {
        return record_blob(reading, file, error);
    }
    return true;
}

bool content_record(SnapshotJob *job, const GPtrArray *files, GError **error)
{
    Reading reading = { .job = job };
    bool ok = open_reading(&reading, files, error);
    for (guint i = 0; ok && i < files->len; i++) {
        NodePath *file = files->pdata[i];
        progress_report("Reading files", i);
        ok = record(&reading, file, error);
        node_set(file->node, NEEDS_READING, false);
    }
    g_clear_pointer(&reading.filtered_paths, g_hash_table_unref);
    g_autoptr(GPtrArray) filtered = reading.filtered;
    for (guint i = 0; ok && filtered && i < filtered->len; i += BATCH)
        record_with_git(&reading, (NodePath *const *)filtered->pdata + i,
                        MIN(BATCH, filtered->len - i));
    return ok;
}
