"""The operations that can be derived, and the header of each one's formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from mumford.compiler.groups.family import Family
from mumford.compiler.language.system import System
from mumford.compiler.rewrite.derive.laws import Law
from mumford.compiler.rewrite.derive.scalings import Scalings


@dataclass(frozen=True)
class Operation:
    name: str
    suffix: str  # of the formula's name
    title: str
    second: Literal["none", "any", "affine", "co-z", "half"]  # what it knows of Q
    updates: bool = False  # it also gives P again, with the scales of the result

    @property
    def claim(self) -> str:
        return "R = 2*P" if self.second == "none" else "R = P + Q" + ", P' = P" * self.updates

    def degrees(self, system: System) -> list[int]:
        """Of its operands."""
        return [system.degree] if self.second == "none" else [system.degree, system.degree - (self.second == "half")]


DOUBLE = Operation("double", "dbl", "doubling", "none")
MIXED = Operation("mixed", "madd", "mixed addition", "affine")
ADD = Operation("add", "add", "addition", "any")
CO_Z = Operation("co-z", "zadd", "co-Z addition", "co-z", updates=True)
UPDATE = Operation("update", "madd_update", "mixed addition that also rescales P", "affine", updates=True)
HALF = Operation("half", "hadd", "addition of a half", "half")

OPERATIONS = {operation.name: operation for operation in (DOUBLE, MIXED, ADD, CO_Z, UPDATE, HALF)}


@dataclass(frozen=True)
class Point:
    """One of a header's. A number fixes a coordinate."""

    name: str
    scalings: Scalings
    coordinates: Mapping[str, str | Fraction]  # by the system's name for each

    def __str__(self) -> str:
        return f"{self.name}: {self.scalings.system.name}({', '.join(map(str, self.coordinates.values()))})"

    @property
    def names(self) -> list[str]:
        return [name for name in self.coordinates.values() if isinstance(name, str)]


@dataclass(frozen=True)
class Task:
    """One operation from one affine formula, for the curves of `family`."""

    operation: Operation
    law: Law
    family: Family
    scalings: Scalings
    inputs: Sequence[Point]
    outputs: Sequence[Point]

    @staticmethod
    def of(operation: Operation, law: Law, family: Family, scalings: Scalings) -> "Task":
        taken = {*family.constants, *law.constants.names, *scalings.system.constants.names}

        def point(name: str, suffix: str, held: Scalings, given: Mapping[str, str | Fraction]) -> Point:
            coordinates = {}
            for each in held.system.coordinates:
                coordinates[each] = given[each] if each in given else fresh(_suffixed(each, suffix), taken)
            return Point(name, held, coordinates)

        def scales_of(other: Point) -> dict[str, str | Fraction]:
            return {name: other.coordinates[name] for name in scalings.fixed}

        inputs = [point("P", "1", scalings, {})]
        if law.half:
            inputs.append(point("Q", "2", Scalings.of_operand(law.half), {}))
        elif operation.second == "affine":
            inputs.append(point("Q", "2", scalings, scalings.fixed))
        elif operation.second != "none":
            inputs.append(point("Q", "2", scalings, scales_of(inputs[0]) if operation.second == "co-z" else {}))
        outputs = [point("R", "3", scalings, {})]
        if operation.updates:
            outputs.append(point("P'", "4", scalings, scales_of(outputs[0])))
        return Task(operation, law, family, scalings, inputs, outputs)

    @property
    def taken(self) -> set[str]:
        """The names that a temporary may not have."""
        points = (*self.inputs, *self.outputs)
        constants = (*self.family.constants, *self.law.constants.names, *self.scalings.system.constants.names)
        return {*constants, *(name for point in points for name in (point.name, *point.names))}


def fresh(name: str, taken: set[str]) -> str:
    """The name, with primes if it is taken. It is taken afterwards."""
    while name in taken:
        name += "'"
    taken.add(name)
    return name


def _suffixed(coordinate: str, suffix: str) -> str:
    stem = coordinate.replace("[", "").replace("]", "").replace("'", "")
    return stem + ("_" if stem[-1].isdigit() else "") + suffix
