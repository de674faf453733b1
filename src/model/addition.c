#include "goalctl/model/addition.h"
#include "goalctl/base/text.h"

static void addition_free(void *data)
{
    Addition *addition = data;
    g_free(addition->text);
    g_free(addition->options);
    g_free(addition);
}

GPtrArray *additions_new(void)
{
    return g_ptr_array_new_with_free_func(addition_free);
}

char *addition_drops(const Addition *addition)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_shell_parse_argv(addition->options, NULL, &words, NULL);
    for (char **word = words; word && *word; word++)
        if (g_str_equal(*word, "--drop") && word[1])
            g_ptr_array_add(ids, *++word);
    return strings_summary(ids, G_MAXUINT);
}

char *addition_quoted(const Addition *addition)
{
    const char *tag = addition->kind == ADDITION_AMENDMENT ? "amendment" : "message";
    g_autofree char *text = text_printable(addition->text);
    g_autofree char *drops = addition_drops(addition),
                    *opening = *drops ? g_strdup_printf("The user dropped %s, and said: ", drops)
                                      : g_strdup("");
    return *text ? g_strdup_printf("<%s>\n%s%s\n</%s>\n", tag, opening, text, tag) : g_strdup("");
}

guint additions_spoken(const GPtrArray *additions)
{
    guint count = 0;
    EACH (const Addition, addition, additions)
        count += *addition->text != 0;
    return count;
}

const Addition *addition_spoken(const GPtrArray *additions, guint number)
{
    EACH (const Addition, addition, additions)
        if (*addition->text && number-- == 1)
            return addition;
    return NULL;
}
