/* Object ids, in each of their forms. None of this loads libgit2. */
#include "store.h"

#include <string.h>

static const char digits[] = "0123456789abcdef";

ObjectId id_from_oid(const git_oid *oid)
{
    ObjectId id = { "" };
    for (size_t i = 0; i < GIT_OID_RAWSZ; i++) {
        id.hex[2 * i] = digits[oid->id[i] >> 4];
        id.hex[2 * i + 1] = digits[oid->id[i] & 15];
    }
    return id;
}

git_oid oid_from_id(const ObjectId *id)
{
    git_oid oid = { 0 };
    if (strlen(id->hex) != GIT_OID_HEXSZ || id->hex[strspn(id->hex, digits)])
        return oid;
    for (size_t i = 0; i < GIT_OID_RAWSZ; i++)
        oid.id[i] = (unsigned char)(g_ascii_xdigit_value(id->hex[2 * i]) * 16 +
                                    g_ascii_xdigit_value(id->hex[2 * i + 1]));
    return oid;
}

git_oid oid_from_entry(const Entry *entry)
{
    git_oid oid = { 0 };
    memcpy(oid.id, entry->id, sizeof entry->id);
    return oid;
}

Entry entry_new(uint32_t mode, const git_oid *oid)
{
    Entry entry = { .mode = mode };
    memcpy(entry.id, oid->id, sizeof entry.id);
    return entry;
}

bool oid_equal(const git_oid *a, const git_oid *b)
{
    return memcmp(a->id, b->id, GIT_OID_RAWSZ) == 0;
}

bool oid_is_zero(const git_oid *oid)
{
    return oid_equal(oid, &(git_oid){ 0 });
}

bool entry_equal(const Entry *a, const Entry *b)
{
    return a->mode == b->mode && memcmp(a->id, b->id, sizeof a->id) == 0;
}
