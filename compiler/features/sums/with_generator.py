"""`point_mul2_base_vartime`: the sum of a multiple of the generator and one of any point."""

from collections.abc import Iterator, Mapping
from typing import Any

from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.fixed_base import WITH_POINT, FixedBase
from mumford.compiler.features.header import OUT, POINT, REFUSES, VARIABLE, scalar_argument
from mumford.compiler.features.methods.endomorphism import images_for_every_point
from mumford.compiler.features.odd_multiples import OddMultiples
from mumford.compiler.features.parts import Example, Function, Macro, Part, Runtime
from mumford.compiler.features.sums.two_scalar import TwoScalar


class WithGenerator(Feature):
    """`fixed_base` shares out the budget for tables, and so decides which of them this reads."""

    optional_functions = (WITH_POINT,)

    def __init__(self, fixed_base: FixedBase) -> None:
        super().__init__(fixed_base.setting)
        self.fixed_base = fixed_base
        self.method = fixed_base.strategy.public_method

    def obstacle(self) -> Obstacle | None:
        return self.fixed_base.obstacle()

    def functions(self) -> Iterator[Function]:
        if table := self.fixed_base.odd_multiples:
            how = f"with the doublings shared, and a table of {table.bytes:,} bytes"
        elif self.fixed_base.adds_comb:
            how = f"by the comb and {self.method.summary}"
        else:
            how = "with the doublings shared, and without a table"
        comment = f"out = a*generator + b*point, as for verifying a signature, {how}.\n{VARIABLE}\n{REFUSES}"
        yield Function(WITH_POINT, (OUT, scalar_argument("a"), scalar_argument("b"), POINT), comment, "int")

    def parts(self) -> Iterator[Part]:
        table, adds_comb = self.fixed_base.odd_multiples, self.fixed_base.adds_comb
        yield Macro("MF_HAS_ODD_MULTIPLES", int(table is not None))
        yield Macro("MF_ADDS_COMB", int(adds_comb))
        if adds_comb:
            yield from self.fixed_base.parts()
            yield from self.method.parts()
            yield Macro("mf_public_method", self.method.routine)
            yield Macro("mf_public_fallback", self.method.fallback(secret=False))
        else:
            yield from TwoScalar(self.setting).parts()
        if table:
            yield from self._table_parts(table)
        yield Runtime("sums/with_generator.h")

    def _table_parts(self, table: OddMultiples) -> Iterator[Part]:
        if self.setting.roles.never_fails:
            yield from table.arithmetic.parts()
        of = "the generator, and then of each image" if images_for_every_point(self.setting) else "the generator"
        yield Macro("MF_GENERATOR_WIDTH", table.width)
        yield table.arithmetic.table("mf_odd_multiples", table.entries, f"The first odd multiples of {of}.")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        group, scalar = self.curve.group, self.curve.encode_scalar
        total = group.add(group.mul(samples.b, self.curve.generator), samples.product)
        inputs = (scalar(samples.b), scalar(samples.a), group.encode(samples.p))
        yield Example(WITH_POINT, (group.encode(total), *inputs), 0)

    def manifest(self) -> Mapping[str, Any]:
        if table := self.fixed_base.odd_multiples:
            return {WITH_POINT: {"table": "odd multiples", "width": table.width, "entries": len(table.entries)}}
        return {WITH_POINT: {"table": "comb" if self.fixed_base.adds_comb else None}}
