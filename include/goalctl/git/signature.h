/* Signing and checking text with OpenSSH's `ssh-keygen -Y`, as git does for commits. goalctl never
 * opens a private key. */
#pragma once

#include "goalctl/model/attestation.h"

typedef struct SigningKey SigningKey;

/* Fails unless the key signs a sample, so call it before any long work. `path` is a private key, or
 * a public one that ssh-agent holds; it may be relative to `dir`. */
SigningKey *signing_key_open(const char *dir, const char *path, GError **error);
void signing_key_free(SigningKey *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SigningKey, signing_key_free)
/* Takes out of this process's environment all that leads to a key, so that no later child has it:
 * ssh-agent's socket, and any variable with a private key's text or this one's path. The sandbox
 * hides the key's file and that socket. The key still signs. */
void signing_key_conceal(SigningKey *key);
/* The private key's file lies in `folder`, a resolved path, or below it. */
bool signing_key_is_within(const SigningKey *key, const char *folder);
/* The signature, as one line of base64. */
char *signing_key_sign(const SigningKey *key, const char *text, GError **error);
/* The attestation, read from a note, bears this key's sound signature. */
bool signing_key_signed(const SigningKey *key, const Attestation *attestation);

typedef struct Signers Signers;

/* Reads an allowed-signers file, whose `path` may be relative to `dir`. */
Signers *signers_open(const char *dir, const char *path, GError **error);
void signers_free(Signers *signers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signers, signers_free)
/* Sets the attestation's signature_state and signer. Fails only if ssh-keygen gave no answer. */
bool signers_check(const Signers *signers, Attestation *attestation, GError **error);
