/* libgit2 makes the notes' commits, and git moves their ref. */
#include "notes.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/git/notes.h"

#include <string.h>

#define MAX_ATTEMPTS 6

bool notes_available(Store *store, GError **error)
{
    if (!store->place->git_dir)
        return failure(error, "notes need a git repository, and '%s' is in none",
                       store->place->dir);
    if (!libgit2_start(error))
        return false;
    g_autoptr(git_repository) repository = repository_open(store->place);
    return repository || failure(error, "notes are not available here: libgit2 cannot open this "
                                        "repository (one that uses SHA-256, for instance)");
}

bool notes_open(Notes *notes, Store *store, const char *ref, GError **error)
{
    notes->store = store;
    if (!(notes->repository = repository_open(store->place)))
        return notes_available(store, error) && failure(error, "cannot open the repository");
    g_autofree char *tip = ask_git(store, LIST("rev-parse", "--quiet", "--verify", ref), error);
    notes->tip = object_id(tip);
    return tip;
}

void notes_clear(Notes *notes)
{
    git_signature_free(notes->author);
    git_signature_free(notes->committer);
    git_repository_free(notes->repository);
}

static bool lookup_tip(git_commit **commit, const Notes *notes, GError **error)
{
    git_oid oid = oid_from_id(&notes->tip);
    return !*notes->tip.hex ||
           libgit2_ok(git_commit_lookup(commit, notes->repository, &oid), "read " NOTES_REF, error);
}

bool notes_each(const Notes *notes, NoteVisitor visit, void *data, GError **error)
{
    const char *action = "read " NOTES_REF;
    g_autoptr(git_commit) tip = NULL;
    g_autoptr(git_note_iterator) iterator = NULL;
    if (!lookup_tip(&tip, notes, error) ||
        (tip && !libgit2_ok(git_note_commit_iterator_new(&iterator, tip), action, error)))
        return false;
    git_oid blob_id, commit;
    for (int status;
         iterator && (status = git_note_next(&blob_id, &commit, iterator)) != GIT_ITEROVER;) {
        g_autoptr(git_blob) blob = NULL;
        if (!libgit2_ok(status < 0 ? status : git_blob_lookup(&blob, notes->repository, &blob_id),
                        action, error))
            return false;
        g_autofree char *note =
            g_strndup(git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));
        if (!visit(&commit, note, data, error))
            return false;
    }
    return true;
}

/* Two exports may word one verdict differently, and some wordings say more. */
static int fullness(const Attestation *attestation)
{
    return attestation->signature ? 2 : *attestation->base.hex != 0;
}

/* False if an editor has changed its white space, since all else in a note keeps its bytes. */
static bool replace_paragraph(GString *note, const char *old, const char *paragraph)
{
    for (const char *at = note->str; (at = strstr(at, old)); at++) {
        char next = at[strlen(old)];
        if (next && next != '\n')
            continue;
        gssize position = at - note->str;
        g_string_insert(g_string_erase(note, position, (gssize)strlen(old)), position, paragraph);
        return true;
    }
    return false;
}

/* False if the note has it already. Every signed paragraph stays, as only `verify` can tell which
 * of them is sound. */
static bool add_paragraph(GString *note, const char *paragraph)
{
    g_autoptr(GPtrArray) present = note_paragraphs(note->str);
    if (strings_contain(present, paragraph))
        return false;
    g_autoptr(Attestation) offered = paragraph_parse(paragraph);
    for (guint i = 0; offered && i < present->len; i++) {
        g_autoptr(Attestation) held = paragraph_parse(present->pdata[i]);
        if (!held || !attestation_is_same(held, offered))
            continue;
        if (fullness(held) < fullness(offered)) {
            if (replace_paragraph(note, present->pdata[i], paragraph))
                return true;
            continue;
        }
        if (!offered->signature)
            return false;
    }
    if (note->len)
        g_string_append(note, g_str_has_suffix(note->str, "\n") ? "\n" : "\n\n");
    g_string_append(note, paragraph);
    return true;
}

/* git knows all the places that an identity can come from, and libgit2 only some. */
static bool identify(git_signature **identity, const Store *store, const char *variable,
                     GError **error)
{
    if (*identity)
        return true;
    g_autofree char *line = ask_git(store, LIST("var", variable), NULL);
    return (line && git_signature_from_buffer(identity, line) == 0) ||
           libgit2_ok(git_signature_now(identity, "goalctl", "goalctl@localhost"),
                      "name a note's author", error);
}

bool notes_set(Notes *notes, const git_oid *commit, const char *text, GError **error)
{
    g_autoptr(git_commit) tip = NULL;
    if (!lookup_tip(&tip, notes, error) ||
        !identify(&notes->author, notes->store, "GIT_AUTHOR_IDENT", error) ||
        !identify(&notes->committer, notes->store, "GIT_COMMITTER_IDENT", error))
        return false;
    git_oid made;
    int status = text ? git_note_commit_create(&made, NULL, notes->repository, tip, notes->author,
                                               notes->committer, commit, text, true)
                      : git_note_commit_remove(&made, notes->repository, tip, notes->author,
                                               notes->committer, commit);
    if (!libgit2_ok(status, "write a note", error))
        return false;
    notes->tip = id_from_oid(&made);
    return true;
}

bool notes_extend(Notes *notes, const git_oid *commit, const GPtrArray *paragraphs, int *added,
                  GError **error)
{
    g_autoptr(git_commit) tip = NULL;
    g_autoptr(git_note) note = NULL;
    if (!lookup_tip(&tip, notes, error))
        return false;
    int status = tip ? git_note_commit_read(&note, notes->repository, tip, commit) : GIT_ENOTFOUND;
    if (status != GIT_ENOTFOUND && !libgit2_ok(status, "read a note", error))
        return false;
    g_autoptr(GString) text = g_string_new(note ? git_note_message(note) : NULL);
    int before = *added;
    EACH (const char, paragraph, paragraphs)
        *added += add_paragraph(text, paragraph);
    return *added == before || notes_set(notes, commit, text->str, error);
}

bool notes_publish(const Notes *notes, const ObjectId *expected, GError **error)
{
    if (object_id_equal(&notes->tip, expected))
        return true;
    g_autoptr(GString) out = run_git(
        notes->store,
        &(GitCall){ .args = LIST("update-ref", NOTES_REF, notes->tip.hex, expected->hex) }, error);
    return out;
}

bool notes_retry(bool (*attempt)(void *data, GError **error), void *data, GError **error)
{
    for (int tries = 1;; tries++) {
        g_autoptr(GError) problem = NULL;
        if (attempt(data, &problem))
            return true;
        bool lost_race = pattern_matches("cannot lock ref|failed to update "
                                         "ref|\\[rejected\\]|incorrect old value|already exists",
                                         problem->message);
        if (!lost_race || tries == MAX_ATTEMPTS)
            return failure(error, "%s", problem->message);
        g_usleep((gulong)g_random_int_range(10, 100 * tries) * 1000);
    }
}

typedef struct {
    Store *store;
    git_oid commit;
    GPtrArray *paragraphs;
    int added;
} Attachment;

static bool try_to_attach(void *data, GError **error)
{
    Attachment *attachment = data;
    g_auto(Notes) notes = { 0 };
    attachment->added = 0;
    if (!notes_open(&notes, attachment->store, NOTES_REF, error))
        return false;
    const ObjectId before = notes.tip;
    return notes_extend(&notes, &attachment->commit, attachment->paragraphs, &attachment->added,
                        error) &&
           notes_publish(&notes, &before, error);
}

bool notes_attach(Store *store, const ObjectId *commit, const GPtrArray *attestations, int *added,
                  GError **error)
{
    g_autoptr(GPtrArray) paragraphs = strings_new();
    EACH (const Attestation, attestation, attestations)
        g_ptr_array_add(paragraphs, attestation_format(attestation));
    Attachment attachment = { store, oid_from_id(commit), paragraphs, 0 };
    bool ok = notes_retry(try_to_attach, &attachment, error);
    *added = attachment.added;
    return ok;
}
