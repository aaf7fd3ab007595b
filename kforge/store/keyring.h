/* keyring.h: Ed25519 signatures on entries; the adapter for libsodium.
 *
 * A signature is a line "signature KEY HEX" in an entry's head. It signs the line
 * "kforge signature 1" and then the entry's body, which holds its key, its architecture and all of
 * its content. Entries are passed here as envelope_as_written gives them, after being decoded. */
#ifndef KFORGE_KEYRING_H
#define KFORGE_KEYRING_H

#include "base/error.h"
#include "base/text.h"

/* `trusted` are public keys, and `secret_file` may be NULL. A failure has STATUS_USAGE. */
struct keyring *keyring_open(struct arena *arena, struct strings trusted, const char *secret_file,
                             struct error *err);

/* Whether the text is "ed25519:" and 64 hex digits. */
bool keyring_is_public_key(const char *text);

/* Writes a new secret key to a file that must not exist. Returns its public key, or NULL. */
const char *keyring_generate(struct arena *arena, const char *path, struct error *err);

/* The entry with our signature added; as it is, if we have no secret key or have signed it. */
const char *keyring_sign(const struct keyring *keyring, struct arena *arena, const char *entry);

/* Passes if no keys are trusted, or if one of them or our own has signed the entry. */
bool keyring_check(const struct keyring *keyring, const char *entry, struct error *err);

/* The keys that the entry claims to be signed by. Nothing is verified. */
struct strings keyring_signers(struct arena *arena, const char *entry);

/* In hex. S3 wants it of each request's body. */
char *keyring_sha256(struct arena *arena, const char *text);

/* As a web page's security policy names a text. */
char *keyring_sha256_base64(struct arena *arena, const char *text);

#endif
