"""Proves one field value from those it is computed from: its bounds, and its residue modulo p.

The terms between them are cut out as a `Problem`, in which the operands' words are unknowns. It mentions no register,
line or name, so the many values that are computed alike share one proof.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from mumford.verify.lemmas import Prover
from mumford.verify.polynomial import Polynomial, combine, constant, minus, times, variables
from mumford.verify.rewrite import Remove, rewrite
from mumford.verify.system import Translator
from mumford.verify.terms import ONES, Integer, Term

W = TypeVar("W")
Expression = tuple[tuple[int, tuple[int, ...]], ...]  # a sum of coefficients times products of operands


class Part(NamedTuple, Generic[W]):
    """Words, the lowest first, that form an integer of at most `hi`. It counts 2^shift times in its value."""

    words: tuple[W, ...]
    hi: int
    shift: int = 0


class Operand(NamedTuple, Generic[W]):
    parts: tuple[Part[W], ...]
    is_flag: bool = False  # if so, its value is the low bit of its one word


class Problem(NamedTuple):
    """Words are indices into `operations`, each of which is an integer, or a term's operator with its arguments."""

    p: int
    operations: tuple[int | tuple[str, tuple[int, ...]], ...]
    operands: tuple[Operand[int], ...]
    lemmas: tuple[Part[int], ...]
    result: tuple[Part[int], ...]
    expression: Expression


@dataclass(frozen=True)
class Gap:
    """Where a proof stopped."""

    claim: str  # with {} for the value's name
    operation: int


def cut(
    p: int,
    operands: Sequence[Operand[Integer]],
    lemmas: Sequence[Part[Integer]],
    result: Sequence[Part[Integer]],
    expression: Expression,
) -> tuple[Problem, list[Integer]]:
    """The problem, and the term that each of its operations stands for."""
    indices: dict[Integer, int] = {}
    operations: list[int | tuple[str, tuple[int, ...]]] = []

    def place(word: Integer) -> int:
        if word not in indices:
            indices[word] = len(operations)
            operations.append(word if isinstance(word, int) else ("input", ()))
        return indices[word]

    def placed(parts: Iterable[Part[Integer]]) -> tuple[Part[int], ...]:
        return tuple(Part(tuple(map(place, part.words)), part.hi, part.shift) for part in parts)

    given = tuple(Operand(placed(operand.parts), operand.is_flag) for operand in operands)
    between: set[Term] = set()
    stack = [word for part in (*lemmas, *result) for word in part.words]
    while stack:
        term = stack.pop()
        if isinstance(term, Term) and term not in between and term not in indices:
            between.add(term)
            stack += term.args
    for term in sorted(between, key=attrgetter("serial")):
        args = [place(arg) for arg in term.args]
        indices[term] = len(operations)
        operations.append((term.op, tuple(sorted(args) if term.op in "+*" else args)))
    claims = placed(lemmas), placed(result)
    return Problem(p, tuple(operations), given, *claims, expression), list(indices)


def translate(problem: Problem, translator: Translator) -> list[Polynomial]:
    """A polynomial for each operation. Every word of a number gets a variable of its own."""
    limits: dict[int, int] = {}
    for part in (part for operand in problem.operands for part in operand.parts):
        for i, index in enumerate(part.words):
            limits[index] = min(part.hi >> 64 * i, limits.get(index, ONES))
    named = {word for part in problem.lemmas + problem.result for word in part.words}
    words: list[Polynomial] = []
    for translator.origin, operation in enumerate(problem.operations):
        if isinstance(operation, int):
            word = constant(operation)
        elif translator.origin in limits:
            word = translator.unknown(limits[translator.origin])
        else:
            word = translator.apply(operation[0], [words[arg] for arg in operation[1]])
            word = translator.name(word) if translator.origin in named else word
        words.append(word)
    return words


@lru_cache(maxsize=4096)
def solve(problem: Problem) -> Gap | None:
    """None if, whenever the operands are within their bounds, the result is within its own and is the expression."""
    translator = Translator()
    system, words = translator.system, translate(problem, translator)

    def number(part: Part[int]) -> Polynomial:
        return combine(*((1 << 64 * i, words[word]) for i, word in enumerate(part.words)))

    def value(parts: tuple[Part[int], ...]) -> Polynomial:
        return combine(*((1 << part.shift, number(part)) for part in parts))

    operands, wanted = [value(operand.parts) for operand in problem.operands], variables(value(problem.result))
    for i, operand in enumerate(problem.operands):
        if operand.is_flag:
            operands[i], ignored = translator.divide(operands[i], 1)
            wanted |= variables(ignored)  # these bits are no lost carry
    prover = Prover(system, problem.p, wanted)
    for part in (part for operand in problem.operands for part in operand.parts):
        prover.assume(number(part), part.hi, prover.givens)
    for x, y in combinations((part for operand in problem.operands for part in operand.parts), 2):
        if variables(number(x)) & variables(number(y)):  # `maximum` cannot tell such factors apart
            system.nonnegative.append(minus(constant(x.hi * y.hi), times(number(x), number(y))))

    for part in problem.lemmas + problem.result:
        if not prover.prove(number(part), part.hi, len(part.words)):
            if (k := prover.lost_carry(number(part))) is not None:
                return Gap("no carry is lost here, on the way to {}", system.nodes[k].origin)
            subject = "{}" if part in problem.result else "the intermediate result here, on the way to {},"
            return Gap(f"{subject} is at most {part.hi:#x}", max(part.words, default=0))

    products = ((-c, reduce(times, (operands[i] for i in factors), constant(1))) for c, factors in problem.expression)
    error = rewrite(system, combine((1, value(problem.result)), *products), (), Remove.REMAINDER, problem.p)
    if error:
        culprits = (system.nodes[index >> 1] for index in variables(error))
        last = max((word for part in problem.result for word in part.words), default=0)
        origin = max((node.origin for node in culprits if node.dividend is not None), default=last)
        return Gap("{} has the value that the formula gives it, modulo p", origin)
    return None
