"""The input points of a task as atoms, and their affine values as terms in those."""

from collections.abc import Mapping
from fractions import Fraction

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.arithmetic import Arithmetic, number
from mumford.compiler.rewrite.derive.monomials import Atom, Monomial
from mumford.compiler.rewrite.derive.program import Term
from mumford.compiler.rewrite.derive.tasks import Point, Task


class Operands:
    """With `cached`, a coordinate such as WW is known to be W^2. Without it, each coordinate is an atom."""

    def __init__(self, task: Task, arithmetic: Arithmetic, cached: bool) -> None:
        self._arithmetic = arithmetic
        names = [*task.family.constants, *task.scalings.system.constants.names]
        if task.law.family.equations == task.family.equations:
            names += task.law.constants.names
        self.constants = {name: arithmetic.unknown() for name in dict.fromkeys(names)}
        self._named: dict[str, Term] = {}
        self._scales: dict[str, list[Term]] = {}  # by point
        for point in task.inputs:
            if cached:
                self._tie(point)
            self._named |= {name: arithmetic.unknown() for name in point.names if name not in self._named}
        self.first_sum: Atom = arithmetic.atoms

        self.affine = [self._affine_values(point) for point in task.inputs]
        pairs = zip(task.inputs, self.affine, strict=True) if cached else ()
        self.products = [product for point, affine in pairs for product in self._cached_products(point, affine)]

    @property
    def inputs(self) -> Mapping[Monomial, str]:
        return {term.monomial: name for name, term in self._named.items()}

    def _tie(self, point: Point) -> None:
        """Each scale is an atom, even if no coordinate holds it, as none does where ZZ^3 = ZZZ^2."""
        scalings = point.scalings
        new = [name for name in scalings.powers if point.coordinates[name] in set(point.names) - set(self._named)]
        if not new:
            return
        scales = self._scales[point.name] = [self._arithmetic.unknown() for _ in scalings.weights]
        for name in new:
            self._named[str(point.coordinates[name])] = _scaled(number(1), scales, scalings.weights_of(name))

    def _coordinates(self, point: Point) -> dict[str, Term]:
        values = point.coordinates.items()
        return {name: number(value) if isinstance(value, Fraction) else self._named[value] for name, value in values}

    def _affine_values(self, point: Point) -> list[Term]:
        names = self.constants | self._coordinates(point)
        return [self._arithmetic.quotient(value, names) for value in point.scalings.affine.values()]

    def _cached_products(self, point: Point, affine: list[Term]) -> list[tuple[Term, Term]]:
        """Each coordinate that holds a product of others, such as T, with that product: X*Y/Z."""
        scalings, coordinates = point.scalings, self._coordinates(point)
        is_affine = all(isinstance(point.coordinates[name], Fraction) for name in scalings.fixed)
        if point.name not in self._scales and not is_affine:
            return []
        names, found = self.constants | dict(zip(scalings.affine, affine, strict=True)), []
        for name in scalings.products:
            product = self._arithmetic.quotient(scalings.base[name], names)
            scales = self._scales.get(point.name, [])
            found.append((coordinates[name], _scaled(product, scales, scalings.weights_of(name))))
        return found


def with_cached_products(term: Term, products: list[tuple[Term, Term]], divisors: frozenset[Atom]) -> Term:
    """With a coordinate in place of each product that it holds."""
    for coordinate, product in products:
        needed = product.monomial - monomials.restricted(product.monomial, divisors)
        while needed and all(monomials.exponent(term.monomial, atom) >= n > 0 for atom, n in monomials.powers(needed)):
            term = term.times(coordinate).times(product.power(-1))
    return term


def _scaled(term: Term, scales: list[Term], weights: list[int]) -> Term:
    for scale, weight in zip(scales, weights, strict=False):
        term = term.times(scale.power(weight))
    return term
