"""From a kernel's graph to its steps, in the representation that suits them.

The steps depend on the representation, which limits the coefficients of a sum and may carry a factor R. So they are
made for each candidate: simplified, given their signs, converted if the layout is plain, and named.
"""

from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.limbs.builder import LimbBuilder
from mumford.compiler.backend.limbs.machine import Machine
from mumford.compiler.backend.representations.choose import representations
from mumford.compiler.backend.representations.representation import Representation
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.backend.steps.convert import convert_plain
from mumford.compiler.backend.steps.naming import named
from mumford.compiler.backend.steps.place import place_reductions
from mumford.compiler.backend.steps.program import Steps
from mumford.compiler.backend.steps.signs import choose_signs
from mumford.compiler.backend.steps.simplify import simplify


def _steps_for(kernel: Kernel, field: Representation) -> Steps:
    steps = simplify(kernel.graph, field.p, field.largest_coefficient, fuse=kernel.choices.reduce == "lazy")
    steps = choose_signs(steps)
    if field.r != field.storage.r:
        steps = convert_plain(steps, field.r)
    return named(steps)


def specialise(kernel: Kernel, storage: Storage, machine: Machine) -> tuple[Representation, Steps]:
    """Representations are ranked by the kernel's cost with every step reduced, packing its outputs included."""
    fields = representations(LimbBuilder(machine), storage)
    candidates = [(field, _steps_for(kernel, field)) for field in fields]

    def cost(candidate: tuple[Representation, Steps]) -> float:
        field, steps = candidate
        stored = field.b.unknown(field.storage.bound)
        packing, _ = field.b.price(lambda: field.pack(field.unpack(stored), field.storage.bound))
        return sum(place_reductions(steps, field, lazy=False).costs) + packing * len(steps.results())

    if len(candidates) > 1:
        candidates.sort(key=cost)
    return candidates[kernel.choices.representation % len(candidates)]
