"""The arguments and sentences that entries of the public header have in common."""

from mumford.compiler.features.parts import Argument


def point_argument(name: str, many: bool = False) -> Argument:
    return Argument(name, "bytes", length="POINT_BYTES", many=many)


def scalar_argument(name: str, many: bool = False) -> Argument:
    return Argument(name, "bytes", length="SCALAR_BYTES", many=many)


OUT = Argument("out", "bytes", output=True, length="POINT_BYTES")
POINT = point_argument("point")
SCALAR = scalar_argument("scalar")

REFUSES = "Returns 0, or -1 with out zeroed if an input is not the encoding of a point. out may alias an input."
VARIABLE = "Variable time: for public scalars only."
CONSTANT = "Constant time: no branch or address depends on the scalar, whatever the point."
ONE_BRANCH = (
    "A CHOSEN POINT CAN MAKE IT LEAK, so do not use it with a long-lived scalar on points from others. No branch or "
    "address depends on the scalar, but for one branch at the end, taken if a formula has met an input that it does "
    "not cover. The work is then redone by the complete law, and the delay shows it. Whoever chooses the point can "
    "make that depend on whether the scalar starts with digits that they guess. On a random point of large order, it "
    "happens if those digits form a number close to a multiple of the order, and otherwise with a chance of a few in "
    "p for each step. The scalar 0, the prime order and their neighbours do not take the branch."
)
