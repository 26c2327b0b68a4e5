"""What a user can ask of a build."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from mumford.compiler.field.storage import Layout
from mumford.compiler.kernel import Reduce

Schedule = Literal["auto", "plain", "tradeoff"]


@dataclass(frozen=True)
class Options:
    """The options of `mumford build`, under the same names. A number may be given as an expression."""

    prime: int | str | None = None
    name: str | None = None
    set: Mapping[str, int | str] = field(default_factory=dict)
    target: str | None = None
    triple: str | None = None
    coordinates: str | None = None
    only: tuple[str, ...] = ()
    layout: Layout = "private"
    reduce: Reduce = "lazy"
    schedule: Schedule = "auto"
    methods: tuple[str, ...] = ()  # ("all",) is every method that applies
    window: int | None = None
    table_size: int | None = None
    single_header: bool = False
    self_test: bool = False
    bindings: tuple[str, ...] = ()
