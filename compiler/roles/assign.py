"""Filling each role of a scalar multiplication with the cheapest formula, or pair of formulas, that can play it.

A role's graph is right on the very curve that it is for, wherever it does not divide by zero. Nothing here depends on
the kind of curve: what does is asked of the model's Group.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from mumford.compiler.check.checker import require_correct
from mumford.compiler.graph.estimate import Prices
from mumford.compiler.graph.nodes import Graph, ancestors
from mumford.compiler.graph.sketch import Sketch
from mumford.compiler.groups.models import Model
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import is_shipped
from mumford.compiler.language.system import System
from mumford.compiler.rewrite.forms import FormChooser, stands_in_for
from mumford.compiler.roles.completeness import holds_every_point, never_fails
from mumford.compiler.roles.coordinates import Coordinates
from mumford.compiler.roles.entries import Entries, EntryKind, entry_kinds
from mumford.compiler.roles.failures import fails_only_where_selects_cover, failure_persists, ignores_scale
from mumford.compiler.roles.pool import FilledRole, FormulaPool, KnownPoint, find
from mumford.compiler.roles.testing import Multiple, RoleTest
from mumford.dsl.diagnostics import MumfordError, warn

# In a typical window.
DOUBLINGS_PER_ADDITION = 5
ENTRIES = 16
ADDITIONS_PER_TABLE = 50


class MissingRoles(MumfordError):
    """No formula that applies to the curve can double, or none can add."""

    has_double = has_add = False


@dataclass(frozen=True)
class Roles:
    """Doubling and the addition of an entry are required. The other roles are filled when first asked for."""

    pool: FormulaPool
    coordinates: Coordinates
    double: FilledRole
    entries: Entries  # of the tables that are made at run time
    comb_entries: Entries  # of those that the compiler makes, for which an inversion costs nothing
    never_fails: bool = False  # no role has an exceptional input. Otherwise every entry is an affine point.

    @property
    def add(self) -> FilledRole:
        return self.entries.add

    @cached_property
    def double_lean(self) -> FilledRole | None:
        """2*P, for a result that is only doubled or made affine."""
        return self._lean(self.double)

    @cached_property
    def add_lean(self) -> FilledRole | None:
        return self._lean(self.add)

    @cached_property
    def double_add(self) -> FilledRole | None:
        """2*P + Q, if there is a way that beats a doubling and then an addition."""
        if self.never_fails:
            return None
        return self._better_than(self.add, "mf_double_add", self.coordinates.system.degree)

    @cached_property
    def add_half(self) -> FilledRole | None:
        """P + Q, where Q has degree g - 1."""
        degree = self.coordinates.system.degree - 1
        return cheapest_step(self.pool, self.coordinates, "mf_add_half", (1, 1), degree, self._persists)

    @cached_property
    def double_add_half(self) -> FilledRole | None:
        """2*P + Q for the same Q, if there is a way that beats a doubling and then `add_half`."""
        degree = self.coordinates.system.degree - 1
        return self.add_half and self._better_than(self.add_half, "mf_double_add_half", degree)

    @cached_property
    def shared_add(self) -> FilledRole | None:
        """(P + Q, P) from two points with the same scale coordinates, which both results have again."""
        coordinates, system = self.coordinates, self.coordinates.system
        sketch = Sketch("mf_shared_add", coordinates.field)
        p, q = coordinates.read(sketch, "p", "1"), coordinates.read(sketch, "q", "2")
        q = [p[i] if i in coordinates.scales else value for i, value in enumerate(q)]
        if self.never_fails or coordinates.guarded or coordinates.rescale(q[: len(system.affine_names)], p) is None:
            return None
        candidates = []
        for formula, outputs in self.pool.results([KnownPoint((1, 0), p, system), KnownPoint((0, 1), q, system)]):
            total, first = find(outputs, (1, 1), system), find(outputs, (1, 0), system)
            if total and first and all(total.values[i] == first.values[i] for i in coordinates.scales):
                candidates.append(self.pool.fill(sketch, (formula,), r=total.values, p_again=first.values))
        test = RoleTest(coordinates, ((1, 1), (1, 0)), system.degree, q_shares_scale=True)
        return self.pool.cheapest(candidates, test, self._persists)

    def filled(self, halves: bool) -> dict[str, FilledRole]:
        """By role. Only splitting adds `halves`."""
        roles = {"double": self.double, "add": self.add, "double_add": self.double_add, "shared_add": self.shared_add}
        roles |= {"double_lean": self.double_lean, "add_lean": self.add_lean, "cache": self.entries.caching}
        if self.comb_entries is not self.entries:
            roles["comb_add"] = self.comb_entries.add
        if halves:
            roles |= {"add_half": self.add_half, "double_add_half": self.double_add_half}
        return {role: way for role, way in roles.items() if way}

    @cached_property
    def covered(self) -> bool:
        """Whether selects can cover every input on which doubling and addition fail."""
        return self.never_fails or fails_only_where_selects_cover(self.coordinates, self.double.graph, self.add.graph)

    @cached_property
    def scaled_tables(self) -> bool:
        """Whether a table may stay on an isomorphic curve, which saves its inversion."""
        steps = [filled.graph for filled in (self.double, self.add, self.double_add) if filled]
        return ignores_scale(self.coordinates, steps)

    @property
    def step_cost(self) -> float:
        """What an addition costs in a step that also doubles."""
        return self.double_add.cost - self.double.cost if self.double_add else self.add.cost

    @cached_property
    def _lean_coordinates(self) -> set[int]:
        """The positions that a doubling or the way back to affine values reads."""
        coordinates, sketch = self.coordinates, Sketch("readers", self.coordinates.field)
        p = coordinates.read(sketch, "p")
        (twice,), inverse = sketch.call(self.double.graph, p), sketch.value(1) / coordinates.denominator(p)
        graph = sketch.returning("r", [*twice, *coordinates.to_affine(p, inverse)])
        read = ancestors(graph, graph.results)
        return {position for position, node in enumerate(graph.inputs[0].nodes) if node in read}

    def _lean(self, step: FilledRole) -> FilledRole | None:
        """The step without the other coordinates, if that saves anything. They are 0, or at the end left unwritten."""
        kept, sketch = self._lean_coordinates, Sketch(f"{step.graph.name}_lean", self.coordinates.field)
        if not self.never_fails or len(kept) == self.coordinates.size:
            return None
        inputs = [self.coordinates.read(sketch, "p", "1")]
        if step is self.add:
            inputs.append(self.entries.read(sketch, "q", "2"))
        (result,) = sketch.call(step.graph, *inputs)
        values = [result[i] if i in kept else sketch.value(0) for i in range(max(kept) + 1)]
        lean = self.pool.fill(sketch, step.formulas, r=values)
        return lean if lean.cost < step.cost else None

    def _better_than(self, add: FilledRole, name: str, degree: int) -> FilledRole | None:
        best = cheapest_step(self.pool, self.coordinates, name, (2, 1), degree, self._persists)
        return best if best and best.cost < self.double.cost + add.cost else None

    def _persists(self, step: Graph) -> bool:
        return self.coordinates.guarded or failure_persists(self.coordinates, step)


def cheapest_step(
    pool: FormulaPool,
    coordinates: Coordinates,
    name: str,
    wanted: Multiple,
    degree: int,
    allowed: Callable[[Graph], bool] = lambda _: True,
    kind: EntryKind | None = None,
) -> FilledRole | None:
    """The cheapest way to a multiple of a working point P and, unless `degree` is 0, a point Q: affine, or an entry."""
    system = coordinates.system
    sketch = Sketch(name, coordinates.field)
    p = coordinates.read(sketch, "p", "1")
    points = [KnownPoint((1, 0), coordinates.unguarded(p), system)]
    if kind:
        points.append(kind.as_known(kind.read(sketch, "q", "2")))
    elif degree:
        points.append(KnownPoint((0, 1), coordinates.read_affine(sketch, "q", "2", degree)))

    ways: list[tuple[tuple[Formula, ...], list[KnownPoint]]] = []
    for formula, outputs in pool.results(points):
        ways.append(((formula,), outputs))
        if len(outputs) == 2 and wanted == (2, 1):  # an addition that also rescales P, and then a co-Z addition
            ways += [((formula, second), later) for second, later in pool.results(outputs)]
    found = [(formulas, find(outputs, wanted, system)) for formulas, outputs in ways]
    candidates = [pool.fill(sketch, formulas, r=coordinates.successor(p, r.values)) for formulas, r in found if r]
    test = RoleTest(coordinates, (wanted,), degree, draw_q=kind.draw if kind else None)
    return pool.cheapest(candidates, test, allowed)


def assign_roles(
    system: System,
    formulas: Sequence[Formula],
    models: Sequence[Model],
    prices: Prices,
    chooser: FormChooser,
    halves: bool,
) -> Roles:
    """Chooses among the formulas as they are written, and then lets `chooser` choose a form for each."""
    written = _assign(system, FormChooser("plain").private(formulas), models, prices)
    used = {formula for way in written.filled(halves).values() for formula in way.formulas}
    kept = [formula for formula in formulas if formula in used or any(stands_in_for(formula, f) for f in used)]
    _require_correct(kept)  # all that is concluded about a role assumes that its formulas do what they claim
    forms = chooser.private(kept)
    roles = written if set(forms) == used else _assign(system, forms, [written.pool.model], prices)
    for formulas_left_out, error in {**written.pool.rejected, **roles.pool.rejected}.items():
        _require_correct(formulas_left_out)
        warn(f"{error.message}, so it is left out of its role", error.span, error.hint)
    return roles


def _require_correct(formulas: Sequence[Formula]) -> None:
    for formula in formulas:
        if not is_shipped(formula):
            require_correct(formula)


def _assign(system: System, formulas: Sequence[Formula], models: Sequence[Model], prices: Prices) -> Roles:
    """On whichever model makes a scalar multiplication cheapest. Roles that never fail go before any others, and the
    first of equals wins."""
    found = []
    has_double = has_add = False
    rejected: dict[tuple[Formula, ...], MumfordError] = {}
    for model in models:
        pool = FormulaPool.of(formulas, model, prices)
        if not pool.bound:
            continue
        if roles := _never_failing(pool, Coordinates(system, model)):
            found.append(roles)
            rejected.update(pool.rejected)
            continue
        coordinates = Coordinates(system, model, guarded=Coordinates(system, model).entry_inverts)
        double, add = _required(pool, coordinates)
        has_double |= double is not None
        has_add |= add is not None
        if double and add and not all(failure_persists(coordinates, filled.graph) for filled in (double, add)):
            coordinates = replace(coordinates, guarded=True)
            double, add = _required(pool, coordinates)
        if double and add:
            entries = Entries.of(EntryKind(coordinates), add)
            found.append(Roles(pool, coordinates, double, entries, entries))
        rejected.update(pool.rejected)
    if not found and rejected:
        formulas_left_out, error = next(iter(rejected.items()))
        _require_correct(formulas_left_out)
        raise error
    if not found:
        role, claim = ("an addition", "P + Q") if has_double else ("a doubling", "2*P")
        message = f"scalar multiplication in `{system.name}` coordinates needs {role}, and none applies to this curve"
        hint = f"write a formula that `computes R = {claim}`, where P and R have none of their coordinates fixed"
        missing = MissingRoles(message, system.span, hint)
        missing.has_double, missing.has_add = has_double, has_add
        raise missing
    return min(found, key=lambda r: (not r.never_fails, DOUBLINGS_PER_ADDITION * r.double.cost + r.add.cost))


def _never_failing(pool: FormulaPool, coordinates: Coordinates) -> Roles | None:
    """If the law and some formulas are complete. No failure has to show in a table, so entries can be of any kind."""
    if not holds_every_point(coordinates):
        return None
    working = EntryKind(coordinates, coordinates, is_projective=True)

    def best(name: str, kinds: Sequence[EntryKind], price: Callable[[Entries], float]) -> Entries | None:
        found = []
        for kind in kinds:
            if add := cheapest_step(pool, coordinates, name, (1, 1), 1, partial(never_fails, [working, kind]), kind):
                found.append(Entries.of(kind, add))
        return min(found, key=price, default=None)

    def reading(entries: Entries) -> float:
        return entries.add.cost + pool.prices.scan(ENTRIES, entries.size)

    def making_and_reading(entries: Entries) -> float:
        inversions = 0 if entries.is_projective else 2  # one makes the point's double an entry, and one the table
        return inversions * pool.prices.inversion + ADDITIONS_PER_TABLE * reading(entries)

    kinds = entry_kinds(pool, coordinates)
    double = cheapest_step(pool, coordinates, "mf_double", (2, 0), 0, partial(never_fails, [working]))
    entries = best("mf_add", kinds, making_and_reading)
    if double is None or entries is None:
        return None
    affine = [kind for kind in kinds if not kind.is_projective]
    comb_entries = best("mf_comb_add", affine, reading) if entries.is_projective else None
    return Roles(pool, coordinates, double, entries, comb_entries or entries, never_fails=True)


def _required(pool: FormulaPool, coordinates: Coordinates) -> tuple[FilledRole | None, FilledRole | None]:
    return (
        cheapest_step(pool, coordinates, "mf_double", (2, 0), 0),
        cheapest_step(pool, coordinates, "mf_add", (1, 1), coordinates.system.degree),
    )
