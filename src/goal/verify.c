/* Whether the notes say that a commit's tree was judged achieved. Any doubt is a no. */
#include "internal.h"

#include "goalctl/git/notes.h"
#include "goalctl/goal/notes.h"

/* A damaged paragraph that has lost its tree is taken to be about the commit that it is on. */
static bool concerns(const Attestation *attestation, const ObjectId *tree)
{
    return object_id_equal(&attestation->tree, tree) ||
           (attestation->is_damaged && !*attestation->tree.hex);
}

static Millis rank_of(const Attestation *attestation)
{
    bool approves = attestation->outcome == OUTCOME_ACHIEVED && !attestation->is_damaged;
    return attestation->is_damaged && !attestation->time ? G_MAXINT64
                                                         : 2 * attestation->time + !approves;
}

static Attestation *take_newest(GPtrArray *found, const ObjectId *tree)
{
    guint newest = G_MAXUINT;
    for (guint i = 0; i < found->len; i++)
        if ((!tree || concerns(found->pdata[i], tree)) &&
            (newest == G_MAXUINT || rank_of(found->pdata[i]) > rank_of(found->pdata[newest])))
            newest = i;
    return newest == G_MAXUINT ? NULL : g_ptr_array_steal_index(found, newest);
}

static char *describe_other_tree(Store *store, const Verification *result)
{
    const ObjectId *judged = &result->attestation->tree;
    g_autoptr(GPtrArray) changes = diff_trees(store, judged, &result->tree, DIFF_PATHS, NULL);
    g_autofree char *names = changes ? changes_names(changes) : NULL;
    return g_strdup_printf("its note is about another tree, %.12s, and this commit has %.12s%s%s",
                           judged->hex, result->tree.hex, names ? "; they differ in " : "",
                           names ? names : "");
}

bool commit_verify(const char *dir, const char *revision, Verification *result, GError **error)
{
    g_autoptr(Place) place = place_find(dir, error);
    g_autoptr(Store) store = place ? store_new(place) : NULL;
    Commit commit;
    g_autoptr(GPtrArray) found =
        store && notes_available(store, error) && store_resolve(store, revision, &commit, error)
            ? notes_search(store, &commit, error)
            : NULL;
    if (!found)
        return false;
    *result = (Verification){ .commit = commit.id,
                              .tree = commit.tree,
                              .attestation = take_newest(found, &commit.tree) };
    const Attestation *deciding = result->attestation;
    if (!deciding && (result->attestation = take_newest(found, NULL)))
        result->problem = describe_other_tree(store, result);
    else if (!deciding)
        result->problem = g_strdup_printf("no note has a verdict for its tree, %.12s; in a clone, "
                                          "run `goalctl notes fetch` first",
                                          commit.tree.hex);
    else if (deciding->is_damaged)
        result->problem =
            g_strdup("the newest note for its tree is damaged, or is in a newer format");
    else if (deciding->outcome != OUTCOME_ACHIEVED)
        result->problem = g_strdup_printf("the newest verdict for its tree is %s",
                                          outcome_names[deciding->outcome]);
    result->is_verified = !result->problem;
    return true;
}
