"""What a `coordinates` block allows a derivation: the scales by which it can clear denominators.

In `ExtendedJacobian(Q, R, S, T, Z, W, WW)` there are two, with the weights (2, 4, 3, 5, 1, 0, 0) and
(0, 0, 1, 1, 0, 1, 2). Every representative is the one that `from_affine` gives, times those powers of the scales.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, permutations

from flint import fmpq_mat

from mumford.compiler.language.conversions import solve_for
from mumford.compiler.language.system import System
from mumford.compiler.rewrite.freedom import weights
from mumford.dsl.diagnostics import MumfordError, Span
from mumford.dsl.polynomial import ONE, Quotient

MOST_ORDERS = 120  # of the scales, that are tried


@dataclass(frozen=True)
class Scalings:
    system: System
    affine: Mapping[str, Quotient]  # each affine value, from the coordinates
    base: Mapping[str, Quotient]  # each coordinate from the affine values, where the scales are 1
    weights: Sequence[Sequence[int]] = ()  # by scale. The last weight of a coordinate that is not 0 is positive.

    @staticmethod
    def of_operand(system: System) -> "Scalings":
        """For points that are only read, so that they need no scales."""
        affine = solve_for(system.relations, system.affine_names, free_are_one=False)
        base = solve_for(system.relations, system.coordinates, free_are_one=True)
        if not system.is_faithful or affine is None:
            message = f"`{system.name}` does not determine a point, so no formulas follow from the affine ones"
            raise MumfordError(message, system.span, "it needs both x and y, or u and v, and equations linear in them")
        if base is None:
            message = f"the equations of `{system.name}` cannot be solved for its coordinates"
            raise MumfordError(message, system.span, "each must be linear in the coordinate that it defines")
        return Scalings(system, {name: affine[name] for name in system.affine_names}, base)

    @staticmethod
    def of(system: System) -> "Scalings":
        """Raises MumfordError unless the scales can clear the denominators of every coordinate."""
        operand = Scalings.of_operand(system)
        if system.degree != system.genus:
            message = f"`{system.name}` holds divisors of degree {system.degree}, and a sum has degree {system.genus}"
            raise MumfordError(message, system.span)
        for relation in system.relations:
            if set(relation.value.denominator.names) & set(system.coordinates):
                hint = "give the sum a coordinate of its own, as in `x = X/W`"
                raise MumfordError("a derivation needs each denominator to be a monomial", relation.span, hint)
        return Scalings(system, operand.affine, operand.base, _in_clearing_order(operand, _basis(system)))

    @property
    def fixed(self) -> dict[str, Fraction]:
        """The coordinates that are numbers in an affine point."""
        values = {name: value.numerator.value for name, value in self.base.items() if value.denominator == ONE}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def products(self) -> list[str]:
        """The coordinates that hold a product of other values, as T does for x*y*Z or for a*Z^4."""
        needed = {*self.fixed, *(name for value in self.affine.values() for name in value.names)}
        values = ((name, value) for name, value in self.base.items() if name not in needed)
        return [name for name, value in values if value.denominator == ONE and len(value.numerator.terms) == 1]

    @property
    def powers(self) -> list[str]:
        """The coordinates that are known to be products of powers of the scales."""
        is_known = len(self.weights) == len(self.system.free)
        return [name for name, value in self.fixed.items() if value == 1 and is_known]

    @property
    def holds_its_scales(self) -> bool:
        """Whether each is a coordinate. Where ZZ^3 = ZZZ^2, the one scale is not."""
        columns = [self.weights_of(name) for name in self.powers]
        scales = range(len(self.weights))
        return all([int(scale == other) for other in scales] in columns for scale in scales)

    def weights_of(self, coordinate: str) -> list[int]:
        return [row[self.system.coordinates.index(coordinate)] for row in self.weights]


def _basis(system: System) -> list[list[int]]:
    """Each scale moves one free coordinate, and leaves the others."""
    rows = [list(row) for row in weights(system)]
    if not rows:
        return []
    columns = sorted(range(len(system.coordinates)), key=lambda column: system.coordinates[column] not in system.free)
    echelon, _ = fmpq_mat([[row[column] for column in columns] for row in rows]).rref()
    integral = (fmpq_mat([row]).numer_denom()[0].entries() for row in echelon.tolist())
    return [[int(row[columns.index(column)]) for column in range(len(columns))] for row in integral]


def _in_clearing_order(scalings: Scalings, rows: list[list[int]]) -> Sequence[Sequence[int]]:
    """A scale that most coordinates have comes first, as Z does before W."""
    system = scalings.system
    varying = [name for name in system.coordinates if set(scalings.base[name].names) & set(system.affine_names)]

    def stuck(order: Sequence[Sequence[int]]) -> list[str]:
        columns = {name: [row[i] for row in order if row[i]] for i, name in enumerate(system.coordinates)}
        return [name for name, column in columns.items() if (column[-1] < 0 if column else name in varying)]

    orders = islice(permutations(sorted(rows, key=lambda row: row.count(0))), MOST_ORDERS)
    best = min(orders, key=lambda order: len(stuck(order)))
    if names := stuck(best):
        message = f"formulas in `{system.name}` need an inversion, since nothing can clear a denominator of {names[0]}"
        hint = "divide it by a power of a coordinate that can be chosen freely, as in `x = X/Z^2`"
        raise MumfordError(message, _place_of(system, names[0]), hint)
    return best


def _place_of(system: System, coordinate: str) -> Span:
    return next((relation.span for relation in system.relations if coordinate in relation.names), system.span)
