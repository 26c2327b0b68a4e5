"""What the linker gives: everything that a folder holds, before any target is chosen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.algebra.primes import describe_prime
from mumford.compiler.algebra.tower import Tower
from mumford.compiler.backend.kernel import Choices, Kernel
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.features.parts import (
    Component,
    Constant,
    Example,
    Function,
    LaneForm,
    Macro,
    Routine,
    Struct,
    Table,
)
from mumford.compiler.graph.cut import Call, Cut, Inversion, Known, Member, Operation
from mumford.compiler.graph.nodes import Graph, Parameter
from mumford.compiler.rewrite.expand import expand_kernel
from mumford.compiler.tuning_file import UNTUNED, Tuning
from mumford.dsl.diagnostics import Source
from mumford.targets.package.ctext import Code
from mumford.targets.text import comment_lines

LANE_PREFIX = "mf_lanes_"  # before the name of a kernel, it gives that of the same on lanes


@dataclass(frozen=True)
class Joined:
    """A routine, as calls of leaf kernels and of the runtime."""

    routine: Routine
    cut: Cut
    field: Field
    small: bool = False  # as in Design

    @property
    def leaves(self) -> list[Graph]:
        return [step.leaf for step in self.cut.steps if isinstance(step, Call)]

    @property
    def inversions(self) -> list[Inversion]:
        return [step for step in self.cut.steps if isinstance(step, Inversion)]

    @property
    def unread(self) -> list[Parameter]:
        passed = {argument for step in self.cut.steps if not isinstance(step, Inversion) for argument in step.arguments}
        passed |= {argument.parameter for argument in passed if isinstance(argument, Member)}
        return [parameter for parameter in self.routine.graph.inputs if parameter.name not in passed]

    @cached_property
    def constants(self) -> list[Element]:
        """Those that its steps read, but for 0 and 1, which the field has."""
        places = (place for step in self.cut.steps if isinstance(step, Operation) for place in step.arguments)
        values = (place.value for place in places if isinstance(place, Known))
        return list(dict.fromkeys(value for value in values if value not in (0, 1)))

    @property
    def type(self) -> str:
        """Of its temporaries and constants."""
        return "fe_prime" if self.cut.in_coefficients else self.routine.type

    def kernels(self, choices: Choices) -> list[Kernel]:
        return [replace(kernel, choices=choices) for kernel in self._kernels]

    @cached_property
    def _kernels(self) -> list[Kernel]:
        kernels, count = [], len(self.leaves)
        cuts = "inversions" if count + len(self.inversions) == len(self.cut.steps) else "calls of the runtime"
        for number, leaf in enumerate(self.leaves, 1):
            part = f"\nPart {number} of {count}, cut at its {cuts}." if count > 1 else ""
            canonical = self.routine.canonical and number == count
            kernel = Kernel(leaf, canonical=canonical, comment=self.routine.comment + part, rare=self.routine.rare)
            kernels.append(expand_kernel(replace(kernel, small=self.small), self.field))
        return kernels


@dataclass(frozen=True)
class LaneCode(Code):
    """C that calls the kernels of a routine on lanes."""

    joined: Joined

    def kernels(self, choices: Choices) -> list[Kernel]:
        return [
            replace(kernel, graph=replace(kernel.graph, name=LANE_PREFIX + kernel.graph.name), batched=True)
            for kernel in self.joined.kernels(choices)
        ]


Definition = Joined | Struct | Macro | Constant | Table | LaneForm | Code


@dataclass(frozen=True)
class Library:
    name: str
    fields: Mapping[str, Field]  # by the C type of an element
    storages: Mapping[str, Storage]  # likewise
    components: Sequence[Component]
    sections: Mapping[str, Sequence[Function]]  # the public functions, by their component's title
    definitions: Sequence[Definition]  # each comes after those that it uses
    tuning: Tuning = UNTUNED
    sources: Collection[Source] = ()  # as in Design

    @property
    def field(self) -> Field:
        return self.fields["fe"]

    @property
    def storage(self) -> Storage:
        return self.storages["fe"]

    @property
    def words(self) -> int:
        """Of a whole element."""
        return self.field.degree * self.storage.words

    @property
    def moduli(self) -> str:
        """What its arithmetic is modulo, as one line of ASCII: p, and any polynomials."""
        polynomials = self.field.written_polynomials if isinstance(self.field, Tower) else []
        return " ".join(comment_lines(" and ".join([f"p = {describe_prime(self.field.p)}", *polynomials])))

    @property
    def functions(self) -> list[Function]:
        return [function for section in self.sections.values() for function in section]

    @property
    def examples(self) -> list[Example]:
        """The known answers of the functions that it has."""
        names = {function.name for function in self.functions}
        return [example for component in self.components for example in component.examples if example.function in names]

    @property
    def structs(self) -> list[Struct]:
        return [item for item in self.definitions if isinstance(item, Struct)]

    @property
    def public_macros(self) -> list[Macro]:
        return [item for item in self.definitions if isinstance(item, Macro) and item.public]

    @property
    def joined(self) -> list[Joined]:
        return [item for item in self.definitions if isinstance(item, Joined)]

    @property
    def looped(self) -> list[Routine]:
        return [joined.routine for joined in self.joined if joined.routine.looped]

    @cached_property
    def routine_by_kernel(self) -> dict[str, Routine]:
        """For each kernel's name, the routine that it is a leaf of."""
        routines = {leaf.name: joined.routine for joined in self.joined for leaf in joined.leaves}
        return routines | {LANE_PREFIX + name: routine for name, routine in routines.items()}

    def storage_of(self, kernel: Kernel) -> Storage:
        return self.storages[self.routine_by_kernel[kernel.graph.name].type]

    @property
    def manifest(self) -> dict[str, Any]:
        return {key: value for component in self.components for key, value in component.manifest.items()}

    def kernels(self, choices: Choices) -> list[Kernel]:
        return [kernel for joined in self.joined for kernel in joined.kernels(choices)]

    def lane_kernels(self, choices: Choices) -> list[Kernel]:
        """Those that batches call in a variant with lanes."""
        return [kernel for item in self.definitions if isinstance(item, LaneCode) for kernel in item.kernels(choices)]
