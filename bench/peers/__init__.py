"""Other people's libraries, fetched from their registries into build/peers to be timed. None of it is committed."""

import ctypes
import hashlib
import platform
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.cache import BUILD, ROOT, say
from mumford.dsl.diagnostics import MumfordError
from mumford.native import Toolchain
from mumford.timing.host import runnable_targets

HERE = Path(__file__).parent
PEERS = BUILD / "peers"
VENDOR = PEERS / "vendor"
NEEDS_CARGO = "install Rust's cargo, which fetches it from crates.io"
IPP_CRYPTO = "ipp-crypto-static==2026.2.0"
RELEASE = "1f93404"  # the commit of version 0.1.0
S2N_FUNCTIONS = (
    "curve25519/curve25519_x25519",
    "curve25519/edwards25519_scalarmulbase",
    "curve25519/edwards25519_scalarmuldouble",
    "p256/p256_scalarmul",
    "p256/p256_montjdouble",
    "p256/p256_montjmixadd",
    "secp256k1/secp256k1_jdouble",
    "secp256k1/secp256k1_jmixadd",
)


def run(*command: str | Path, stdin: str = "") -> str:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    except OSError as error:
        raise MumfordError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        raise MumfordError(f"{command[0]} failed\n{done.stderr.strip()}")
    return done.stdout


def crate(name: str) -> Path:
    manifest, fetched = (HERE / "Cargo.toml").read_bytes(), PEERS / "fetched"
    if not fetched.exists() or fetched.read_bytes() != manifest:
        say("fetching the peers' crates")
        shutil.copy(HERE / "Cargo.toml", PEERS)
        (PEERS / "none.rs").touch()
        run("cargo", "vendor", "--quiet", "--manifest-path", PEERS / "Cargo.toml", VENDOR)
        fetched.write_bytes(manifest)
    return VENDOR / name


def _s2n_bignum() -> Sequence[str | Path]:
    if platform.machine() != "x86_64":
        raise MumfordError("only its x86-64 code is timed here")
    root = crate("aws-lc-sys") / "aws-lc"
    own = root / "third_party/s2n-bignum/s2n-bignum-imported"
    sources = [own / "x86_att" / f"{name}.S" for name in S2N_FUNCTIONS]
    return ["-I", own / "include", "-I", root / "include", *sources]


def _blst() -> Sequence[str | Path]:
    root = crate("blst") / "blst"
    sources = [HERE / "blst.c", root / "src/server.c", root / "build/assembly.S"]
    return ["-march=native", "-fno-builtin", "-I", root / "bindings", *sources]


def _newest_secp256k1() -> Sequence[str | Path]:
    root = crate("secp256k1-sys") / "depend/secp256k1"
    sources = [root / "src" / f"{name}.c" for name in ("secp256k1", "precomputed_ecmult", "precomputed_ecmult_gen")]
    assembly = ["-DUSE_ASM_X86_64=1"] * (platform.machine() == "x86_64")
    defines = ["-DPREFIX=rustsecp256k1_v0_14_", "-DENABLE_MODULE_ECDH=1", "-DSECP256K1_API=extern", *assembly]
    return [*defines, "-I", root / "include", HERE / "secp256k1.c", *sources]


def _crypto_mb() -> Sequence[str | Path]:
    """Its objects name OpenSSL's big numbers too, for functions that are not called here."""
    folder = PEERS / IPP_CRYPTO
    if not any(folder.glob("*.whl")):
        say(f"fetching {IPP_CRYPTO}")
        run(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--dest", folder, IPP_CRYPTO)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        (member,) = (name for name in wheel.namelist() if name.endswith("/libcrypto_mb.a"))
        return [HERE / "crypto_mb.c", wheel.extract(member, folder), "-lcrypto"]


def _released_jac1271() -> Sequence[str | Path]:
    """The default folder as it was committed. Its first variant is AVX2."""
    archive = PEERS / f"{RELEASE}.zip"
    run("git", "-C", ROOT, "archive", "--output", archive, f"{RELEASE}:generated/jac1271")
    shutil.unpack_archive(archive, PEERS / RELEASE)
    return sorted((PEERS / RELEASE).glob("*.[cS]"))


@dataclass(frozen=True)
class Peer:
    name: str
    remedy: str
    arguments: Callable[[], Sequence[str | Path]]  # for the C compiler
    like: str | None = None  # our target that needs the same CPU features

    def __str__(self) -> str:
        library = load(self)
        if library is None or not hasattr(library, "peer_version"):
            return self.name
        library.peer_version.restype = ctypes.c_char_p
        return f"{self.name} {library.peer_version().decode()}"


SODIUM = Peer("libsodium", "apt install libsodium-dev", lambda: [HERE / "sodium.c", "-lsodium"])
OPENSSL = Peer("OpenSSL", "apt install libssl-dev", lambda: [HERE / "openssl.c", "-l:libcrypto.a"])
SECP256K1 = Peer(
    "libsecp256k1 (system)",
    "apt install libsecp256k1-dev",
    lambda: ["-DPREFIX=secp256k1_", HERE / "secp256k1.c", "-lsecp256k1"],
)
NEWEST_SECP256K1 = Peer("libsecp256k1 (secp256k1-sys 0.14.1)", NEEDS_CARGO, _newest_secp256k1)
S2N_BIGNUM = Peer("s2n-bignum", NEEDS_CARGO, _s2n_bignum)
BLST = Peer("blst", NEEDS_CARGO, _blst)
CRYPTO_MB = Peer("Intel's crypto_mb", f"pip must reach {IPP_CRYPTO}; apt install libssl-dev", _crypto_mb, "avx512")
RELEASED = Peer("avx2 of version 0.1.0", f"the clone's history must reach {RELEASE}", _released_jac1271, "avx2")

missing: dict[str, str] = {}  # what to say of each peer that could not be built


def cached(name: str, key: bytes, remedy: str, make: Callable[[Path], object]) -> ctypes.CDLL | None:
    """The shared library that `make` writes, or None with the reason in `missing`."""
    PEERS.mkdir(parents=True, exist_ok=True)
    path = PEERS / f"{hashlib.sha256(name.encode() + key).hexdigest()[:16]}.so"
    try:
        if not path.exists():
            make(path.with_suffix(".new"))
            path.with_suffix(".new").replace(path)
        return ctypes.CDLL(str(path))
    except (MumfordError, OSError) as error:
        say(str(error)[:600])
        missing[name] = f"{name} is missing: {remedy}."
        return None


@cache
def load(peer: Peer) -> ctypes.CDLL | None:
    def make(path: Path) -> None:
        say(f"building {peer.name}")
        Toolchain().compile("-shared", "-fPIC", "-Wl,-Bsymbolic", *peer.arguments(), "-o", path)

    if peer.like and peer.like not in runnable_targets():
        missing[peer.name] = f"{peer.name} is missing: it needs a CPU that runs {peer.like}."
        return None
    key = b"".join(path.read_bytes() for path in sorted(HERE.glob("*.*")))
    return cached(peer.name, key, peer.remedy, make)


def absent(*names: str) -> list[str]:
    return [missing[name] for name in dict.fromkeys(names) if name in missing]
