/* What --reach lets an experiment use, with its names looked up. */
#pragma once

#include "goalctl/base/common.h"

#include <netinet/in.h>
#include <sys/socket.h>

/* An IPv4 address is held as IPv6 maps it. */
typedef struct {
    struct in6_addr host;
    int port;
} Endpoint;

/* False for an address of another family. */
bool endpoint_read(Endpoint *endpoint, const struct sockaddr *address);
char *endpoint_text(const Endpoint *endpoint);
bool endpoint_is_wildcard(const Endpoint *endpoint);
/* One of the addresses that "localhost" stands for, which clients try in turn. */
bool endpoint_is_localhost(const Endpoint *endpoint);
bool endpoint_is_loopback(const Endpoint *endpoint);
bool endpoint_is_on_this_machine(const Endpoint *endpoint);

typedef struct {
    bool is_any;
    bool needs_lookups; /* a host was given by its name, which the check must look up too */
    GArray *endpoints;
    GPtrArray *sockets; /* resolved paths, and @names */
} Reach;

/* `addresses` are as --reach takes them, and a relative path starts from `dir`. */
Reach *reach_new(const GPtrArray *addresses, const char *dir, GError **error);
void reach_free(Reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)
bool reach_has_endpoint(const Reach *reach, const Endpoint *endpoint);
bool reach_has_socket(const Reach *reach, const char *name);
/* A network of its own would hide some of it. */
bool reach_needs_network(const Reach *reach);
