#include "goalctl/base/mask.h"
#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MASK "[masked]"
#define MIN_SECRET 8 /* a shorter value would also match ordinary words */
#define MAX_ENV_FILE (256 * KIB)
#define SECRET_WORD                                                                                \
    "(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key)"
#define SECRET_NAME "(?i)" SECRET_WORD "(?![a-z])|_(?:key|pass|pwd|auth)$"

/* Code that says where a secret is, and not what it is. */
#define PLACEHOLDER                                                                                \
    "(?:[$#]?\\{[^@\\s]{0,100}\\}|\\$[A-Z_][A-Z0-9_]*+|<[\\w-]++>|%(?:\\(\\w++\\))?[sv]|%[A-Z_]++%)"
#define NAMED_LAST "(?:(?i)" SECRET_WORD "|key|pass|pwd)"
#define NAME_OF_SECRET                                                                                           \
    "(?:(?:process\\.env|import\\.meta|os|env|ENV|settings|config|secrets|self|this|var)(?:\\.[A-Za-z_]\\w*+)++" \
    "|(?:[A-Za-z_]++\\.)++\\w{0,60}" NAMED_LAST "|[A-Z][A-Z0-9_]{0,60}_(?=[A-Z_]++\\b)" NAMED_LAST               \
    "|[a-z]++(?:[A-Z][a-z]++){0,6}(?=[A-Z][a-z])" NAMED_LAST "|[a-z_]{0,60}" NAMED_LAST                          \
    "(?=[,)]| \\})"                                                                                              \
    "|undefined|Secret(?:Str|String|Bytes)|" PLACEHOLDER ")!?(?![\\w.~+/=@!#%-])"
/* Up to the password of a URL. */
#define URL_USER(stops) "://[^\\s:/" stops "]{0,100}+:\\K(?!" PLACEHOLDER "[@/])"

#define SECRET_CUES "secret", "token", "passw", "key"

/* \K marks where the secret starts. Repeats are bounded or possessive, to keep the time linear. */
static const struct {
    const char *cues[12]; /* every match holds one, in some letter case */
    const char *pattern;
} shapes[] = {
    { { "-----begin " },
      "-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
      "(?:[\\s\\S]{0,12000}?-----END [A-Z ]{0,40}-----|(?:\\r?\\n[-+ ]?[A-Za-z0-9+/=]{16,}+)*+)" },
    { { "gh", "github_pat_", "glpat-", "npm_", "hf_", "pypi-", "xox", "k_live_", "k_test_", "sk-" },
      "\\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|xox[abprs]-|[sr]k_(?:live|test)_|sk-)"
      "(?=[\\w-]{0,60}[0-9A-Z]|[a-z]{20})[\\w-]{20,}+" },
    { { "akia", "asia" }, "\\b(?:AKIA|ASIA)[A-Z0-9]{16}\\b" },
    { { "aiza" }, "\\bAIza[\\w-]{35}" },
    { { ".eyj" }, "\\beyJ[\\w-]{8,4000}+\\.eyJ[\\w-]{8,}+\\.[\\w-]*+" },
    /* A password is seldom escaped as it should be. It may hold a slash, unless that ends a port or
     * a host's name, and it goes on to the last @ before the host. */
    { { "://" },
      URL_USER(
          "@") "(?!\\d*+/|:)[^\\s/@\"']{0,200}+(?:@[^\\s/@\"'.:,]{0,200}+)?/[^\\s@\"']{1,200}+(?<!/)(?=@)" },
    { { "://" },
      URL_USER(
          "\"") "(?:[^\\s/@\"]{1,2000}+|(?=@[^\\s/@]{0,200}+@))(?:@[^\\s/@\"',]{0,200}+(?=@)){0,20}+(?=@)" },
    { { "authorization" },
      "(?i)\\bauthorization[\"']?: *[\"']?(?:bearer|basic|token) \\K[\\w.~+/=-]{8,}+" },
    { { SECRET_CUES, "passphrase", "credential" },
      "(?i:" SECRET_WORD ")[\"']? {0,4}[:=] {0,4}[\"']\\K(?!" NAME_OF_SECRET
      ")[^\\s\"'$]{8,200}(?=[\"'])" },
    { { SECRET_CUES },
      "(?:SECRET|TOKEN|PASSW(?:OR)?D|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)"
      "(?:=|: )\\K(?!" NAME_OF_SECRET ")[\\w.~+/=@!#%-]{8,}+(?![(\\[])" },
};

struct Masker {
    GPtrArray *values;
};

static void learn(Masker *masker, const char *name, const char *value)
{
    if (strlen(value) >= MIN_SECRET && !strstr(MASK, value) && pattern_matches(SECRET_NAME, name) &&
        !(*value == '/' && file_exists(value)) && !pattern_matches("\\A" PLACEHOLDER "\\z", value))
        g_ptr_array_add(masker->values, g_strdup(value));
}

static void learn_env_file(Masker *masker, const char *path)
{
    static const char assignment[] =
        "(\\w++) *= *(?|\"([^\"\\r\\n]*)\"|'([^'\\r\\n]*)'|([^\\s#]*))";
    g_autoptr(GString) text = file_read(path, MAX_ENV_FILE, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern(assignment), text ? text->str : "", 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
        learn(masker, name, value);
    }
}

static int longest_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

Masker *masker_new(const char *const *folders)
{
    Masker *masker = g_new(Masker, 1);
    masker->values = strings_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        learn(masker, *name, g_getenv(*name));
    for (; *folders; folders++) {
        g_autoptr(GDir) folder = g_dir_open(*folders, 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(*folders, name, NULL);
            if (path_holds_secrets(name))
                learn_env_file(masker, path);
        }
    }
    g_ptr_array_sort(masker->values, longest_first);
    return masker;
}

/* g_string_replace moves the whole tail for each match, which is quadratic. */
static char *replace_value(const char *text, const char *value)
{
    GString *out = g_string_new(NULL);
    for (const char *found; (found = strstr(text, value)); text = found + strlen(value))
        g_string_append(g_string_append_len(out, text, found - text), MASK);
    return g_string_free(g_string_append(out, text), false);
}

/* Bit i is set if shapes[i] may match. That costs far less than compiling or running it. */
static unsigned shapes_cued(const char *text)
{
    enum { WINDOW = 16 * KIB, LONGEST_CUE = 16 };
    char lower[WINDOW + LONGEST_CUE + 1];
    unsigned cued = 0;
    for (size_t at = 0, length = strlen(text); at < length; at += WINDOW) {
        size_t taken = MIN(length - at, sizeof lower - 1);
        for (size_t k = 0; k < taken; k++)
            lower[k] = (char)(text[at + k] | (text[at + k] >= 'A' && text[at + k] <= 'Z') << 5);
        lower[taken] = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
            for (const char *const *cue = shapes[i].cues; *cue && !(cued >> i & 1); cue++)
                cued |= strstr(lower, *cue) ? 1U << i : 0;
    }
    return cued;
}

char *masker_apply(const Masker *masker, const char *text)
{
    if (!text)
        return NULL;
    unsigned cued = shapes_cued(text);
    char *masked = g_strdup(text);
    EACH (const char, value, masker->values) {
        if (!strstr(masked, value))
            continue;
        g_autofree char *before = masked;
        masked = replace_value(before, value);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (!(cued >> i & 1))
            continue;
        g_autofree char *before = masked;
        masked = pattern_replace(shapes[i].pattern, before, MASK);
        if (!masked)
            return g_strdup(MASK);
    }
    return masked;
}

void masker_rewrite(const Masker *masker, char **text)
{
    g_autofree char *raw = *text;
    *text = masker_apply(masker, raw);
}

void masker_free(Masker *masker)
{
    if (masker)
        g_ptr_array_unref(masker->values);
    g_free(masker);
}

bool path_holds_secrets(const char *path)
{
    return pattern_matches(
               "(?i)(?:^|/)(?:\\.env(?:rc|[.-][\\w.-]+)?|[^/]+\\.(?:env|pem|key|p12|pfx)"
               "|\\.(?:netrc|npmrc|pypirc|pgpass|git-credentials)|id_(?:rsa|dsa|ecdsa|ed25519)"
               "|(?:credentials|secrets?)\\.(?:json|toml|ya?ml))$",
               path) &&
           !pattern_matches("(?i)\\.(?:example|sample|template|dist)$", path);
}
