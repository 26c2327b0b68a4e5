"""What the runtime of an extension has beyond that of any field: conjugates, and the constants of norm.h."""

from flint import fmpz

from mumford.compiler.algebra.field import Element
from mumford.compiler.algebra.tower import Tower
from mumford.compiler.features.parts import Argument, Constant, Example, Function, Part, Routine, Runtime, Table
from mumford.compiler.graph.sketch import Sketch

R, A = Argument("r", "fe", output=True), Argument("a", "fe")

COMMENTS = {  # of the functions that any field has, where that of a prime field would be wrong
    "fe_from_bytes": (
        "r = the element with these coefficients, each a little-endian integer, the constant term first.\n"
        "Returns 0, or -1 with r = 0 unless all are below p."
    ),
    "fe_to_bytes": "out = the coefficients of a, each a little-endian integer below p, the constant term first.",
    "fe_sqrt": (
        "r = the square root of a whose first nonzero coefficient is even. Returns 0, or -1 with r = 0 if there is "
        "none.\nCosts about three exponentiations in the prime field in degree 2, and otherwise one in this field."
    ),
}


def extension_parts(field: Tower) -> list[Part]:
    top = field.variable
    fixed = f"all that is written without {top}" if isinstance(field.below, Tower) else "the prime field"
    power = "p" if field.below.degree == 1 else f"(p^{field.below.degree})"
    parts: list[Part] = [
        *_routines(field),
        Table("mf_subfields", _subfield_chain(field.degree), "uint8_t", "Degrees, each a multiple of the next."),
        Runtime("field/extension.h"),
        Runtime("field/norm.h"),
        Function("fe_conj", (R, A), f"r = a^{power}, the conjugate of a. It fixes {fixed}."),
        Function("fe_frobenius", (R, A), "r = a^p."),
    ]
    if field.degree == 2:
        twist = field.variables[top] - field.conjugate(field.variables[top])
        parts.append(Constant("mf_twist", twist, "Its conjugate is its negative."))
        parts.append(Constant("mf_twist_squared", field.coefficients(twist * twist)[0], type="fe_prime"))
    return parts


def extension_examples(field: Tower, a: Element) -> list[Example]:
    return [Example("fe_conj", (field.conjugate(a), a)), Example("fe_frobenius", (field.frobenius(a), a))]


def _routines(field: Tower) -> list[Routine]:
    conj, frobenius, scale = (Sketch(name, field) for name in ("fe_conj", "fe_frobenius", "fe_scale"))
    (a,), (b,), (c,) = scale.read("a", "a"), scale.read("b", "b"), frobenius.read("a", "a")
    return [
        Routine(conj.name, conj.returning("r", [conj.read("a", "a")[0].conjugate()]), "r = conj(a)", basic=True),
        Routine(frobenius.name, frobenius.returning("r", [c.frobenius()]), "r = a^p", basic=True),
        Routine(scale.name, scale.returning("r", [a * b.restricted(1)]), "r = a*b, for a b in the prime field"),
    ]


def _subfield_chain(degree: int) -> list[int]:
    """Down to 1, by the least prime factor each time."""
    chain = [degree]
    for prime, exponent in sorted(fmpz(degree).factor()):
        for _ in range(exponent):
            chain.append(chain[-1] // int(prime))
    return chain
