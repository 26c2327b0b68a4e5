"""Doubling and mixed addition, called in place: against the peers, our own C, and the time of the multiplies alone."""

import ctypes
import re
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import baselines, peers, towers
from bench.cache import built, recipe
from bench.multiplications import FUNCTIONS, default_recipe, workload
from bench.tables import Table, cycles
from mumford.compiler.algebra.field import Element
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.backend.representations.storage import Layout
from mumford.compiler.language.loader import load
from mumford.compiler.roles.binding import instances_on
from mumford.native import Toolchain
from mumford.timing import Case, Contestant, Same
from mumford.timing.builds import BuiltLibrary

SECONDS = 4
ROLES = {"double": "double", "add": "mixed add"}
MULTIPLIES = 1200
FLOOR = f"""void multiplies(unsigned long *unused) {{
    __asm__ volatile(".rept {MULTIPLIES // 4}; mulx %%rdi, %%r8, %%r9; mulx %%rdi, %%r10, %%r11;"
                     "mulx %%rdi, %%rax, %%rcx; mulx %%rdi, %%rsi, %%r8; .endr"
                     : : "D"(unused) : "rax", "rcx", "rsi", "r8", "r9", "r10", "r11");
}}"""


@dataclass(frozen=True)
class Subject:
    formulas: tuple[str, str]  # that double and add
    layout: Layout  # of its peers
    rivals: dict[peers.Peer, tuple[str, str]] = field(default_factory=dict)  # the ratio is to the first


SUBJECTS = {
    "jac1271": Subject(("DBL", "mADD"), "plain64"),
    "p256": Subject(
        ("jacobian_dbl_a3", "jacobian_madd"),
        "montgomery64",
        {
            peers.S2N_BIGNUM: ("p256_montjdouble", "p256_montjmixadd"),
            peers.OPENSSL: ("peer_p256_double", "peer_p256_add"),
        },
    ),
    "secp256k1": Subject(
        ("jacobian_dbl_a0", "jacobian_madd"), "plain64", {peers.S2N_BIGNUM: ("secp256k1_jdouble", "secp256k1_jmixadd")}
    ),
    "bls12_381": Subject(
        ("jacobian_dbl_a0", "jacobian_madd"), "montgomery64", {peers.BLST: ("blst_p1_double", "blst_p1_add_affine")}
    ),
    "bls12_381_g2": Subject(
        ("jacobian_dbl_a0", "jacobian_madd"), "montgomery64", {peers.BLST: ("blst_p2_double", "blst_p2_add_affine")}
    ),
}
FIAT_FORMULAS = ("jacobian_dbl_a3_t", "jacobian_madd")  # it has no halving


def _peer(label: str, function: object, curve: str, role: str) -> Contestant:
    """A peer's Jacobian result is checked as an affine point, against the reference law."""
    definition, (a, b) = workload(curve).curve, workload(curve).points[:2]
    p, storage = definition.p, choose_storage(definition.p, SUBJECTS[curve].layout)
    size, (x, y), field = 8 * storage.words, definition.group.coordinates(a), definition.field
    z = field.from_coefficients([0x9E3779B97F4A7C15] * field.degree)  # any but 1, for which a peer may have a shortcut

    def stored(*values: Element) -> bytes:
        coefficients = (c for value in values for c in field.coefficients(field.reduce(value)))
        return b"".join((c * storage.r % p).to_bytes(size, "little") for c in coefficients)

    def affine(memory: Sequence[bytes]) -> tuple[Element, ...]:
        starts, unit = range(0, len(memory[0]), size), pow(storage.r, -1, p)
        flat = [int.from_bytes(memory[0][i : i + size], "little") * unit % p for i in starts]
        X, Y, Z = (field.from_coefficients(flat[i : i + field.degree]) for i in range(0, len(flat), field.degree))
        return field.divide(X, Z**2), field.divide(Y, Z**3)

    second = [stored(*definition.group.coordinates(b))] if role == "add" else []
    expected = definition.group.coordinates(definition.group.add(a, b if second else a))
    return Contestant(label, function, [Case([Same(1), stored(x * z**2, y * z**3, z), *second], expected)], affine)


def _floor() -> list[Contestant]:
    def make(path: Path) -> None:
        path.with_suffix(".c").write_text(FLOOR, encoding="utf-8")
        Toolchain().compile("-shared", "-fPIC", path.with_suffix(".c"), "-o", path)

    library: ctypes.CDLL | None = peers.cached("The floor", FLOOR.encode(), "it needs mulx", make)
    return [Contestant("floor", library.multiplies, [Case([b""], b"")])] if library else []


def _multiplies(product: BuiltLibrary, kernel: str) -> int:
    report = product.reports[kernel]
    text = (product.directory / report["file"]).read_text(encoding="utf-8")

    def count(symbol: str) -> int:
        body = re.split(rf"\nmf_(?:function|subroutine) {symbol}\n", text)[1].partition("mf_end")[0]
        called = re.findall(r"^\s*call (\w+)", body, re.MULTILINE)
        return len(re.findall(r"^\s*(mulx|imul)", body, re.MULTILINE)) + sum(map(count, called))

    return count(report["symbol"])


def table(curves: Collection[str] = ()) -> Table:
    subjects = {curve: subject for curve, subject in SUBJECTS.items() if curve in curves or not curves}
    compilers = list(filter(shutil.which, ("gcc", "clang")))
    recipes = {}
    for curve, subject in subjects.items():
        recipes[curve, "ours"] = default_recipe(curve) if curve in FUNCTIONS else recipe(curve, only=["point_mul"])
        recipes[curve, "host"] = recipe(curve, only=subject.formulas, layout=subject.layout)
        recipes |= {(curve, cc): recipe(curve, cc=cc, only=subject.formulas, target="c") for cc in compilers}
    products = built(recipes)

    has_mulx = all("x86-64" in products[curve, "ours"].manifest["targets"] for curve in subjects)
    contestants = _floor() if has_mulx else []
    for curve, subject in subjects.items():
        for i, role in enumerate(ROLES):
            contestants.append(products[curve, "ours"].kernel(f"mf_{role}", f"{curve} {role} ours"))
            for way in ("host", *compilers):
                contestants.append(products[curve, way].formula(subject.formulas[i], f"{curve} {role} {way}"))
            for peer, functions in subject.rivals.items():
                if library := peers.load(peer):
                    contestants.append(_peer(f"{curve} {role} {peer.name}", library[functions[i]], curve, role))
            if curve == "p256":
                graph = instances_on(workload(curve).curve, [load([]).formula(FIAT_FORMULAS[i])])[0].graph
                label = f"{curve} {role} {baselines.FIAT}"
                contestants += baselines.on_fiat(label, graph, curve, workload(curve).curve.p)

    result = Table(["Curve", "Kernel", "mumford", "Floor", "Host layout", "C, gcc", "C, clang", "Peers", "Ratio"])
    timings = result.race(contestants, SECONDS * len(subjects) / len(SUBJECTS))
    for curve, subject in subjects.items():
        names = [*(peer.name for peer in subject.rivals), *[baselines.FIAT] * (curve == "p256")]
        for role, title in ROLES.items():
            own = {
                key.split(" ", 2)[2]: timing for key, timing in timings.items() if key.startswith(f"{curve} {role} ")
            }
            floor = ratio = "-"
            if "floor" in timings:
                per_multiply = timings["floor"].cycles / MULTIPLIES
                floor = f"{per_multiply * _multiplies(products[curve, 'ours'], f'mf_{role}'):.0f}"
            if names and names[0] in own:
                ratio = f"{own['ours'].cycles / own[names[0]].cycles:.3f}"
            others = [cycles(own.get(way)) for way in ("host", "gcc", "clang")]
            rivals = ", ".join(f"{name} {cycles(own[name])}" for name in names if name in own)
            result.rows.append([curve, title, cycles(own["ours"]), floor, *others, rivals, ratio])
        result.notes += [note for note in peers.absent(*names) if note not in result.notes]
    if towers.CURVE in subjects:
        result.rows += towers.rows(result)
    return result
