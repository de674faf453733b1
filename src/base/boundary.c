#include "goalctl/base/boundary.h"
#include "goalctl/base/mask.h"
#include "goalctl/base/text.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Masker *masker;
static GPtrArray *folders;
static guint folders_read;

static void enter(void)
{
    pthread_mutex_lock(&lock);
    if (!masker) {
        masker = masker_new();
        folders = strings_new();
    }
}

char *boundary_pass(const char *text)
{
    if (!text || strnlen(text, SHORTEST_SECRET) < SHORTEST_SECRET)
        return g_strdup(text);
    enter();
    while (folders_read < folders->len)
        masker_learn_folder(masker, folders->pdata[folders_read++]);
    char *masked = masker_apply(masker, text);
    pthread_mutex_unlock(&lock);
    return masked;
}

void boundary_add_folder(const char *root)
{
    enter();
    if (!strings_contain(folders, root))
        g_ptr_array_add(folders, g_strdup(root));
    pthread_mutex_unlock(&lock);
}

void boundary_add_command(const char *command)
{
    enter();
    masker_learn_command(masker, command);
    pthread_mutex_unlock(&lock);
}

void boundary_look_again(void)
{
    enter();
    folders_read = 0;
    pthread_mutex_unlock(&lock);
}
