/* A service, as --reach names it. */
#pragma once

#include "goalctl/base/common.h"

typedef enum { ADDRESS_HOST, ADDRESS_SOCKET, ADDRESS_NONE, ADDRESS_ANY } AddressKind;

typedef struct {
    AddressKind kind;
    char *name; /* a host with no brackets; or a socket's path as typed, or its abstract @name */
    int port;
} Address;

/* Reads HOST:PORT, a socket's path or "any". It looks nothing up. */
bool address_parse(Address *address, const char *text, GError **error);
void address_clear(Address *address);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Address, address_clear)
