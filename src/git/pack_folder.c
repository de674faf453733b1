#include "packs.h"

#include "goalctl/base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

TempFolder *pack_folder_new(const Store *store, const char *name, GError **error)
{
    const char *parent = store->place->state_dir;
    g_autoptr(TempFolder) pack_folder =
        name ? g_strconcat(parent, "/goalctl-", name, NULL) : temp_folder_new(parent, error);
    if (name)
        folder_remove(pack_folder);
    return pack_folder && bare_repository_make(pack_folder, error) ? g_steal_pointer(&pack_folder)
                                                                   : NULL;
}

bool pack_folder_run(const char *pack_folder, const char *const *args, const GString *input,
                     GError **error)
{
    /* The user's settings are for their own packs. */
    const GitCall call = {
        .args = args,
        .dir = pack_folder,
        .env = LIST("GIT_DIR=.", "GIT_ALTERNATE_OBJECT_DIRECTORIES=../objects",
                    "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT",
                    "GIT_CONFIG_PARAMETERS"),
        .input = input,
    };
    g_autoptr(GString) out = run_git(NULL, &call, error);
    return out;
}

GPtrArray *pack_folder_list(const char *pack_folder)
{
    g_autofree char *objects = g_build_filename(pack_folder, "objects", NULL);
    GPtrArray *products = object_files_list(objects);
    for (guint i = products->len; i--;) /* a newer git adds a reverse index, which we do not keep */
        if (((const ObjectFile *)products->pdata[i])->kind != OBJECTS_PACK)
            g_ptr_array_remove_index(products, i);
    return products;
}

static bool move_files(const char *from, int to, const char *extension, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(from, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(from, name, NULL);
        if (g_str_has_suffix(name, extension) && renameat(AT_FDCWD, path, to, name) < 0)
            return system_failure(error, "cannot store '%s'", path);
    }
    return true;
}

/* A pack is named after its content, so a new one may have the name of one that it replaces. */
static bool is_among(const ObjectFile *file, const GPtrArray *products)
{
    EACH (const ObjectFile, product, products)
        if (g_str_has_suffix(file->path, strrchr(product->path, '/')))
            return true;
    return false;
}

/* git has synced each pack. An index goes in after its pack, and nothing is removed until both are
 * there for good, so every object can be read at every moment. */
bool pack_folder_deliver(const char *pack_folder, const Store *store, const GPtrArray *replaced,
                         GError **error)
{
    g_autofree char *from = g_build_filename(pack_folder, "objects/pack", NULL);
    g_autoptr(GPtrArray) products = pack_folder_list(pack_folder);
    g_auto(Fd) to = open(store->packs, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (products->len && to < 0)
        return system_failure(error, "cannot write in '%s'", store->packs);
    if (!move_files(from, to, ".pack", error) || !move_files(from, to, ".idx", error))
        return false;
    if (replaced && products->len && fsync(to) < 0 && errno != EINVAL)
        return system_failure(error, "cannot write in '%s'", store->packs);
    bool ok = true;
    for (guint i = 0; ok && replaced && i < replaced->len; i++) {
        progress_report("Removing objects", i);
        ok =
            is_among(replaced->pdata[i], products) || object_file_remove(replaced->pdata[i], error);
    }
    progress_report(NULL, 0);
    return ok;
}
