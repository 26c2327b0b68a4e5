"""`point_mul2_vartime`: the sum of two products."""

from collections.abc import Iterator

from mumford.compiler.features.feature import Feature, Samples
from mumford.compiler.features.header import OUT, REFUSES, VARIABLE, point_argument, scalar_argument
from mumford.compiler.features.parts import Example, Function, Part, Runtime
from mumford.compiler.features.sums.few import FewProducts


class TwoScalar(Feature):
    def functions(self) -> Iterator[Function]:
        arguments = (OUT, scalar_argument("a"), point_argument("p"), scalar_argument("b"), point_argument("q"))
        comment = f"out = a*p + b*q, with the doublings shared, as for verifying a signature.\n{VARIABLE}\n{REFUSES}"
        yield Function("point_mul2_vartime", arguments, comment, "int")

    def parts(self) -> Iterator[Part]:
        yield from self.setting.shared(FewProducts).parts()
        yield Runtime("sums/two_scalar.h")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        group, encode, scalar = self.curve.group, self.curve.group.encode, self.curve.encode_scalar
        total = group.add(samples.product, group.mul(samples.b, samples.q))
        inputs = (scalar(samples.a), encode(samples.p), scalar(samples.b), encode(samples.q))
        yield Example("point_mul2_vartime", (encode(total), *inputs), 0)
