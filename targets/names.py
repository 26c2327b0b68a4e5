"""Names for words, subroutines and bounds, so that a kernel reads like its formula and an edit changes little else.

    P_ptr, swap_flag    the arguments
    Z3_0, Z3_1, ...     the words of the value Z3, lowest first
    Z3_w1, Z3_w2, ...   the words on the way to it, counted within that value
    Z3_c1, Z3_c2, ...   its carries

Each is valid in C, Rust, Go and LLVM IR. No keyword ends in one of these suffixes, and no suffix holds an underscore,
so two names differ if their stems do. A printer may use any name that has no underscore, or has `mf` as a part.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.limbs.outline import DIGEST_LENGTH
from mumford.compiler.backend.limbs.program import Carry, Instruction, Operand, Program, Word
from mumford.compiler.language.c_names import spell
from mumford.targets.c.idioms import Loads, MultiplyAdd, statements

Names = dict[Operand | None, str]

OURS = ("mf", "MF")  # as a part of a name, these mark the library's private functions and macros
MACRO_STEMS = ("M_PI", "M_SQRT1")  # <math.h> defines M_PI_2 and M_SQRT1_2, and may come before a single header
TAG_LENGTH = 3  # hexadecimal digits, unless two tags of a file would be equal


def value_words(compiled: Compiled) -> set[Operand | None]:
    """The words of the formula's values, which `idioms.statements` must keep. Those between them it may fuse away."""
    return {word for _, _, word in _places(compiled)}


def word_names(compiled: Compiled, idioms: bool = True) -> Names:
    """A distinct name for every word of a kernel. `idioms` says whether the printer joins operations into those."""
    program = compiled.program
    kinds = {subroutine.name.rpartition("_")[0] for subroutine in program.called()}  # no word may hide `square_8`
    argument_stems = _stems([argument.name for argument in program.arguments], ())
    stems = _stems([step.name for step in compiled.steps.steps], [*kinds, *MACRO_STEMS])

    names: Names = {}
    for argument, stem in zip(program.arguments, argument_stems, strict=True):
        names[argument.word] = f"{stem}_{'ptr' if argument.elements else 'flag'}"
    for step, position, word in _places(compiled):
        names.setdefault(word, f"{stems[step]}_{position}")
    return _with_intermediates(program, names, lambda step: f"{stems[step]}_", idioms)


def subroutine_names(program: Program, idioms: bool = True) -> Names:
    """A distinct name for every word of a subroutine: parameters x0.., results r0.., carries c1.. and others w1..

    It serves many values, so it is named after none.
    """
    names: Names = {word: f"x{i}" for i, word in enumerate(program.parameters)}
    for i, word in enumerate(program.results):
        if isinstance(word, Word):
            names.setdefault(word, f"r{i}")
    return _with_intermediates(program, names, lambda step: "", idioms)


class Tags:
    """Short names for what the kernels of a file share. Each comes from the thing itself, and not from its position."""

    def __init__(self) -> None:
        self._digests: dict[str, str] = {}  # by the name that each was given

    def subroutine(self, program: Program) -> str:
        """Such as `sum_3fa`. One that is named after the sizes of its operands stays `product_8x8`."""
        kind, _, digest = program.name.rpartition("_")
        return self._shortened(f"{kind}_", digest) if len(digest) == DIGEST_LENGTH else program.name

    def bound(self, hi: int) -> str:
        """Such as `b3fa`."""
        return self._shortened("b", hashlib.sha256(hex(hi).encode()).hexdigest())

    def _shortened(self, prefix: str, digest: str) -> str:
        names = (prefix + digest[:length] for length in count(TAG_LENGTH))
        return next(name for name in names if self._digests.setdefault(name, digest) == digest)


def _places(compiled: Compiled) -> Iterator[tuple[int, int, Word]]:
    """Each word of a value, after the index of its step and its position in the value."""
    for step, value in enumerate(compiled.values):
        words = (word for part in value.parts for word in part.words)
        yield from ((step, position, word) for position, word in enumerate(words) if isinstance(word, Word))


def _stems(names: Sequence[str], forbidden: Iterable[str]) -> list[str]:
    """Distinct identifiers. A name that is one already keeps it, wherever the scheduler has put its value."""
    stems, taken = [""] * len(names), set(forbidden)
    spelled = [_identifier(name) for name in names]
    for index in sorted(range(len(names)), key=lambda index: (spelled[index] != names[index], names[index])):
        stem = spelled[index]
        while stem in taken:
            stem += "x"
        taken.add(stem)
        stems[index] = stem
    return stems


def _identifier(name: str) -> str:
    """C++ reserves every name with two underscores in a row, so none is doubled, or left where a suffix will follow."""
    parts = spell(name.replace("'", "p")).split("_")
    identifier = "_".join(part for part in parts if part and part not in OURS)
    return identifier if identifier[:1].isalpha() else f"v{identifier}"


def _with_intermediates(program: Program, names: Names, prefix_of: Callable[[int], str], idioms: bool) -> Names:
    """The words that statements show come first, so that those which an idiom hides leave no gaps in the count."""
    shown = list(statements(program, names)) if idioms else []
    counts: Counter[str] = Counter()
    for statement in (*shown, *program.instructions):
        for word in _defined(statement):
            if word is not None and word not in names:
                series = prefix_of(statement.step) + ("c" if isinstance(word, Carry) else "w")
                counts[series] += 1
                names[word] = f"{series}{counts[series]}"
    return names


def _defined(statement: Instruction | MultiplyAdd | Loads) -> Sequence[Word | None]:
    match statement:
        case Loads():
            return [word for load in statement.instructions for word in load.outs]
        case MultiplyAdd():
            return statement.low, statement.high
        case Instruction():
            return statement.outs
