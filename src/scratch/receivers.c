/* Reads the kernel's tables of sockets, which proc_net(5) describes. */
#include "guard.h"

#ifdef __linux__

#include "goalctl/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_COLUMNS 10
#define LISTENING "0A"

/* Gives false to read no further. */
typedef bool RowReader(char *const *columns, void *data);

/* The last of the `count` columns takes the rest of its line. A table that is absent is empty. */
static bool read_table(pid_t pid, const char *name, size_t count, RowReader *read_row, void *data)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/net/%s", pid, name), *line = NULL;
    FILE *table = fopen(path, "re");
    if (!table)
        return errno == ENOENT && g_str_has_suffix(name, "6");
    size_t room = 0;
    for (bool is_heading = true; getline(&line, &room, table) > 0; is_heading = false) {
        char *columns[MAX_COLUMNS], *rest = NULL;
        for (size_t i = 0; i < count; i++)
            columns[i] = strtok_r(i ? NULL : line, i + 1 < count ? " \n" : "\n", &rest);
        if (!is_heading && columns[count - 1] && !read_row(columns, data))
            break;
    }
    return fclose(table) == 0;
}

typedef struct {
    Transport transport;
    const Endpoint *endpoint;
    const char *abstract;
    GHashTable *own;
    bool has_own, has_other;
} Search;

static void count_receiver(Search *search, const char *inode)
{
    bool is_own = g_hash_table_contains(search->own, GSIZE_TO_POINTER(strtoull(inode, NULL, 10)));
    search->has_own |= is_own;
    search->has_other |= !is_own;
}

static Receiver receiver_found(const Search *search)
{
    return search->has_other ? RECEIVER_OTHER : search->has_own ? RECEIVER_OWN : RECEIVER_NONE;
}

/* "0100007F:1F90": each word of the address is a number in the machine's byte order. */
static Endpoint endpoint_of(const char *text)
{
    enum { DIGITS = 8, WORDS = 4 };
    uint32_t words[WORDS] = { 0, 0, g_htonl(0xffff), 0 };
    size_t count = MIN(strcspn(text, ":") / DIGITS, WORDS);
    for (size_t i = WORDS - count; i < WORDS; i++, text += DIGITS) {
        char word[DIGITS + 1] = "";
        words[i] = (uint32_t)strtoul(memcpy(word, text, DIGITS), NULL, 16);
    }
    Endpoint endpoint = { .port = (int)strtol(text + 1, NULL, 16) };
    memcpy(&endpoint.host, words, sizeof words);
    return endpoint;
}

static bool read_internet_row(char *const *columns, void *data)
{
    enum { LOCAL = 1, STATE = 3, INODE = 9 };
    Search *search = data;
    if (search->transport == TRANSPORT_STREAM && !g_str_equal(columns[STATE], LISTENING))
        return false; /* the listeners come first */
    const Endpoint bound = endpoint_of(columns[LOCAL]), *wanted = search->endpoint;
    bool hears_family = !IN6_IS_ADDR_V4MAPPED(&bound.host) || IN6_IS_ADDR_V4MAPPED(&wanted->host);
    bool hears_host = endpoint_is_wildcard(&bound) || endpoint_is_wildcard(wanted) ||
                      IN6_ARE_ADDR_EQUAL(&bound.host, &wanted->host);
    if (bound.port == wanted->port && hears_family && hears_host)
        count_receiver(search, columns[INODE]);
    return true;
}

Receiver receiver_at(pid_t pid, Transport transport, const Endpoint *endpoint, GHashTable *own)
{
    Search search = { .transport = transport, .endpoint = endpoint, .own = own };
    for (const char *const *name = transport == TRANSPORT_STREAM ? LIST("tcp", "tcp6")
                                                                 : LIST("udp", "udp6");
         *name; name++)
        if (!read_table(pid, *name, MAX_COLUMNS, read_internet_row, &search))
            return RECEIVER_OTHER;
    return receiver_found(&search);
}

enum { UNIX_FLAGS = 3, UNIX_TYPE, UNIX_INODE = 6, UNIX_NAME, UNIX_COLUMNS };

/* The connections that a listener has accepted are listed under its name too. */
static bool read_named_row(char *const *columns, void *data)
{
    Search *search = data;
    bool receives =
        strtol(columns[UNIX_FLAGS], NULL, 16) || strtol(columns[UNIX_TYPE], NULL, 16) == SOCK_DGRAM;
    if (receives && g_str_equal(columns[UNIX_NAME], search->abstract))
        count_receiver(search, columns[UNIX_INODE]);
    return true;
}

Receiver receiver_named(pid_t pid, const char *abstract, GHashTable *own)
{
    Search search = { .abstract = abstract, .own = own };
    return read_table(pid, "unix", UNIX_COLUMNS, read_named_row, &search) ? receiver_found(&search)
                                                                          : RECEIVER_OTHER;
}

static bool collect_path(char *const *columns, void *paths)
{
    if (g_path_is_absolute(columns[UNIX_NAME]) && !strings_contain(paths, columns[UNIX_NAME]))
        g_ptr_array_add(paths, g_strdup(columns[UNIX_NAME]));
    return true;
}

GPtrArray *bound_socket_files(void)
{
    GPtrArray *paths = strings_new();
    read_table(getpid(), "unix", UNIX_COLUMNS, collect_path, paths);
    return paths;
}

#endif
