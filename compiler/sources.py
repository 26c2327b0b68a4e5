"""Reads what a build is made from: its curve, its prime, its formulas and its tuning."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from importlib import resources
from pathlib import Path

from mumford.compiler.algebra.extension import generic_field, parse_element, parse_extension
from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.algebra.primes import require_prime
from mumford.compiler.groups.definition import CurveDefinition, load_curve, shipped_curves
from mumford.compiler.language.c_names import prefix_from, require_prefix, spell
from mumford.compiler.language.constants import Values
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import Definitions, load
from mumford.compiler.options import BATCH_SUFFIX, Assignments, Options
from mumford.compiler.tuning_file import SUFFIX, UNTUNED, Tuning, read_tuning
from mumford.dsl.diagnostics import MumfordError, Source, did_you_mean, warn
from mumford.dsl.expressions import parse_integer, parse_rational

Sources = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


@dataclass(frozen=True)
class Inputs:
    """What the sources and options come to, before anything is compiled."""

    name: str
    field: Field
    curve: CurveDefinition | None
    definitions: Definitions
    formulas: Sequence[Formula]  # those that become kernels, as they are written
    values: Values  # of constants, from --set
    tuning: Tuning

    @property
    def p(self) -> int:
        return self.field.p

    @property
    def sources(self) -> set[Source]:
        """The files that all this was read from."""
        single = (self.curve.source if self.curve else None, self.tuning.source)
        chosen = (source for formula in self.formulas for source in formula.namespace.sources)
        return {*filter(None, single), *self.definitions.sources, *chosen}


def listed(sources: Sources) -> list[str]:
    return [os.fspath(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)]


def read_inputs(sources: Sources, options: Options, tuning: Tuning | None = None) -> Inputs:
    names = listed(sources)
    curves = [name for name in names if is_curve(name)]
    paths = [Path(name) for name in names if name not in curves]
    if len(curves) > 1:
        message = f"a library has one curve, and both {curves[0]} and {curves[1]} are named"
        raise MumfordError(message, hint="build each by itself: the results link together")
    curve = load_curve(curves[0]) if curves else None
    field = read_field(curve, options.prime, options.extension)
    definitions = load(paths, field)
    formulas = _choose_formulas(definitions, options.only)

    default = curve.name if curve else prefix_from(Path(os.path.abspath(paths[0])).stem if paths else "field")
    name = default if options.name is None else options.name
    require_prefix(name)
    tuning = tuning or find_tuning(next(iter(curves or names), None), field.p, options)
    if curve and options.set:
        raise MumfordError("--set is for builds without a curve", hint="a curve's constants come from its equation")
    if curve:
        _refuse_point_functions(curve, formulas, options)
    values = {} if curve else _values_without_curve(formulas, definitions, options, field)
    return Inputs(name, field, curve, definitions, formulas, values, tuning)


def is_curve(source: str) -> bool:
    """A formula file may have any suffix but .toml. A bare word that is no file is taken for a curve's name."""
    suffix = Path(source).suffix.lower()
    is_bare_word = not suffix and os.sep not in source
    return suffix == ".toml" or source in shipped_curves() or (is_bare_word and not os.path.exists(source))


def shipped_name(source: str) -> str | None:
    name = source.lower().replace("-", "_")
    return name if name in shipped_curves() else None


def tuning_beside(source: str) -> Path:
    """Where a build looks for the tuning of a shipped curve, a file or a folder."""
    if name := shipped_name(source):
        return Path(str(resources.files("mumford.formulas")), "curves", name + SUFFIX)
    return Path(os.path.abspath(source) if os.path.isdir(source) else source).with_suffix(SUFFIX)


def find_tuning(source: str | None, p: int, options: Options) -> Tuning:
    """That of --tuning, or else the one beside `source`, which is the curve or the first formula file."""
    if options.tuning == "none" or options.is_small:
        return UNTUNED
    if options.tuning is not None:
        tuning = read_tuning(Path(options.tuning))
        if tuning.prime != p:
            raise MumfordError(f"{options.tuning} was tuned for the prime {tuning.prime}, and this build's is {p}")
        return tuning.for_coordinates(options.coordinates)
    if source is None or not tuning_beside(source).is_file():
        return UNTUNED
    tuning = read_tuning(tuning_beside(source))
    # A formula file may be built for many primes, so another prime's tuning beside it is no mistake.
    return tuning.for_coordinates(options.coordinates) if tuning.prime == p else UNTUNED


def read_field(curve: CurveDefinition | None, prime: int | str | None, extension: Sequence[str]) -> Field:
    """The curve's, or that of --prime and --extension."""
    field = parse_extension(_read_prime(curve, prime), extension, "--extension")
    if curve and extension and field != curve.field:
        hint = "leave it out: a curve file names its field with the key `extension`"
        raise MumfordError(f"--extension does not give the field of the curve {curve.name}", hint=hint)
    return curve.field if curve else field


def field_without_curve(options: Options) -> Field:
    """For a command that needs no prime, and takes a generic one."""
    if options.prime is None:
        return generic_field(options.extension)
    return read_field(None, options.prime, options.extension)


def _read_prime(curve: CurveDefinition | None, prime: int | str | None) -> int:
    if prime is None:
        if curve is None:
            raise MumfordError("there is no prime to build for", hint='add a curve, or a prime: --prime "2^127 - 1"')
        return curve.p
    p = prime if isinstance(prime, int) else parse_integer(prime, "--prime")
    if curve and p != curve.p:
        raise MumfordError(f"--prime is not the prime of the curve {curve.name}", hint="leave it out")
    require_prime(p)
    return p


def _choose_formulas(definitions: Definitions, only: Sequence[str]) -> list[Formula]:
    """Those of the files, or those that --only names, in the files or elsewhere. It may name their batches."""
    if not only:
        return list(definitions.formulas)
    known = {spell(formula.name) for formula in definitions.formulas}
    only = [
        name if spell(name) in known or definitions.has_formula(name) else name.removesuffix(BATCH_SUFFIX)
        for name in only
    ]
    own = (formula for formula in definitions.formulas if spell(formula.name) in map(spell, only))
    others = (definitions.formula(name) for name in sorted(only) if definitions.has_formula(name))
    return list(dict.fromkeys([*own, *others]))


def _refuse_point_functions(curve: CurveDefinition, formulas: Sequence[Formula], options: Options) -> None:
    """If the curve has no whole library, and the build is for more than its field and its formulas."""
    if (cause := why_no_library(curve)) is None:
        return
    names_points = any(name.startswith("point_") for name in options.only)
    if names_points or not (formulas or options.only) or any(o.about.needs_curve for o, _ in options.given()):
        raise MumfordError(cause, hint="it still gives kernels, for the formula files that you name with it")
    if not options.only:
        warn(f"{cause}, so this build has no functions on points")


def why_no_library(curve: CurveDefinition) -> str | None:
    """None if the curve can have functions on points, and not just kernels."""
    degree, genus = curve.field.degree, curve.genus
    if degree > 2:
        return f"{curve.name} is over an extension of degree {degree}, and a whole library needs a degree of at most 2"
    if degree > 1 and genus > 1:
        return f"{curve.name} has genus {genus}, and over an extension a whole library needs genus 1"
    return None


def _values_without_curve(
    formulas: Sequence[Formula], definitions: Definitions, options: Options, field: Field
) -> Values:
    for option, _ in options.given():
        if option.about.needs_curve:
            raise MumfordError(f"{option.flag} is for scalar multiplications, which need a curve")
    return read_values(options.set, [*definitions.formulas, *formulas], field)


def read_values(written: Assignments, formulas: Sequence[Formula], field: Field) -> Values:
    """What --set gives the constants of these formulas."""
    known = [name for formula in formulas for name in formula.constants.names]
    for name in written:
        if name not in known:
            raise MumfordError(f"--set names `{name}`, which is no constant here", hint=did_you_mean(name, known))

    def read(text: str, label: str) -> Fraction | Element:
        if not isinstance(text, str):
            raise MumfordError(f'{label} must be an integer, or an expression in a string such as "1 + 2*i"')
        return parse_element(text, label, field) if field.variables else parse_rational(text, label)

    return {name: value if isinstance(value, int) else read(value, f"--set {name}") for name, value in written.items()}
