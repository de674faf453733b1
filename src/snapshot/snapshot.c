/* The order of a snapshot's steps. When nothing has changed, none of them starts git or libgit2. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"

#include <fcntl.h>

/* One cache for each work tree and each set of exclusions. */
#include <unistd.h>

static char *cache_path(const Store *store, const SnapshotOptions *options)
{
    g_autoptr(GString) key = g_string_new(store->place->root);
    EACH (const char, glob, options->exclude)
        g_string_append_printf(key, "\n%s\n%s", options->prefix, glob);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key->str, -1);
    return g_strdup_printf("%s/cache/%.16s", store->place->state_dir, digest);
}

void snapshot_forget(const Store *store, const SnapshotOptions *options)
{
    g_autofree char *path = cache_path(store, options);
    unlink(path);
}

/* A cache vouches for objects, so it is worthless without their folder. */
static bool prepare_folders(Store *store, GError **error)
{
    g_autofree char *caches = g_build_filename(store->place->state_dir, "cache", NULL);
    if (!file_exists(store->objects)) {
        folder_remove(caches);
        store_close(store);
    }
    return folder_make(store->objects, 0700, error) && folder_make(caches, 0700, error) &&
           (store->place->git_dir || bare_repository_make(store->place->state_dir, error));
}

/* Each round goes one level further into folders that have not been seen before. */
static bool walk_in_rounds(SnapshotJob *job, GError **error)
{
    GPtrArray *folders = node_paths_new();
    node_paths_add(folders, &job->scan->root, "");
    while (folders && folders->len) {
        scan_walk(job->scan, job->root_fd, folders);
        g_ptr_array_unref(folders);
        folders = decide_new_paths(job, error);
    }
    if (!folders)
        return false;
    g_ptr_array_unref(folders);
    return !node_has(&job->scan->root, NODE_UNREADABLE) ||
           failure(error, "cannot read '%s'", job->store->place->root);
}

static bool take(SnapshotJob *job, GError **error)
{
    if (!rules_refresh(job, error) || !staged_refresh(job, error) || !walk_in_rounds(job, error))
        return false;
    scan_mark_duplicates(job->scan);
    g_autoptr(GPtrArray) unread = select_entries(job);
    if (!staged_seed(job, unread, error))
        return false;
    node_paths_locate(unread, job->scan);
    return content_record(job, unread, error) && writer_flush(job->writer, error) &&
           trees_record(job, error) && writer_flush(job->writer, error);
}

bool snapshot_take(Snapshot *snapshot, Store *store, const SnapshotOptions *options, GError **error)
{
    snapshot_clear(snapshot);
    *snapshot = (Snapshot){ .skipped = skips_new(),
                            .ignored = strings_new(),
                            .ignore_files = strings_new() };
    if (!prepare_folders(store, error))
        return false;
    g_auto(Fd) root_fd = open(store->place->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root_fd < 0)
        return system_failure(error, "cannot read '%s'", store->place->root);
    g_autofree char *cache = cache_path(store, options);
    g_autoptr(Scan) scan = scan_load(cache);
    g_autoptr(Writer) writer = writer_new(store, &options->anchor);
    SnapshotJob job = {
        .store = store,
        .options = options,
        .snapshot = snapshot,
        .scan = scan,
        .writer = writer,
        .root_fd = root_fd,
        .is_first = !scan->cache,
    };
    progress_report("Taking a snapshot", 0);
    bool ok = take(&job, error) && (!scan->is_dirty || scan_save(scan, cache, error));
    progress_report(NULL, 0);
    pathspec_free(job.exclude);
    git_oid tree = oid_from_entry(&scan->root.facts.entry);
    snapshot->tree = id_from_oid(&tree);
    return ok;
}

void snapshot_clear(Snapshot *snapshot)
{
    g_clear_pointer(&snapshot->skipped, g_ptr_array_unref);
    g_clear_pointer(&snapshot->ignored, g_ptr_array_unref);
    g_clear_pointer(&snapshot->ignore_files, g_ptr_array_unref);
}
