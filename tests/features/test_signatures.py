"""examples/signatures, against Wycheproof, OpenSSL, libsodium, RFC 6979's nonces and Valgrind."""

import ctypes
import ctypes.util
import hashlib
import hmac
import json
import re
import subprocess
from functools import cache
from random import Random

import pytest

from mumford.compiler.groups.definition import load_curve
from tests.commands.test_docs import follow, page
from tests.features.harness import HOST, QUICKLY, STRICT, Built, scratch
from tests.needs import ROOT, missing, shared, tool
from tests.package.sample import run

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples/signatures"
SOURCES = (EXAMPLES / "ecdsa.c", EXAMPLES / "eddsa.c")
SCALARS = ("scalar_reduce", "scalar_add", "scalar_mul", "scalar_is_reduced")
POINTS = ("point_mul_base", "point_mul2_base_vartime")
NEEDED = {
    "p256": (*SCALARS, *POINTS, "scalar_inv", "scalar_inv_vartime", "point_to_sec1", "point_from_sec1"),
    "ed25519": (*SCALARS, *POINTS, "point_neg", "point_to_rfc8032", "point_from_rfc8032"),
}
# What DER puts before an uncompressed point of P-256, to make it a public key.
KEY_PREFIX = bytes.fromhex("3059301306072a8648ce3d020106082a8648ce3d030107034200")

# The linker sends the examples' calls through these. They mark as public only what a signature or a refusal shows.
UNDER_VALGRIND = """
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>
#include "signatures.h"

#define REVEAL(name, parameters, arguments, pointer, size) \\
    int __real_##name parameters; \\
    int __wrap_##name parameters { \\
        int result = __real_##name arguments; \\
        VALGRIND_MAKE_MEM_DEFINED(pointer, size); \\
        return result; \\
    }
REVEAL(p256_point_mul_base, (void *out, void *k), (out, k), out, 65)
REVEAL(ed25519_point_mul_base, (void *out, void *k), (out, k), out, 65)
REVEAL(p256_scalar_is_reduced, (void *k), (k), &result, sizeof result)
REVEAL(CRYPTO_memcmp, (void *a, void *b, size_t n), (a, b, n), &result, sizeof result)

int main(void) {
    uint8_t secret[32], key[65], first[64], second[64], message[3] = {1, 2, 3};
    memset(secret, 7, sizeof secret);
    VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
    if (ecdsa_public_key(key, secret) || ecdsa_sign(first, secret, message, 3))
        return 2;
    if (eddsa_public_key(key, secret) || eddsa_sign(second, secret, message, 3))
        return 2;
    /* Each s must still depend on the secret, or nothing was tested. */
    uint8_t undefined[2];
    VALGRIND_GET_VBITS(first + 40, undefined, 1);
    VALGRIND_GET_VBITS(second + 40, undefined + 1, 1);
    return undefined[0] && undefined[1] ? 0 : 3;
}
"""


def needs_libcrypto():
    probe = subprocess.run([tool("cc"), "-E", "-"], input=b"#include <openssl/evp.h>", capture_output=True, check=False)
    if probe.returncode:
        missing("needs the headers of libcrypto")


@cache
def objects():
    """The examples and their two folders, compiled."""
    needs_libcrypto()
    directory, folders = scratch(), [Built(name, only=only, **QUICKLY).directory for name, only in NEEDED.items()]
    sources = [path for folder in folders for path in folder.glob("*.[cS]")]
    run("cc", "-c", "-O2", "-fPIC", *STRICT, *(f"-I{folder}" for folder in folders), *SOURCES, *sources, cwd=directory)
    return sorted(directory.glob("*.o"))


@cache
def library():
    path = scratch() / "signatures.so"
    run("cc", "-shared", *objects(), "-lcrypto", "-o", path)
    return ctypes.CDLL(str(path))


def sized(data):
    return data, ctypes.c_size_t(len(data))


def output(function, size, *arguments):
    out = ctypes.create_string_buffer(size)
    assert getattr(library(), function)(out, *arguments) == 0
    return out.raw


def secrets_and_messages():
    rng = Random(0)
    return [(rng.randbytes(32), rng.randbytes(length)) for length in (0, 1, 32, 55, 64, 111, 128, 1000)]


@pytest.mark.parametrize(("name", "count"), [("ecdsa_secp256r1_sha256_p1363", 262), ("ed25519", 151)])
def test_wycheproof(name, count):
    """A signature of another length than 64 bytes does not fit the C type, and every such one is invalid."""
    groups = json.loads(shared(f"wycheproof/{name}_test.json").read_text())["testGroups"]
    tests = [(group["publicKey"], test) for group in groups for test in group["tests"]]
    assert len(tests) == count
    for key, test in tests:
        signature, message = bytes.fromhex(test["sig"]), sized(bytes.fromhex(test["msg"]))
        if len(signature) != 64:
            status = -1
        elif name == "ed25519":
            status = library().eddsa_verify(signature, bytes.fromhex(key["pk"]), *message)
        else:
            status = library().ecdsa_verify(signature, *sized(bytes.fromhex(key["uncompressed"])), *message)
        assert status == {"valid": 0, "invalid": -1}[test["result"]], test


def test_ed25519_signs_as_libsodium_does():
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium") or missing("needs libsodium"))
    key, expanded, signature = (ctypes.create_string_buffer(size) for size in (32, 64, 64))
    for secret, message in secrets_and_messages():
        assert sodium.crypto_sign_seed_keypair(key, expanded, secret) == 0
        assert sodium.crypto_sign_detached(signature, None, message, ctypes.c_ulonglong(len(message)), expanded) == 0
        assert output("eddsa_public_key", 32, secret) == key.raw
        assert output("eddsa_sign", 64, secret, *sized(message)) == signature.raw
        assert library().eddsa_verify(signature, key, *sized(message)) == 0


def der(signature):
    numbers = [int.from_bytes(half) for half in (signature[:32], signature[32:])]
    integers = [number.to_bytes(number.bit_length() // 8 + 1) for number in numbers]
    body = b"".join(bytes([2, len(integer)]) + integer for integer in integers)
    return bytes([0x30, len(body)]) + body


def test_openssl_accepts_ecdsa(tmp_path):
    for secret, message in secrets_and_messages():
        (tmp_path / "key").write_bytes(KEY_PREFIX + output("ecdsa_public_key", 65, secret))
        (tmp_path / "signature").write_bytes(der(output("ecdsa_sign", 64, secret, *sized(message))))
        (tmp_path / "message").write_bytes(message)
        options = ("-sha256", "-keyform", "DER", "-verify", "key", "-signature", "signature")
        assert run("openssl", "dgst", *options, "message", cwd=tmp_path) == "Verified OK\n"


def rfc_6979(secret, e, order):
    """The nonce, and how many candidates were thrown away before it."""
    key, value, rejected = bytes(32), b"\1" * 32, 0
    for tag in (b"\0", b"\1"):
        key = hmac.digest(key, value + tag + secret + e.to_bytes(32), "sha256")
        value = hmac.digest(key, value, "sha256")
    while not 0 < int.from_bytes(value := hmac.digest(key, value, "sha256")) < order:
        key = hmac.digest(key, value + b"\0", "sha256")
        value, rejected = hmac.digest(key, value, "sha256"), rejected + 1
    return int.from_bytes(value), rejected


def test_ecdsa_has_the_nonces_of_rfc_6979():
    """The key is that of its appendix A.2.5. The last message, from Go's tests, has a first candidate too large."""
    order = load_curve("p256").order
    secret = bytes.fromhex("c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721")
    assert output("ecdsa_sign", 64, secret, *sized(b"sample")).hex().startswith("efd48b2aacb6a8fd1140dd9cd45e81d6")
    for message, rejected in ((b"sample", 0), (b"test", 0), (b"wv[vnX", 1)):
        signature, e = output("ecdsa_sign", 64, secret, *sized(message)), hashlib.sha256(message).digest()
        r, s, d, e = (int.from_bytes(each) % order for each in (signature[:32], signature[32:], secret, e))
        assert ((e + r * d) * pow(s, -1, order) % order, rejected) == rfc_6979(secret, e, order)


def test_ecdsa_refuses_what_is_no_key():
    curve, out = load_curve("p256"), ctypes.create_string_buffer(65)
    for secret in (0, curve.order, 2**256 - 1):
        assert library().ecdsa_public_key(out, secret.to_bytes(32)) == -1
        assert library().ecdsa_sign(out, secret.to_bytes(32), *sized(b"")) == -1
    # Under the identity, anyone could sign with s = 1 and the x of e*G.
    x, _ = curve.group.coordinates(curve.group.mul(int.from_bytes(hashlib.sha256().digest()), curve.generator))
    assert library().ecdsa_verify(x.to_bytes(32) + (1).to_bytes(32), *sized(b"\0"), *sized(b"")) == -1


def test_signing_is_constant_time(tmp_path):
    (tmp_path / "main.c").write_text(UNDER_VALGRIND)
    wrapped = [f"-Wl,--wrap={name}" for name in re.findall(r"^REVEAL\((\w+)", UNDER_VALGRIND, re.MULTILINE)]
    valgrind = tool("valgrind")
    run("cc", f"-I{EXAMPLES}", "main.c", *objects(), *wrapped, "-lcrypto", cwd=tmp_path)
    run(valgrind, "--quiet", "--error-exitcode=1", tmp_path / "a.out")


def test_the_page(tmp_path):
    """With only what is needed, since two whole folders take half a minute to build and compile."""
    needs_libcrypto()
    text, quickly = page("signatures.md"), f"--target {HOST} --reduce eager --schedule plain"
    for name, only in NEEDED.items():
        text = text.replace(f"build {name}", f"build {name} {quickly} --only {','.join(only)}")
    follow(text, tmp_path)
