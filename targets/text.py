"""Text that all back ends write: templates, comments, and bounds as people read them."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from importlib import resources
from typing import Any

import jinja2

from mumford.compiler.algebra.primes import describe_prime
from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.representations.representation import Double
from mumford.compiler.language.c_names import spell

WIDTH = 120
COMMAND = "    mumford build "  # A line that starts so is for pasting into a shell.
SPDX_TAG = "SPDX-License-Identifier: "  # Scanners read what follows it, up to the end of its line.
SHELL_WORD = re.compile(r"""(?:'[^']*'|"'"|\S)+""")
TYPOGRAPHY = str.maketrans("−–—·⋅×←′’", "---***=''")


def inert(text: str) -> str:
    """One line that cannot end a C comment, open another, or splice with the next line."""
    printable = re.sub(r"[^ -~]|\\", "_", text)
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable)  # parts */, /* and a trigraph's ??


def comment(text: str) -> str:
    """A block comment with the lines as they are, which C and preprocessed assembly read alike."""
    lines = [f" * {inert(line)}".rstrip() for line in text.strip().splitlines()]
    return "\n".join(["/*", *lines, " */"])


def _transliterated(text: str) -> str:
    """`λ² − é` as `lambda^2 - e`."""
    text = re.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = unicodedata.normalize("NFKD", text).translate(TYPOGRAPHY)  # also splits accents off their letters
    text = re.sub(r"[\u0300-\u036f]", "", text)
    return re.sub(r"[\u0370-\u03ff]", lambda greek: spell(greek[0]), text)


def comment_lines(text: str, width: int = WIDTH - 6) -> list[str]:
    """The text in ASCII, wrapped, and unable to end its comment. A command or a licence stays on one line."""
    lines = []
    for line in map(inert, _transliterated(text).expandtabs(4).strip("\n").splitlines()):
        indent = " " * min(len(line) - len(line.lstrip()), width // 2)
        wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
        lines += [line] if line.startswith((COMMAND, SPDX_TAG)) else wrapper.wrap(line) or [""]
    return lines


def prose(text: str) -> str:
    """A C comment of text that is not wrapped yet."""
    lines = (_continued(line) if line.startswith(COMMAND) else line for line in comment_lines(text))
    return "/* " + "\n".join(f" * {line}".rstrip() for line in lines)[3:] + " */"


def _continued(command: str) -> str:
    """A command, wrapped with backslashes. Its further lines have no margin of stars, which a shell would expand."""
    lines = ["   "]
    for word in SHELL_WORD.findall(command):
        if len(lines[-1]) + len(word) > WIDTH - 6:
            lines.append(" " * 10)
        lines[-1] += f" {word}"
    return " \\\n".join(lines)


def line_comment(text: str, marker: str) -> str:
    return "\n".join(f"{marker} {line}".rstrip() for line in comment_lines(text))


def environment(package: str, autoescape: bool = False) -> jinja2.Environment:
    """The templates under a package's folder. An undefined name is an error, and a tag on its own leaves no line."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, ""),
        undefined=jinja2.StrictUndefined,
        autoescape=autoescape,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


TEMPLATES = environment("mumford.targets")
TEMPLATES.filters.update(comment=comment, prose=prose, line_comment=line_comment, prime=describe_prime)


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def literal_text(template: str) -> str:
    """All that a template can write whatever its values are, with a space for each tag."""
    tokens = TEMPLATES.lex(resources.files("mumford.targets").joinpath(template).read_text(encoding="utf-8"))
    return " ".join(text for _, kind, text in tokens if kind == "data")


def runtime_text(path: str) -> str:
    return resources.files("mumford.runtime").joinpath(path).read_text(encoding="utf-8")


def core(name: str) -> str:
    """The C that the kernels and the runtime of a library both start with."""
    return runtime_text("core.h").replace("NAME_", f"{name}_")


def bound_text(compiled: Compiled, index: int) -> str:
    """A step's bound as a multiple of p or p^2, rounded up."""
    value, p = compiled.values[index], compiled.steps.p
    hi = sum(part.hi << weight for part, weight in zip(value.parts, compiled.field.weights, strict=True))
    if len(value.parts) > 1:
        return f"limbs < 2^{max(part.hi for part in value.parts).bit_length()}"
    unit, symbol = (p * p, "p^2") if isinstance(value, Double) else (p, "p")
    ratio = Fraction(-(-100 * hi // unit), 100)
    if ratio > 9999:
        return f"< 2^{hi.bit_length()}"
    return f"{'<=' if ratio * unit == hi else '<'} {'' if ratio == 1 else f'{float(ratio):g}'}{symbol}"


def step_text(compiled: Compiled, index: int) -> str:
    """A step as a line of the formula, with its bound."""
    step = compiled.steps.steps[index]
    return inert(f"{step.name} = {compiled.steps.expression(index)}  {bound_text(compiled, index)}")


def counts_text(counted: Iterable[tuple[str, int]]) -> str:
    return " + ".join(f"{count}{letter}" for letter, count in counted if count) or "no arithmetic"


def banner(compiled: Compiled) -> str:
    """What stands above a kernel in every language."""
    cost = f"{counts_text(compiled.counts().items())}, {compiled.field.name}."
    return f"{compiled.kernel.comment.strip()}\n{cost}"
