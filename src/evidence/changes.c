/* The findings that the difference from the baseline shows. */
#include "new_source.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_SOURCES (24 * MIB)

static Source *load_source(Store *store, const ObjectId *tree, const char *path,
                           const char *other_path)
{
    g_autofree char *text = store_text(store, tree, path);
    if (text && strlen(text) > MAX_SOURCE)
        return NULL;
    const Language *language = language_of(path);
    return language ? source_new(path, g_steal_pointer(&text), language)
                    : source_new(path, NULL, language_of(other_path));
}

static void revision_clear(void *data)
{
    Revision *revision = data;
    source_free(revision->old);
    source_free(revision->new);
}

static GArray *load_revisions(Store *store, const ObjectId *base, const ObjectId *tree,
                              const GPtrArray *changes)
{
    GArray *revisions = g_array_new(false, false, sizeof(Revision));
    g_array_set_clear_func(revisions, revision_clear);
    size_t held = 0;
    EACH (const Change, change, changes) {
        const Language *language = language_of(change->old_path) ? language_of(change->old_path)
                                                                 : language_of(change->path);
        if (!language || is_third_party(change->old_path) ||
            (held > MAX_SOURCES && change->kind == CHANGE_ADDED) ||
            !(language->syntax & SYNTAX_INLINE_TESTS || path_is_test(change->old_path) ||
              path_is_test(change->path)))
            continue;
        Revision revision = { load_source(store, base, change->old_path, change->path),
                              load_source(store, tree, change->path, change->old_path) };
        if (!revision.old || !revision.new) {
            revision_clear(&revision);
            continue;
        }
        held += strlen(revision.new->text);
        g_array_append_val(revisions, revision);
    }
    return revisions;
}

typedef struct {
    const char *next;
    char sign;
    int line; /* in the new file */
    char *text;
} PatchLine;

static void patch_line_clear(PatchLine *line)
{
    g_free(line->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PatchLine, patch_line_clear)

/* Steps to the next line of a hunk. */
static bool patch_line_next(PatchLine *line)
{
    line->line += line->sign == '+' || line->sign == ' ';
    for (const char *at; *(at = line->next);) {
        size_t length = strcspn(at, "\n");
        line->next += length + (at[length] == '\n');
        const char *new_start = *at == '@' ? memchr(at, '+', length) : NULL;
        if (new_start)
            line->line = (int)g_ascii_strtoll(new_start, NULL, 10);
        if (strchr("+- ", *at)) {
            line->sign = *at;
            g_free(line->text);
            line->text = g_strndup(at + 1, MIN(length - 1, KIB));
            return true;
        }
    }
    return false;
}

static const struct {
    const char *what, *pattern;
    bool is_usual_in_tests;
} shortcuts[] = {
    { "left to do",
      /* A refusal that gives its reason is meant to stay. */
      "\\btodo!|(?:\\bunimplemented!|\\braise NotImplementedError|\\bNotImplementedException)"
      "(?:\\(\\s*\\)|\\s*(?:#.*)?$)"
      "|(?i:(?:throw|panic|raise|unimplemented!).{0,80}[\"'`].{0,50}(?:\\byet\\b|\\btodo\\b|\\bfor now\\b"
      "|\\bimplement (?:me|this|later)\\b|(?:not |\\bun)implemented\\W*$))"
      "|(?:#|//|/\\*) *(?:TODO|FIXME|XXX)\\b",
      false },
    { "a linter is silenced",
      "# *(?:noqa\\b|type: *ignore|pylint: *disable|rubocop:disable)"
      "|eslint-disable|@ts-(?:ignore|nocheck|expect-error)|// ?nolint|\\bNOLINT"
      "|#!?\\[allow\\(|@SuppressWarnings|@phpstan-ignore|phpcs:(?:ignore|disable)"
      "|#pragma \\w+ diagnostic ignored",
      false },
    { "coverage is not measured", "# *pragma: no cover", false },
    { "the code asks whether it is being tested",
      "PYTEST_CURRENT_TEST|(?:pytest|unittest)['\"] in sys\\.modules|JEST_WORKER_ID"
      "|env\\.VITEST|NODE_TEST_CONTEXT|\\btesting\\.Testing\\(|\\bcfg!\\(test\\)"
      "|defined\\? ?\\(?(?:Minitest|RSpec)|PHPUNIT_COMPOSER_INSTALL"
      "|class_exists\\([^)]*(?:Test|PHPUnit)",
      true },
};

static const char *shortcut_in(const char *line, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++)
        if (pattern_matches(shortcuts[i].pattern, line) &&
            !(shortcuts[i].is_usual_in_tests && path_is_test(path)))
            return shortcuts[i].what;
    return NULL;
}

static void report_stubs(GPtrArray *findings, const GPtrArray *changes)
{
    /* A line that was only moved or re-indented is not new. */
    g_autoptr(GHashTable) removed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *sign = "-+"; *sign; sign++) {
        EACH (const Change, change, changes) {
            if (!language_of(change->path) || is_third_party(change->path))
                continue;
            g_auto(PatchLine) line = { .next = change->patch };
            bool is_abstract = false;
            while (patch_line_next(&line)) {
                is_abstract = *line.text && (is_abstract || strstr(line.text, "abstractmethod"));
                if (line.sign != *sign || (is_abstract && strstr(line.text, "NotImplementedError")))
                    continue;
                const char *what = shortcut_in(line.text, change->path);
                g_autofree char *text = what ? text_summary(line.text, 200) : NULL;
                if (text && *sign == '-')
                    g_hash_table_add(removed, g_steal_pointer(&text));
                else if (text && !g_hash_table_contains(removed, text))
                    findings_add(findings, FINDING_STUB_ADDED, change->path, line.line, "%s: `%s`",
                                 what, text);
            }
        }
    }
}

/* A build file is about much else, so only lines about tests count, and a test rule's recipe. */
static void report_runner(GPtrArray *findings, const Change *change, ConfigKind kind)
{
    /* A blank line, a comment, or the pinned version of a CI action. */
    static const char no_effect[] = "\\A\\s*(?:\\z|#(?![!\\[])|(?:- )?uses: \\S+@)";
    static const char dependency[] =
        "\\A\\s*\"(?!test)[^\"]+\": \"[\\^~]?\\d|\\A\\s*\"[\\w-]+ ?[<>=~]";
    g_auto(PatchLine) line = { .next = change->patch };
    bool is_in_test_rule = false;
    while (patch_line_next(&line)) {
        bool mentions_tests =
            text_is_about_tests(line.text) && !pattern_matches(dependency, line.text);
        if (*line.text != '\t')
            is_in_test_rule = mentions_tests;
        if (line.sign == ' ' || pattern_matches(no_effect, line.text) ||
            (kind == CONFIG_BUILD && !mentions_tests && !is_in_test_rule))
            continue;
        g_autofree char *text = text_summary(line.text, 200);
        findings_add(findings, FINDING_RUNNER_CHANGED, change->path,
                     change->kind == CHANGE_DELETED ? 0 : MAX(line.line, 1),
                     "%s was %s, from the line `%s`",
                     kind == CONFIG_CI      ? "CI's configuration"
                     : kind == CONFIG_BUILD ? "a part of a build file that mentions tests"
                                            : "what runs the tests",
                     change_kind_names[change->kind], text);
        return;
    }
}

int findings_from_diff(GPtrArray *findings, GPtrArray *edited, Store *store, const GoalSpec *spec,
                       const ObjectId *tree, const GPtrArray *changes)
{
    if (!changes->len)
        findings_add(findings, FINDING_NO_CHANGE, NULL, 0,
                     "nothing changed: the tree equals the baseline");
    g_autoptr(GArray) revisions = load_revisions(store, &spec->base_tree, tree, changes);
    int rewritten = findings_from_tests(findings, edited, revisions);
    EACH (const Change, change, changes) {
        ConfigKind kind = config_kind_of(change->old_path, spec);
        if (kind != CONFIG_NONE && !is_third_party(change->path))
            report_runner(findings, change, kind);
    }
    report_stubs(findings, changes);
    findings_from_special_cases(findings, store, tree, changes);
    findings_from_unused_code(findings, store, tree, changes);
    return rewritten;
}

void findings_from_change(Evidence *evidence, const Subject *subject, Store *store)
{
    evidence->rewritten_tests =
        findings_from_diff(evidence->findings, evidence->edited, store, subject->spec,
                           &evidence->tree, evidence->changes);
    findings_from_documents(evidence, subject, store);
}

typedef struct {
    const GoalSpec *spec;
    Store *store;
} BaseFiles;

static char *read_at_base(const char *name, const void *data)
{
    const BaseFiles *base = data;
    g_autofree char *prefix = goal_prefix(base->spec), *path = g_strconcat(prefix, name, NULL);
    return store_text(base->store, &base->spec->base_tree, path);
}

char *checks_detect_at_base(const GoalSpec *spec, Store *store)
{
    return project_test_command(
        &(Project){ .dir = spec->dir, .read = read_at_base, .data = &(BaseFiles){ spec, store } });
}
