"""Square roots over primes for which a high power of 2 divides p - 1, against one exponentiation."""

from random import Random

from bench.cache import built, recipe
from bench.tables import Table, cycles
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.algebra.roots import Root
from mumford.compiler.groups.definition import shipped_curve_file
from mumford.dsl.diagnostics import MumfordError
from mumford.timing.builds import BuiltLibrary
from mumford.timing.contestants import of_function
from mumford.timing.harness import Case, Contestant

SECONDS = 1
INPUTS = 16
PRIMES = {
    "2^251 + 17·2^192 + 1": 2**251 + 17 * 2**192 + 1,
    "P-224's": 2**224 - 2**96 + 1,
    "Pallas's": shipped_curve_file("pallas").p,
    "Jubjub's": shipped_curve_file("jubjub").p,
    "Baby Jubjub's": shipped_curve_file("babyjubjub").p,
    "2^64 - 2^32 + 1": 2**64 - 2**32 + 1,
    "2^255 - 19": 2**255 - 19,
}


def table() -> Table:
    result = Table(["prime", "twos in p - 1", "fe_legendre", "fe_sqrt", "ratio"])
    result.notes.append("Both take constant time, and fe_legendre is one exponentiation.")
    only = ["fe_sqrt", "fe_legendre"]
    for name, library in built({name: recipe(prime=p, name="f", only=only) for name, p in PRIMES.items()}).items():
        timings = result.race(_contestants(library), SECONDS)
        power, root = timings["fe_legendre"], timings["fe_sqrt"]
        twos = Root(PrimeField(PRIMES[name]), 2).depth
        result.rows.append([name, str(twos), cycles(power), cycles(root), f"{root.cycles / power.cycles:.2f}"])
    return result


def _contestants(library: BuiltLibrary) -> list[Contestant]:
    native, p, rng = library.native, library.field.p, Random(0)
    even_roots = [rng.randrange(2, p, 2) for _ in range(INPUTS)]
    root = of_function("fe_sqrt", native, "fe_sqrt", [([x * x % p], x) for x in even_roots])
    # The harness sees only memory, and not what fe_legendre returns, so that is checked here.
    if any(native.call("fe_legendre", x * x % p) != 1 for x in even_roots):
        raise MumfordError(f"fe_legendre is wrong modulo {p}")
    squares = [case.arguments[1] for case in root.cases]
    return [root, Contestant("fe_legendre", native.library["f_fe_legendre"], [Case([a], a) for a in squares])]
