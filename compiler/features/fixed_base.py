"""`point_mul_base` and `point_mul_base_vartime`: by a comb, or by the default methods where no table fits.

This also shares out the budget for the generator's tables, one of which only sums/with_generator.py reads.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, ClassVar

from mumford.compiler.features.comb import Comb, Combs
from mumford.compiler.features.comb_arithmetic import CombArithmetic, comb_arithmetics
from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.header import OUT, SCALAR, VARIABLE
from mumford.compiler.features.methods.method import Method
from mumford.compiler.features.odd_multiples import OddMultiples, two_products_cost, widest_odd_multiples
from mumford.compiler.features.parts import Example, Forward, Function, Macro, Part, Runtime
from mumford.compiler.features.role_routines import role_manifest, uncovered_warnings
from mumford.compiler.features.scalars import lattice_parts
from mumford.compiler.features.strategy import Strategy
from mumford.dsl.diagnostics import MumfordError

SECRET, PUBLIC, WITH_POINT = "point_mul_base", "point_mul_base_vartime", "point_mul2_base_vartime"

MOST_BYTES = 4 << 20
ODD_MULTIPLES_BYTES = 6 << 10  # by default, beside the comb's
ODD_MULTIPLES_SHARE = 4  # of a budget that is given, they take at most one part in so many from the combs

CONSTANT = "Constant time: no branch or address depends on the scalar."
ONE_BRANCH = (
    "No branch or address depends on the scalar, but for one branch at the end, to the complete law, if a formula "
    "has met an input that it does not cover. That has a chance of a few in p for each step. The scalar 0, the "
    "generator's order and their neighbours do not take it."
)


class FixedBase(Feature):
    optional_functions = (SECRET, PUBLIC)
    manifest_if_absent: ClassVar[Mapping[str, Any]] = {"combs": {}}

    def __init__(self, strategy: Strategy) -> None:
        super().__init__(strategy.setting)
        self.strategy = strategy
        self.budget = budget = self.setting.options.table_size
        if budget is not None and self.curve.generator is None:
            raise MumfordError("--table-size sizes a table of multiples of the generator, and this curve has none")
        if budget is not None and not 0 <= budget <= MOST_BYTES:
            raise MumfordError(f"--table-size must be from 0 to {MOST_BYTES:,} bytes, and it is {budget:,}")
        if budget is None and self.setting.options.is_small:
            self.budget = 0

    def obstacle(self) -> Obstacle | None:
        return None if self.curve.generator else Obstacle("a `generator` in the curve file")

    @cached_property
    def odd_multiples(self) -> OddMultiples | None:
        """None unless that is the cheapest way to WITH_POINT."""
        if self.budget is None:
            share = ODD_MULTIPLES_BYTES
        else:
            share = self.budget // ODD_MULTIPLES_SHARE if self._is_wanted(SECRET, PUBLIC) else self.budget
        table = widest_odd_multiples(self.setting, share)
        return table if table and table.cost < min(self._cost_by_comb, two_products_cost(self.setting)) else None

    @property
    def adds_comb(self) -> bool:
        """Whether WITH_POINT computes its two products apart, that of the generator by the comb."""
        is_cheaper = self._cost_by_comb < two_products_cost(self.setting)
        return self.odd_multiples is None and is_cheaper and self.combs is not None

    @cached_property
    def _cost_by_comb(self) -> float:
        """In products. Each of the two takes an inversion, beside that of their sum."""
        comb = self._search_within(self.budget).estimate(secret=False)
        return comb + self.strategy.public_method.public_cost + 2 * self.setting.prices.inversion

    def _is_wanted(self, *names: str) -> bool:
        only = self.setting.options.only
        return not only or any(name in only for name in names)

    @cached_property
    def search(self) -> Combs:
        """Within what the odd multiples leave of the budget."""
        if self.budget is not None and self._is_wanted(WITH_POINT) and self.odd_multiples:
            return self._search_within(self.budget - self.odd_multiples.bytes)
        return self._search_within(self.budget)

    def _search_within(self, budget: int | None) -> Combs:
        searches = [Combs(self.curve, arithmetic, budget) for arithmetic in self._arithmetics]
        return min(searches, key=lambda search: search.estimate(secret=True)) if len(searches) > 1 else searches[0]

    @cached_property
    def _arithmetics(self) -> list[CombArithmetic]:
        return list(comb_arithmetics(self.setting))

    @cached_property
    def combs(self) -> tuple[Comb, Comb] | None:
        """For secret scalars, and for public ones."""
        return self.search.choose()

    def functions(self) -> Iterator[Function]:
        if self.combs:
            secret, public = self.combs
            if self.search.roles.covered:
                yield self._by_comb(SECRET, secret, ("mf_mul_comb", "NULL"), CONSTANT)
            else:
                function = self._by_comb(SECRET, secret, ("mf_mul_comb", "mf_fall_back"), ONE_BRANCH)
                yield replace(function, warnings=tuple(uncovered_warnings(self.setting.roles)))
            fallback = "NULL" if self.search.roles.never_fails else "mf_fall_back_vartime"
            yield self._by_comb(PUBLIC, public, ("mf_mul_comb_vartime", fallback), VARIABLE)
        else:
            method = self.strategy.secret_method
            yield _by_method(SECRET, method, CONSTANT if method.is_constant_time else ONE_BRANCH)
            yield _by_method(PUBLIC, self.strategy.public_method, VARIABLE)

    def _by_comb(self, name: str, comb: Comb, routines: tuple[str, str], timing: str) -> Function:
        shape = comb.shape
        size = shape.entries * self.search.arithmetic.entry_bytes
        how = f"by a comb of {size:,} bytes, in {shape.steps - 1} additions and {shape.spacing - 1} doublings"
        how += self.search.arithmetic.remark
        return _function(name, how, timing, Forward("mf_multiply_base", before=routines))

    def parts(self) -> Iterator[Part]:
        if self.combs:
            yield from self._comb_parts(*self.combs)
        else:
            yield from self.strategy.secret_method.parts()
            yield from self.strategy.public_method.parts()
            yield Runtime("methods/generator.h")

    def _comb_parts(self, secret: Comb, public: Comb) -> Iterator[Part]:
        search, table = self.search, self.search.arithmetic.table
        yield from search.arithmetic.parts()
        yield Macro("MF_BASE_REDUCES", int(search.lattice is not None))
        if search.lattice:
            yield from lattice_parts("base", search.lattice, self.curve, odd=True)
        else:
            yield table("mf_comb_offsets", search.offsets, "The generator times -3 and -2.")

        yield Macro("MF_COMB_CAREFUL_STEPS", search.careful_steps(secret.shape))
        for prefix, shape in (("MF_COMB", secret.shape), ("MF_VARTIME_COMB", public.shape)):
            yield Macro(f"{prefix}_BLOCKS", shape.blocks)
            yield Macro(f"{prefix}_TEETH", shape.teeth)
            yield Macro(f"{prefix}_SPACING", shape.spacing)
        yield table("mf_comb_table", secret.entries, "The comb's multiples of the generator, block by block.")
        if public is secret:
            yield Macro("mf_vartime_comb_table", "mf_comb_table")
        else:
            yield table("mf_vartime_comb_table", public.entries, "A wider comb, which is read only where it is needed.")
        yield Runtime("methods/comb.h")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        group = self.curve.group
        product = group.encode(group.mul(samples.a, self.curve.generator))
        for name in (SECRET, PUBLIC):
            yield Example(name, (product, self.curve.encode_scalar(samples.a)), 0)

    def manifest(self) -> dict[str, Any]:
        combs = zip((SECRET, PUBLIC), self.combs or (), strict=False)
        shapes = {name: asdict(comb.shape) | {"entries": comb.shape.entries} for name, comb in combs}
        return {"combs": shapes, **role_manifest(self.search.arithmetic.filled if self.combs else {})}


def _by_method(name: str, method: Method, timing: str) -> Function:
    before = (method.routine, method.fallback(secret=name == SECRET))
    return _function(name, "without a table", timing, Forward("mf_multiply_generator", before=before))


def _function(name: str, how: str, timing: str, forward: Forward) -> Function:
    comment = f"out = scalar*generator, {how}.\n{timing}\nReturns 0. out may alias scalar."
    return Function(name, (OUT, SCALAR), comment, "int", forward)
