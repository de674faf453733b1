#include "goalctl/base/place.h"
#include "goalctl/base/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *user_state_path(const char *kind, const char *key)
{
    enum { DIGEST_LENGTH = 24 };
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    digest[DIGEST_LENGTH] = 0;
    return g_build_filename(g_get_user_state_dir(), "goalctl", kind, digest, NULL);
}

/* Follows a file such as `.git` or `commondir`, which names a folder after `prefix`. */
static char *follow_pointer(const char *folder, const char *name, const char *prefix)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GString) text = file_read(path, 8 * KIB, NULL);
    if (!text || !text->len || !g_str_has_prefix(text->str, prefix))
        return NULL;
    g_autofree char *target =
        g_canonicalize_filename(g_strstrip(text->str + strlen(prefix)), folder);
    return path_resolve(target);
}

static char *git_dir_of(const char *folder)
{
    g_autofree char *dot_git = g_build_filename(folder, ".git", NULL);
    g_autofree char *git_dir = g_file_test(dot_git, G_FILE_TEST_IS_DIR)
                                   ? path_resolve(dot_git)
                                   : follow_pointer(folder, ".git", "gitdir:");
    g_autofree char *head = git_dir ? g_build_filename(git_dir, "HEAD", NULL) : NULL;
    return head && file_exists(head) ? g_steal_pointer(&git_dir) : NULL;
}

bool place_is_too_wide(const char *dir)
{
    g_autofree char *home = path_resolve(g_get_home_dir());
    return g_str_equal(dir, "/") || g_str_equal(dir, home);
}

static char *parent_of(char *folder)
{
    g_autofree char *child = folder;
    return g_path_get_dirname(child);
}

/* The search ends below the home folder: a repository of dotfiles there is nobody's project. */
static bool find_work_tree(Place *place)
{
    g_autofree char *folder = g_strdup(place->dir);
    while (!(place->git_dir = git_dir_of(folder)))
        if (place_is_too_wide(folder = parent_of(folder)))
            return false;
    place->root = g_steal_pointer(&folder);
    place->common_dir = follow_pointer(place->git_dir, "commondir", "");
    if (!place->common_dir)
        place->common_dir = g_strdup(place->git_dir);
    place->state_dir = g_build_filename(place->common_dir, "goal", NULL);
    return true;
}

/* Outside git, the root is the nearest folder that has had a goal. */
static void find_plain_folder(Place *place)
{
    g_autofree char *folder = g_strdup(place->dir);
    for (; !place_is_too_wide(folder); folder = parent_of(folder)) {
        g_autofree char *state_dir = user_state_path("folders", folder);
        if (file_exists(state_dir))
            break;
    }
    place->root = g_strdup(place_is_too_wide(folder) ? place->dir : folder);
    place->state_dir = user_state_path("folders", place->root);
}

Place *place_find(const char *dir, GError **error)
{
    g_autoptr(Place) place = g_new0(Place, 1);
    place->dir = path_resolve(dir);
    if (!g_file_test(place->dir, G_FILE_TEST_IS_DIR)) {
        failure(error, "'%s' is not a folder", dir);
        return NULL;
    }
    if (!find_work_tree(place))
        find_plain_folder(place);

    /* A ledger holds commands that we run, so another user's is never opened. */
    struct stat status;
    if (stat(place->state_dir, &status) == 0 && status.st_uid != geteuid()) {
        failure(error, "'%s' belongs to another user; run goalctl as that user", place->state_dir);
        return NULL;
    }
    return g_steal_pointer(&place);
}

void place_free(Place *place)
{
    if (!place)
        return;
    g_free(place->dir);
    g_free(place->root);
    g_free(place->git_dir);
    g_free(place->common_dir);
    g_free(place->state_dir);
    g_free(place);
}
