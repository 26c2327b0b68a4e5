"""The routines on summands that runtime/sums/ calls: the way in and out, and the addition of a pair."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from mumford.compiler.features.parts import Macro, Part, Routine
from mumford.compiler.features.role_routines import role_routine, routine
from mumford.compiler.graph.cut import Call, Place, cut
from mumford.compiler.graph.nodes import Graph
from mumford.compiler.graph.sketch import Sketch, Value
from mumford.compiler.groups.affine import enter, leave
from mumford.compiler.roles.pairs import PairRole


@dataclass(frozen=True)
class Summands:
    role: PairRole

    @property
    def size(self) -> int:
        return self.role.coordinates.size

    @cached_property
    def additions(self) -> list[Routine]:
        """What adds a pair: one routine, or the two on either side of the shared inversion."""
        whole = role_routine(self.role.add, "r = a + b")
        if not self.role.inverts:
            return [whole]
        before, after = (step for step in cut(whole.graph, self.role.coordinates.field).steps if isinstance(step, Call))
        begin = self._begin(before)
        kept = len(begin.outputs[0].nodes)
        return [
            routine(begin, f"Begins a sum, and multiplies its denominator into the product.\n{whole.comment}"),
            routine(self._end(after, kept), f"Ends it, and takes its denominator out of the inverse.\n{whole.comment}"),
        ]

    def parts(self) -> Iterator[Part]:
        work = max(len(each.graph.outputs[0].nodes) for each in self.additions)
        yield Macro("MF_SUMMAND", self.size, "The elements of a summand.")
        yield Macro("MF_PAIRS_INVERT", int(self.role.inverts))
        yield Macro("MF_PAIR_WORK", work, "The elements that the addition of a pair writes.")
        yield from self.additions
        yield from self._conversions()

    def _begin(self, before: Call) -> Graph:
        """It keeps the product so far, then the denominator, and then whatever else the second half reads."""
        sketch, operands = self._operands("mf_pair_begin")
        (product,) = sketch.read("product", ["product"])
        (crossing,) = sketch.call(before.leaf, *(operands[name] for name in before.arguments[1:]))
        sketch.write("kept", [product, *crossing])
        return sketch.returning("next_product", [product * crossing[0]])

    def _end(self, after: Call, kept: int) -> Graph:
        sketch, operands = self._operands("mf_pair_end")
        product, *crossing = sketch.read("kept", ["product", "denominator", *(f"kept{i}" for i in range(2, kept))])
        (inverse,) = sketch.read("inverse", ["inverse"])
        temporaries = [*crossing, inverse * product]  # as `cut` lays them out, with the denominator's inverse last
        arguments = (temporaries[name:] if isinstance(name, int) else operands[name] for name in after.arguments[1:])
        (total,) = sketch.call(after.leaf, *arguments)
        sketch.write("r", total)
        return sketch.returning("next_inverse", [inverse * crossing[0]])

    def _operands(self, name: str) -> tuple[Sketch, dict[Place, list[Value]]]:
        coordinates = self.role.coordinates
        sketch = Sketch(name, coordinates.field)
        return sketch, {"a": coordinates.read(sketch, "a", "1"), "b": coordinates.read(sketch, "b", "2")}

    def _conversions(self) -> Iterator[Routine]:
        coordinates = self.role.coordinates
        field, model = coordinates.field, coordinates.model
        sketch = Sketch("mf_summand_of", field)
        summand = coordinates.from_affine(enter(coordinates.read_affine(sketch, "p"), model))
        yield routine(sketch.returning("r", summand), "A point's coordinates as a summand.")

        sketch = Sketch("mf_summand_denominator", field)
        denominator = coordinates.denominator(coordinates.read(sketch, "p"))
        yield routine(sketch.returning("r", [denominator]), "The denominator of a summand.")

        sketch = Sketch("mf_summand_coordinates", field)
        affine = coordinates.to_affine(coordinates.read(sketch, "p"), *sketch.read("inverse", ["inverse"]))
        yield routine(sketch.returning("r", leave(affine, model)), "Its coordinates, given 1/mf_summand_denominator.")
