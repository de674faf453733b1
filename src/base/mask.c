#include "goalctl/base/mask.h"
#include "goalctl/base/boundary.h"
#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define SHORTEST_WORD 8 /* a shorter value would also match ordinary words */
#define MAX_ENV_FILE (256 * KIB)
#define SECRET_WORD                                                                                \
    "(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key)"
/* As in DB_PASS, DBPASS and dbPass, and not as in bypass. */
#define SHORT_WORD "(?:(?<![A-Za-z])|(?<=db|DB)|(?<=[a-z])(?=P[a-z]))(?i:pass|pwd?)"
/* TOKEN_TYPE and PASSWORD_RESET_URL only tell of a secret. */
#define SECRET_NAME                                                                                \
    "\\A(?!(?i).*_(?:type|path|ur[il]|file|dir|name|header|field|ttl|length|endpoint)\\z)"         \
    ".*(?:(?i:" SECRET_WORD "(?![a-z])|_(?:key|auth)$)|" SHORT_WORD "$)"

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

#define SECRET_OPTION "--?(?!no-|ask-)(?:[a-z]++[-_]){0,4}(?i:" SECRET_WORD "|pass|pwd)"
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
    { { SECRET_CUES, "passphrase", "credential", "-pass=", "-pwd=" },
      "(?<![\\w-])" SECRET_OPTION "=[\"']?\\K(?!" NAME_OF_SECRET "|[A-Z_]++\\b)"
      "[^\\s\"'`$;&|<>()\\[]{4,}+" },
    { { SECRET_CUES, "_pass", "_pwd" },
      "(?:SECRET|TOKEN|PASSW(?:OR)?D|_PASS|_PWD|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)"
      "(?:=[\"']?|: )\\K(?!" NAME_OF_SECRET ")[\\w.~+/=@!#%-]{8,}+(?![(\\[])" },
};

typedef struct {
    char *text;
    size_t kept; /* the opening that only says where the secret is, as "DB_PASS=" does */
} Secret;

struct Masker {
    GArray *secrets; /* longest first, since one may hold another */
    GString *roots;  /* a password that is the project's name must not spoil every path */
};

static void secret_clear(void *secret)
{
    g_free(((Secret *)secret)->text);
}

static void remember(Masker *masker, const char *text, size_t kept)
{
    guint at = 0;
    for (size_t length = strlen(text); at < masker->secrets->len; at++) {
        const char *known = g_array_index(masker->secrets, Secret, at).text;
        if (g_str_equal(known, text))
            return;
        if (strlen(known) < length)
            break;
    }
    const Secret secret = { g_strdup(text), kept };
    g_array_insert_val(masker->secrets, at, secret);
}

/* POSTGRES_PASSWORD=postgres keeps nothing secret, and masking it would spoil much. */
static bool may_be_secret(const char *name, const char *value)
{
    g_autofree char *lower_name = g_ascii_strdown(name, -1),
                    *lower_value = g_ascii_strdown(value, -1);
    return !strstr(MASK, value) && !strstr(lower_name, lower_value) &&
           !(*value == '/' && file_exists(value)) &&
           !pattern_matches("\\A(?:" PLACEHOLDER "|(?i:[01]|true|false|yes|no|on|off"
                            "|postgres(?:ql)?|password|rabbitmq|minioadmin))\\z",
                            value);
}

/* It can be masked wherever it stands. */
static bool is_distinctive(const char *value)
{
    size_t length = strlen(value);
    return length >= SHORTEST_WORD || (length >= SHORTEST_SECRET && strpbrk(value, "0123456789") &&
                                       strspn(value, "0123456789.") < length);
}

static void learn_url(Masker *masker, const char *text)
{
    g_autofree char *password =
        strstr(text, "://") ? pattern_capture(URL_USER("@") "(?![a-z]++@)([^\\s/\"']+)@", text)
                            : NULL;
    if (password && is_distinctive(password) && may_be_secret("", password))
        remember(masker, password, 0);
}

static void learn(Masker *masker, const char *name, const char *value)
{
    learn_url(masker, value);
    if (is_distinctive(value) && pattern_matches(SECRET_NAME, name) && may_be_secret(name, value))
        remember(masker, value, 0);
}

/* In a file for secrets, this is one whatever it is called. */
static bool looks_random(const char *value)
{
    return pattern_matches(
        "\\A(?=[\\w+/=.-]++\\z).*?(?<![A-Za-z0-9])(?=[A-Za-z]*+[0-9]++[A-Za-z]++[0-9])"
        "[A-Za-z0-9]{12}",
        value);
}

static void learn_assignments(Masker *masker, const char *text, const char *assignment)
{
    EACH_MATCH (match, assignment, text) {
        g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
        g_autofree char *unescaped = pattern_replace("\\\\(?=[\"'\\\\$])", value, "");
        learn(masker, name, value);
        learn(masker, name, unescaped);
        if (looks_random(value) && may_be_secret(name, value))
            remember(masker, value, 0);
    }
}

/* Programs disagree on where a bare value ends, so each reading is learnt. */
void masker_learn_file(Masker *masker, const char *path)
{
#define ASSIGNS "(\\w++)[\"']?[ \\t]*+[=:][ \\t]*+"
    static const char *const assignments[] = {
        ASSIGNS "(?|\"([^\"\\r\\n]*)\"|'([^'\\r\\n]*)'|([^\\s#]*))",
        ASSIGNS "\"((?:[^\"\\\\\\r\\n]|\\\\.)*+)\"",
        ASSIGNS "(?![\"'#])(\\S++(?:[ \\t]++[^\\s#]\\S*+)*+)",
    };
    g_autoptr(GString) text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, MAX_ENV_FILE, NULL) : NULL;
    for (size_t i = 0; text && i < G_N_ELEMENTS(assignments); i++)
        learn_assignments(masker, text->str, assignments[i]);
}

void masker_learn_root(Masker *masker, const char *root)
{
    if (!strstr(masker->roots->str, root))
        g_string_append_printf(masker->roots, "%s\n", root);
}

/* What stands before a secret in a shell line. */
#define INTRODUCTION                                                                               \
    "(?<![^\\s\"'`;&|(=])(?:" SECRET_OPTION "(?:=| ++(?!-))"                                       \
    "|[\\w.-]{0,80}?(?:(?i:" SECRET_WORD ")|_(?:KEY|AUTH)|" SHORT_WORD ")="                        \
    "|curl .{0,200}?(?<= )(?:-u|--user) [\"']?[\\w.@-]++:"                                         \
    "|(?:mysql|mariadb)\\w*+ .{0,200}?(?<= )-p|redis-cli .{0,200}?(?<= )-a )"

void masker_learn_command(Masker *masker, const char *command)
{
    if (!strpbrk(command, "=-:"))
        return;
    /* A bare word before a comma or a bracket is code in a here-document. */
    static const char secret[] = "(" INTRODUCTION ")(?|'([^'\\n]++)'|\"([^\"$`\\n]++)\""
                                 "|([^\\s\"'`$;&|<>(),=][^\\s\"'`$;&|<>(),]*+)(?![(,]))";
    EACH_MATCH (match, secret, command) {
        g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
        int start = 0, middle = 0, end = 0;
        if (!may_be_secret(name, value) || !g_match_info_fetch_pos(match, 1, &start, NULL) ||
            !g_match_info_fetch_pos(match, 2, &middle, &end))
            continue;
        g_autofree char *phrase = g_strndup(command + start, (size_t)(end - start));
        if (is_distinctive(value))
            remember(masker, value, 0);
        else
            remember(masker, phrase, (size_t)(middle - start));
    }
    learn_url(masker, command);
}

Masker *masker_new(void)
{
    Masker *masker = g_new(Masker, 1);
    masker->secrets = g_array_new(false, false, sizeof(Secret));
    masker->roots = g_string_new(NULL);
    g_array_set_clear_func(masker->secrets, secret_clear);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        learn(masker, *name, g_getenv(*name));
    return masker;
}

/* g_string_replace moves the whole tail for each match, which is quadratic. */
static char *replace_secret(const char *text, const Secret *secret)
{
    GString *out = g_string_new(NULL);
    size_t length = strlen(secret->text);
    for (const char *found; (found = strstr(text, secret->text)); text = found + length)
        g_string_append(g_string_append_len(out, text, found + secret->kept - text), MASK);
    return g_string_free(g_string_append(out, text), false);
}

static bool is_ellipsis(const char *text)
{
    return g_str_has_prefix(text, "...") || g_str_has_prefix(text, "…"); /* three bytes each */
}

/* A test runner shortens a long value to its two ends. Takes over `text`. */
static char *mask_ends(char *text, const char *secret)
{
    enum { LEAST = SHORTEST_SECRET, ELLIPSIS = 3 };
    const size_t length = strlen(secret);
    g_autofree char *opening = g_strndup(secret, LEAST), *whole = text;
    if (!strstr(text, opening) && !strstr(text, secret + length - LEAST))
        return g_steal_pointer(&whole);
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t same = 0;
        while (same < length && at[same] == secret[same])
            same++;
        if (!is_ellipsis(at + same))
            same = 0;
        bool follows_cut = *at != '.' && at - text >= ELLIPSIS && is_ellipsis(at - ELLIPSIS);
        for (size_t end = length; follows_cut && !same && end >= LEAST; end--)
            same = strncmp(at, secret + length - end, end) ? 0 : end;
        if (same >= LEAST)
            g_string_append(out, MASK);
        else
            g_string_append_c(out, *at);
        at += same >= LEAST ? same : 1;
    }
    return g_string_free(out, false);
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
    unsigned cued = shapes_cued(text);
    char *masked = g_strdup(text);
    for (guint i = 0; i < masker->secrets->len; i++) {
        const Secret *secret = &g_array_index(masker->secrets, Secret, i);
        if (strstr(masker->roots->str, secret->text))
            continue;
        if (!secret->kept && strlen(secret->text) >= (size_t)2 * SHORTEST_WORD)
            masked = mask_ends(masked, secret->text);
        if (!strstr(masked, secret->text))
            continue;
        g_autofree char *before = masked;
        masked = replace_secret(before, secret);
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

void masker_free(Masker *masker)
{
    if (!masker)
        return;
    g_array_unref(masker->secrets);
    g_string_free(masker->roots, true);
    g_free(masker);
}
