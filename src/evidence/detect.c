/* The usual test command of a project. It is always a fixed line, never a file's own text. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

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
    { "conftest.py", NULL, "pytest" },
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

static bool has_file(const char *dir, const char *name, const char *content)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    g_autoptr(GString) text = content ? file_read(path, MIB, NULL) : NULL;
    return content ? text && pattern_matches(content, text_without_bom(text->str))
                   : file_exists(path);
}

static const char *first_sign(const char *dir, const Sign *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_file(dir, list[i].file, list[i].content))
            return list[i].command;
    return NULL;
}

static bool has_test_script(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "package.json", NULL);
    g_autoptr(cJSON) package = json_read_object(path, NULL);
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

static char *meson_command(const char *dir)
{
    for (const char *const *build = LIST("build", "builddir", "_build", ".build"); *build;
         build++) {
        g_autofree char *mark = g_build_filename(*build, "meson-info", NULL);
        if (has_file(dir, mark, NULL))
            return g_strconcat("meson test -C ", *build, NULL);
    }
    return g_strdup("meson setup build && meson test -C build");
}

char *checks_detect(const char *dir)
{
    if (has_test_script(dir))
        return g_strdup(first_sign(dir, package_managers, G_N_ELEMENTS(package_managers)));
    const char *command = first_sign(dir, signs, G_N_ELEMENTS(signs));
    if (!command && has_file(dir, "meson.build", NULL))
        return meson_command(dir);
    if (!command && (has_python_tests(dir, ".") || has_python_tests(dir, "tests") ||
                     has_python_tests(dir, "test")))
        command = "pytest";
    if (g_strcmp0(command, "pytest") == 0 && has_file(dir, ".venv/bin/pytest", NULL))
        command = ".venv/bin/pytest";
    return g_strdup(command);
}
