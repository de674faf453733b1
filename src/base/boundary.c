#include "goalctl/base/boundary.h"
#include "goalctl/base/file.h"
#include "goalctl/base/mask.h"
#include "goalctl/base/text.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Masker *masker;
static GPtrArray *folders, *memos; /* side by side; "" is no memo */
static guint folders_read;
static bool trusts_memos;

static void enter(void)
{
    pthread_mutex_lock(&lock);
    if (!masker) {
        masker = masker_new();
        folders = strings_new();
        memos = strings_new();
    }
}

static void learn_folder(const char *root, const char *memo)
{
    g_autoptr(GString) known = *memo ? file_read(memo, MIB, NULL) : NULL;
    bool recalls = trusts_memos && known && g_str_has_prefix(known->str, root);
    g_autoptr(GPtrArray) paths =
        recalls ? strings_split(known->str, known->len, '\n') : strings_new();
    secret_files_find(paths, root, recalls ? DEPTH_TOP : DEPTH_ANY);
    g_autoptr(GString) found = g_string_new(root);
    masker_learn_root(masker, root);
    EACH (const char, path, paths) {
        masker_learn_file(masker, path);
        g_string_append_printf(found, "\n%s", path);
    }
    if (known && !recalls && !g_string_equal(known, found))
        file_write(memo, found->str, 0600, NULL); /* without it, the next one searches too */
}

char *boundary_pass(const char *text)
{
    if (!text || strnlen(text, SHORTEST_SECRET) < SHORTEST_SECRET)
        return g_strdup(text);
    enter();
    for (; folders_read < folders->len; folders_read++)
        learn_folder(folders->pdata[folders_read], memos->pdata[folders_read]);
    char *masked = masker_apply(masker, text);
    pthread_mutex_unlock(&lock);
    return masked;
}

void boundary_add_folder(const char *root, const char *memo)
{
    enter();
    if (!strings_contain(folders, root)) {
        g_ptr_array_add(folders, g_strdup(root));
        g_ptr_array_add(memos, g_strdup(memo ? memo : ""));
    }
    pthread_mutex_unlock(&lock);
}

void boundary_remove_folder(const char *root)
{
    enter();
    guint index;
    if (g_ptr_array_find_with_equal_func(folders, root, g_str_equal, &index)) {
        g_ptr_array_remove_index(folders, index);
        g_ptr_array_remove_index(memos, index);
        folders_read -= index < folders_read;
    }
    pthread_mutex_unlock(&lock);
}

void boundary_add_command(const char *command)
{
    enter();
    masker_learn_command(masker, command);
    pthread_mutex_unlock(&lock);
}

void boundary_trust_memos(void)
{
    enter();
    trusts_memos = true;
    pthread_mutex_unlock(&lock);
}

void boundary_look_again(void)
{
    enter();
    trusts_memos = false;
    folders_read = 0;
    pthread_mutex_unlock(&lock);
}
