/* ECDSA on P-256 with SHA-256, as in FIPS 186-5, with the nonces of RFC 6979. */

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <string.h>

#include "p256.h"
#include "signatures.h"

/* The standards write numbers big-endian, and the folder little-endian. out must not be in. */
static void reverse(uint8_t out[32], const uint8_t in[32])
{
    for (size_t i = 0; i < 32; i++)
        out[i] = in[31 - i];
}

/* Whether 0 < k < the order. Its time shows nothing else of k. */
static int is_in_range(const uint8_t k[32])
{
    static const uint8_t zero[32];
    return p256_scalar_is_reduced(k) && CRYPTO_memcmp(k, zero, 32) != 0;
}

/* e = the message's hash, modulo the order. Returns 0 if libcrypto fails, as the next two do. */
static int hash_to_scalar(uint8_t e[32], const uint8_t *message, size_t length)
{
    uint8_t digest[32];
    if (!SHA256(message, length, digest))
        return 0;
    reverse(e, digest);
    p256_scalar_reduce(e, e, 32);
    return 1;
}

/* RFC 6979's generator. What it hashes is always a prefix of V, a tag, the secret key and e. */
typedef struct {
    uint8_t K[32], input[32 + 1 + 32 + 32];
} nonces;

static int next_v(nonces *g)
{
    return HMAC(EVP_sha256(), g->K, 32, g->input, 32, g->input, NULL) != NULL;
}

static int next_key(nonces *g, uint8_t tag, size_t length)
{
    g->input[32] = tag;
    return HMAC(EVP_sha256(), g->K, 32, g->input, length, g->K, NULL) && next_v(g);
}

/* r = the x of k*G, and s = (e + r*d)/k. Returns 0 for a k that will not do: one in 2^32, which is then thrown away. */
static int sign_with_nonce(uint8_t r[32], uint8_t s[32], const uint8_t k[32], const uint8_t d[32], const uint8_t e[32])
{
    uint8_t point[p256_POINT_BYTES], inverse[32];
    if (!is_in_range(k))
        return 0;
    p256_point_mul_base(point, k);
    p256_scalar_reduce(r, point + 1, 32);
    p256_scalar_inv(inverse, k);
    p256_scalar_mul(s, r, d);
    p256_scalar_add(s, s, e);
    p256_scalar_mul(s, s, inverse);
    OPENSSL_cleanse(inverse, sizeof inverse);
    return is_in_range(r) && is_in_range(s);
}

int ecdsa_public_key(uint8_t key[65], const uint8_t secret[32])
{
    uint8_t d[32], point[p256_POINT_BYTES];
    reverse(d, secret);
    const int ok = is_in_range(d) && p256_point_mul_base(point, d) == 0;
    OPENSSL_cleanse(d, sizeof d);
    return ok ? p256_point_to_sec1(key, point) : -1;
}

int ecdsa_sign(uint8_t signature[64], const uint8_t secret[32], const uint8_t *message, size_t length)
{
    uint8_t d[32], e[32], k[32], r[32], s[32];
    nonces g = {{0}, {0}};
    if (!hash_to_scalar(e, message, length))
        return -1;
    reverse(d, secret);
    memset(g.input, 1, 32);
    memcpy(g.input + 33, secret, 32);
    reverse(g.input + 65, e);
    int ok = is_in_range(d) && next_key(&g, 0, sizeof g.input) && next_key(&g, 1, sizeof g.input) && next_v(&g);
    for (; ok; ok = next_key(&g, 0, 33) && next_v(&g)) {
        reverse(k, g.input);
        if (sign_with_nonce(r, s, k, d, e)) {
            reverse(signature, r);
            reverse(signature + 32, s);
            break;
        }
    }
    OPENSSL_cleanse(d, sizeof d);
    OPENSSL_cleanse(k, sizeof k);
    OPENSSL_cleanse(&g, sizeof g);
    return ok ? 0 : -1;
}

int ecdsa_verify(const uint8_t signature[64], const uint8_t *key, size_t key_length, const uint8_t *message,
                 size_t length)
{
    uint8_t point[p256_POINT_BYTES], e[32], r[32], s[32], a[32], b[32], x[32];
    reverse(r, signature);
    reverse(s, signature + 32);
    if (!is_in_range(r) || !is_in_range(s) || !hash_to_scalar(e, message, length))
        return -1;
    /* The identity, whose first byte is 0, is a point but no key. */
    if (p256_point_from_sec1(point, key, key_length) != 0 || point[0] == 0)
        return -1;
    p256_scalar_inv_vartime(s, s);
    p256_scalar_mul(a, e, s);
    p256_scalar_mul(b, r, s);
    if (p256_point_mul2_base_vartime(point, a, b, point) != 0 || point[0] == 0)
        return -1;
    p256_scalar_reduce(x, point + 1, 32);
    return memcmp(x, r, 32) == 0 ? 0 : -1;
}
