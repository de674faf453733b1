/* Which of the paths that the walk found are wanted: not excluded, ignored or too big. */
#include "internal.h"

#include "goalctl/base/progress.h"

#include <string.h>

#define MAX_UNTRACKED_FILES 10000
#define MAX_UNTRACKED_BYTES (256 * MIB)

typedef struct {
    SnapshotJob *job;
    GString *path;
    GPtrArray *undecided;
    size_t files;
    GError **error;
} Survey;

typedef struct {
    size_t files;
    uint64_t bytes;
} Weight;

bool too_many_files(GError **error)
{
    return failure(error, "the work tree has over %d files, which is too many to snapshot",
                   MAX_FILES);
}

static void weigh(const Node *folder, Weight *weight)
{
    EACH_CHILD (child, folder) {
        if (!node_has(child, NODE_DECIDED) || node_has(child, NODE_IGNORED | NODE_EXCLUDED) ||
            child->facts.found <= FOUND_NOTHING)
            continue;
        if (child->facts.found == FOUND_FOLDER) {
            weigh(child, weight);
        } else {
            weight->files++;
            weight->bytes += child->facts.size > MAX_BLOB ? 0 : child->facts.size;
        }
    }
}

static bool is_oversized(const Node *folder)
{
    Weight weight = { 0 };
    weigh(folder, &weight);
    return weight.files > MAX_UNTRACKED_FILES || weight.bytes > MAX_UNTRACKED_BYTES;
}

bool is_agent_folder(const char *path)
{
    return g_str_equal(path, AGENT_FOLDER) || g_str_has_suffix(path, "/" AGENT_FOLDER);
}

static bool apply_exclusions(Survey *survey, Node *node)
{
    SnapshotJob *job = survey->job;
    const SnapshotOptions *options = job->options;
    const char *path = survey->path->str;
    bool is_folder = node->facts.found == FOUND_FOLDER || node->count;
    bool is_excluded = is_folder && is_agent_folder(path);
    if (options->exclude->len && !is_excluded) {
        if (!job->exclude &&
            !(job->exclude = pathspec_new(options->exclude, job->store->place->root,
                                          options->prefix, survey->error)))
            return false;
        is_excluded =
            is_folder ? pathspec_covers(job->exclude, path) : pathspec_matches(job->exclude, path);
    }
    node_set(node, NODE_EXCLUDED, is_excluded);
    node_set(node, NODE_NEW, false);
    return true;
}

static bool survey_folder(Survey *survey, Node *folder, bool is_tracked);

static bool survey_node(Survey *survey, Node *node, bool parent_is_tracked)
{
    if (node_has(node, NODE_NEW) && !apply_exclusions(survey, node))
        return false;
    bool is_tracked = node_is_tracked(node);
    if (!is_tracked && !node_has(node, NODE_DECIDED)) {
        if (node->facts.found > FOUND_NOTHING || node_has(node, NODE_UNREADABLE))
            node_paths_add(survey->undecided, node, survey->path->str);
        return true;
    }
    if (node->facts.found != FOUND_FOLDER || node_has(node, NODE_EXCLUDED) || node_is_ignored(node))
        return true;
    node_set(node, NODE_OVERSIZED, parent_is_tracked && !is_tracked && is_oversized(node));
    return node_has(node, NODE_OVERSIZED | NODE_UNREADABLE) ||
           survey_folder(survey, node, is_tracked);
}

static bool survey_folder(Survey *survey, Node *folder, bool is_tracked)
{
    EACH_CHILD (child, folder) {
        bool is_leaf = child->facts.found != FOUND_FOLDER;
        survey->files += is_leaf && !node_is_ignored(child) && !node_has(child, NODE_EXCLUDED);
        if (is_leaf && !node_has(child, NODE_NEW) &&
            (child->facts.staged.mode || node_has(child, NODE_DECIDED)))
            continue;
        size_t mark = path_push(survey->path, child->name);
        if (!survey_node(survey, child, is_tracked))
            return false;
        g_string_truncate(survey->path, mark);
    }
    return true;
}

static bool ask_about(SnapshotJob *job, const GPtrArray *undecided, GPtrArray *to_walk,
                      GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    EACH (const NodePath, file, undecided)
        g_ptr_array_add(paths, file->path);
    g_autoptr(GPtrArray) ignored = ignore_check(job->store, paths, error);
    if (!ignored)
        return false;
    for (guint i = 0, next = 0; i < undecided->len; i++) {
        const NodePath *file = undecided->pdata[i];
        bool is_ignored = next < ignored->len && g_str_equal(file->path, ignored->pdata[next]);
        next += is_ignored;
        node_set(file->node, NODE_DECIDED, true);
        node_set(file->node, NODE_IGNORED, is_ignored);
        if (file->node->facts.found == FOUND_FOLDER && !is_ignored &&
            !node_has(file->node, NODE_EXCLUDED))
            node_paths_add(to_walk, file->node, file->path);
    }
    job->scan->is_dirty = true;
    return true;
}

GPtrArray *decide_new_paths(SnapshotJob *job, GError **error)
{
    g_autoptr(GPtrArray) to_walk = node_paths_new();
    g_autoptr(GString) path = g_string_new(NULL);
    /* The last answers may tip a folder over its limit, so a survey always follows them. */
    while (!to_walk->len) {
        g_autoptr(GPtrArray) undecided = node_paths_new();
        Survey survey = { .job = job, .path = path, .undecided = undecided, .error = error };
        if (!survey_folder(&survey, &job->scan->root, true))
            return NULL;
        if (!undecided->len && survey.files > MAX_FILES) {
            too_many_files(error);
            return NULL;
        }
        if (!undecided->len)
            break;
        progress_report("Taking a snapshot", survey.files);
        node_paths_locate(undecided, job->scan);
        if (!ask_about(job, undecided, to_walk, error))
            return NULL;
    }
    return g_steal_pointer(&to_walk);
}
