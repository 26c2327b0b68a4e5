"""The role that adds two summands, for sums of many points, in which thousands of additions are independent.

A summand is an affine point, since the additions can share their inversions. On an Edwards curve even a shared one
costs more than it saves, and a summand is in extended coordinates. Shipped formulas fill the role, on the model that
suits them, so the user's choice of coordinates has no bearing on it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from mumford.compiler.graph.estimate import Prices
from mumford.compiler.graph.nodes import Graph, Op
from mumford.compiler.graph.sketch import Sketch
from mumford.compiler.groups.edwards import Edwards
from mumford.compiler.groups.group import Group, Point
from mumford.compiler.groups.models import all_models
from mumford.compiler.language.loader import load
from mumford.compiler.roles.assign import cheapest_step
from mumford.compiler.roles.completeness import never_fails
from mumford.compiler.roles.coordinates import Coordinates
from mumford.compiler.roles.entries import EntryKind, entry_kinds
from mumford.compiler.roles.pool import FilledRole, FormulaPool

AFFINE_COORDINATES = {1: "Affine", 2: "Affine2", 3: "Affine3"}  # by genus
EDWARDS_COORDINATES = "ExtendedEdwards"
NAME = "mf_pair_add"


@dataclass(frozen=True)
class PairRole:
    coordinates: Coordinates  # of a summand
    add: FilledRole  # r = a + b. It either has one inversion, and is right unless that is of 0, or it never fails.

    @property
    def inverts(self) -> bool:
        return self.add.counts.I > 0


def pair_role(group: Group[Point], genus: int, prices: Prices) -> PairRole | None:
    """None if no shipped formula holds on any model of the curve."""
    is_edwards, shipped = isinstance(group, Edwards), load([])
    system = shipped.system(EDWARDS_COORDINATES if is_edwards else AFFINE_COORDINATES[genus])
    ways = _complete_ways if is_edwards else _affine_ways
    found = []
    for model in all_models(group):
        coordinates, pool = Coordinates(system, model), FormulaPool.of(shipped.formulas_over(system), model, prices)
        found += [PairRole(coordinates, add) for add in ways(pool, coordinates)]
    return min(found, key=lambda role: role.add.cost, default=None)


def _affine_ways(pool: FormulaPool, coordinates: Coordinates) -> Iterator[FilledRole]:
    def inverts_once(graph: Graph) -> bool:
        return sum(node.op is Op.INVERT for node in graph.nodes) == 1

    if add := cheapest_step(pool, coordinates, NAME, (1, 1), coordinates.system.degree, inverts_once):
        sketch = Sketch(NAME, coordinates.field)
        a, b = coordinates.read(sketch, "a", "1"), coordinates.read(sketch, "b", "2")
        (total,) = sketch.call(add.graph, a, coordinates.to_affine(b, sketch.value(1)))
        yield pool.fill(sketch, add.formulas, r=total)


def _complete_ways(pool: FormulaPool, coordinates: Coordinates) -> Iterator[FilledRole]:
    """One for each kind of entry that the second summand can become without an inversion."""
    working = EntryKind(coordinates, coordinates, is_projective=True)
    for kind in (kind for kind in entry_kinds(pool, coordinates) if kind.is_projective):
        if add := cheapest_step(pool, coordinates, NAME, (1, 1), 1, partial(never_fails, [working, kind]), kind):
            sketch = Sketch(NAME, coordinates.field)
            a, b = coordinates.read(sketch, "a", "1"), coordinates.read(sketch, "b", "2")
            (total,) = sketch.call(add.graph, a, kind.from_working(b))
            yield pool.fill(sketch, add.formulas, r=total)
