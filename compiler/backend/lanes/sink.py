"""Moves selections past the sums that read them, so that they meet the shuffles which come before a product.

    x = select(flag, a, b)                       s = a + c
    y = select(flag, c, d)        becomes        t = b + d
    r = x + y                                    r = select(flag, s, t)

A ladder's exchange also selects the other way round, and needs both s and t for that. So no sum is added, unless only
one of the pair is wanted, and even then a free lane may take it.
"""

from dataclasses import replace

from mumford.compiler.backend.steps.naming import named
from mumford.compiler.backend.steps.program import Kind, Step, Steps, renumber


def sink_selections(program: Steps) -> Steps:
    """Needs a program with one flag."""
    steps: list[Step] = []
    sums: dict[tuple[tuple[int, int], ...], int] = {}  # by their terms
    moved: dict[int, int] = {}

    def emit(step: Step) -> int:
        terms = tuple(sorted(zip(step.args, step.coefficients, strict=False)))
        if step.kind is Kind.SUM and sums.setdefault(terms, len(steps)) < len(steps):
            return sums[terms]
        steps.append(step)
        return len(steps) - 1

    for index, step in enumerate(program.steps):
        args = tuple(moved[arg] for arg in step.args)
        if step.kind is Kind.SUM and all(steps[arg].kind is Kind.SELECT for arg in args):
            flags, *arms = zip(*(steps[arg].args for arg in args), strict=True)
            selected = (emit(replace(step, args=arm)) for arm in arms)
            moved[index] = emit(Step(Kind.SELECT, (flags[0], *selected), name=step.name))
        else:
            moved[index] = emit(replace(step, args=args))
    inputs, outputs = renumber(program.inputs, moved), renumber(program.outputs, moved)
    return named(Steps(program.name, program.p, tuple(steps), inputs, outputs).pruned())
