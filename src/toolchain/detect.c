/* The usual test command of a project. It is always a fixed line, never a file's own text. */
#include "internal.h"

typedef struct {
    const char *file;
    const char *content; /* a pattern, or NULL */
    const char *command;
} Sign;

#define MAKEFILES(target)                                                                          \
    { "GNUmakefile", "^" target " *:(?!=)", "make " target },                                      \
        { "Makefile", "^" target " *:(?!=)", "make " target },                                     \
    {                                                                                              \
        "makefile", "^" target " *:(?!=)", "make " target                                          \
    }

static const Sign signs[] = {
    MAKEFILES("test"),
    MAKEFILES("check"),
    { "Cargo.toml", NULL, "cargo test" },
    { "go.mod", NULL, "go test ./..." },
    { "mvnw", NULL, "./mvnw test" },
    { "pom.xml", NULL, "mvn test" },
    { "gradlew", NULL, "./gradlew test" },
    { "build.gradle", NULL, "gradle test" },
    { "build.gradle.kts", NULL, "gradle test" },
    { "pytest.ini", NULL, "pytest" },
    { "tests/conftest.py", NULL, "pytest" },
    { "pyproject.toml", "\\bpytest\\b", "pytest" },
    { "setup.cfg", "\\bpytest\\b", "pytest" },
    { "tox.ini", "\\bpytest\\b", "pytest" },
};

static const Sign package_managers[] = {
    { "package.json", "\"packageManager\" *: *\"pnpm", "pnpm test" },
    { "package.json", "\"packageManager\" *: *\"yarn", "yarn test" },
    { "pnpm-lock.yaml", NULL, "pnpm test" },
    { "yarn.lock", NULL, "yarn test" },
    { "bun.lock", NULL, "bun run test" },
    { "package.json", NULL, "npm test" },
};

/* NULL if there is no such file. */
static char *text_of(const Project *project, const char *name)
{
    if (project->read)
        return project->read(name, project->data);
    g_autofree char *path = g_build_filename(project->dir, name, NULL);
    GString *text = file_exists(path) ? file_read(path, MIB, NULL) : NULL;
    return text ? g_string_free(text, false) : NULL;
}

static const char *first_sign(const Project *project, const Sign *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = text_of(project, list[i].file);
        if (text && (!list[i].content || pattern_matches(list[i].content, text_without_bom(text))))
            return list[i].command;
    }
    return NULL;
}

static bool has_test_script(const Project *project)
{
    g_autofree char *text = text_of(project, "package.json");
    g_autoptr(cJSON) package = text ? json_parse(text, strlen(text), NULL) : NULL;
    const char *script = json_text(json_get(package, "scripts"), "test");
    return script && !strstr(script, "no test specified");
}

static bool has_python_tests(const char *dir, const char *below)
{
    g_autofree char *path = g_build_filename(dir, below, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (pattern_matches("\\Atest_.*\\.py\\z|_test\\.py\\z", name))
            return true;
    return false;
}

static bool is_on_disk(const Project *project, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(project->dir, folder, name, NULL);
    return file_exists(path);
}

static char *meson_command(const Project *project)
{
    for (const char *const *build = LIST("build", "builddir", "_build", ".build"); *build; build++)
        if (is_on_disk(project, *build, "meson-info"))
            return g_strconcat("meson test -C ", *build, NULL);
    return g_strdup("meson setup build && meson test -C build");
}

/* By what a project has at its top. */
static char *detect_at_top(const Project *project)
{
    if (has_test_script(project))
        return g_strdup(first_sign(project, package_managers, G_N_ELEMENTS(package_managers)));
    const char *command = first_sign(project, signs, G_N_ELEMENTS(signs)), *dir = project->dir;
    g_autofree char *meson = command ? NULL : text_of(project, "meson.build");
    if (meson)
        return meson_command(project);
    if (!command && (has_python_tests(dir, "tests") || has_python_tests(dir, "test")))
        command = "pytest";
    return g_strdup(command);
}

char *project_test_command(const Project *project)
{
    g_autofree char *command = detect_at_top(project),
                    *fixtures = command ? NULL : text_of(project, "conftest.py");
    if (!command && (fixtures || has_python_tests(project->dir, ".")))
        command = g_strdup("pytest");
    if (g_strcmp0(command, "pytest") == 0 && is_on_disk(project, ".venv/bin", "pytest"))
        return g_strdup(".venv/bin/pytest");
    return g_steal_pointer(&command);
}

bool folder_is_project(const char *dir)
{
    const Project project = { .dir = dir };
    g_autofree char *command = detect_at_top(&project), *meson = text_of(&project, "meson.build");
    /* Each folder of a meson project has such a file. */
    return command && (!g_str_has_prefix(command, "meson ") ||
                       (meson && pattern_matches("^\\s*project\\s*\\(", text_without_bom(meson))));
}

char *checks_detect(const char *dir)
{
    return project_test_command(&(Project){ .dir = dir });
}
