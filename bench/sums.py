"""Sums of many products on BLS12-381's G1, against blst's, and how they grow."""

import ctypes
from dataclasses import dataclass
from random import Random

from bench import peers
from bench.cache import built, recipe
from bench.tables import Table, cycles
from mumford.compiler.groups.definition import CurveDefinition, load_curve
from mumford.native import Native
from mumford.timing import Case, Contestant
from mumford.timing.host import runnable_targets

CURVE = "bls12_381"
SMALL, TENFOLD = 2**12, 10 * 2**12
COUNTS = (16, 128, SMALL, TENFOLD, 2**16)
SECONDS = 20
SCALAR_TARGETS = ("x86-64", "aarch64", "c")  # the first that runs here is timed
BLST_RADIX = 2**384  # of its Montgomery form


@dataclass(frozen=True)
class Terms:
    """Each point's logarithm is known, so the reference finds a sum by one multiplication."""

    curve: CurveDefinition
    scalars: list[int]
    logarithms: list[int]
    points: list[bytes]

    @staticmethod
    def drawn(curve: CurveDefinition, native: Native, count: int) -> "Terms":
        """Each point is the sum of the one before and of an earlier one."""
        assert curve.order
        rng = Random(0)
        logarithms = [rng.randrange(curve.order) for _ in range(32)]
        points = [curve.group.encode(curve.group.mul(k, curve.generator)) for k in logarithms]
        while len(points) < count:
            earlier = rng.randrange(len(points))
            logarithms.append((logarithms[-1] + logarithms[earlier]) % curve.order)
            points.append(native.call("point_add", points[-1], points[earlier])[1])
        terms = list(zip(logarithms, points, strict=True))
        rng.shuffle(terms)  # or a point would often meet the two that it is the sum of
        scalars = [rng.randrange(curve.order) for _ in terms]
        return Terms(curve, scalars, [k for k, _ in terms], [point for _, point in terms])

    def scalar_bytes(self, n: int) -> bytes:
        return b"".join(map(self.curve.encode_scalar, self.scalars[:n]))

    def total(self, n: int) -> bytes:
        assert self.curve.order
        logarithm = sum(a * b for a, b in zip(self.scalars[:n], self.logarithms, strict=False)) % self.curve.order
        return self.curve.group.encode(self.curve.group.mul(logarithm, self.curve.generator))


def table() -> Table:
    scalar = next(target for target in SCALAR_TARGETS if target in runnable_targets())
    targets = [target for target in (scalar, "avx512") if target in runnable_targets()]
    only = ["point_msm_vartime", "point_add"]
    libraries = built({each: recipe(CURVE, target=each, only=only, batch=each == "avx512") for each in targets})
    natives = {target: library.native for target, library in libraries.items()}
    terms, blst = Terms.drawn(load_curve(CURVE), natives[scalar], max(COUNTS)), peers.load(peers.BLST)
    contestants = [_ours(f"{target} {n}", natives[target], terms, n) for target in targets for n in COUNTS]
    contestants += [_blsts(f"blst {n}", blst, terms, n) for n in COUNTS] if blst else []

    result = Table(["Variant", "n", "Cycles each", "blst's", "Ratio", "Scratch in bytes"])
    timings = result.race(contestants, SECONDS, low=True)
    for target, native in natives.items():
        scratch = {n: native.call("point_msm_scratch_bytes", n) for n in COUNTS}
        for n in COUNTS:
            ours, theirs = timings[f"{target} {n}"], timings.get(f"blst {n}")
            ratio = f"{ours.cycles / theirs.cycles:.3f}" if theirs else "-"
            result.rows.append([target, f"{n:,}", cycles(ours), cycles(theirs), ratio, f"{scratch[n]:,}"])
        time = 10 * timings[f"{target} {TENFOLD}"].cycles / timings[f"{target} {SMALL}"].cycles
        result.notes.append(
            f"On {target}, {TENFOLD:,} products take {time:.2f} times the time of {SMALL:,}, "
            f"and {scratch[TENFOLD] / scratch[SMALL]:.2f} times the scratch."
        )
    if "avx512" not in targets:
        result.notes.append("The rows for avx512 are missing: this CPU cannot run it.")
    result.notes += peers.absent(peers.BLST.name)
    return result


def _ours(label: str, native: Native, terms: Terms, n: int) -> Contestant:
    total, scratch = terms.total(n), bytes(native.call("point_msm_scratch_bytes", n))
    case = Case([bytes(len(total)), terms.scalar_bytes(n), b"".join(terms.points[:n]), n, scratch], total)
    return Contestant(label, native.library[f"{CURVE}_point_msm_vartime"], [case], operations=n)


def _blsts(label: str, blst: ctypes.CDLL, terms: Terms, n: int) -> Contestant:
    """It gets its points in its own form, and does not validate them."""
    size, p = terms.curve.fe_bytes, terms.curve.p

    def own_form(point: bytes) -> bytes:
        coordinates = (int.from_bytes(point[start : start + size], "little") for start in (1, 1 + size))
        return b"".join((value * BLST_RADIX % p).to_bytes(size, "little") for value in coordinates)

    blst.blst_p1s_mult_pippenger_scratch_sizeof.restype = ctypes.c_size_t
    scratch = bytes(blst.blst_p1s_mult_pippenger_scratch_sizeof(ctypes.c_size_t(n)))
    total, points = own_form(terms.total(n)), b"".join(map(own_form, terms.points[:n]))
    case = Case([bytes(len(total)), terms.scalar_bytes(n), points, n, scratch], total)
    return Contestant(label, blst.peer_g1_sum, [case], operations=n)
