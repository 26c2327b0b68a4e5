"""`point_add` and `point_neg`, which also validate their inputs, and `point_generator`."""

from collections.abc import Iterator

from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.header import OUT, POINT, REFUSES, point_argument
from mumford.compiler.features.parts import Example, Function, Part, Runtime


class Points(Feature):
    def functions(self) -> Iterator[Function]:
        arguments = (OUT, point_argument("a"), point_argument("b"))
        yield Function("point_add", arguments, f"out = a + b, for any points. Variable time.\n{REFUSES}", "int")
        yield Function("point_neg", (OUT, POINT), f"out = -point.\n{REFUSES}", "int")

    def parts(self) -> Iterator[Part]:
        yield Runtime("methods/points.h")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        group, encode = self.curve.group, self.curve.group.encode
        p, q, minus_p = samples.p, samples.q, group.neg(samples.p)
        zeros, no_point = bytes(len(encode(p))), b"\xff" + encode(p)[1:]
        yield Example("point_add", (encode(group.add(p, q)), encode(p), encode(q)), 0)
        yield Example("point_add", (zeros, encode(p), encode(minus_p)), 0)
        yield Example("point_neg", (encode(minus_p), encode(p)), 0)
        yield Example("point_neg", (zeros, no_point), -1)


class Generator(Feature):
    optional_functions = ("point_generator",)

    def obstacle(self) -> Obstacle | None:
        return None if self.curve.generator else Obstacle("a `generator` in the curve file")

    def functions(self) -> Iterator[Function]:
        yield Function("point_generator", (OUT,), "out = the generator.")

    def parts(self) -> Iterator[Part]:
        yield Runtime("methods/generator.h")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        yield Example("point_generator", (self.curve.group.encode(self.curve.generator),))
