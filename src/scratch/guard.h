/* The parts of the guard, which guard.c describes. Linux only. */
#pragma once

#include "internal.h"

#include <sys/stat.h>

struct Guard {
    const Scratch *scratch;
    pid_t leader;            /* the child, which adopts the orphans of all that it starts */
    GHashTable *own_sockets; /* the inodes of those that it has been seen to use */
    GHashTable *earlier;     /* the names of what processes already shared when it began */
    Fd ours, childs;         /* the ends of the socket by which the child hands over its filter */
    GArray *filter;          /* its BPF instructions */
    GThread *thread;
};

/* Which arguments of a call name its object. ARGUMENT(0) is the first, and 0 is none. */
#define ARGUMENT(index) ((index) + 1)
typedef struct {
    uint8_t fd, path, at_flags;
    bool keeps_link;  /* it is about a symlink itself */
    const char *kind; /* of System V object, as /proc/sysvipc calls it */
} Operands;

/* A system call, while its process waits. */
typedef struct {
    pid_t pid;
    uint64_t args[6];
    const Operands *operands;
} HeldCall;

/* Gives the errno with which the call fails, or 0 to let it go ahead. */
typedef int Rule(Guard *guard, const HeldCall *call);

/* ---- caller.c: what a held call means ---- */

/* Reads what it can, which may be less than `size`. */
bool call_read(const HeldCall *call, uint64_t address, void *bytes, size_t size);

typedef struct {
    char *path; /* with no symlink; NULL for a pipe, a deleted file and their like */
    struct stat status;
    bool is_read_only; /* its mount is */
} NamedFile;

/* Both give an errno, or 0. The second takes the file from the call's operands. */
int call_find(NamedFile *file, const Guard *guard, const HeldCall *call, const char *path);
int call_find_operand(NamedFile *file, const Guard *guard, const HeldCall *call);
void named_file_clear(NamedFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NamedFile, named_file_clear)

/* ---- guard_files.c ---- */

void note_shared_files(GHashTable *earlier);
/* The confined command made it, or it is the scratch's. */
bool file_is_own(const Guard *guard, const NamedFile *file);
Rule rule_for_status, rule_for_opening, rule_for_removal;

/* ---- guard_processes.c ---- */

void note_shared_objects(GHashTable *earlier);
Rule rule_for_kill, rule_for_shared_object;

/* ---- guard_sockets.c ---- */

Rule rule_for_socket, rule_for_bind, rule_for_connect, rule_for_sendto, rule_for_sendmsg,
    rule_for_sendmmsg;

/* ---- receivers.c: who would get what is sent to an address ---- */

typedef enum { TRANSPORT_STREAM, TRANSPORT_DATAGRAM } Transport;
typedef enum { RECEIVER_OTHER, RECEIVER_NONE, RECEIVER_OWN } Receiver;

/* In the network of process `pid`. `own` holds inodes. Whatever is in doubt is another's. */
Receiver receiver_at(pid_t pid, Transport transport, const Endpoint *endpoint, GHashTable *own);
Receiver receiver_named(pid_t pid, const char *abstract, GHashTable *own);
