/* Confining a copy's command on macOS. A profile cannot ask who listens, so "what it started
 * itself" is every port of this machine that was free when it began. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <stdlib.h>
#include <string.h>

/* A path goes in as a parameter, so that none is read as part of the profile. */
static void add_rule(GString *profile, GStrvBuilder *words, const char *before, const char *path,
                     const char *after)
{
    g_autofree char *name = g_strdup_printf("P%zu", profile->len),
                    *definition = g_strconcat(name, "=", path, NULL);
    g_strv_builder_add_many(words, "-D", definition, NULL);
    g_string_append_printf(profile, "(%s (param \"%s\")%s)\n", before, name, after);
}

/* netstat has each socket's own address in its fourth column, as in 127.0.0.1.5432 or *.53. */
static void deny_taken_ports(GString *profile, const char *netstat)
{
    g_autoptr(GPtrArray) lines = strings_split(netstat, strlen(netstat), '\n');
    EACH (const char, line, lines) {
        g_autoptr(GPtrArray) columns = strings_split(line, strlen(line), ' ');
        bool is_udp = g_str_has_prefix(line, "udp");
        const char *dot = columns->len > 3 && (is_udp || strings_contain(columns, "LISTEN"))
                              ? strrchr(columns->pdata[3], '.')
                              : NULL;
        long port = dot ? strtol(dot + 1, NULL, 10) : 0;
        if (port)
            g_string_append_printf(profile,
                                   "(deny network-outbound (remote %s \"localhost:%ld\"))\n",
                                   is_udp ? "udp" : "tcp", port);
    }
}

static void allow_reach(GString *profile, GStrvBuilder *words, const Reach *reach)
{
    static const char socket_rule[] = "allow network-outbound (remote unix-socket (path-literal";
    for (guint i = 0; i < reach->endpoints->len; i++) {
        const Endpoint *endpoint = &g_array_index(reach->endpoints, Endpoint, i);
        g_string_append_printf(profile, "(allow network-outbound (remote ip \"%s:%d\"))\n",
                               endpoint_is_on_this_machine(endpoint) ? "localhost" : "*",
                               endpoint->port);
    }
    EACH (const char, path, reach->sockets)
        add_rule(profile, words, socket_rule, path, "))");
    if (reach->needs_lookups)
        add_rule(profile, words, socket_rule, "/private/var/run/mDNSResponder", "))");
    if (reach->is_any)
        g_string_append(profile, "(allow network-outbound)\n");
}

/* A later rule wins. */
void seatbelt_add_options(GStrvBuilder *words, const SeatbeltFacts *facts)
{
    g_autoptr(GString) profile =
        g_string_new("(version 1)\n(allow default)\n"
                     "(deny file-write* network-outbound signal appleevent-send job-creation)\n"
                     "(allow signal (target same-sandbox))\n"
                     "(allow file-write* (subpath \"/dev\"))\n"
                     "(allow network-outbound (remote ip \"localhost:*\"))\n");
    deny_taken_ports(profile, facts->netstat);
    add_rule(profile, words, "allow network-outbound (remote unix-socket (subpath", facts->folder,
             "))");
    allow_reach(profile, words, facts->reach);
    for (const char *const *folder = facts->temporary; *folder; folder++)
        add_rule(profile, words, "allow file-write* (subpath", *folder, ")");
    add_rule(profile, words, "deny file-read-data file-write* (subpath", facts->place->root, ")");
    add_rule(profile, words, "deny file-write* (subpath", facts->place->state_dir, ")");
    if (facts->place->common_dir) {
        add_rule(profile, words, "deny file-write* (subpath", facts->place->common_dir, ")");
        add_rule(profile, words, "allow file-read-data (subpath", facts->place->common_dir, ")");
    }
    add_rule(profile, words, "allow file-write* (subpath", facts->folder, ")");
    g_strv_builder_add_many(words, "-p", profile->str, NULL);
}

#ifdef __APPLE__

#include <limits.h>
#include <unistd.h>

const Confinement copy_confinement = CONFINEMENT_SANDBOX_EXEC;

/* mktemp, Xcode's tools and others use these whatever TMPDIR says. */
static char *darwin_folder(int name, const Scratch *scratch)
{
    char path[PATH_MAX];
    return path_resolve(confstr(name, path, sizeof path) ? path : scratch->temporary);
}

Process *run_confined(const Scratch *scratch, const ProcessSpec *spec, GError **error)
{
    const ProcessSpec listing = { .argv = LIST("/usr/sbin/netstat", "-an"),
                                  .timeout = 10 * SECOND };
    g_autoptr(Process) netstat = process_run(&listing, NULL);
    if (!process_succeeded(netstat) || !netstat->out->len) {
        failure(error, "netstat does not tell which ports are in use");
        return NULL;
    }
    g_autofree char *temporary = darwin_folder(_CS_DARWIN_USER_TEMP_DIR, scratch),
                    *cache = darwin_folder(_CS_DARWIN_USER_CACHE_DIR, scratch);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, "/usr/bin/sandbox-exec");
    seatbelt_add_options(words, &(SeatbeltFacts){ scratch->place, scratch->folder, scratch->reach,
                                                  LIST(temporary, cache), netstat->out->str });
    for (const char *const *word = spec->argv; *word; word++)
        g_strv_builder_add(words, *word);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    ProcessSpec confined = *spec;
    confined.argv = (const char *const *)argv;
    return process_run(&confined, error);
}

#endif
