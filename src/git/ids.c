/* Object ids, in each of their forms. */
#include "internal.h"

#include <string.h>

ObjectId id_from_oid(const git_oid *oid)
{
    ObjectId id;
    git_oid_tostr(id.hex, sizeof id.hex, oid);
    return id;
}

git_oid oid_from_id(const ObjectId *id)
{
    git_oid oid = { 0 };
    if (strlen(id->hex) == GIT_OID_HEXSZ && !id->hex[strspn(id->hex, "0123456789abcdef")])
        git_oid_fromstr(&oid, id->hex);
    return oid;
}

git_oid oid_from_entry(const Entry *entry)
{
    git_oid oid;
    git_oid_fromraw(&oid, entry->id);
    return oid;
}

Entry entry_new(uint32_t mode, const git_oid *oid)
{
    Entry entry = { .mode = mode };
    memcpy(entry.id, oid->id, sizeof entry.id);
    return entry;
}
