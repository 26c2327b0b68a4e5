"""Writes a Mapped routine: each of its steps in a loop over groups of lanes, with shared inversions between."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from mumford.compiler.features.parts import Mapped
from mumford.compiler.graph.cut import Call, Inversion, Place
from mumford.compiler.graph.nodes import Parameter
from mumford.targets.package.library import Joined, LaneCode
from mumford.targets.package.operations import operation, place
from mumford.targets.package.spelling import Speller

STACK_BYTES = 32 * 1024  # for the temporaries of a block, if they were ordinary elements
MOST_LANES = 8


@dataclass(frozen=True)
class Passed:
    """What a Mapped routine passes to a kernel, for the inputs from index `_i` on."""

    name: Place  # a parameter is an array here
    parameter: Parameter
    is_output: bool
    is_flag: bool
    members: Sequence[str] | None  # of its struct

    @property
    def is_temporary(self) -> bool:
        return not isinstance(self.name, str)

    @property
    def is_array(self) -> bool:
        """Of elements, which are converted to or from lanes."""
        return not self.is_temporary and not self.is_flag

    @property
    def elements(self) -> list[tuple[int, str]]:
        """The position and the selector of each that the kernel reads or writes."""
        used = (position for position, node in enumerate(self.parameter.nodes) if node is not None)
        return [(position, f".{self.members[position]}" if self.members else "") for position in used]

    @property
    def alone(self) -> str:
        """The argument, where there is one lane."""
        if self.is_temporary:
            return place(self.name)
        return f"{self.name}[_i]" if self.is_flag else f"&{self.name}[_i]"

    @property
    def on_lanes(self) -> str:
        if self.is_temporary:
            return self.alone
        return f"mf_gather_flags(&{self.name}[_i], _count)" if self.is_flag else f"_lanes_{self.name}"


def map_over_arrays(mapped: Mapped, joined: Joined, speller: Speller) -> LaneCode:
    def passed(call: Call) -> list[Passed]:
        leaf, members = call.leaf, speller.members
        return [
            Passed(name, item, item in leaf.outputs, leaf.is_flag(item), members[item.system] if item.system else None)
            for name, item in zip(call.arguments, (*leaf.outputs, *leaf.inputs), strict=True)
        ]

    # A long formula shares its inversions among fewer inputs, to bound its stack.
    inverted = max((step.count for step in joined.inversions), default=0)
    group_bytes = MOST_LANES * (joined.cut.temporaries + 2 * inverted) * speller.size("fe")
    most = MOST_LANES * max(1, STACK_BYTES // group_bytes) if inverted else None
    # Each inversion is alone in its run, since a kernel comes before it.
    runs = [list(run) for _, run in groupby(joined.cut.steps, lambda step: isinstance(step, Inversion))]
    helpers = {"runs": runs, "passed_to": passed, "operation": operation}
    text = speller.render("mapped.h", mapped=mapped, joined=joined, inverted=inverted, most=most, **helpers)
    return LaneCode(re.sub(r"(?m)^ +#", "#", text.rstrip()), joined)
