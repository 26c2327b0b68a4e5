#include <sodium.h>
#include <stdlib.h>

/* Until this is called, libsodium does not use its vector code. */
__attribute__((constructor)) static void start(void) {
    if (sodium_init() < 0) abort();
}

const char *peer_version(void) { return sodium_version_string(); }

int peer_x25519(unsigned char *out, const unsigned char *scalar, const unsigned char *u) {
    return crypto_scalarmult_curve25519(out, scalar, u);
}
