"""A curve's share of a library: its features, and what runtime/contract.h promises them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mumford.compiler.features.batch.multiplications import batch_features
from mumford.compiler.features.conversions import Conversions
from mumford.compiler.features.dh import DiffieHellman
from mumford.compiler.features.encodings import encoding_features
from mumford.compiler.features.feature import Feature, Samples
from mumford.compiler.features.fixed_base import FixedBase
from mumford.compiler.features.kummer import Kummer
from mumford.compiler.features.methods.compact import Compact
from mumford.compiler.features.methods.complete import Complete
from mumford.compiler.features.methods.method import Method
from mumford.compiler.features.multiplication import Multiplication
from mumford.compiler.features.parts import Component, Function, Part, Runtime, vartime_on_request
from mumford.compiler.features.points import Generator, Points
from mumford.compiler.features.role_routines import role_manifest, role_parts
from mumford.compiler.features.scalar_field import ScalarField
from mumford.compiler.features.scalars import scalar_parts
from mumford.compiler.features.setting import Setting
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.features.subgroup import Subgroup
from mumford.compiler.features.sums.many import ManyProducts
from mumford.compiler.features.sums.two_scalar import TwoScalar
from mumford.compiler.features.sums.with_generator import WithGenerator
from mumford.compiler.groups.definition import CurveDefinition
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import Definitions
from mumford.compiler.options import Options
from mumford.compiler.tuning_file import UNTUNED, Tuning
from mumford.dsl.diagnostics import MumfordError


def features_of(strategy: Strategy) -> list[Feature]:
    """In the order of the public header."""
    setting, fixed_base = strategy.setting, FixedBase(strategy)
    return [
        Points(setting),
        Generator(setting),
        Subgroup(setting),
        Multiplication(strategy),
        TwoScalar(setting),
        ManyProducts(setting),
        fixed_base,
        WithGenerator(fixed_base),
        *(strategy.every_method[name] for name in strategy.methods),
        Kummer(setting),
        DiffieHellman(setting),
        *encoding_features(setting),
        Conversions(setting),
        ScalarField(setting),
        *(batch_features(strategy) if setting.options.offers_batches else ()),
    ]


def curve_component(
    curve: CurveDefinition,
    options: Options,
    definitions: Definitions,
    formulas: Sequence[Formula] = (),
    tuning: Tuning = UNTUNED,
) -> Component:
    """`formulas` are those that get public kernels, so that their systems get conversions."""
    strategy = Strategy(curve, options, definitions, tuning, formulas)
    setting, features = strategy.setting, features_of(strategy)
    only = [name for name in options.only if not definitions.has_formula(name)]  # a formula keeps its name
    present = [feature for feature in features if _is_present(feature, only)]

    parts = [*common_parts(setting)]
    for feature in present:
        parts += [*feature.parts(), *_functions(feature)]

    entries = [feature.manifest() if feature in present else feature.manifest_if_absent for feature in features]
    manifest = {"curve": _describe(curve), "scalar_multiplication": _merged([_decisions(setting), *entries])}

    examples = []
    if options.self_test:
        samples = Samples.of(curve)
        examples = [example for feature in present for example in feature.known_answers(samples)]
    return Component("Points", _without_repeats(parts), manifest, examples)


def _functions(feature: Feature) -> Iterable[Function]:
    """A method is a feature only where it is asked for, so it keeps its function in a small library too."""
    if feature.setting.options.is_small and not isinstance(feature, Method):
        return map(vartime_on_request, feature.functions())
    return feature.functions()


def _is_present(feature: Feature, only: Sequence[str]) -> bool:
    """Says what is lacking, if `--only` names a function that only other curves have."""
    obstacle = feature.obstacle()
    for name in feature.optional_functions:
        if obstacle and name in only:
            raise MumfordError(f"--only names `{name}`, which needs {obstacle.need}", hint=obstacle.hint)
    return obstacle is None


def common_parts(setting: Setting) -> Iterator[Part]:
    """Those that any feature may use without naming them."""
    yield Runtime("buffers.h")
    yield from setting.points.parts()
    yield from role_parts(setting.roles)
    yield from scalar_parts(setting.curve)
    yield Runtime("methods/working.h")
    yield Runtime("methods/ending.h")
    yield from setting.shared(Complete).parts()
    if setting.options.is_small:
        yield from setting.shared(Compact).parts()
    yield Runtime("methods/multiply.h")


def _without_repeats(parts: Iterable[Part]) -> list[Part]:
    distinct: list[Part] = []
    for part in parts:
        if part not in distinct:  # a part need not be hashable
            distinct.append(part)
    return distinct


def _describe(curve: CurveDefinition) -> dict[str, Any]:
    return {
        "name": curve.name,
        "equation": curve.written.equation,
        "genus": curve.genus,
        "order": curve.order and str(curve.order),
        "cofactor": curve.cofactor and str(curve.cofactor),
        "generator": curve.generator and curve.group.encode(curve.generator).hex(),
        "insecure": curve.insecure,
    }


def _decisions(setting: Setting) -> dict[str, Any]:
    roles = setting.roles
    return {
        "coordinates": setting.system.name,
        "model": roles.coordinates.model.curve.equation,
        **role_manifest(roles.filled(halves=False)),
        "never_fails": roles.never_fails,
        "guarded": roles.coordinates.guarded,
        "scaled_tables": roles.scaled_tables,
    }


def _merged(manifests: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for manifest in manifests:
        for key, value in manifest.items():
            merged[key] = {**merged.get(key, {}), **value} if isinstance(value, Mapping) else value
    return merged
