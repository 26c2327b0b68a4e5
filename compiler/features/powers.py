"""The addition chains and the constants that runtime/field/ needs for inverses and roots."""

import random
from itertools import count

from mumford.compiler.algebra.chains import addition_chain
from mumford.compiler.algebra.field import Field
from mumford.compiler.features.parts import (
    Constant,
    Macro,
    Part,
    Table,
)
from mumford.compiler.graph.estimate import Prices


def divsteps(p: int) -> int:
    """Steps that take every (p, a), 0 <= a <= p, to g = 0. The bound is Wuille's and Bernstein's, from convex hulls."""
    return (45907 * p.bit_length() + 30179) // 19929


def power_parts(field: Field) -> list[Part]:
    """The addition chains and the roots of unity of power.h. An extension leaves some powers to its norm."""
    p = field.p
    exponents = {"inverse": p - 2, "legendre": (p - 1) // 2} if field.degree == 1 else {}
    parts: list[Part] = []
    for name, degree in (("sqrt", 2), ("cbrt", 3)):
        exponents[name], root_parts = _root(field, name, degree)
        parts += root_parts
    odd_part = (field.size - 1) // ((field.size - 1) & (1 - field.size))
    exponents["inverse_sqrt"] = odd_part // 2 or 1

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


def _root(field: Field, name: str, degree: int) -> tuple[int, list[Part]]:
    """The power that a square or cube root starts from, and what `fe_correct_root` in power.h needs to finish it.

    With degree^depth * cofactor units and degree*k = 1 mod cofactor, a^k is already a root if depth is at most 1.
    """
    units = field.size - 1
    depth = next(depth for depth in count() if units % degree ** (depth + 1))
    cofactor = units // degree**depth
    k = pow(degree, -1, cofactor)
    while k < 2:  # an addition chain needs a positive power, which k - 1 must be too
        k += cofactor
    parts: list[Part] = [Macro(f"MF_{name.upper()}_DEPTH", depth, f"How often {degree} divides the number of units.")]
    if depth <= 1:
        return k, parts
    rng = random.Random(0)  # in an extension, every small integer may be a residue
    candidates = count(2) if field.degree == 1 else (field.random_nonzero(rng) for _ in count())
    non_residue = next(x for x in candidates if field.power(x, units // degree) != 1)
    parts.append(Constant(f"mf_{name}_generator", field.power(non_residue, cofactor), f"Of order {degree}^{depth}."))
    parts.append(Constant(f"mf_{name}_unity", field.power(non_residue, units // degree), f"Of order {degree}."))
    return k - 1, parts
