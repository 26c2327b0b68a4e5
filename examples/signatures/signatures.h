/* ECDSA on P-256 with SHA-256, and Ed25519. Each function returns 0, or -1 if it fails or a signature is not valid. */

#ifndef SIGNATURES_H
#define SIGNATURES_H

#include <stddef.h>
#include <stdint.h>

/* A secret key is big-endian, from 1 to the order less 1. A public key is as in SEC 1, and `ecdsa_verify` also takes a
 * compressed one. A signature is r and then s, each big-endian, as in IEEE P1363. */
int ecdsa_public_key(uint8_t key[65], const uint8_t secret[32]);
int ecdsa_sign(uint8_t signature[64], const uint8_t secret[32], const uint8_t *message, size_t length);
int ecdsa_verify(const uint8_t signature[64], const uint8_t *key, size_t key_length, const uint8_t *message,
                 size_t length);

/* Keys and signatures are as in RFC 8032. Any 32 bytes are a secret key. */
int eddsa_public_key(uint8_t key[32], const uint8_t secret[32]);
int eddsa_sign(uint8_t signature[64], const uint8_t secret[32], const uint8_t *message, size_t length);
int eddsa_verify(const uint8_t signature[64], const uint8_t key[32], const uint8_t *message, size_t length);

#endif
