/* Opening the user's repository with our object store in place of its own. */
#include "store.h"
#include "goalctl/base/file.h"

#include <string.h>
#include <sys/stat.h>

Store *store_new(const Place *place)
{
    Store *store = g_new(Store, 1);
    *store = (Store){ .place = place,
                      .objects = g_build_filename(place->state_dir, "objects", NULL),
                      .packs = g_build_filename(place->state_dir, "objects/pack", NULL) };
    return store;
}

void store_close(Store *store)
{
    g_clear_pointer(&store->repository, git_repository_free);
    g_clear_pointer(&store->index, git_index_free);
    g_clear_pointer(&store->own, git_odb_free);
    g_clear_pointer(&store->all, git_odb_free);
}

void store_free(Store *store)
{
    if (!store)
        return;
    store_close(store);
    g_free(store->objects);
    g_free(store->packs);
    g_free(store);
}

bool bare_repository_make(const char *folder, GError **error)
{
    g_autofree char *refs = g_build_filename(folder, "refs", NULL);
    g_autofree char *objects = g_build_filename(folder, "objects", NULL);
    g_autofree char *head = g_build_filename(folder, "HEAD", NULL);
    return folder_make(refs, 0700, error) && folder_make(objects, 0700, error) &&
           (file_exists(head) || file_write(head, "ref: refs/heads/none\n", 0600, error));
}

git_repository *repository_open(const Place *place)
{
    g_autoptr(git_repository) repository = NULL;
    g_autoptr(git_config) config = NULL;
    g_auto(git_buf) format = { 0 };
    if (!libgit2_start(NULL) || !place->git_dir ||
        libgit2_open(&repository, place->root, place->git_dir) < 0 ||
        git_repository_config(&config, repository) < 0)
        return NULL;
    bool is_sha1 = git_config_get_string_buf(&format, config, "extensions.objectformat") < 0 ||
                   g_str_equal(format.ptr, "sha1");
    return is_sha1 ? g_steal_pointer(&repository) : NULL;
}

/* Before the first snapshot there is no folder, and only the user's objects can be read. */
static int open_objects(git_odb **odb, const Store *store)
{
    /* Without this folder, libgit2 would never look for a pack that is made later. */
    mkdir(store->packs, 0700);
    int status = file_exists(store->objects) ? git_odb_open(odb, store->objects) : git_odb_new(odb);
    return status < 0 ? status : loose_reader_add(*odb, store->objects);
}

static bool open_parts(Store *store, GError **error)
{
    const Place *place = store->place;
    const char *action = "open the snapshot store";
    store->repository = repository_open(place);
    store->is_self_contained = !store->repository;
    if (store->is_self_contained &&
        (!bare_repository_make(place->state_dir, error) ||
         !libgit2_ok(git_repository_open_bare(&store->repository, place->state_dir), action,
                     error)))
        return false;
    g_autofree char *borrowed =
        store->is_self_contained ? NULL : g_build_filename(place->common_dir, "objects", NULL);
    g_autofree char *workdir = g_strconcat(place->root, "/", NULL);
    bool has_workdir = g_strcmp0(git_repository_workdir(store->repository), workdir) == 0;
    return (has_workdir || libgit2_ok(git_repository_set_workdir(store->repository, workdir, false),
                                      action, error)) &&
           libgit2_ok(open_objects(&store->own, store), action, error) &&
           libgit2_ok(open_objects(&store->all, store), action, error) &&
           (!borrowed ||
            libgit2_ok(git_odb_add_disk_alternate(store->all, borrowed), action, error)) &&
           libgit2_ok(git_repository_set_odb(store->repository, store->all), action, error) &&
           libgit2_ok(git_index_new(&store->index), action, error) &&
           libgit2_ok(git_repository_set_index(store->repository, store->index), action, error);
}

bool store_open(Store *store, GError **error)
{
    if (store->repository || (libgit2_start(error) && open_parts(store, error)))
        return true;
    store_close(store);
    return false;
}

git_tree *store_tree(Store *store, const ObjectId *id, GError **error)
{
    git_tree *tree = NULL;
    git_oid oid = oid_from_id(id);
    if (store_open(store, error))
        libgit2_ok(git_tree_lookup(&tree, store->repository, &oid), "read a snapshot", error);
    return tree;
}

size_t path_push(GString *path, const char *name)
{
    size_t mark = path->len;
    if (mark)
        g_string_append_c(path, '/');
    g_string_append(path, name);
    return mark;
}
