/* The agent's folder. The agent may have put anything there, so no symlink in it is followed. */
#include "goalctl/goal/mailbox.h"
#include "goalctl/goal/lifecycle.h"

#include "goalctl/base/text.h"
#include "goalctl/model/addition.h"
#include "goalctl/model/criteria.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CLAIM_FILE "claim.json"
#define REPORTED_FILE "reported.txt"
#define MAX_CLAIM_FILE (8 * MAX_AGENT_TEXT) /* JSON's escapes take up to six bytes for one */

static bool is_free_of_symlinks(const char *path, GError **error)
{
    g_autofree char *part = g_strdup(path);
    for (char *slash; strstr(part, "/" AGENT_FOLDER) && (slash = strrchr(part, '/')); *slash = 0) {
        if (g_file_test(part, G_FILE_TEST_IS_SYMLINK))
            return failure(error, "'%s' is a symlink, and goalctl follows none there; remove it",
                           part);
        if (g_str_has_suffix(part, "/" AGENT_FOLDER))
            break;
    }
    return true;
}

bool mailbox_write(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return is_free_of_symlinks(folder, error) && file_write(path, text, 0666, error);
}

/* Until its .gitignore is whole, git shows all that is in the folder, except under the name .git.
 * So the draft is written there. */
static bool hide_from_git(const Goal *goal, GError **error)
{
    g_autofree char *ignore = g_build_filename(goal->spec.dir, AGENT_FOLDER, ".gitignore", NULL);
    if (file_exists(ignore))
        return true;
    g_autofree char *unseen = g_build_filename(goal->spec.dir, AGENT_FOLDER, ".git", NULL);
    g_autofree char *draft = g_build_filename(unseen, "ignore", NULL);
    if (!is_free_of_symlinks(unseen, error))
        return false;
    bool ok = file_write(draft, "*\n", 0666, error) &&
              (rename(draft, ignore) == 0 || system_failure(error, "cannot write '%s'", ignore));
    unlink(draft);
    rmdir(unseen);
    if (ok || !file_exists(ignore))
        return ok;
    g_clear_error(error); /* another process got there first, and tidied up under us */
    return true;
}

bool mailbox_prepare(const Goal *goal, GError **error)
{
    g_autofree char *objective = goal_file(goal, "objective.md");
    if (!g_file_test(goal->spec.dir, G_FILE_TEST_IS_DIR))
        return failure(
            error, "the folder of g%d, '%s', is gone; bring it back, or run `goalctl clear g%d`",
            goal->id, goal->spec.dir, goal->id);
    return hide_from_git(goal, error) &&
           (file_exists(objective) || mailbox_write(objective, goal->spec.objective, error)) &&
           (file_exists(goal->report) || mailbox_write(goal->report, "", error));
}

void mailbox_empty(const Goal *goal)
{
    g_autofree char *claim = goal_file(goal, CLAIM_FILE), *folder = g_path_get_dirname(claim);
    if (!is_free_of_symlinks(folder, NULL))
        return;
    for (const char *const *name = LIST(CLAIM_FILE, REPORTED_FILE, ADDITIONS_FILE, CRITERIA_FILE,
                                        "objective.md", "report.md", FEEDBACK_FILE, "prompt.md");
         *name; name++) {
        g_autofree char *path = goal_file(goal, *name);
        unlink(path);
    }
    rmdir(folder);
}

char *mailbox_report(const Goal *goal)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GString) text = is_free_of_symlinks(goal->report, &problem)
                                  ? file_read(goal->report, MAX_AGENT_TEXT, &problem)
                                  : NULL;
    if (!text)
        return g_strdup_printf("[The report was not read: %s]", problem->message);
    bool is_cut = text->len > MAX_AGENT_TEXT;
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)MIN(text->len, MAX_AGENT_TEXT));
    return g_strconcat(text_without_bom(valid), is_cut ? "\n[The report was cut at 1 MiB.]" : "",
                       NULL);
}

static char *text_to_file(const Goal *goal, const Claim *claim)
{
    g_autoptr(Claim) earlier = claim->kind == CLAIM_PROGRESS ? mailbox_claim(goal, NULL) : NULL;
    if (!earlier || earlier->kind != CLAIM_PROGRESS)
        return g_strdup(claim->text);
    return g_strstrip(g_strjoin("\n", earlier->text, claim->text, NULL));
}

bool goal_submit(const Goal *goal, const Claim *claim, GError **error)
{
    if (strlen(claim->text) > MAX_AGENT_TEXT)
        return failure(
            error,
            "the text is longer than 1 MiB; keep it short, and put the details in the report");
    g_autofree char *token = g_uuid_string_random(), *path = goal_file(goal, CLAIM_FILE),
                    *words = text_to_file(goal, claim);
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_add_text(object, "token", token);
    json_add_text(object, "kind", claim_kind_names[claim->kind]);
    json_add_text(object, "text", words);
    cJSON_AddNumberToObject(object, "wait", (double)claim->wait);
    cJSON_AddNumberToObject(object, "pid", claim->wait_pid.pid);
    cJSON_AddNumberToObject(object, "started", (double)claim->wait_pid.started);
    cJSON_AddNumberToObject(object, "pid_space", (double)claim->wait_pid.pid_space);
    g_autofree char *text = json_print(object);
    return mailbox_prepare(goal, error) && mailbox_write(path, text, error);
}

static int64_t number_within(const cJSON *object, const char *key, int64_t max)
{
    double value = cJSON_GetNumberValue(json_get(object, key));
    return value > 0 ? (int64_t)MIN(value, (double)max) : 0;
}

Claim *mailbox_claim(const Goal *goal, GError **error)
{
    g_autofree char *path = goal_file(goal, CLAIM_FILE);
    if (!file_exists(path))
        return NULL;
    bool is_plain = is_free_of_symlinks(path, NULL) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GString) text =
        is_plain ? file_read(path, MAX_CLAIM_FILE, error) : g_string_new(NULL);
    if (!text)
        return NULL;
    g_autoptr(cJSON) object = json_parse(text->str, text->len, NULL);
    const char *token = json_text(object, "token"), *words = json_text(object, "text");
    int kind = ENUM_FROM_NAME(claim_kind_names, json_text(object, "kind"));
    if (!token || !words || kind < 0) {
        misuse(error, "'%s' is not a claim that goalctl wrote", path);
        return NULL;
    }
    Claim *claim = g_new(Claim, 1);
    *claim = (Claim){
        .token = g_strdup(token),
        .kind = (ClaimKind)kind,
        .text = text_abridge(words, MAX_AGENT_TEXT),
        .wait = number_within(object, "wait", MAX_WAITING),
        .wait_pid = { (pid_t)number_within(object, "pid", G_MAXINT),
                      number_within(object, "started", G_MAXINT64 / 2),
                      number_within(object, "pid_space", G_MAXINT64 / 2) },
    };
    return claim;
}

void mailbox_drop_claim(const Goal *goal, const char *token)
{
    g_autofree char *path = goal_file(goal, CLAIM_FILE), *folder = g_path_get_dirname(path);
    g_autoptr(Claim) present = token ? mailbox_claim(goal, NULL) : NULL;
    if (is_free_of_symlinks(folder, NULL) && (!present || g_str_equal(present->token, token)))
        unlink(path);
}

/* It appends, since an agent may make several calls at once. */
bool mailbox_add_reported(const Goal *goal, const GPtrArray *ids, GError **error)
{
    g_autofree char *path = goal_file(goal, REPORTED_FILE);
    if (!mailbox_prepare(goal, error) || !is_free_of_symlinks(path, error))
        return false;
    g_autoptr(GString) lines = g_string_new(NULL);
    EACH (const char, id, ids)
        g_string_append_printf(lines, "%s\n", id);
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0666);
    return (fd >= 0 && fd_write(fd, lines->str, lines->len)) ||
           system_failure(error, "cannot write '%s'", path);
}

GPtrArray *mailbox_reported(const Goal *goal)
{
    g_autofree char *path = goal_file(goal, REPORTED_FILE);
    g_autoptr(GString) text = file_exists(path) && is_free_of_symlinks(path, NULL)
                                  ? file_read(path, MAX_AGENT_TEXT, NULL)
                                  : NULL;
    return text ? strings_split(text->str, text->len, '\n') : strings_new();
}

void mailbox_drop_reported(const Goal *goal)
{
    g_autofree char *path = goal_file(goal, REPORTED_FILE);
    if (is_free_of_symlinks(path, NULL))
        unlink(path);
}
