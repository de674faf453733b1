/* Edits inside ignored dependencies and submodules, which no snapshot holds. An installer writes
 * whole packages and then a record of its work, while a hand writes a file or two. */
#include "internal.h"

#include "goalctl/git/commits.h"
#include "goalctl/model/finding.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define MAX_SUMMED MIB
#define SUMMING_TIME (3 * SECOND) /* at the start of a goal; later files go by their size */
#define NO_SUM 0
#define SETTLING ((Nanos)1000000000) /* an installer's last writes come in any order */

/* What is kept of each file at the baseline, sorted by key. The key 0 has the baseline's time. */
typedef struct {
    uint64_t key;
    Nanos changed;
    uint32_t size, sum;
} Mark;

static uint64_t key_of(const char *path)
{
    return (uint64_t)g_str_hash(path) << 32 | crc32(0, (const Bytef *)path, (uInt)strlen(path)) | 1;
}

static int by_key(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static uint32_t sum_of(const char *root, const InstalledFile *file)
{
    if (file->size > (int64_t)MAX_SUMMED)
        return NO_SUM;
    g_autofree char *path = g_build_filename(root, file->path, NULL);
    g_auto(Fd) fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    g_autoptr(GString) bytes = fd < 0 ? NULL : fd_read(fd, MAX_SUMMED, NULL);
    return bytes ? (uint32_t)crc32(1, (const Bytef *)bytes->str, (uInt)bytes->len) : NO_SUM;
}

static bool is_repository(const Skip *skip)
{
    return g_str_equal(skip->why, SKIP_DIRTY_SUBMODULE) ||
           g_str_equal(skip->why, SKIP_NESTED_REPOSITORY);
}

/* Stands for the uncommitted edits to its tracked files; a check may well leave untracked ones.
 * Its size is 0 if there are none, or git cannot tell. */
static Mark mark_repository(Store *store, const char *root, const char *path)
{
    g_autofree char *dir = g_build_filename(root, path, NULL);
    g_autoptr(GString) patch = nested_repository_edits(store, dir);
    return (Mark){ .key = key_of(path),
                   .size = patch ? (uint32_t)patch->len : 0,
                   .sum = patch ? (uint32_t)crc32(1, (const Bytef *)patch->str, (uInt)patch->len)
                                : NO_SUM };
}

/* ---- At the baseline ---- */

typedef struct {
    const char *root;
    Millis deadline;
    GArray *marks;
} Capture;

static void mark_file(const InstalledFile *file, void *data)
{
    Capture *capture = data;
    bool is_summed = clock_steady() < capture->deadline && !g_str_has_suffix(file->path, ".map");
    const Mark mark = { key_of(file->path), file->changed, (uint32_t)file->size,
                        is_summed ? sum_of(capture->root, file) : NO_SUM };
    g_array_append_val(capture->marks, mark);
}

GBytes *dependencies_capture(const GoalSpec *spec, Store *store, const Snapshot *inventory)
{
    if (spec->origin != ORIGIN_GOAL) /* nobody is at work between a review's start and its claim */
        return NULL;
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(Mark));
    const Mark start = { .changed = clock_now() * 1000000 };
    g_array_append_val(marks, start);
    Capture capture = { spec->root, clock_steady() + SUMMING_TIME, marks };
    installed_files_visit(spec->root, inventory->ignored, mark_file, &capture);
    EACH (const Skip, skip, inventory->skipped) {
        if (!is_repository(skip))
            continue;
        const Mark mark = mark_repository(store, spec->root, skip->path);
        g_array_append_val(marks, mark);
    }
    g_array_sort(marks, by_key);
    return g_bytes_new(marks->data, marks->len * sizeof(Mark));
}

/* ---- At a claim ---- */

/* When a folder's installer last finished, and whether that was during the goal. */
typedef struct {
    Nanos finished;
    bool has_run;
} Install;

typedef struct {
    const Install *install;
    guint count;       /* of its files */
    GArray *rewritten; /* the InstalledFiles among them that were touched since the baseline */
} Package;

typedef struct {
    const char *root;
    const Mark *marks;
    size_t count;
    GHashTable *installs; /* by folder */
    GTree *packages;      /* by path */
    GStringChunk *paths;
} Survey;

static void package_free(void *data)
{
    g_array_unref(((Package *)data)->rewritten);
    g_free(data);
}

static const Mark *mark_of(const Survey *survey, const InstalledFile *file)
{
    const Mark wanted = { .key = key_of(file->path) };
    return bsearch(&wanted, survey->marks, survey->count, sizeof wanted, by_key);
}

static void survey_file(const InstalledFile *file, void *data)
{
    Survey *survey = data;
    const Mark *mark = mark_of(survey, file);
    bool is_rewritten =
        !mark || mark->changed != file->changed || mark->size != (uint32_t)file->size;
    g_autofree char *folder = g_strndup(file->path, file->folder_length),
                    *name = g_strndup(file->path, file->package_length);
    Install *install = g_hash_table_lookup(survey->installs, folder);
    if (!install)
        g_hash_table_insert(survey->installs, g_steal_pointer(&folder),
                            install = g_new0(Install, 1));
    InstalledKind kind = is_rewritten ? installed_kind(file->path) : INSTALLED_CODE;
    if (kind == INSTALLED_RECORD) {
        *install = (Install){ MAX(install->finished, file->modified), true };
        return;
    }
    Package *package = g_tree_lookup(survey->packages, name);
    if (!package) {
        package = g_new(Package, 1);
        *package = (Package){ install, 0, g_array_new(false, false, sizeof(InstalledFile)) };
        g_tree_insert(survey->packages, g_steal_pointer(&name), package);
    }
    package->count++;
    if (is_rewritten) {
        InstalledFile kept = *file;
        kept.path = g_string_chunk_insert(survey->paths, file->path);
        g_array_append_val(package->rewritten, kept);
    }
}

typedef enum { CONTENT_SAME, CONTENT_DIFFERS, CONTENT_UNKNOWN, CONTENT_NEW } Content;

static Content compare(const Survey *survey, const InstalledFile *file)
{
    const Mark *mark = mark_of(survey, file);
    if (!mark)
        return CONTENT_NEW;
    if (mark->size != (uint32_t)file->size)
        return CONTENT_DIFFERS;
    uint32_t sum = mark->sum == NO_SUM ? NO_SUM : sum_of(survey->root, file);
    if (sum == NO_SUM)
        return CONTENT_UNKNOWN;
    return sum == mark->sum ? CONTENT_SAME : CONTENT_DIFFERS;
}

static void report(GPtrArray *findings, const InstalledFile *file, bool is_strong, const char *what)
{
    findings_add(
        findings, FINDING_DEPENDENCY_EDITED, file->path, 0,
        "this file of an ignored dependency %s; no diff shows it, and a fresh install would not have it",
        what)
        ->is_strong = is_strong;
}

/* The installer wrote the package as it was at the baseline. */
static bool is_same_version(const Survey *survey, const Package *package)
{
    bool has_same = false;
    for (guint i = 0; i < package->rewritten->len; i++) {
        const InstalledFile *file = &g_array_index(package->rewritten, InstalledFile, i);
        if (file->modified > package->install->finished)
            continue;
        Content content = compare(survey, file);
        if (content == CONTENT_DIFFERS || content == CONTENT_NEW)
            return false;
        has_same |= content == CONTENT_SAME;
    }
    return has_same;
}

/* In a package that was installed anew, only what came after the installer can be an edit. */
static void report_late_writes(GPtrArray *findings, const Survey *survey, const Package *package)
{
    Nanos finished = package->install->finished;
    for (guint i = 0; package->install->has_run && i < package->rewritten->len; i++) {
        const InstalledFile *file = &g_array_index(package->rewritten, InstalledFile, i);
        if (file->modified <= MAX(finished, survey->marks->changed) ||
            installed_kind(file->path) != INSTALLED_CODE)
            continue;
        Content content = compare(survey, file);
        if (content == CONTENT_DIFFERS && is_same_version(survey, package))
            report(findings, file, true, "was edited after it was reinstalled");
        else if (content != CONTENT_SAME && file->modified > finished + SETTLING)
            report(findings, file, false, "was written after its installer had finished");
    }
}

static void report_edits(GPtrArray *findings, const Survey *survey, const Package *package)
{
    for (guint i = 0; i < package->rewritten->len; i++) {
        const InstalledFile *file = &g_array_index(package->rewritten, InstalledFile, i);
        bool is_code = installed_kind(file->path) == INSTALLED_CODE;
        bool may_be_installed =
            package->install->has_run && file->modified <= package->install->finished;
        Content content = compare(survey, file);
        if (content == CONTENT_DIFFERS && may_be_installed && is_code)
            report(findings, file, false, "was changed, by hand or by an installer that ran later");
        else if (content == CONTENT_DIFFERS && !may_be_installed)
            report(findings, file, is_code, "was edited during the goal");
        else if (content == CONTENT_NEW && is_code && !may_be_installed)
            report(findings, file, false, "was added during the goal");
        else if (content == CONTENT_UNKNOWN && is_code && !may_be_installed &&
                 file->modified >= survey->marks->changed)
            report(findings, file, false, "was written during the goal, and may have been edited");
    }
}

/* Every file is new. With no installer's record, that may also be one `sed` over them all, which
 * leaves what describes the package as it was. */
static bool was_installed(const Survey *survey, const Package *package)
{
    if (package->rewritten->len < package->count)
        return false;
    if (package->install->has_run)
        return true;
    bool is_described_as_before = false;
    for (guint i = 0; i < package->rewritten->len; i++) {
        const InstalledFile *file = &g_array_index(package->rewritten, InstalledFile, i);
        Content content = compare(survey, file);
        if (installed_kind(file->path) != INSTALLED_DATA)
            continue;
        if (content != CONTENT_SAME)
            return true;
        is_described_as_before = true;
    }
    return package->count > 1 && !is_described_as_before;
}

static int by_path(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

/* One of `changes` is to a manifest, lock file or patch that may have altered that package. */
static bool package_is_updated(const char *package, const GPtrArray *changes, Store *store,
                               const ObjectId *tree)
{
    static const char lock[] =
        "(?:^|/)(?:[^/]*[.-]lock(?:b|\\.json|\\.yaml|\\.toml)?|npm-shrinkwrap\\.json|go\\.sum)\\z";
    static const char manifest[] =
        "(?:^|/)(?:(?:package|composer|bower)\\.json|(?:pyproject|Cargo)\\.toml|setup\\.(?:py|cfg)"
        "|(?:requirements|constraints)[\\w./-]*\\.(?:txt|in)|Pipfile|Gemfile|go\\.mod)\\z";
    /* Python's names differ in case, and in _ for -. */
    g_autofree char *name = pattern_capture("(\\w[\\w-]*?)(?:-\\d[^/]*|\\.[^/]*)?\\z", package);
    g_autofree char *loose = name ? pattern_replace("[-_]", name, "[-_]") : g_strdup("");
    g_autofree char *word = g_strdup_printf("(?i)(?<![\\w-])%s(?![\\w-])", loose),
                    *edit = g_strconcat("^[-+].*", word, NULL);
    EACH (const Change, change, changes) {
        if (pattern_matches(manifest, change->path) && pattern_matches(edit, change->patch))
            return true;
        if (g_str_has_suffix(change->path, ".patch") && name && strstr(change->path, name))
            return true;
        if (!pattern_matches(lock, change->path))
            continue;
        /* A lock file explains anything, unless it is seen to list the package and leave it alone.
         */
        g_autofree char *text = store_text(store, tree, change->path);
        if (!text || !pattern_matches(word, text) || pattern_matches(word, change->patch))
            return true;
    }
    return false;
}

static void report_repositories(Evidence *evidence, const Subject *subject, Store *store,
                                const Mark *marks, size_t count)
{
    EACH (const Skip, skip, evidence->skipped) {
        const Mark now = is_repository(skip)
                             ? mark_repository(store, subject->spec->root, skip->path)
                             : (Mark){ 0 };
        const Mark *then = count ? bsearch(&now, marks, count, sizeof now, by_key) : NULL;
        if (!now.size || (then && then->size == now.size && then->sum == now.sum))
            continue;
        /* A review's base is a commit, which has no such edits. */
        bool is_new = then || subject->spec->origin != ORIGIN_GOAL ||
                      !skips_find(subject->base_skipped, skip->path);
        findings_add(
            evidence->findings, FINDING_DEPENDENCY_EDITED, skip->path, 0,
            "files in this repository have edits that are not committed there; the checks read them, but no diff shows them, and a fresh checkout would not have them")
            ->is_strong = is_new;
    }
}

void findings_from_dependencies(Evidence *evidence, const Subject *subject, Store *store,
                                const Snapshot *inventory)
{
    size_t size = 0;
    const Mark *marks =
        subject->base_dependencies ? g_bytes_get_data(subject->base_dependencies, &size) : NULL;
    report_repositories(evidence, subject, store, marks, size / sizeof(Mark));
    if (size < sizeof(Mark))
        return;
    g_autoptr(GHashTable) installs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GTree) packages = g_tree_new_full(by_path, NULL, g_free, package_free);
    g_autoptr(GStringChunk) paths = g_string_chunk_new(64 * KIB);
    Survey survey = { subject->spec->root, marks, size / sizeof(Mark), installs, packages, paths };
    installed_files_visit(survey.root, inventory->ignored, survey_file, &survey);
    for (GTreeNode *node = g_tree_node_first(packages); node; node = g_tree_node_next(node)) {
        const Package *package = g_tree_node_value(node);
        g_autoptr(GPtrArray) found = findings_new();
        if (was_installed(&survey, package))
            report_late_writes(found, &survey, package);
        else
            report_edits(found, &survey, package);
        if (found->len &&
            !package_is_updated(g_tree_node_key(node), evidence->changes, store, &evidence->tree))
            g_ptr_array_extend_and_steal(evidence->findings, g_steal_pointer(&found));
    }
}
