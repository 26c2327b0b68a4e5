/* Serves the system's library, and the crate's copy, whose names have another prefix. */
#include <secp256k1.h>
#include <secp256k1_ecdh.h>
#include <stdlib.h>
#include <string.h>

#define PASTE(prefix, name) prefix##name
#define JOIN(prefix, name) PASTE(prefix, name)
#define S(name) JOIN(PREFIX, name)

typedef struct {
    S(pubkey) point;
    unsigned char scalar[32];
} Operands;

static int unhashed(unsigned char *out, const unsigned char *x, const unsigned char *y, void *data) {
    (void)data;
    memcpy(out, x, 32);
    memcpy(out + 32, y, 32);
    return 1;
}

/* Parsing happens here, and is not timed. */
void *peer_prepare(const unsigned char *scalar, const unsigned char *sec1) {
    Operands *operands = malloc(sizeof *operands);
    memcpy(operands->scalar, scalar, 32);
    if (!S(ec_pubkey_parse)(S(context_static), &operands->point, sec1, 65)) abort();
    return operands;
}

int peer_mul(unsigned char *out, const Operands *operands) {
    return S(ecdh)(S(context_static), out, &operands->point, operands->scalar, unhashed, NULL);
}
