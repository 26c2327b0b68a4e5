"""Chooses signs: a - b*(c - d) becomes a + b*(d - c), because a double-width subtraction needs a correction.

A sign moves only through values that nothing else reads, so no step is added.
"""

from dataclasses import replace

from mumford.compiler.backend.steps.naming import negated
from mumford.compiler.backend.steps.program import Kind, Steps


def choose_signs(program: Steps) -> Steps:
    steps = list(program.steps)
    users, results = program.users(), set(program.results())

    def private(index: int) -> bool:
        return len(users[index]) == 1 and index not in results

    def free_factor(index: int) -> int | None:
        """A factor of a private product that costs the same negated: a private difference of two values."""
        step = steps[index]
        if step.kind is Kind.PRODUCT and private(index) and step.args[0] != step.args[1]:
            for arg in step.args:
                factor = steps[arg]
                if factor.kind is Kind.SUM and private(arg) and sorted(factor.coefficients) == [-1, 1]:
                    return arg
        return None

    def rename_as_negated(index: int) -> None:
        steps[index] = replace(steps[index], name=negated(steps[index].name))

    for index, step in enumerate(steps):
        if step.kind is not Kind.SUM:
            continue
        coefficients = list(step.coefficients)
        for position, arg in enumerate(step.args):
            if coefficients[position] < 0 and (factor := free_factor(arg)) is not None:
                coefficients[position] *= -1
                steps[factor] = replace(steps[factor], coefficients=steps[factor].coefficients[::-1])
                rename_as_negated(factor)
                rename_as_negated(arg)
        steps[index] = replace(step, coefficients=tuple(coefficients))
    return replace(program, steps=tuple(steps))
