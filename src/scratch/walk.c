/* Walking a tree on several threads. A folder is handed to another thread only while there are few,
 * so that few folders are open at a time. */
#include "internal.h"

#include <pthread.h> /* ThreadSanitizer cannot see GLib's locks */

#define MAX_THREADS 8
#define WATCH_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct Walk {
    FolderVisitor visit;
    const void *data;
    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t finished;
    guint threads, busy;
    GError *error;
};

typedef struct {
    Walk *walk;
    Fd from, to;
    char *path;
} Job;

void walk_fail(Walk *walk, GError *error)
{
    pthread_mutex_lock(&walk->lock);
    if (walk->error)
        g_error_free(error);
    else
        g_atomic_pointer_set(&walk->error, error);
    pthread_mutex_unlock(&walk->lock);
}

bool walk_has_failed(Walk *walk)
{
    return g_atomic_pointer_get(&walk->error);
}

static void do_job(Job *job)
{
    Walk *walk = job->walk;
    walk->visit(&(Visit){ walk, walk->data, job->from, job->to, job->path });
    fd_close(&job->from);
    fd_close(&job->to);
    g_free(job->path);
    g_free(job);
}

static void *work(void *job)
{
    Walk *walk = ((Job *)job)->walk;
    do_job(job);
    pthread_mutex_lock(&walk->lock);
    if (--walk->busy == 0)
        pthread_cond_signal(&walk->finished);
    pthread_mutex_unlock(&walk->lock);
    return NULL;
}

void walk_into(Walk *walk, Fd from, Fd to, const char *path)
{
    Job *job = g_new(Job, 1);
    *job = (Job){ walk, from, to, g_strdup(path) };
    pthread_t thread;
    pthread_mutex_lock(&walk->lock);
    bool is_handed_over =
        walk->busy < walk->threads && pthread_create(&thread, NULL, work, job) == 0;
    walk->busy += is_handed_over;
    pthread_mutex_unlock(&walk->lock);
    if (is_handed_over)
        pthread_detach(thread);
    else
        do_job(job);
}

/* Gives false if the walk is still going on after a while. */
static bool await_end(Walk *walk)
{
    gint64 micros = g_get_real_time() + WATCH_INTERVAL;
    const struct timespec end = { micros / G_USEC_PER_SEC, micros % G_USEC_PER_SEC * 1000 };
    pthread_mutex_lock(&walk->lock);
    while (walk->busy && pthread_cond_timedwait(&walk->finished, &walk->lock, &end) == 0)
        continue;
    bool has_ended = !walk->busy;
    pthread_mutex_unlock(&walk->lock);
    return has_ended;
}

bool walk_tree(FolderVisitor visit, const void *data, Fd from, Fd to, const Watch *watch,
               GError **error)
{
    Walk walk = { .visit = visit,
                  .data = data,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .finished = PTHREAD_COND_INITIALIZER,
                  .threads = MIN(g_get_num_processors() + 1, MAX_THREADS) };
    walk_into(&walk, from, to, "");
    do {
        GError *stopped = NULL;
        if (watch && watch->is_cancelled(watch->data)) {
            failure(&stopped, "the copying of the work tree was stopped");
            walk_fail(&walk, stopped);
        }
    } while (!await_end(&walk));
    pthread_cond_destroy(&walk.finished);
    pthread_mutex_destroy(&walk.lock);
    if (walk.error)
        g_propagate_error(error, walk.error);
    return !walk.error;
}
