/* libgit2 matches globs as git does, but knows no prefix, and no magic such as :(exclude). */
#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "store.h"

#include <string.h>

typedef struct {
    git_pathspec *glob; /* NULL matches everything */
    unsigned flags;
    bool is_negative, is_from_top;
} Item;

struct Pathspec {
    GArray *items;
    bool has_positive, has_negative;
};

static bool apply_magic(Item *item, const char *word, GError **error)
{
    if (g_str_equal(word, "exclude"))
        item->is_negative = true;
    else if (g_str_equal(word, "top"))
        item->is_from_top = true;
    else if (g_str_equal(word, "icase"))
        item->flags |= GIT_PATHSPEC_IGNORE_CASE;
    else if (g_str_equal(word, "literal"))
        item->flags |= GIT_PATHSPEC_NO_GLOB;
    else if (!g_str_equal(word, "glob"))
        return misuse(error, "the pathspec magic '%s' is not supported", word);
    return true;
}

/* Gives what follows the magic. */
static const char *read_magic(Item *item, const char *text, GError **error)
{
    const char *close = g_str_has_prefix(text, ":(") ? strchr(text, ')') : NULL;
    if (close) {
        g_autoptr(GPtrArray) words = strings_split(text + 2, (size_t)(close - text - 2), ',');
        EACH (const char, word, words)
            if (!apply_magic(item, word, error))
                return NULL;
        return close + 1;
    }
    if (*text == '!') { /* as in an ignore file */
        item->is_negative = true;
        return text + 1;
    }
    if (*text != ':')
        return text;
    while (*++text && strchr("!^/", *text))
        apply_magic(item, *text == '/' ? "top" : "exclude", NULL);
    return text + (*text == ':');
}

static bool compile(Item *item, const char *text, const char *root, const char *prefix,
                    Naming naming, GError **error)
{
    const char *glob = read_magic(item, text, error);
    if (!glob)
        return false;
    /* "/build" is how an ignore file says "build, here". */
    if (*glob == '/' && !path_is_within(glob, root))
        glob++;
    g_autofree char *base = g_build_filename(root, item->is_from_top ? "" : prefix, NULL);
    g_autofree char *absolute = g_canonicalize_filename(glob, base);
    if (!path_is_within(absolute, root))
        return misuse(error, "'%s' is outside the work tree", text);
    if (g_str_equal(absolute, root))
        return true;
    /* A double star also stands for no folder at all. */
    char *path = absolute + strlen(root) + 1;
    g_autofree char *shallow =
        g_regex_replace_literal(pattern("(?<![^/])\\*\\*/"), path, -1, 0, "", 0, NULL);
    g_autofree char *composed = name_precompose(path), *composed_shallow = name_precompose(shallow);
    const git_strarray forms = { (char *[]){ path, shallow, composed, composed_shallow },
                                 naming & NAMING_PRECOMPOSES ? 4 : 2 };
    /* Unlike git: the spelling that the user sees on disk need not be the one in a snapshot. */
    if (naming & NAMING_IGNORES_CASE)
        item->flags |= GIT_PATHSPEC_IGNORE_CASE;
    return libgit2_start(error) &&
           libgit2_ok(git_pathspec_new(&item->glob, &forms), "read a pathspec", error);
}

Pathspec *pathspec_new(const GPtrArray *patterns, const char *root, const char *prefix,
                       GError **error)
{
    Naming naming = 0;
    if (patterns->len && !naming_read(&naming, root, error))
        return NULL;
    g_autoptr(Pathspec) pathspec = g_new0(Pathspec, 1);
    pathspec->items = g_array_new(false, false, sizeof(Item));
    EACH (const char, text, patterns) {
        Item item = { 0 };
        if (!compile(&item, text, root, prefix, naming, error))
            return NULL;
        g_array_append_val(pathspec->items, item);
        pathspec->has_negative |= item.is_negative;
        pathspec->has_positive |= !item.is_negative;
    }
    return g_steal_pointer(&pathspec);
}

bool pathspec_matches(const Pathspec *pathspec, const char *path)
{
    bool matches = pathspec->has_negative && !pathspec->has_positive;
    for (guint i = 0; i < pathspec->items->len; i++) {
        const Item *item = &g_array_index(pathspec->items, Item, i);
        if (item->glob && !git_pathspec_matches_path(item->glob, item->flags, path))
            continue;
        if (item->is_negative)
            return false;
        matches = true;
    }
    return matches;
}

bool pathspec_covers(const Pathspec *pathspec, const char *folder)
{
    g_autofree char *inside = g_strconcat(folder, "/", NULL);
    return !pathspec->has_negative && pathspec_matches(pathspec, inside);
}

void pathspec_free(Pathspec *pathspec)
{
    if (!pathspec)
        return;
    for (guint i = 0; i < pathspec->items->len; i++)
        git_pathspec_free(g_array_index(pathspec->items, Item, i).glob);
    g_array_unref(pathspec->items);
    g_free(pathspec);
}
