#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>
#include <stdint.h>
#include <stdlib.h>

/* Internal functions, which the static library exposes. */
int ossl_x25519(uint8_t *out, const uint8_t *scalar, const uint8_t *u);
void ecp_nistz256_point_double(void *r, const void *p);
void ecp_nistz256_point_add_affine(void *r, const void *p, const void *q);

static EC_GROUP *group;
static BN_CTX *context;
static EC_POINT *product;
static BIGNUM *x, *y;

/* Until it is initialised, OpenSSL ignores ADX. */
__attribute__((constructor)) static void start(void) {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    group = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    context = BN_CTX_new();
    product = EC_POINT_new(group);
    x = BN_new();
    y = BN_new();
}

const char *peer_version(void) { return OpenSSL_version(OPENSSL_VERSION_STRING); }

int peer_x25519(uint8_t *out, const uint8_t *scalar, const uint8_t *u) { return ossl_x25519(out, scalar, u); }
void peer_p256_double(void *r, const void *p) { ecp_nistz256_point_double(r, p); }
void peer_p256_add(void *r, const void *p, const void *q) { ecp_nistz256_point_add_affine(r, p, q); }

/* Parsing and allocation happen here, and are not timed. */
void *peer_prepare(const uint8_t *scalar, const uint8_t *sec1) {
    void **operands = malloc(2 * sizeof *operands);
    operands[0] = BN_bin2bn(scalar, 32, NULL);
    operands[1] = EC_POINT_new(group);
    EC_POINT_oct2point(group, operands[1], sec1, 65, context);
    return operands;
}

void *peer_prepare_scalar(const uint8_t *scalar) { return BN_bin2bn(scalar, 32, NULL); }

/* a*G + b*point. OpenSSL leaves out the first product if `a` is NULL. */
void peer_mul2_base(uint8_t *out, const BIGNUM *a, void *const *operands) {
    EC_POINT_mul(group, product, a, operands[1], operands[0], context);
    EC_POINT_get_affine_coordinates(group, product, x, y, context);
    BN_bn2binpad(x, out, 32);
    BN_bn2binpad(y, out + 32, 32);
}

void peer_mul(uint8_t *out, void *const *operands) { peer_mul2_base(out, NULL, operands); }
