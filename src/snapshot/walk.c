/* The threads share a stack of folders. Whoever takes a folder owns its node and its children's,
 * until it pushes the subfolders for others to take. */
#include "scan.h"

#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREADS 8

typedef struct Task {
    struct Task *next;
    Node *folder;
    char path[];
} Task;

typedef struct {
    Scan *scan;
    int root_fd;
    Millis now;
    atomic_bool is_dirty;
    pthread_mutex_t lock; /* for the rest, and for the scan's names */
    pthread_cond_t wake;
    Task *tasks;
    size_t unfinished;
} Walk;

static void push(Walk *walk, Node *folder, const char *parent_path, const char *name)
{
    Task *task = g_malloc(sizeof *task + strlen(parent_path) + strlen(name) + 2);
    task->folder = folder;
    stpcpy(stpcpy(stpcpy(task->path, parent_path), "/"), name);
    pthread_mutex_lock(&walk->lock);
    task->next = walk->tasks;
    walk->tasks = task;
    walk->unfinished++;
    pthread_cond_signal(&walk->wake);
    pthread_mutex_unlock(&walk->lock);
}

static void set_stamp(Walk *walk, Node *node, Stamp stamp)
{
    if (!stamp_matches(node->facts.stamp, stamp))
        node_set(node, NODE_CHANGED, true);
    if (node->facts.stamp != stamp)
        walk->is_dirty = true;
    node->facts.stamp = stamp;
}

static Found classify(mode_t mode)
{
    if (S_ISREG(mode))
        return mode & S_IXUSR ? FOUND_EXECUTABLE : FOUND_FILE;
    return S_ISLNK(mode) ? FOUND_LINK : S_ISDIR(mode) ? FOUND_FOLDER : FOUND_NOTHING;
}

static void examine(Walk *walk, int folder_fd, Node *node)
{
    struct stat status = { 0 };
    bool is_unreadable =
        fstatat(folder_fd, name_on_disk(node), &status, AT_SYMLINK_NOFOLLOW) < 0 && errno != ENOENT;
    node_set(node, NODE_UNREADABLE, is_unreadable);
    if (is_unreadable)
        return;
    Found found = classify(status.st_mode);
    if (found != node->facts.found) {
        if (found == FOUND_FOLDER || node->facts.found == FOUND_FOLDER)
            node_set(node, NODE_DECIDED | NODE_HAS_GIT | NODE_OVERSIZED, false);
        node_set(node, NODE_CHANGED, true);
        node->facts.found = (uint16_t)found;
        node->facts.stamp = RACY;
        walk->is_dirty = true;
    }
    /* A folder's stamp stands for its listing, so it is taken on the visit. */
    if (found != FOUND_FOLDER && found != FOUND_NOTHING)
        set_stamp(walk, node, stamp_of(&status, walk->now));
    node->facts.size = (uint32_t)MIN(status.st_size, G_MAXUINT32);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const Node *)a)->name, ((const Node *)b)->name);
}

static const char *keep_name(Walk *walk, const char *name)
{
    pthread_mutex_lock(&walk->lock);
    const char *copy = g_string_chunk_insert(walk->scan->names, name);
    pthread_mutex_unlock(&walk->lock);
    return copy;
}

static void drop_unlisted(Node *folder)
{
    uint32_t kept = 0;
    EACH_CHILD (child, folder) {
        if (node_has(child, NODE_UNLISTED) && !is_in_index(child))
            node_drop_children(child);
        else
            folder->children[kept++] = *child;
    }
    folder->count = kept;
}

static bool is_git_folder(int folder_fd)
{
    struct stat status;
    return fstatat(folder_fd, ".git/HEAD", &status, AT_SYMLINK_NOFOLLOW) == 0 || errno == ENOTDIR;
}

/* All but .git. NULL if the folder cannot be read to its end. */
static GPtrArray *read_listing(int folder_fd, bool *has_git)
{
    g_auto(Fd) copy = fcntl(folder_fd, F_DUPFD_CLOEXEC, 0);
    DIR *stream = copy < 0 ? NULL : fdopendir(copy);
    if (!stream)
        return NULL;
    copy = -1;
    g_autoptr(GPtrArray) listing = strings_new();
    for (const struct dirent *item; errno = 0, (item = readdir(stream));) {
        const char *name = item->d_name;
        if (g_ascii_strcasecmp(name, ".git") == 0)
            *has_git = true;
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            g_ptr_array_add(listing, g_strdup(name));
    }
    bool is_complete = errno == 0;
    closedir(stream);
    return is_complete ? g_steal_pointer(&listing) : NULL;
}

static bool list(Walk *walk, int folder_fd, Node *folder)
{
    bool has_git = false;
    g_autoptr(GPtrArray) listing = read_listing(folder_fd, &has_git);
    if (!listing)
        return false;
    Naming naming = walk->scan->facts.naming;
    g_autoptr(GPtrArray) names =
        naming ? names_as_recorded(listing, folder, folder_fd, naming) : g_ptr_array_ref(listing);
    uint32_t known = folder->count;
    EACH_CHILD (child, folder) {
        node_set(child, NODE_UNLISTED, true);
        child->disk_name = NULL;
    }
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i], *listed = listing->pdata[i];
        if (!name)
            continue;
        Node *child = node_child(&(Node){ .children = folder->children, .count = known }, name);
        if (!child)
            child = node_insert(folder, folder->count, keep_name(walk, name));
        node_set(child, NODE_UNLISTED, false);
        struct stat status;
        if (strcmp(name, listed) != 0 && fstatat(folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            child->disk_name = keep_name(walk, listed);
    }
    if (folder->count > known)
        qsort(folder->children, folder->count, sizeof(Node), by_name);
    drop_unlisted(folder);
    node_set(folder, NODE_HAS_GIT, has_git && is_git_folder(folder_fd));
    return true;
}

static Stamp stamp_of_child(const Node *folder, const char *name)
{
    const Node *child = node_child(folder, name);
    return child && child->facts.found > FOUND_NOTHING && child->facts.found != FOUND_FOLDER
               ? child->facts.stamp
               : ~RACY;
}

static const struct {
    const char *name;
    NodeFlag effect;
} rule_files[] = { { ".gitignore", NODE_NEW_IGNORE_RULES },
                   { ".gitattributes", NODE_NEW_ATTRIBUTES } };

/* Lists the folder if need be, and looks at its rule files, even those that are ignored. */
static bool refresh(Walk *walk, int fd, Node *folder)
{
    Stamp before[G_N_ELEMENTS(rule_files)];
    for (size_t i = 0; i < G_N_ELEMENTS(rule_files); i++)
        before[i] = stamp_of_child(folder, rule_files[i].name);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return false;
    set_stamp(walk, folder, stamp_of(&status, walk->now));
    if (node_has(folder, NODE_CHANGED) && !list(walk, fd, folder))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(rule_files); i++) {
        Node *child = node_child(folder, rule_files[i].name);
        if (child)
            examine(walk, fd, child);
        if (!stamp_matches(before[i], stamp_of_child(folder, rule_files[i].name)))
            node_set(folder, rule_files[i].effect, true);
    }
    return true;
}

static void hand_down(Node *folder)
{
    const unsigned news = folder->facts.flags & (NODE_NEW_IGNORE_RULES | NODE_NEW_ATTRIBUTES);
    if (!news)
        return;
    EACH_CHILD (child, folder) {
        node_set(child, news, child->count > 0);
        if (news & NODE_NEW_IGNORE_RULES)
            node_set(child, NODE_DECIDED, false);
        if (news & NODE_NEW_ATTRIBUTES && child->facts.found != FOUND_FOLDER)
            node_set(child, NODE_UNVERIFIED, true);
    }
    node_set(folder, news, false);
}

static void visit(Walk *walk, const Task *task)
{
    Node *folder = task->folder;
    g_auto(Fd) fd =
        openat(walk->root_fd, task->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT) {
        folder->facts.found = FOUND_NOTHING;
        return;
    }
    node_set(folder, NODE_UNREADABLE, !refresh(walk, fd, folder));
    if (node_has(folder, NODE_UNREADABLE)) {
        set_stamp(walk, folder, RACY);
        return;
    }
    if (node_is_repository(folder)) {
        node_drop_children(folder);
        return;
    }
    hand_down(folder);
    bool is_relisted = node_has(folder, NODE_CHANGED);
    EACH_CHILD (child, folder) {
        /* Nothing turns into a folder, or out of one, while its parent's stamp stays the same. */
        bool is_settled = child->facts.found == FOUND_FOLDER || node_has(child, NODE_EXCLUDED) ||
                          node_is_ignored(child);
        if (is_relisted || !is_settled || node_has(child, NODE_UNREADABLE))
            examine(walk, fd, child);
        if (child->facts.found == FOUND_FOLDER && !node_has(child, NODE_EXCLUDED) &&
            (node_is_tracked(child) ||
             (node_has(child, NODE_DECIDED) && !node_has(child, NODE_IGNORED))))
            push(walk, child, task->path, name_on_disk(child));
    }
}

static void *work(void *data)
{
    Walk *walk = data;
    pthread_mutex_lock(&walk->lock);
    while (walk->unfinished) {
        Task *task = walk->tasks;
        if (!task) {
            pthread_cond_wait(&walk->wake, &walk->lock);
            continue;
        }
        walk->tasks = task->next;
        pthread_mutex_unlock(&walk->lock);
        visit(walk, task);
        g_free(task);
        pthread_mutex_lock(&walk->lock);
        walk->unfinished--;
    }
    pthread_cond_broadcast(&walk->wake);
    pthread_mutex_unlock(&walk->lock);
    return NULL;
}

void scan_walk(Scan *scan, int root_fd, const GPtrArray *folders)
{
    Walk walk = {
        .scan = scan,
        .root_fd = root_fd,
        .now = clock_now(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake = PTHREAD_COND_INITIALIZER,
    };
    EACH (const NodePath, file, folders) {
        push(&walk, file->node, ".", file->path);
    }
    pthread_t helpers[MAX_THREADS - 1];
    guint started = 0, wanted = MIN(g_get_num_processors(), MAX_THREADS) - 1;
    while (started < wanted && pthread_create(&helpers[started], NULL, work, &walk) == 0)
        started++;
    work(&walk);
    while (started)
        pthread_join(helpers[--started], NULL);
    scan->is_dirty |= walk.is_dirty;
}
