"""The back end on one screen: from a kernel's graph to a scheduled limb program.

Assembly targets go on to `compiler.registers`. C and LLVM print the limb program as it is.
"""

from dataclasses import dataclass

from mumford.compiler.field.choose import representations
from mumford.compiler.field.representation import Double, Element, Level, Representation
from mumford.compiler.field.storage import Storage
from mumford.compiler.kernel import Kernel
from mumford.compiler.limb.builder import Builder
from mumford.compiler.limb.machine import Machine
from mumford.compiler.limb.outline import outline_steps
from mumford.compiler.limb.program import Program
from mumford.compiler.limb.schedule import schedule
from mumford.compiler.steps.convert import convert_plain
from mumford.compiler.steps.lower import lower
from mumford.compiler.steps.order import order_steps
from mumford.compiler.steps.place import place_reductions
from mumford.compiler.steps.program import Kind, Steps
from mumford.compiler.steps.signs import choose_signs
from mumford.compiler.steps.simplify import named, simplify


@dataclass(frozen=True)
class Compiled:
    kernel: Kernel
    field: Representation
    steps: Steps  # in scheduled order
    levels: tuple[Level, ...]  # one for each step
    values: tuple[Element, ...]  # one for each step: its words and exact bounds
    program: Program
    bound: int  # on the outputs
    cost: float  # estimated, in the machine's units

    def counts(self) -> dict[str, int]:
        """M, S, D and a as compiled, and R: how many times a double-width value is reduced."""
        wide = [isinstance(value, Double) for value in self.values]
        reductions = sum(
            not wide[index] and (step.kind is Kind.PRODUCT or any(wide[arg] for arg in step.args))
            for index, step in enumerate(self.steps.steps)
        )
        return self.steps.counts() | {"R": reductions}


def compile_kernel(kernel: Kernel, storage: Storage, machine: Machine) -> Compiled:
    choices = kernel.choices
    b = Builder(machine)
    field, steps = _choose_representation(kernel, representations(b, storage))
    placement = place_reductions(steps, field, choices.reduce == "lazy", choices.placement)
    order = order_steps(steps, placement, machine, choices.order)
    steps, levels = steps.reordered(order), tuple(placement.levels[index] for index in order)

    word_products = sum(step.kind is Kind.PRODUCT for step in steps.steps) * b.size(storage.p) ** 2
    b.outline = machine.inline_products is not None and word_products > machine.inline_products
    bound = storage.p - 1 if kernel.canonical else storage.bound
    lowered = lower(steps, levels, field, bound)
    program = schedule(lowered.program, machine)
    if b.outline:
        program = outline_steps(program, [step.kind for step in steps.steps])
    return Compiled(kernel, field, steps, levels, lowered.values, program, bound, b.cost)


def _specialise(kernel: Kernel, field: Representation) -> Steps:
    steps = simplify(kernel.graph, field.p, field.largest_coefficient, fuse=kernel.choices.reduce == "lazy")
    steps = choose_signs(steps)
    if field.r != field.storage.r:
        steps = convert_plain(steps, field.r)
    return named(steps)


def _choose_representation(kernel: Kernel, fields: list[Representation]) -> tuple[Representation, Steps]:
    """They are ranked by the kernel's cost with every step reduced, packing its outputs included."""
    candidates = [(field, _specialise(kernel, field)) for field in fields]

    def cost(candidate: tuple[Representation, Steps]) -> float:
        field, steps = candidate
        stored = field.b.unknown(field.storage.bound)
        packing, _ = field.b.price(lambda: field.pack(field.unpack(stored), field.storage.bound))
        return sum(place_reductions(steps, field, lazy=False).costs) + packing * len(steps.results())

    if len(candidates) > 1:
        candidates.sort(key=cost)
    return candidates[kernel.choices.representation % len(candidates)]
