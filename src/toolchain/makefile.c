/* Which recipe lines a call of make stands for. `make -n` would tell, but it also runs things. */
#include "internal.h"

#define MAX_MAKEFILE (4 * MIB)
#define MAX_DEPTH 32

typedef struct {
    GPtrArray *prerequisites; /* names */
    GPtrArray *recipe;        /* of RecipeLine */
    bool is_planned;
} Rule;

typedef struct {
    GHashTable *rules, *variables; /* by name */
    char *first_target;
} Makefile;

static void recipe_line_free(void *data)
{
    RecipeLine *line = data;
    g_free(line->target);
    g_free(line->text);
    g_free(line);
}

static void rule_free(void *data)
{
    Rule *rule = data;
    g_ptr_array_unref(rule->prerequisites);
    g_ptr_array_unref(rule->recipe);
    g_free(rule);
}

static gboolean append_value(const GMatchInfo *match, GString *out, void *variables)
{
    g_autofree char *reference = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    const char *value = g_hash_table_lookup(variables, name);
    g_string_append(out, value && out->len < 64 * KIB ? value : reference);
    return false;
}

static char *expand(const Makefile *makefile, const char *text)
{
    return g_regex_replace_eval(pattern("\\$[({](\\w+)[)}]"), text, -1, 0, 0, append_value,
                                makefile->variables, NULL);
}

static GPtrArray *words_of(const char *text)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(text), "\t|", ' ');
    return strings_split(spaced, strlen(spaced), ' ');
}

static void add_recipe_line(const Makefile *makefile, const GPtrArray *targets, const char *text,
                            int number)
{
    EACH (const char, target, targets) {
        const Rule *rule = g_hash_table_lookup(makefile->rules, target);
        RecipeLine *line = g_new(RecipeLine, 1);
        /* make counts a recipe's lines on from its first, whatever lies between them. */
        if (rule->recipe->len)
            number = ((RecipeLine *)rule->recipe->pdata[0])->number + (int)rule->recipe->len;
        *line = (RecipeLine){ g_strdup(target), g_strdup(text + strspn(text, " \t@+")), number };
        g_ptr_array_add(rule->recipe, line);
    }
}

static void add_rule(Makefile *makefile, const char *target, const char *prerequisites)
{
    Rule *rule = g_hash_table_lookup(makefile->rules, target);
    if (!rule) {
        rule = g_new(Rule, 1);
        *rule = (Rule){ .prerequisites = strings_new(),
                        .recipe = g_ptr_array_new_with_free_func(recipe_line_free) };
        g_hash_table_insert(makefile->rules, g_strdup(target), rule);
    }
    g_ptr_array_extend_and_steal(rule->prerequisites, words_of(prerequisites));
    if (!makefile->first_target && *target != '.' && !strchr(target, '%'))
        makefile->first_target = g_strdup(target);
}

static void assign(const Makefile *makefile, const char *name, const char *line)
{
    const char *sign = strchr(line, '='), *old = g_hash_table_lookup(makefile->variables, name);
    char *value = g_strconcat(old && sign[-1] == '+' ? old : "", sign + 1, NULL);
    g_hash_table_insert(makefile->variables, g_strdup(name), g_strstrip(value));
}

static void read_rules(Makefile *makefile, const char *text)
{
    g_autoptr(GPtrArray) targets = strings_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        int number = i + 1;
        g_autoptr(GString) joined = g_string_new(g_strchomp(lines[i]));
        while (g_str_has_suffix(joined->str, "\\") && lines[i + 1])
            g_string_append(g_string_truncate(joined, joined->len - 1), g_strchomp(lines[++i]));
        g_autofree char *line = expand(makefile, joined->str);
        if (*line == '\t') {
            add_recipe_line(makefile, targets, line, number);
            continue;
        }
        line[strcspn(line, "#")] = '\0';
        g_autofree char *variable = pattern_capture("^(?:export +)?(\\w+)\\s*[:?+]*=", line);
        g_autofree char *names = pattern_capture("^([^:=]+):[^=;]*(?:;|$)", line);
        if (variable)
            assign(makefile, variable, line);
        if (variable || !names)
            continue;
        g_autofree char *prerequisites = pattern_capture(":+([^;]*)", line);
        g_ptr_array_unref(targets);
        targets = words_of(names);
        EACH (const char, target, targets)
            add_rule(makefile, target, prerequisites);
        if (strchr(line, ';'))
            add_recipe_line(makefile, targets, strchr(line, ';') + 1, number);
    }
}

static void plan_target(const Makefile *makefile, const char *target, int depth, GPtrArray *plan)
{
    Rule *rule = g_hash_table_lookup(makefile->rules, target);
    if (!rule && strchr(target, '$')) {
        /* It stands for targets that cannot be named, so for at least one more step. */
        RecipeLine *line = g_new(RecipeLine, 1);
        *line = (RecipeLine){ g_strdup(target), g_strdup(target), 0 };
        g_ptr_array_add(plan, line);
    }
    if (!rule || rule->is_planned || depth > MAX_DEPTH)
        return;
    rule->is_planned = true;
    EACH (const char, prerequisite, rule->prerequisites)
        plan_target(makefile, prerequisite, depth + 1, plan);
    while (rule->recipe->len)
        g_ptr_array_add(plan, g_ptr_array_steal_index(rule->recipe, 0));
}

static GString *read_makefile(const char *dir, const char *given)
{
    const char *const *names = given ? LIST(given) : LIST("GNUmakefile", "makefile", "Makefile");
    for (; *names; names++) {
        g_autofree char *path = g_canonicalize_filename(*names, dir);
        if (file_exists(path))
            return file_read(path, MAX_MAKEFILE, NULL);
    }
    return NULL;
}

GPtrArray *makefile_plan(const char *arguments, char **dir)
{
    GPtrArray *plan = g_ptr_array_new_with_free_func(recipe_line_free);
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(arguments, NULL, &words, NULL);
    g_autoptr(GPtrArray) goals = strings_new();
    const char *file = NULL;
    for (char **word = words; word && *word; word++) {
        if (g_str_has_prefix(*word, "-C") && ((*word)[2] || word[1])) {
            g_autofree char *before = *dir;
            *dir = g_canonicalize_filename((*word)[2] ? *word + 2 : *++word, before);
        } else if (g_str_equal(*word, "-f") && word[1]) {
            file = *++word;
        } else if (!pattern_matches("^-|=|^\\d+$", *word)) {
            g_ptr_array_add(goals, g_strdup(*word));
        }
    }
    g_autoptr(GString) text = read_makefile(*dir, file);
    g_autoptr(GHashTable) rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, rule_free),
                          variables =
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(variables, g_strdup("MAKE"), g_strdup("make"));
    Makefile makefile = { .rules = rules, .variables = variables };
    read_rules(&makefile, text ? text_without_bom(text->str) : "");
    if (!goals->len && makefile.first_target)
        g_ptr_array_add(goals, g_strdup(makefile.first_target));
    EACH (const char, goal, goals)
        plan_target(&makefile, goal, 0, plan);
    g_free(makefile.first_target);
    return plan;
}
