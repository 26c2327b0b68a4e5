"""Places in a user's file, and the error and the warning that report what is wrong there."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import ClassVar

EXCERPT_WIDTH = 120


@dataclass(frozen=True)
class Source:
    """The text of a file, and the path to show for it."""

    path: str
    text: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Span:
    """The characters `source.text[start:end]`."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The span's first line, with carets under it."""
        text = self.source.text[self.start - self.column + 1 :].partition("\n")[0]
        skipped = 0 if self.column < EXCERPT_WIDTH else self.column - EXCERPT_WIDTH // 2
        text = "".join(c if c.isprintable() else " " for c in text[skipped : skipped + EXCERPT_WIDTH])
        indent = self.column - 1 - skipped
        carets = "^" * max(1, min(self.end - self.start, len(text) - indent))
        return f"    {text}\n    {' ' * indent}{carets}"


class Diagnostic(Exception):
    """A message for the user, with the place that it concerns and what to do about it."""

    severity: ClassVar[str]

    def __init__(self, message: str, span: Span | None = None, hint: str | None = None) -> None:
        super().__init__(message, span, hint)
        self.message = message
        self.span = span
        self.hint = hint

    def __str__(self) -> str:
        heading = f"{self.severity}: {self.message}"
        lines = [f"{self.span}: {heading}", self.span.excerpt()] if self.span else [heading]
        return "\n".join([*lines, f"hint: {self.hint}"] if self.hint else lines)


class MumfordError(Diagnostic):
    """The user's input is wrong. Printed as it is, never with a traceback."""

    severity = "error"


class MumfordWarning(Diagnostic, UserWarning):
    """The user's input has a meaning, but probably not the one intended. The work goes on."""

    severity = "warning"


def warn(message: str, span: Span | None = None, hint: str | None = None) -> None:
    """The commands print each warning once. From Python it arrives through the `warnings` module."""
    warnings.warn(MumfordWarning(message, span, hint), stacklevel=2)


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    """A hint that names the known word nearest to a misspelt one, if any is near."""
    by_lower_case = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower()[:EXCERPT_WIDTH], by_lower_case, n=1)
    return f"did you mean `{by_lower_case[nearest[0]]}`?" if nearest else None


def listed(words: tuple[str, ...] | list[str], conjunction: str = "and") -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {conjunction} {words[-1]}"
