/* Ed25519, as in section 5.1 of RFC 8032. */

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "ed25519.h"
#include "signatures.h"

/* out = the hash of a prefix and the message, modulo the order. Returns 0 if it fails, as the next two do. */
static int hash_to_scalar(uint8_t out[32], const uint8_t *prefix, size_t prefix_length, const uint8_t *message,
                          size_t length)
{
    uint8_t digest[64];
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    const int ok = hash && EVP_DigestInit_ex(hash, EVP_sha512(), NULL) &&
                   EVP_DigestUpdate(hash, prefix, prefix_length) && EVP_DigestUpdate(hash, message, length) &&
                   EVP_DigestFinal_ex(hash, digest, NULL);
    if (ok)
        ed25519_scalar_reduce(out, digest, sizeof digest);
    EVP_MD_CTX_free(hash);
    OPENSSL_cleanse(digest, sizeof digest);
    return ok;
}

/* The first half is the secret scalar, and the second is the prefix from which nonces are made. */
static int expand(uint8_t expanded[64], const uint8_t secret[32])
{
    if (!SHA512(secret, 32, expanded))
        return 0;
    expanded[0] &= 0xf8;
    expanded[31] = (expanded[31] & 0x7f) | 0x40;
    return 1;
}

/* out = k*G, encoded. */
static int commit(uint8_t out[32], const uint8_t k[32])
{
    uint8_t point[ed25519_POINT_BYTES];
    return ed25519_point_mul_base(point, k) == 0 && ed25519_point_to_rfc8032(out, point) == 0;
}

int eddsa_public_key(uint8_t key[32], const uint8_t secret[32])
{
    uint8_t expanded[64];
    const int ok = expand(expanded, secret) && commit(key, expanded);
    OPENSSL_cleanse(expanded, sizeof expanded);
    return ok ? 0 : -1;
}

/* It derives the public key itself. Two signatures of one message under different ones would give away the secret. */
int eddsa_sign(uint8_t signature[64], const uint8_t secret[32], const uint8_t *message, size_t length)
{
    uint8_t expanded[64], nonce[32], challenge[32], s[32], R_and_key[64];
    const int ok = expand(expanded, secret) && hash_to_scalar(nonce, expanded + 32, 32, message, length) &&
                   commit(R_and_key, nonce) && commit(R_and_key + 32, expanded) &&
                   hash_to_scalar(challenge, R_and_key, 64, message, length);
    if (ok) {
        ed25519_scalar_mul(s, challenge, expanded);
        ed25519_scalar_add(s, s, nonce);
        memcpy(signature, R_and_key, 32);
        memcpy(signature + 32, s, 32);
    }
    OPENSSL_cleanse(expanded, sizeof expanded);
    OPENSSL_cleanse(nonce, sizeof nonce);
    return ok ? 0 : -1;
}

/* Checks that s*G - challenge*key is R. Comparing the encodings also refuses an R that is not canonical. */
int eddsa_verify(const uint8_t signature[64], const uint8_t key[32], const uint8_t *message, size_t length)
{
    const uint8_t *s = signature + 32;
    uint8_t point[ed25519_POINT_BYTES], challenge[32], R_and_key[64], R[32];
    if (!ed25519_scalar_is_reduced(s) || ed25519_point_from_rfc8032(point, key) != 0)
        return -1;
    memcpy(R_and_key, signature, 32);
    memcpy(R_and_key + 32, key, 32);
    if (!hash_to_scalar(challenge, R_and_key, 64, message, length))
        return -1;
    /* The point is negated, since the scalar's negative modulo the order would be wrong outside the subgroup. */
    if (ed25519_point_neg(point, point) != 0 || ed25519_point_mul2_base_vartime(point, s, challenge, point) != 0)
        return -1;
    return ed25519_point_to_rfc8032(R, point) == 0 && memcmp(R, signature, 32) == 0 ? 0 : -1;
}
