/* usage: git -C REPOSITORY rev-list --no-merges --min-parents=1 HEAD | replay REPOSITORY
 * Prints the findings that each commit's diff gives, to see how they do on real history. */
#include "goalctl/evidence.h"
#include "goalctl/git/commits.h"
#include "goalctl/model/finding.h"
#include "goalctl/model/goal.h"

#include <stdio.h>

static bool replay(Store *store, const char *revision, GError **error)
{
    g_autofree char *before = g_strconcat(revision, "^", NULL);
    Commit commit, parent;
    if (!store_resolve(store, revision, &commit, error) ||
        !store_resolve(store, before, &parent, error))
        return false;
    g_autoptr(GPtrArray) changes =
        diff_trees(store, &parent.tree, &commit.tree, DIFF_PATCHES, error);
    if (!changes)
        return false;
    g_autoptr(Goal) goal = goal_new();
    g_autoptr(GPtrArray) findings = findings_new();
    goal->spec.base_tree = parent.tree;
    findings_from_diff(findings, NULL, store, &goal->spec, &commit.tree, changes);
    EACH (const Finding, finding, findings) {
        g_autofree char *text = finding_text(finding);
        printf("%.12s %s\n", commit.id.hex, text);
    }
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Place) place = place_find(argc > 1 ? argv[1] : ".", &error);
    g_autoptr(Store) store = place ? store_new(place) : NULL;
    for (char revision[65]; !error && scanf("%64s", revision) == 1;)
        replay(store, revision, &error);
    if (error)
        (void)fprintf(stderr, "replay: %s\n", error->message);
    return error != NULL;
}
