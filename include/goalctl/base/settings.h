/* A goal's settings, and the options, variables and files that they come from. */
#pragma once

#include "goalctl/base/json.h"
#include "goalctl/base/time.h"

typedef enum {
    SCRATCH_NONE,
    SCRATCH_OVERLAY,
    SCRATCH_COPY,
    SCRATCH_AUTO,
    N_SCRATCH_MEANS
} ScratchMeans;
extern const char *const scratch_means_names[N_SCRATCH_MEANS];

typedef struct {
    GPtrArray *checks, *protect, *allow_failing, *junit, *exclude, *also_judge, *reach,
        *allow_changed, *only, *drop;
    char *judge, *judge_model, *wait_for, *notify, *dir, *base, *hidden, *plan; /* NULL if unset */
    ScratchMeans scratch;
    bool no_checks, no_sandbox, trust_tests, prove, allow_known_failures;
    Millis check_timeout, judge_timeout, max_time;
    int max_iterations, max_claims, max_tokens, stall_idle, stall_no_progress, prompt_kib;
} Settings;

void settings_init(Settings *settings); /* to the defaults */
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

#define PROJECT_FILE ".devin/goal.json"

/* The root's PROJECT_FILE, which is empty if absent, and a subfolder's own, which may be NULL. */
typedef struct {
    cJSON *root, *near;
    char *root_name, *near_name;
} ProjectFiles;

bool project_files_read(ProjectFiles *files, const char *root, const char *dir, GError **error);
void project_files_clear(ProjectFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProjectFiles, project_files_clear)

typedef struct {
    const cJSON *flags;
    bool environment;
    const char *project_dir, *project_root;
    const ProjectFiles *project; /* if set, it stands in for the files of those folders */
    const char *frozen; /* if set, another goal's settings stand in for all but the flags */
} SettingsSources;

/* Layers the user's file, the project's, the environment and the flags over the defaults. The
 * root's checks and patterns are reworded so that from project_dir they mean what they do there. */
bool settings_load(Settings *settings, const SettingsSources *sources, GPtrArray *warnings,
                   GError **error);
/* Rewords the checks that were made to run at the root from the folder `from`, for `to`. */
void settings_move_checks(Settings *settings, const char *root, const char *from, const char *to);
/* Adds the items of `flags` to the lists, and replaces each other setting that it names. */
bool settings_amend(Settings *settings, const cJSON *flags, GPtrArray *warnings, GError **error);
/* `flags` as on a command line, less the folder of --hidden, which the agent must not learn. */
char *settings_flags_text(const cJSON *flags);
char *settings_freeze(const Settings *settings);
bool settings_thaw(Settings *settings, const char *frozen, GError **error);

typedef struct {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
} Flag;

const Flag *settings_flag_at(size_t index); /* NULL past the last */
const Flag *settings_find_flag(const char *name);
/* Collects one of those into the object `flags`. `value` is NULL for a switch. */
bool settings_add_flag(cJSON *flags, const char *name, const char *value, GError **error);
/* Fails if `word` is an option whose dashes an editor has made into one long dash. */
bool settings_check_dash(const char *word, GError **error);
