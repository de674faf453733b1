#include "goalctl/git/signature.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/sandbox.h"
#include "goalctl/base/text.h"

#include <string.h>

#define NAMESPACE "goalctl" /* so that what a key signed for git or for mail is no verdict */
#define BEGIN "-----BEGIN SSH SIGNATURE-----\n"
#define END "\n-----END SSH SIGNATURE-----\n"
#define REFUSED 255 /* ssh-keygen's status for a no */

struct SigningKey {
    char *path, *fingerprint;
    char *agent; /* "SSH_AUTH_SOCK=...", once that has left the environment */
};

struct Signers {
    TempFolder *folder;
    GPtrArray *paths; /* of clean files in that folder, which share out the lines */
};

static char *path_from(const char *dir, const char *path)
{
    g_autofree char *here = path_resolve(dir);
    return g_canonicalize_filename(path, here);
}

/* Gives its yes or its no. It stays in the foreground, where it can ask for a passphrase. */
static Process *ssh_keygen(const char *const *argv, const char *variable, const char *input,
                           GError **error)
{
    const ProcessSpec spec = { .argv = argv,
                               .env = LIST(variable),
                               .input = input,
                               .input_length = strlen(input),
                               .foreground = true };
    g_autoptr(Process) process = process_run(&spec, error);
    if (!process) {
        g_prefix_error(error, "signatures need OpenSSH's ssh-keygen: ");
        return NULL;
    }
    if (process->status == 0 || process->status == REFUSED)
        return g_steal_pointer(&process);
    g_autofree char *said = text_summary(process->err->str, 200);
    failure(error, "ssh-keygen ended with status %d: %s", process->status, said);
    return NULL;
}

static char *write_signature(const char *folder, const char *signature, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "signature", NULL);
    g_autofree char *armoured = g_strconcat(BEGIN, signature, END, NULL);
    return file_write(path, armoured, 0600, error) ? g_steal_pointer(&path) : NULL;
}

/* That of whichever key signed `text`; "" if the signature is not sound. */
static char *fingerprint_of(const char *text, const char *signature, GError **error)
{
    g_autoptr(TempFolder) folder = temp_folder_new(NULL, error);
    g_autofree char *file = folder ? write_signature(folder, signature, error) : NULL;
    g_autoptr(Process) check =
        file ? ssh_keygen(LIST("ssh-keygen", "-Y", "check-novalidate", "-n", NAMESPACE, "-s", file),
                          NULL, text, error)
             : NULL;
    if (!check)
        return NULL;
    char *fingerprint =
        process_succeeded(check) ? pattern_capture(" key (\\S+)$", check->out->str) : NULL;
    return fingerprint ? fingerprint : g_strdup("");
}

char *signing_key_sign(const SigningKey *key, const char *text, GError **error)
{
    g_autoptr(Process) signing =
        ssh_keygen(LIST("ssh-keygen", "-Y", "sign", "-n", NAMESPACE, "-f", key->path), key->agent,
                   text, error);
    if (!signing)
        return NULL;
    if (process_succeeded(signing))
        return pattern_replace("^-----.*|\\s", signing->out->str, "");
    const char *said = g_strchomp(signing->err->str), *last = strrchr(said, '\n');
    failure(error,
            "cannot sign with '%s': %s. It must be an SSH private key that only you can read, with "
            "LF ending every line; or a public key that ssh-agent holds",
            key->path, last ? last + 1 : said);
    return NULL;
}

SigningKey *signing_key_open(const char *dir, const char *path, GError **error)
{
    if (!*path || strstr(path, "PRIVATE KEY")) {
        misuse(error, "--sign takes the name of a key's file%s", *path ? ", not its text" : "");
        return NULL;
    }
    const char *sample = "This is no verdict.\n";
    g_autoptr(SigningKey) key = g_new0(SigningKey, 1);
    key->path = path_from(dir, path);
    g_autofree char *signature = signing_key_sign(key, sample, error);
    key->fingerprint = signature ? fingerprint_of(sample, signature, error) : NULL;
    return key->fingerprint ? g_steal_pointer(&key) : NULL;
}

/* ssh-keygen takes the private key from beside a public one. */
static char *private_path(const SigningKey *key)
{
    return pattern_replace("\\.pub\\z", key->path, "");
}

void signing_key_conceal(SigningKey *key)
{
    const char *socket = g_getenv("SSH_AUTH_SOCK");
    g_autofree char *private = private_path(key);
    sandbox_conceal(private);
    if (socket && *socket)
        sandbox_conceal(socket);
    key->agent = socket ? g_strconcat("SSH_AUTH_SOCK=", socket, NULL) : NULL;
    g_unsetenv("SSH_AUTH_SOCK");
    g_unsetenv("SSH_AGENT_PID");
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        const char *value = g_getenv(*name);
        if (value && (strstr(value, "PRIVATE KEY-----") || g_str_equal(value, key->path)))
            g_unsetenv(*name);
    }
}

bool signing_key_is_within(const SigningKey *key, const char *folder)
{
    g_autofree char *private = private_path(key);
    g_autofree char *resolved = path_resolve(private);
    return file_exists(private) && path_is_within(resolved, folder);
}

void signing_key_free(SigningKey *key)
{
    if (!key)
        return;
    g_free(key->path);
    g_free(key->fingerprint);
    g_free(key->agent);
    g_free(key);
}

bool signing_key_signed(const SigningKey *key, const Attestation *attestation)
{
    g_autofree char *fingerprint =
        attestation->signature ? fingerprint_of(attestation->body, attestation->signature, NULL)
                               : NULL;
    return fingerprint && *fingerprint && g_str_equal(fingerprint, key->fingerprint);
}

static void free_text(void *text)
{
    g_string_free(text, true);
}

/* ssh-keygen names the principals of only the first line that has a key, even if that line is for
 * another namespace. So each key's nth line goes to the nth text. */
static GPtrArray *share_out(const char *allowed)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(free_text);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_MATCH (match, "^[ \\t]*[^#\\s].*?[ \\t](?:ssh|ecdsa|sk)-\\S+[ \\t]+(AAAA\\S*).*",
                allowed) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        char *key = g_match_info_fetch(match, 1);
        guint n = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(n + 1));
        if (n == texts->len)
            g_ptr_array_add(texts, g_string_new(NULL));
        g_string_append_printf(texts->pdata[n], "%s\n", line);
    }
    return texts;
}

Signers *signers_open(const char *dir, const char *path, GError **error)
{
    g_autofree char *whole = path_from(dir, path), *text = NULL;
    if (!g_file_get_contents(whole, &text, NULL, error)) {
        g_prefix_error(error, "cannot read the allowed signers: ");
        return NULL;
    }
    g_autofree char *clean = pattern_replace("\\r", text_without_bom(text), "");
    g_autoptr(GPtrArray) texts = share_out(clean ? clean : "");
    if (!texts->len) {
        failure(error,
                "'%s' allows no signer; each line needs a name and then a public key, as in "
                "`ci@example.com ssh-ed25519 AAAA...`",
                path);
        return NULL;
    }
    g_autoptr(Signers) signers = g_new0(Signers, 1);
    signers->paths = strings_new();
    if (!(signers->folder = temp_folder_new(NULL, error)))
        return NULL;
    for (guint i = 0; i < texts->len; i++) {
        const GString *lines = texts->pdata[i];
        strings_addf(signers->paths, "%s/allowed%u", signers->folder, i);
        if (!file_write(signers->paths->pdata[i], lines->str, 0600, error))
            return NULL;
    }
    return g_steal_pointer(&signers);
}

void signers_free(Signers *signers)
{
    if (!signers)
        return;
    g_clear_pointer(&signers->folder, temp_folder_free);
    g_ptr_array_unref(signers->paths);
    g_free(signers);
}

static bool find_signer(const Signers *signers, const char *allowed, Attestation *attestation,
                        GError **error)
{
    g_autofree char *file = write_signature(signers->folder, attestation->signature, error);
    g_autoptr(Process) search =
        file ? ssh_keygen(LIST("ssh-keygen", "-Y", "find-principals", "-f", allowed, "-s", file),
                          NULL, "", error)
             : NULL;
    if (!search)
        return false;
    g_autoptr(GPtrArray) names = strings_split(search->out->str, search->out->len, '\n');
    for (guint i = 0; i < names->len && !attestation->signer; i++) {
        g_autoptr(Process) check =
            ssh_keygen(LIST("ssh-keygen", "-Y", "verify", "-n", NAMESPACE, "-f", allowed, "-I",
                            names->pdata[i], "-s", file),
                       NULL, attestation->body, error);
        if (!check)
            return false;
        if (process_succeeded(check))
            attestation->signer = g_strdup(names->pdata[i]);
    }
    return true;
}

bool signers_check(const Signers *signers, Attestation *attestation, GError **error)
{
    if (!attestation->signature)
        attestation->signature_state = SIGNATURE_ABSENT;
    if (attestation->signature_state != SIGNATURE_UNCHECKED)
        return true;
    EACH (const char, allowed, signers->paths)
        if (!attestation->signer && !find_signer(signers, allowed, attestation, error))
            return false;
    if (attestation->signer) {
        attestation->signature_state = SIGNATURE_TRUSTED;
        return true;
    }
    g_autofree char *key = fingerprint_of(attestation->body, attestation->signature, error);
    if (key)
        attestation->signature_state = *key ? SIGNATURE_FOREIGN : SIGNATURE_BROKEN;
    return key;
}
