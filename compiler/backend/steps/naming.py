"""Gives each step a name that no other has, and that an edit elsewhere in the formula leaves alone.

A step without a name is called after the first named value that it goes into, and lettered within that value:

                                              Y3.a = S - X3
    Y3 = L*(S - X3) - YY^2        becomes     Y3.b = L*Y3.a
                                              Y3.c = YY^2
                                              Y3 = Y3.b - Y3.c
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count, product
from string import ascii_lowercase

from mumford.compiler.backend.steps.program import Kind, Steps

PART = "."  # between a value's name and the letters of a step on the way to it
SMALL_CONSTANTS = 1000  # those below this are named in full


def named(program: Steps) -> Steps:
    """A step keeps the source's name where it can. A second value of that name is `t_2`."""
    wanted = _wanted_names(program)
    taken = set(wanted)
    given: set[str] = set()

    def first_free(candidates: Iterator[str]) -> str:
        name = next(name for name in candidates if name not in taken)
        taken.add(name)
        return name

    names = list(wanted)
    for index in sorted(range(len(names)), key=lambda index: not program.steps[index].name):  # the source's first
        name = wanted[index]
        if name and name in given:
            names[index] = first_free(f"{name}_{n}" for n in count(2))
        given.add(name)

    # Many parts can go into one value, so each value's supply of letters goes on from where it was.
    owners = _owners(program, names)
    letters = {owner: _lettered(names[owner]) for owner in owners}
    names = [name or first_free(letters[owner]) for name, owner in zip(names, owners, strict=True)]
    steps = (replace(step, name=name) for step, name in zip(program.steps, names, strict=True))
    return replace(program, steps=tuple(steps))


def negated(name: str) -> str:
    """What a step is called once its sign has changed. A part stands for nothing in the source, and keeps its name."""
    return name if PART in name else f"minus_{name}"


def _wanted_names(program: Steps) -> list[str]:
    """Failing a name in the source, a constant is called after its value, and an element after its parameter."""
    names = [step.name for step in program.steps]
    for index, step in enumerate(program.steps):
        if step.kind is Kind.CONSTANT and not step.name:
            names[index] = _constant_name(step.coefficients[0])
    for parameter in (*program.inputs, *program.outputs):
        for member, held in enumerate(parameter.nodes):
            if held is not None and not names[held]:
                names[held] = parameter.name if len(parameter.nodes) == 1 else f"{parameter.name}{member}"
    return names


def _constant_name(value: int) -> str:
    """`k3`, or for a large one its last digits, as in `k_4951`."""
    return f"k{value}" if value < SMALL_CONSTANTS else f"k_{str(value)[-4:]}"


def _owners(program: Steps, names: list[str]) -> list[int]:
    """For each step, the first named one that it goes into, which is itself if it has a name."""
    owners, users = list(range(len(names))), program.users()
    for index in reversed(range(len(names))):
        if not names[index]:
            owners[index] = min(owners[user] for user in users[index])
    return owners


def _lettered(name: str) -> Iterator[str]:
    """`name.a` to `name.z`, then `name.aa` and so on."""
    words = chain.from_iterable(product(ascii_lowercase, repeat=length) for length in count(1))
    return (name + PART + "".join(word) for word in words)
