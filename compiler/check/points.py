"""Between a point's affine values and its coordinates: drawing a representative, and judging what a formula returns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from mumford.compiler.algebra.equations import Unsolvable, solve, solving_order
from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.graph.evaluate import evaluate, outputs_of, trace
from mumford.compiler.graph.nodes import Graph, Op
from mumford.compiler.groups.group import Affine, Group, Point, Undefined
from mumford.compiler.language.system import System

ATTEMPTS = 40  # a relation such as ZZ^3 = ZZZ^2 has a root for only some choices

Elements = tuple[Element, ...]  # of one operand: a point's coordinates, or a single value


@dataclass(frozen=True)
class Chart:
    """A coordinate system on one curve."""

    system: System
    constants: Mapping[str, Element]
    field: Field

    def represent(self, affine: Affine, known: Mapping[int, Element], rng: Random) -> Elements:
        """Random coordinates, with those at some positions known. Raises Undefined if there are none."""
        if self.system.images or not affine:
            coordinates = self._image(affine, rng)
            if self.system.is_projective:
                coordinates = self._scaled(coordinates, known, rng)
            if any(coordinates[position] != value for position, value in known.items()):
                raise Undefined
            return coordinates

        names = self.system.coordinates
        for _ in range(ATTEMPTS):
            values = self.complete(affine, {names[position]: value for position, value in known.items()}, rng)
            if values:
                return tuple(values[name] for name in names)
        raise Undefined

    def _scaled(self, coordinates: Elements, known: Mapping[int, Element], rng: Random) -> Elements:
        """A multiple that has one of the known coordinates, or else a random one."""
        if _all_zero(coordinates):
            raise Undefined
        scales = [self.field.divide(value, coordinates[i]) for i, value in known.items() if coordinates[i] != 0]
        scale = scales[0] if scales else self.field.random_nonzero(rng)
        return tuple(self.field.reduce(scale * value) for value in coordinates)

    def complete(self, affine: Affine, known: Mapping[str, Element], rng: Random) -> dict[str, Element] | None:
        """Values that meet every relation, with some coordinates known, or None if this draw gives none."""
        unknowns = tuple(name for name in self.system.coordinates if name not in known)
        steps = solving_order(self.system.relations, unknowns)
        try:
            return solve(steps, self._values(affine) | dict(known), self.field, rng)
        except Unsolvable:
            return None

    def _values(self, affine: Affine) -> dict[str, Element]:
        if len(affine) != len(self.system.affine_names):
            raise Undefined
        return {**self.constants, **dict(zip(self.system.affine_names, affine, strict=True))}

    def _image(self, affine: Affine, rng: Random) -> Elements:
        if not affine and self.system.identity:
            return evaluate(self.system.identity, self.field, [], self.constants)[0]
        for image in self.system.images:
            constants = {name: self.constants[symbol] for name, symbol in image.symbols.items()}
            try:
                source = Chart(image.source, constants, self.field).represent(affine, {}, rng)
            except Undefined:
                continue
            values = trace(image.graph, self.field, [source], self.constants)
            if not inverts_zero(image.graph, values):
                return outputs_of(image.graph, values)[0]
        raise Undefined

    def has_zero_denominator(self, coordinates: Sequence[Element]) -> bool:
        if self.system.is_projective:
            return _all_zero(coordinates)
        values = {**self.constants, **dict(zip(self.system.coordinates, coordinates, strict=True))}
        try:
            return any(self.field.value_of(denominator, values) == 0 for denominator in self.system.denominators)
        except ZeroDivisionError:
            return True

    def target(self, affine: Affine) -> "Target":
        """Raises Undefined if the system cannot hold the point."""
        if self.system.images or not affine:
            return Proportional(self, self._image(affine, Random(0)))
        return Related(self, affine, self._values(affine))


@dataclass(frozen=True)
class Related:
    """What coordinates must satisfy to be a certain point: each relation of their system."""

    chart: Chart
    affine: Affine
    values: dict[str, Element]

    @property
    def parts(self) -> range:
        return range(len(self.chart.system.relations))

    def meets(self, part: int, coordinates: Sequence[Element]) -> bool:
        self.values.update(zip(self.chart.system.coordinates, coordinates, strict=True))
        if not self.chart.system.relations[part].holds(self.values, self.chart.field):
            return False
        # A relation may be written without its denominator, as x*Z^2 = X, and then zeros would meet it.
        return part > 0 or not self.chart.has_zero_denominator(coordinates)

    def blame(self, coordinates: Elements) -> list[int]:
        """The positions of the wrong coordinates: a single one if that is enough, else those that relations fix."""
        system, names = self.chart.system, self.chart.system.coordinates
        failed = [system.relations[part] for part in self.parts if not self.meets(part, coordinates)]
        if failed and len(system.relations) == 1:
            return [position for position, name in enumerate(names) if name in failed[0].names]
        if len(failed) > 1:
            for position, suspect in enumerate(names):
                others = {name: value for name, value in zip(names, coordinates, strict=True) if name != suspect}
                if self.chart.complete(self.affine, others, Random(0)):
                    return [position]
        solved_for = {step.condition: step.unknown for step in solving_order(system.relations, names)}
        suspects = {name for r in failed for name in ([solved_for[r]] if solved_for[r] else r.names)}
        return [position for position, name in enumerate(names) if name in suspects]


@dataclass(frozen=True)
class Proportional:
    """What coordinates must be, to be a point of a Kummer surface or the identity: a multiple of `expected`."""

    chart: Chart
    expected: Elements
    parts = range(1)

    def meets(self, part: int, coordinates: Sequence[Element]) -> bool:
        system, field = self.chart.system, self.chart.field
        if not system.images:  # the identity of a weighted system is known by its zeros
            return [value == 0 for value in coordinates] == [value == 0 for value in self.expected]
        if not system.is_projective:
            return tuple(coordinates) == self.expected
        pairs = list(zip(coordinates, self.expected, strict=True))
        ours, theirs = next((pair for pair in pairs if pair[1] != 0), pairs[0])
        return ours != 0 and all(field.reduce(value * theirs - wanted * ours) == 0 for value, wanted in pairs)

    def blame(self, coordinates: Elements) -> list[int]:
        """The positions that disagree with the common factor that most others have."""
        if self.meets(0, coordinates):
            return []
        field, pairs, scale = self.chart.field, list(zip(coordinates, self.expected, strict=True)), 1
        if self.chart.system.is_projective:
            nonzero = (pair for pair in pairs if 0 not in pair)
            scales = Counter(field.divide(value, wanted) for value, wanted in nonzero)
            scale = next((scale for scale, votes in scales.most_common(1) if votes > 1), 0)
        wrong = [position for position, (value, wanted) in enumerate(pairs) if value != field.reduce(scale * wanted)]
        return wrong or list(range(len(pairs)))


@dataclass(frozen=True)
class OnCurve:
    """What coordinates must satisfy to be any point of a group."""

    chart: Chart
    group: Group[Point]
    parts = range(1)

    def meets(self, part: int, coordinates: Sequence[Element]) -> bool:
        chart, system = self.chart, self.chart.system
        if chart.has_zero_denominator(coordinates):
            return system.identity is not None and chart.target(()).meets(0, coordinates)
        known = {**chart.constants, **dict(zip(system.coordinates, coordinates, strict=True))}
        try:
            values = solve(solving_order(system.relations, system.affine_names), known, chart.field)
        except Unsolvable:
            return False
        return self.group.contains(self.group.from_affine([values[name] for name in system.affine_names]))

    def blame(self, coordinates: Elements) -> list[int]:
        """No position is to blame more than another."""
        return []


Target = Related | Proportional | OnCurve


def _all_zero(coordinates: Sequence[Element]) -> bool:
    return all(value == 0 for value in coordinates)


def inverts_zero(graph: Graph, values: Sequence[Element]) -> bool:
    return any(node.op is Op.INVERT and values[node.args[0]] == 0 for node in graph.nodes)
