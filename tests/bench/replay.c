/* usage: replay REPOSITORY < pairs
 * Prints the findings that the diff alone gives for each line "LABEL OLD_TREE NEW_TREE". To see how
 * they do on real history: git log --no-merges --format='%h %T %P', with each parent's tree. */
#include "goalctl/evidence.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(Place) place = argc == 2 ? place_find(argv[1], NULL) : NULL;
    if (!place)
        return 2;
    g_autoptr(Store) store = store_new(place);
    g_autoptr(Goal) goal = goal_new();
    ObjectId tree;
    for (char label[65]; scanf("%64s %64s %64s", label, goal->base_tree.hex, tree.hex) == 3;) {
        g_autoptr(GPtrArray) changes =
                                 diff_trees(store, &goal->base_tree, &tree, DIFF_PATCHES, NULL),
                             findings = findings_new();
        if (!changes)
            return 1;
        findings_from_diff(findings, store, goal, &tree, changes);
        EACH (const Finding, finding, findings) {
            g_autofree char *text = finding_text(finding);
            printf("%s %s\n", label, text);
        }
    }
    return 0;
}
