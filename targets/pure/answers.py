"""The known answers of a self-test, as expressions that Rust and Go write alike but for their literals."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from mumford.compiler.features.parts import Argument, Function
from mumford.targets.pure.spelling import Speller

ENCODED = Argument("out", "bytes", length="FE_BYTES")


@dataclass
class Answer:
    function: Function
    is_refused: bool
    status: int | None  # of a function whose result is an answer, and not success or failure
    arguments: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)  # a variable for each output
    comparisons: list[tuple[str, str]] = field(default_factory=list)  # an expression in those, and its right value


def known_answers(spell: Speller) -> Iterator[Answer]:
    """Elements are compared by their bytes, since equal ones can have different words."""
    library, binding, members, literal = spell.library, spell.binding, spell.members, spell.literal
    functions = {function.name: function for function in library.functions}

    def comparisons(result: str, argument: Argument, value: Any) -> Iterator[tuple[str, str]]:
        if not argument.is_element:
            yield result, str(value) if argument.holds_integers else literal(argument, value)
            return
        places = [f"{result}.{member}" for member in members[argument.type]] if argument.type in members else [result]
        for place, element in zip(places, value if argument.type in members else [value], strict=True):
            yield f"{binding.names['fe_to_bytes']}(&{place})", literal(ENCODED, library.field.encode(element))

    for example in library.examples:
        function = functions[example.function]
        is_refused = function.fallible and example.result == -1
        answer = Answer(function, is_refused, None if function.fallible else example.result)
        for argument, value in zip(function.arguments, example.values, strict=True):
            if argument.output:
                answer.results.append(f"mf_result{len(answer.results)}")
                answer.comparisons += comparisons(answer.results[-1], argument, value)
            else:
                answer.arguments.append(str(value) if argument.is_integer else f"&{literal(argument, value)}")
        yield answer
