#include "store/keyring.h"

#include "base/file.h"
#include "store/envelope.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#define PUBLIC_PREFIX "ed25519:"
#define SECRET_PREFIX "kforge-secret-1:"
#define LINE_START "\nsignature "
#define CONTEXT "kforge signature 1\n"

enum { LARGEST_KEY_FILE = 4096 };

struct keyring {
    struct strings trusted; /* in lower case, with our own */
    const char *own;        /* our public key; NULL if we cannot sign */
    unsigned char secret[crypto_sign_SECRETKEYBYTES];
};

static char *to_hex(struct arena *arena, const char *prefix, const unsigned char *bytes,
                    size_t count)
{
    char *hex = arena_alloc(arena, 2 * count + 1, 1);
    return arena_printf(arena, "%s%s", prefix, sodium_bin2hex(hex, 2 * count + 1, bytes, count));
}

/* The digits must fill the rest of the line. */
static bool from_hex(const char *text, const char *prefix, unsigned char *bytes, size_t count)
{
    if (!text_starts(text, prefix))
        return false;
    const char *hex = text + strlen(prefix);
    return strcspn(hex, "\n") == 2 * count &&
           sodium_hex2bin(bytes, count, hex, 2 * count, NULL, NULL, NULL) == 0;
}

static bool start_library(struct error *err)
{
    return sodium_init() >= 0 || error_set(err, "cannot start libsodium");
}

bool keyring_is_public_key(const char *text)
{
    unsigned char key[crypto_sign_PUBLICKEYBYTES];
    return from_hex(text, PUBLIC_PREFIX, key, sizeof key);
}

/* Fills in the secret key, and returns the public one. */
static const char *expand_seed(struct arena *arena, const unsigned char *seed,
                               unsigned char *secret)
{
    unsigned char key[crypto_sign_PUBLICKEYBYTES];
    crypto_sign_seed_keypair(key, secret, seed);
    return to_hex(arena, PUBLIC_PREFIX, key, sizeof key);
}

/* No message quotes the file's text, nor a key that was given in place of its name. */
static bool read_secret(struct arena *arena, const char *path, struct keyring *keyring,
                        struct error *err)
{
    if (strstr(path, SECRET_PREFIX))
        return error_usage(err, "signing_key is a key; write it to a file, and name that");
    struct buffer bytes = {0};
    bool read = file_read(path, LARGEST_KEY_FILE, &bytes, err);
    const char *text =
        text_trim(arena, envelope_as_written(arena, buffer_text(&bytes), bytes.length));
    buffer_free(&bytes);
    if (!read)
        return error_usage(err, "signing_key: %s", err->message);

    unsigned char seed[crypto_sign_SEEDBYTES];
    if (!from_hex(text, SECRET_PREFIX, seed, sizeof seed))
        return error_usage(err,
                           "signing_key: %s holds no secret key; 'kforge cache keygen' writes "
                           "one",
                           path);
    keyring->own = expand_seed(arena, seed, keyring->secret);
    return true;
}

struct keyring *keyring_open(struct arena *arena, struct strings trusted, const char *secret_file,
                             struct error *err)
{
    struct keyring *keyring = arena_alloc(arena, 1, sizeof *keyring);
    if (!trusted.count && !secret_file)
        return keyring;
    if (!start_library(err) || (secret_file && !read_secret(arena, secret_file, keyring, err)))
        return NULL;

    for (size_t i = 0; i < trusted.count; i++) {
        unsigned char key[crypto_sign_PUBLICKEYBYTES];
        if (!from_hex(trusted.items[i], PUBLIC_PREFIX, key, sizeof key)) {
            (void)error_usage(err, "trusted_keys holds something that is no public key");
            return NULL;
        }
        strings_add(arena, &keyring->trusted, to_hex(arena, PUBLIC_PREFIX, key, sizeof key));
    }
    if (trusted.count && keyring->own)
        strings_add(arena, &keyring->trusted, keyring->own);
    return keyring;
}

static bool write_secret(const char *path, const char *text, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = fd >= 0 && file_write_all(fd, text, strlen(text)) && fsync(fd) == 0;
    if (!ok)
        (void)error_set(err, "cannot make %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && !ok)
        unlink(path);
    return ok;
}

const char *keyring_generate(struct arena *arena, const char *path, struct error *err)
{
    unsigned char seed[crypto_sign_SEEDBYTES], secret[crypto_sign_SECRETKEYBYTES];
    if (!start_library(err) || !file_make_folders(path_folder(arena, path), err))
        return NULL;
    randombytes_buf(seed, sizeof seed);
    const char *line = arena_printf(arena, "%s\n", to_hex(arena, SECRET_PREFIX, seed, sizeof seed));
    return write_secret(path, line, err) ? expand_seed(arena, seed, secret) : NULL;
}

static const char *head_end(const char *entry)
{
    return strstr(entry, "\n\n");
}

/* What follows the first `start` in the head from `from` on, or NULL. */
static const char *find_in_head(const char *from, const char *end, const char *start)
{
    const char *found = memmem(from, (size_t)(end - from), start, strlen(start));
    return found ? found + strlen(start) : NULL;
}

/* Only a key's first line counts, which bounds the work that a crafted entry can cause. */
static const char *find_signature(struct arena *arena, const char *entry, const char *key)
{
    return find_in_head(entry, head_end(entry), arena_printf(arena, LINE_START "%s ", key));
}

static const char *signed_text(struct arena *arena, const char *entry)
{
    return arena_printf(arena, CONTEXT "%s", head_end(entry) + 2);
}

const char *keyring_sign(const struct keyring *keyring, struct arena *arena, const char *entry)
{
    if (!keyring->own || find_signature(arena, entry, keyring->own))
        return entry;
    const char *text = signed_text(arena, entry), *end = head_end(entry);
    unsigned char signature[crypto_sign_BYTES];
    crypto_sign_detached(signature, NULL, (const unsigned char *)text, strlen(text),
                         keyring->secret);
    return arena_printf(arena, "%.*s" LINE_START "%s %s%s", (int)(end - entry), entry, keyring->own,
                        to_hex(arena, "", signature, sizeof signature), end);
}

static bool verify(const char *text, const char *key_text, const char *hex)
{
    unsigned char key[crypto_sign_PUBLICKEYBYTES], signature[crypto_sign_BYTES];
    return from_hex(key_text, PUBLIC_PREFIX, key, sizeof key) &&
           from_hex(hex, "", signature, sizeof signature) &&
           crypto_sign_verify_detached(signature, (const unsigned char *)text, strlen(text), key) ==
               0;
}

bool keyring_check(const struct keyring *keyring, const char *entry, struct error *err)
{
    if (!keyring->trusted.count)
        return true;
    struct arena *arena = arena_new();
    const char *fault = find_in_head(entry, head_end(entry), LINE_START)
                            ? "it is not signed by any of trusted_keys"
                            : "it is not signed, and trusted_keys is set";
    for (size_t i = 0; fault && i < keyring->trusted.count; i++) {
        const char *key = keyring->trusted.items[i], *hex = find_signature(arena, entry, key);
        if (hex)
            fault = verify(signed_text(arena, entry), key, hex) ? NULL
                                                                : "it does not match its signature";
    }
    arena_free(arena);
    return !fault || error_set(err, "%s", fault);
}

struct strings keyring_signers(struct arena *arena, const char *entry)
{
    struct strings keys = {0};
    const char *end = head_end(entry);
    for (const char *at = entry; (at = find_in_head(at, end, LINE_START));) {
        const char *key = arena_strndup(arena, at, strcspn(at, " \n"));
        if (keyring_is_public_key(key))
            strings_add(arena, &keys, key);
    }
    return keys;
}

char *keyring_sha256(struct arena *arena, const char *text)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const unsigned char *)text, strlen(text));
    return to_hex(arena, "", digest, sizeof digest);
}

char *keyring_sha256_base64(struct arena *arena, const char *text)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const unsigned char *)text, strlen(text));
    size_t size = sodium_base64_encoded_len(sizeof digest, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(arena_alloc(arena, size, 1), size, digest, sizeof digest,
                             sodium_base64_VARIANT_ORIGINAL);
}
