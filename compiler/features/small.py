"""How a small library cuts its routines. Its only kernels subtract and multiply in a prime field."""

from dataclasses import replace

from mumford.compiler.algebra.field import Field, PrimeField
from mumford.compiler.algebra.tower import Tower
from mumford.compiler.features.parts import Routine
from mumford.compiler.graph.calls import cut_into_calls
from mumford.compiler.graph.cut import Cut, Known, Member, Operation, cut
from mumford.compiler.graph.nodes import Op
from mumford.compiler.rewrite.expand import expand


def cut_small(routine: Routine, field: Field) -> Cut:
    """Every element there is below p, so a routine that promises that needs no further step."""
    if not routine.basic:
        return cut_into_calls(routine.graph, field)
    if isinstance(field, Tower):
        return replace(cut_into_calls(expand(routine.graph, field), PrimeField(field.p)), in_coefficients=True)
    return _by_subtraction(routine) if routine.graph.has(Op.ADD) else cut(routine.graph, field)


def _by_subtraction(addition: Routine) -> Cut:
    """a + b as a - (0 - b). Two calls take a tenth of the room of a kernel."""
    r, a, b = (Member(parameter.name, 0) for parameter in (*addition.graph.outputs, *addition.graph.inputs))
    return Cut((Operation(Op.SUB, 0, (Known(0), b)), Operation(Op.SUB, r, (a, 0))), temporaries=1)
