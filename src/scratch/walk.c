/* Walking a tree on several threads. A folder is handed to another thread only while one is idle,
 * so that few folders are open at a time. */
#include "internal.h"

#define MAX_THREADS 8
#define WATCH_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)

struct Walk {
    FolderVisitor visit;
    const Scratch *scratch;
    GThreadPool *pool;
    GMutex mutex; /* guards the rest */
    GCond finished;
    guint threads, busy;
    GError *error;
};

typedef struct {
    Fd from, to;
    char *path;
} Job;

void walk_fail(Walk *walk, GError *error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&walk->mutex);
    if (walk->error)
        g_error_free(error);
    else
        g_atomic_pointer_set(&walk->error, error);
}

bool walk_has_failed(Walk *walk)
{
    return g_atomic_pointer_get(&walk->error);
}

static void do_job(Walk *walk, Job *job)
{
    walk->visit(&(Visit){ walk, walk->scratch, job->from, job->to, job->path });
    fd_close(&job->from);
    fd_close(&job->to);
    g_free(job->path);
    g_free(job);
}

static void work(void *job, void *data)
{
    Walk *walk = data;
    do_job(walk, job);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&walk->mutex);
    if (--walk->busy == 0)
        g_cond_signal(&walk->finished);
}

void walk_into(Walk *walk, Fd from, Fd to, const char *path)
{
    Job *job = g_new(Job, 1);
    *job = (Job){ from, to, g_strdup(path) };
    g_mutex_lock(&walk->mutex);
    bool is_one_idle = walk->busy < walk->threads;
    walk->busy += is_one_idle;
    g_mutex_unlock(&walk->mutex);
    if (is_one_idle)
        g_thread_pool_push(walk->pool, job, NULL);
    else
        do_job(walk, job);
}

/* Gives false if the walk is still going on after a while. */
static bool await_end(Walk *walk)
{
    gint64 end = g_get_monotonic_time() + WATCH_INTERVAL;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&walk->mutex);
    while (walk->busy && g_cond_wait_until(&walk->finished, &walk->mutex, end))
        continue;
    return !walk->busy;
}

bool walk_tree(const Scratch *scratch, FolderVisitor visit, Fd from, Fd to, const Watch *watch,
               GError **error)
{
    Walk walk = { .visit = visit, .scratch = scratch };
    g_mutex_init(&walk.mutex);
    g_cond_init(&walk.finished);
    walk.pool = g_thread_pool_new(work, &walk, MIN((int)g_get_num_processors() + 1, MAX_THREADS),
                                  true, NULL);
    walk.threads = g_thread_pool_get_num_threads(walk.pool);
    walk_into(&walk, from, to, "");
    while (!await_end(&walk)) {
        GError *stopped = NULL;
        if (watch && watch->is_cancelled(watch->data)) {
            failure(&stopped, "the copying of the work tree was stopped");
            walk_fail(&walk, stopped);
        }
    }
    g_thread_pool_free(walk.pool, false, true);
    g_cond_clear(&walk.finished);
    g_mutex_clear(&walk.mutex);
    if (walk.error)
        g_propagate_error(error, walk.error);
    return !walk.error;
}
