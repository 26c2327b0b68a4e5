"""`NAME_<formula>_batch`: a formula on arrays."""

from collections.abc import Iterator

from mumford.compiler.algebra.field import Field
from mumford.compiler.features.batch.functions import KNOWN_ANSWERS, batch_example, batch_function
from mumford.compiler.features.formulas import formula_examples
from mumford.compiler.features.parts import Component, Function, Lifted, Mapped, Part, Routine, Runtime
from mumford.compiler.graph.cost import count
from mumford.compiler.language.c_names import local_names


def formula_batches(prefix: str, formulas: Component, field: Field) -> Component:
    routines = {part.graph.name: part for part in formulas.parts if isinstance(part, Routine)}
    singles = [part for part in formulas.parts if isinstance(part, Function)]
    parts: list[Part] = [Lifted("fe_sqr"), Lifted("fe_follow_chain"), Runtime("batch/each_lane.h")]
    parts += (part for single in singles for part in _parts(prefix, single, routines[single.name]))
    examples = [batch_example(formula_examples(routine.graph, field, KNOWN_ANSWERS)) for routine in routines.values()]
    return Component("Formulas, many at once", parts, examples=examples)


def _parts(prefix: str, single: Function, routine: Routine) -> Iterator[Part]:
    names = local_names([*(argument.name for argument in single.arguments), "n"], prefix)
    lines = [f"NAME_{single.name} for each index below {names[-1]}, which may be 0. Every pointer is to such an array."]
    if count(routine.graph).I:
        lines.append("Inversions are shared across the array. That of 0 is 0, and spoils no other.")
    mapped = Mapped(f"mf_mapped_{single.name}", routine.name, names[-1])
    yield mapped
    yield batch_function(single, "\n".join(lines), mapped.name, names)
