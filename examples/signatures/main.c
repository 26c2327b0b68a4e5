/* Signs a message in both ways with new keys, and verifies it, and then a changed one. */

#include <openssl/rand.h>
#include <stdio.h>

#include "signatures.h"

static const char *verdict(int status)
{
    return status == 0 ? "accepted" : "refused";
}

int main(void)
{
    const uint8_t message[] = "pay 10", changed[] = "pay 99";
    uint8_t secret[32], key[65], signature[64];

    /* One draw in 2^32 is no secret key of ECDSA, and ecdsa_public_key then fails. */
    if (RAND_priv_bytes(secret, sizeof secret) != 1 || ecdsa_public_key(key, secret) != 0)
        return 1;
    if (ecdsa_sign(signature, secret, message, sizeof message) != 0)
        return 1;
    printf("ECDSA: %s, ", verdict(ecdsa_verify(signature, key, 65, message, sizeof message)));
    printf("and %s once changed\n", verdict(ecdsa_verify(signature, key, 65, changed, sizeof changed)));

    if (RAND_priv_bytes(secret, sizeof secret) != 1 || eddsa_public_key(key, secret) != 0)
        return 1;
    if (eddsa_sign(signature, secret, message, sizeof message) != 0)
        return 1;
    printf("Ed25519: %s, ", verdict(eddsa_verify(signature, key, message, sizeof message)));
    printf("and %s once changed\n", verdict(eddsa_verify(signature, key, changed, sizeof changed)));
    return 0;
}
