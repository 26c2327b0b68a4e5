"""Whole scalar multiplications, ours and the peers', on the same inputs and held to the same answers."""

import ctypes
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

from bench import peers
from bench.cache import built, recipe
from bench.tables import Table, cycles
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.groups.group import Point
from mumford.timing import Case, Contestant
from mumford.timing.builds import Recipe
from mumford.timing.workloads import WITH_GENERATOR, Workload

SECONDS = 6
FUNCTIONS = {
    "jac1271": (
        *("point_mul_wnaf_vartime", "point_mul", "point_mul_window", "point_mul_base"),
        *("kummer_mul", "kummer_from_point"),
    ),
    "glv128c": ("point_mul_glv_vartime",),
    "x25519": ("dh",),
    "ed25519": ("point_mul_base",),
    "p256": ("point_mul",),
    "secp256k1": ("point_mul",),
    "bls12_381": ("point_mul_vartime", "point_mul_glv"),
    "bls12_381_g2": ("point_mul_glv",),
    "fourq": ("point_mul_glv",),
}
TABLE_SIZES = {"ed25519": 48 << 10}  # as s2n-bignum's
YARDSTICKS = {
    "ed25519": ("ed25519", peers.S2N_BIGNUM),
    "p256": ("p256", peers.OPENSSL),
    "secp256k1": ("secp256k1", peers.SECP256K1),
    "bls12_381": ("bls12_381", peers.BLST),
    "bls12_381_g2": ("bls12_381_g2", peers.BLST),
    "fourq": ("x25519", peers.S2N_BIGNUM),  # no registry has FourQlib
}
X25519 = ("x25519", peers.SODIUM)


@dataclass(frozen=True)
class Row:
    curve: str
    function: str
    by: peers.Peer | str | None = None  # a peer, a C compiler for our `c` target, or our default folder

    @property
    def key(self) -> str:
        return f"{self.curve} {self.function} by {self.by or 'mumford'}"


ROWS = (
    Row("x25519", "dh", peers.SODIUM),
    Row("x25519", "dh", peers.OPENSSL),
    Row("x25519", "dh", peers.S2N_BIGNUM),
    Row("x25519", "dh"),
    Row("x25519", "dh", "gcc"),
    Row("x25519", "dh", "clang"),
    Row("ed25519", "point_mul_base", peers.S2N_BIGNUM),
    Row("ed25519", "point_mul_base"),
    Row("ed25519", WITH_GENERATOR, peers.S2N_BIGNUM),
    Row("ed25519", WITH_GENERATOR),
    Row("jac1271", "point_mul_wnaf_vartime"),
    Row("jac1271", "point_mul_wnaf_vartime", "gcc"),
    Row("jac1271", "point_mul_wnaf_vartime", "clang"),
    Row("jac1271", "point_mul"),
    Row("jac1271", "point_mul_window"),
    Row("jac1271", "point_mul_base"),
    Row("jac1271", "kummer_mul"),
    Row("glv128c", "point_mul_glv_vartime"),
    Row("p256", "point_mul", peers.OPENSSL),
    Row("p256", "point_mul", peers.S2N_BIGNUM),
    Row("p256", "point_mul"),
    Row("p256", WITH_GENERATOR, peers.OPENSSL),
    Row("p256", WITH_GENERATOR),
    Row("secp256k1", "point_mul", peers.SECP256K1),
    Row("secp256k1", "point_mul", peers.NEWEST_SECP256K1),
    Row("secp256k1", "point_mul"),
    Row("bls12_381", "point_mul_glv", peers.BLST),
    Row("bls12_381", "point_mul_glv"),
    Row("bls12_381_g2", "point_mul_glv", peers.BLST),
    Row("bls12_381_g2", "point_mul_glv"),
    Row("fourq", "point_mul_glv"),
)


@cache
def workload(curve: str) -> Workload:
    return Workload(load_curve(curve))


def default_recipe(curve: str) -> Recipe:
    return recipe(curve, only=FUNCTIONS[curve], table_size=TABLE_SIZES.get(curve))


def _recipe(row: Row) -> Recipe:
    if isinstance(row.by, str):
        return recipe(row.curve, cc=row.by, target="c", only=[row.function])
    if row.function == WITH_GENERATOR:  # with the default table, which then takes nothing from the comb's budget
        return recipe(row.curve, only=[row.function])
    return default_recipe(row.curve)


def _big_endian(load: Workload, point: Point) -> bytes:
    return b"".join(x.to_bytes(32) for x in load.curve.group.coordinates(point))


def _with_generator(row: Row, library: ctypes.CDLL) -> Contestant:
    load, cases = workload(row.curve), []
    if row.by is peers.S2N_BIGNUM:
        scalar, encode = load.curve.encode_scalar, load.curve.group.encode
        for a, b, point, total in load.sums:
            cases.append(Case([bytes(64), scalar(b), encode(point)[1:], scalar(a)], encode(total)[1:]))
        return Contestant(row.key, library["edwards25519_scalarmuldouble"], cases)
    library.peer_prepare.restype = library.peer_prepare_scalar.restype = ctypes.c_void_p
    for a, b, point, total in load.sums:
        operands = library.peer_prepare(b.to_bytes(32), b"\4" + _big_endian(load, point))
        cases.append(Case([bytes(64), library.peer_prepare_scalar(a.to_bytes(32)), operands], _big_endian(load, total)))
    return Contestant(row.key, library["peer_mul2_base"], cases)


def _blst(row: Row, library: ctypes.CDLL) -> Contestant:
    load = workload(row.curve)
    field, size = load.curve.field, 48

    def in_montgomery_form(point: Point) -> bytes:
        numbers = (number for value in load.curve.group.affine(point) for number in field.coefficients(value))
        return b"".join((number * 256**size % field.p).to_bytes(size, "little") for number in numbers)

    points, products = (map(in_montgomery_form, each) for each in (load.points, load.products))
    cases = [
        Case([bytes(len(product)), load.curve.encode_scalar(scalar), point], product)
        for scalar, point, product in zip(load.scalars, points, products, strict=True)
    ]
    return Contestant(row.key, library[f"peer_g{field.degree}_mul"], cases)


def _peer(row: Row, library: ctypes.CDLL) -> Contestant:
    """Each gets its operands in the form that suits it."""
    if row.by is peers.BLST:
        return _blst(row, library)
    if row.function == WITH_GENERATOR:
        return _with_generator(row, library)
    is_s2n, load = row.by is peers.S2N_BIGNUM, workload(row.curve)
    if row.function == "dh":
        exchanges = [Case([bytes(32), *inputs], shared) for inputs, shared in load.exchanges]
        return Contestant(row.key, library["curve25519_x25519" if is_s2n else "peer_x25519"], exchanges)
    if row.function == "point_mul_base":
        multiples = [
            Case([bytes(64), load.curve.encode_scalar(scalar)], load.curve.group.encode(product)[1:])
            for scalar, product in zip(load.scalars, load.base_products, strict=True)
        ]
        return Contestant(row.key, library["edwards25519_scalarmulbase"], multiples)

    def cases() -> Iterator[Case]:
        for scalar, *divisors in zip(load.scalars, load.points, load.products, strict=True):
            if is_s2n:
                point, product = (load.curve.group.encode(divisor)[1:] for divisor in divisors)
                yield Case([bytes(64), load.curve.encode_scalar(scalar), point], product)
            else:
                point, product = (_big_endian(load, divisor) for divisor in divisors)
                library.peer_prepare.restype = ctypes.c_void_p
                yield Case([bytes(64), library.peer_prepare(scalar.to_bytes(32), b"\4" + point)], product)

    return Contestant(row.key, library["p256_scalarmul" if is_s2n else "peer_mul"], list(cases()))


def _yardstick(row: Row) -> Row:
    curve, peer = YARDSTICKS.get(row.curve, X25519)
    candidates = [other for other in ROWS if (other.curve, other.by) == (curve, peer)]
    return next((other for other in candidates if other.function == row.function), candidates[0])


def table(curves: Collection[str] = ()) -> Table:
    rows = [row for row in ROWS if row.curve in curves or not curves]
    rows = [row for row in ROWS if row in rows or row in map(_yardstick, rows)]
    absent = sorted({row.by for row in rows if isinstance(row.by, str) and not shutil.which(row.by)})
    ours = [row for row in rows if not isinstance(row.by, peers.Peer) and row.by not in absent]
    products = built({row: _recipe(row) for row in ours})
    contestants = []
    for row in rows:
        if isinstance(row.by, peers.Peer) and (library := peers.load(row.by)):
            contestants.append(_peer(row, library))
        elif row in products:
            contestants.append(workload(row.curve).contestant(row.key, products[row].native, row.function))

    result = Table(["Curve", "Operation", "Code", "Cycles", "Ratio", "To"])
    timings = result.race(contestants, SECONDS * len(rows) / len(ROWS))
    for row in (row for row in rows if row.key in timings):
        base = _yardstick(row)
        code = f"mumford's C, {row.by}" if isinstance(row.by, str) else str(row.by or "mumford")
        cells = ["-", "-"]
        if base.key in timings and isinstance(base.by, peers.Peer):
            ratio = timings[row.key].cycles / timings[base.key].cycles
            name = base.by.name if base.curve == row.curve else f"{base.by.name}'s X25519"
            cells = [f"{ratio:.3f}", name]
        result.rows.append([row.curve, row.function, code, cycles(timings[row.key]), *cells])
    result.notes += peers.absent(*(row.by.name for row in rows if isinstance(row.by, peers.Peer)))
    result.notes += [f"{compiler} is missing: apt install {compiler}." for compiler in absent]
    return result
