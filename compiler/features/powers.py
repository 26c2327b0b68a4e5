"""The addition chains and the tables that runtime/field/ needs for inverses and roots."""

from collections.abc import Iterator
from functools import cache

from mumford.compiler.algebra.chains import addition_chain
from mumford.compiler.algebra.field import Field
from mumford.compiler.algebra.roots import Logarithm, Root
from mumford.compiler.features.parts import Macro, Part, Runtime, Table
from mumford.compiler.graph.estimate import Prices

ROOT_TABLE_BYTES = 16 * 1024  # the most that wider digits may spend on a root's table
WIDEST_DIGIT = 6
SELECTING_SCAN = 2  # what a scan by selects costs, in scans by vectors


def divsteps(p: int) -> int:
    """Steps that take every (p, a), 0 <= a <= p, to g = 0. The bound is Wuille's and Bernstein's, from convex hulls."""
    return (45907 * p.bit_length() + 30179) // 19929


def exponent_bytes(exponent: int) -> bytes:
    """As `fe_power` reads them in a small library."""
    return exponent.to_bytes(max(1, -(-exponent.bit_length() // 8)), "big")


def inverse_parts(field: Field, small: bool) -> list[Part]:
    """What a prime field without roots needs to invert."""
    if not small:
        return [Macro("MF_INVERT_BY_POWER", 0)]
    no_roots = [Macro("MF_SQRT_DEPTH", 0), Macro("MF_CBRT_DEPTH", 0)]
    return [*no_roots, *_plain_powers({"inverse": field.p - 2}), Runtime("field/power.h")]


def _plain_powers(exponents: dict[str, int]) -> Iterator[Part]:
    """The bits of an exponent are the shortest way to spell a chain, and following them takes no slots."""
    yield Macro("MF_INVERT_BY_POWER", int("inverse" in exponents))
    for name, exponent in exponents.items():
        yield Table(f"mf_{name}_chain", exponent_bytes(exponent), "uint8_t", f"The power {exponent:#x}.")


def power_parts(field: Field, small: bool) -> list[Part]:
    """The addition chains and the tables of power.h. An extension leaves some powers to its norm."""
    p, square, cube = field.p, Root(field, 2), Root(field, 3)
    exponents = {"inverse": p - 2, "legendre": (p - 1) // 2} if field.degree == 1 else {}
    exponents["inverse_sqrt"] = square.exponent - 1
    if square.depth == 1:
        exponents["sqrt"] = square.exponent
    exponents["cbrt"] = cube.exponent if cube.depth <= 1 else cube.exponent - 1
    parts = [*_root_parts({"sqrt": square, "cbrt": cube}, small)]
    if small:
        return [*parts, *_plain_powers(exponents)]

    chains = {name: addition_chain(exponent) for name, exponent in exponents.items()}
    slots = max(chain.slots for chain in chains.values())
    parts.append(Macro("MF_CHAIN_SLOTS", slots))
    by_power = "inverse" in chains and Prices(field).prefers_power(chains["inverse"].operations, divsteps(p))
    parts.append(Macro("MF_INVERT_BY_POWER", int(by_power)))
    for name, chain in chains.items():
        # A step without a factor names a slot that does not exist.
        numbers = [slots if number is None else number for step in chain.steps for number in step]
        comment = f"The power {exponents[name]:#x}, in {chain.operations} products and squares."
        parts.append(Table(f"mf_{name}_chain", numbers, "uint16_t", comment))
    return parts


def _root_parts(roots: dict[str, Root], small: bool) -> Iterator[Part]:
    """What `fe_correct_root` needs, for those roots that a power alone does not give."""
    levels = 1
    for name, root in roots.items():
        prefix = f"MF_{name.upper()}"
        yield Macro(f"{prefix}_DEPTH", root.depth, f"How often {root.degree} divides the number of units.")
        if root.depth > 1:
            logarithm = Logarithm(root, 1) if small else cheapest_logarithm(root)
            levels = max(levels, logarithm.levels)
            yield Macro(f"{prefix}_WIDTH", logarithm.width)
            yield Macro(f"{prefix}_DIGITS", logarithm.digits)
            comment = f"Powers of an element of order {root.degree}^{root.depth}, in rows of {logarithm.entries}."
            yield Table(f"mf_{name}_factors", logarithm.factors, comment=comment)
            yield Table(f"mf_{name}_errors", logarithm.errors, comment="What each factor of the last row mends.")
    yield Macro("MF_ROOT_LEVELS", levels)


def cheapest_logarithm(root: Root) -> Logarithm:
    """Wider digits save products, but take longer scans of a larger table. The narrowest are always allowed."""
    prices = Prices(root.field)
    most_elements = ROOT_TABLE_BYTES // (8 * prices.words * root.field.degree)
    narrowest, *wider = (Logarithm(root, width) for width in range(1, min(root.depth, WIDEST_DIGIT + 1)))
    allowed = [narrowest, *(each for each in wider if each.digits * each.entries <= most_elements)]
    return min(allowed, key=lambda each: _price(each, prices))


def _price(logarithm: Logarithm, prices: Prices) -> float:
    """Of `fe_correct_root`, in products."""
    small_power = prices.cycles.square / prices.cycles.product + (logarithm.root.degree == 3)
    scan = SELECTING_SCAN * prices.scan(logarithm.entries, 1)

    @cache
    def of_range(digits: int) -> float:
        if digits == 1:
            return small_power + scan
        high = digits // 2
        low = digits - high
        return high * logarithm.width * small_power + of_range(low) + low * (scan + 1) + of_range(high)

    return of_range(logarithm.digits) + scan + 1
