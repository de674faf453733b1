/* A verdict as a git note carries it, and what the notes say of a commit. */
#pragma once

#include "goalctl/model/change.h"
#include "goalctl/model/verdict.h"

typedef enum {
    SIGNATURE_UNCHECKED,
    SIGNATURE_ABSENT,
    SIGNATURE_BROKEN,  /* it is not that of this paragraph */
    SIGNATURE_FOREIGN, /* sound, but its key is not allowed */
    SIGNATURE_TRUSTED,
} SignatureState;

typedef struct {
    char *id, *text;
    int grade; /* a Grade; or UNKNOWN, if it has none for the verdict's tree */
} NotedCriterion;

typedef struct {
    bool is_damaged;
    Outcome outcome;
    Millis time;
    ObjectId tree, base; /* the first release recorded no base */
    ObjectId change;     /* a digest of the lines changed, which a rebase keeps; or none */
    char *folder;        /* where the checks ran, such as "pkg/a"; NULL for the root */
    char *outside;       /* names what changed outside it, which nothing vouches for; or NULL */
    char *id, *objective, *judge, *prompt_sha256;
    GPtrArray *requirements, *checks, *findings, *remarks; /* lines of text */
    GPtrArray *conditions; /* as condition_line gives them; none before release 0.3.0 */
    GPtrArray *criteria;   /* NotedCriterions: all that the claim was held to */
    GPtrArray *fixed;      /* tests that fail without the change and pass with it */
    GPtrArray *opinions;   /* "outcome | judge" for each, if there were several */
    GPtrArray *amendments; /* lines of text */
    int messages;          /* the user's later ones, whose text stays private */
    GPtrArray *after;      /* the names of differing verdicts that are known to be earlier */
    char *signature;       /* in base64, or NULL */
    ObjectId messages_of;  /* the last commit whose message is in the objective; never written */

    /* Only in one that was read from a note: */
    ObjectId commit; /* whose note it is in */
    char *body;      /* the paragraph less its signature */
    SignatureState signature_state;
    char *signer; /* if that is trusted */
} Attestation;

Attestation *attestation_new(void);
Attestation *attestation_ref(Attestation *attestation);
void attestation_unref(Attestation *attestation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attestation, attestation_unref)
GPtrArray *attestations_new(void);
void attestation_add_criterion(Attestation *attestation, const char *id, int grade,
                               const char *text);
/* Its grade's name, or "unknown". */
const char *noted_grade_name(const NotedCriterion *criterion);

/* "g1:3 2026-01-31T09:00:00.000Z": the time tells one clone's g1:3 from another's. */
char *verdict_name(const char *id, Millis time);
/* Both are sound, and tell of one verdict, though perhaps in other words. */
bool attestation_is_same(const Attestation *a, const Attestation *b);
/* It is `achieved`, each condition is met, and each criterion is proven or dropped. */
bool attestation_approves(const Attestation *attestation);
/* The tree that was judged is the one that the goal began with. */
bool attestation_is_empty(const Attestation *attestation);
/* It says that it was given after `earlier`. */
bool attestation_follows(const Attestation *attestation, const Attestation *earlier);
/* It is dated well after `now`, so its time proves nothing. */
bool attestation_is_misdated(const Attestation *attestation, Millis now);
/* Whether `objection` came after `approval`, or may have. What they say of each other counts for
 * more than their clocks. */
bool attestation_overrules(const Attestation *objection, const Attestation *approval, Millis now);

/* A commit that no verdict covers. */
typedef struct {
    ObjectId commit;
    char *subject;
    char *why; /* its tree's verdict does not serve; NULL if it has none */
} Gap;

typedef struct {
    ObjectId commit, tree;
    ObjectId base; /* the merge base of a range; none for one commit */
    bool is_verified;
    Attestation *attestation; /* the deciding one, else one on the commit for another tree */
    GPtrArray *chain;         /* of a range that is verified: Attestations, from the base on */
    GPtrArray *gaps;          /* of one that is not: Gaps, oldest first */
    char *problem, *cure;     /* NULL if verified; some problems have no cure */
    char *uncommitted;        /* paths in the work tree that all this is not about, or NULL */
} Verification;

void verification_init(Verification *verification);
void verification_clear(Verification *verification);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verification, verification_clear)
void verification_add_gap(Verification *verification, const ObjectId *commit, const char *subject,
                          const char *why);
