/* Whether the notes say that a commit's tree, or all the way to it, was judged achieved. */
#include "weigh.h"

static bool resolve_subject(Verifier *verifier, GError **error)
{
    const VerifyOptions *options = verifier->options;
    const char *revision = options->revision ? options->revision : "HEAD";
    if (!store_resolve(verifier->store, revision, &verifier->head, error))
        return false;
    if (!options->base)
        return true;
    if (!store_merge_base(verifier->store, options->base, revision, &verifier->base, error))
        return false;
    if (object_id_equal(&verifier->base.id, &verifier->head.id))
        return failure(error, "the range is empty: '%s' has no commit that '%s' lacks", revision,
                       options->base);
    return true;
}

/* Leaves `chain` empty if there is none. */
static bool find_chain(const Verifier *verifier, GPtrArray *chain, GError **error)
{
    g_autoptr(GHashTable) links =
        trace_back(verifier, &verifier->head.tree, &verifier->base.tree, error);
    if (!links)
        return false;
    for (Attestation *link = g_hash_table_lookup(links, verifier->base.tree.hex); link;
         link = g_hash_table_lookup(links, link->tree.hex))
        g_ptr_array_add(chain, attestation_ref(link));
    return true;
}

static bool settle(const Verifier *verifier, Verification *result, GError **error)
{
    bool is_range = verifier->options->base;
    g_auto(Weighing) head = { 0 };
    if (!weigh_tree(verifier, &verifier->head.tree, &head, error) ||
        (is_range && !find_chain(verifier, result->chain, error)))
        return false;
    const GPtrArray *chain = result->chain;
    Attestation *deciding = chain->len ? chain->pdata[chain->len - 1] : head.deciding;
    result->attestation = deciding ? attestation_ref(deciding) : NULL;
    result->is_verified = is_range ? chain->len : head.approvals->len;
    return result->is_verified || explain_refusal(verifier, &head, result, error);
}

bool commit_verify(const char *dir, const VerifyOptions *options, Verification *result,
                   GError **error)
{
    g_autoptr(Place) place = place_find(dir, error);
    if (!place)
        return false;
    g_autoptr(Store) store = store_new(place);
    g_autoptr(Signers) signers = NULL;
    g_autoptr(NoteIndex) notes = NULL;
    Verifier verifier = { .dir = dir, .options = options, .store = store, .now = clock_now() };
    if (!notes_available(store, error) || !resolve_subject(&verifier, error) ||
        (options->signers && !(signers = signers_open(dir, options->signers, error))) ||
        !(notes = note_index_new(store, error)))
        return false;
    verifier.signers = signers;
    verifier.notes = notes;
    verification_init(result);
    result->commit = verifier.head.id;
    result->tree = verifier.head.tree;
    result->base = verifier.base.id;
    if (options->base && !options->revision)
        result->uncommitted = store_uncommitted(store);
    return settle(&verifier, result, error);
}
