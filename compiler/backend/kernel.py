"""What the back end is asked to compile."""

from dataclasses import dataclass
from typing import Literal

from mumford.compiler.algebra.tower import Tower
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.graph.nodes import Graph

Reduce = Literal["lazy", "eager"]


@dataclass(frozen=True)
class Choices:
    """The decisions that change a kernel's speed and never its meaning. A tuning file records them."""

    reduce: Reduce = "lazy"
    placement: int = 0  # seeds the search for where to reduce
    order: int = 0  # seeds the ordering of the steps
    representation: int = 0  # the rank by estimated cost among those that suit, modulo their number
    calls: int = 0  # if odd, assembly calls subroutines where the estimate would not, and the other way round


@dataclass(frozen=True)
class Unexpanded:
    """A kernel over its extension. Its literals are rational, and each CONSTANT is a variable of the tower."""

    field: Tower
    graph: Graph


@dataclass(frozen=True)
class Kernel:
    """One leaf function. Its graph has a C identifier for a name, no CONSTANT, and inverts only literals."""

    graph: Graph
    choices: Choices = Choices()
    canonical: bool = False  # outputs are below p, and not merely within the storage bound
    comment: str = ""  # plain text for the function's banner: the mathematics and its source
    batched: bool = False  # each lane of a vector is an instance, and bit i of a flag belongs to lane i
    rare: bool = False  # it runs about once in a whole scalar multiplication, so that C had better be short than fast
    small: bool = False  # its library is to be as small as it can be
    unexpanded: Unexpanded | None = None  # what `graph` was expanded from, if the field is an extension

    def output_bound(self, storage: Storage) -> int:
        return storage.p - 1 if self.canonical else storage.bound
