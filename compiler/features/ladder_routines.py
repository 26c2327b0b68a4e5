"""A ladder's roles as routines: on the x-line of an elliptic curve, or on a Kummer surface.

Several features run the same ladder, so they take these parts through `Setting.shared`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mumford.compiler.features.parts import Macro, Part, Routine, Runtime, Table
from mumford.compiler.features.role_routines import role_manifest, role_routine, routine
from mumford.compiler.features.setting import Setting
from mumford.compiler.graph.hoist import hoist
from mumford.compiler.graph.nodes import Graph
from mumford.compiler.graph.sketch import Sketch, Term, Value, Values, product
from mumford.compiler.groups.affine import affine_names
from mumford.compiler.roles.ladder import LadderRoles


def ladder_of(setting: Setting) -> LadderRoles:
    """For a feature whose obstacle rules out the curves without one."""
    assert setting.ladder is not None
    return setting.ladder


def ladder_manifest(setting: Setting) -> Mapping[str, Any]:
    return role_manifest({"ladder_step": ladder_of(setting).step})


def line_parts(setting: Setting) -> list[Part]:
    ladder = ladder_of(setting)
    files = ("models/line.h", f"models/{setting.points.name}_line.h", "methods/ladder_loop.h")
    return [*_loop(ladder), *_line(ladder), *map(Runtime, files)]


def surface_parts(setting: Setting) -> list[Part]:
    ladder = ladder_of(setting)
    return [*_loop(ladder), *_surface(ladder), Runtime("models/surface.h"), Runtime("methods/ladder_loop.h")]


def surface_recovery_parts(setting: Setting) -> list[Part]:
    """What `surface_parts` lacks to multiply a divisor. The work on the public base alone precedes the ladder."""
    ladder = ladder_of(setting)
    public, secret = hoist(_recovery(ladder), "base", "known")
    return [
        Macro("MF_LADDER_KNOWN", len(public.results)),
        _project(ladder, public),
        _degree(ladder),
        _rare(secret, f"The first of the pair as an encoded divisor, by {ladder.recovery.name}."),
    ]


def _rare(graph: Graph, comment: str, vartime: bool = False) -> Routine:
    """Everything here but the step runs outside the ladder's loop."""
    return replace(routine(graph, comment, vartime), rare=True)


def _loop(ladder: LadderRoles) -> Iterator[Part]:
    yield Macro("MF_LADDER", len(ladder.system.coordinates))
    yield Macro("MF_LADDER_DIFFERENCE", len(ladder.step.graph.inputs[1].nodes))
    step = role_routine(ladder.step, "r = (2a, a + b), where (a, b) is the pair, exchanged if the flag is set")
    yield replace(step, looped=True)


def _start(ladder: LadderRoles, sketch: Sketch, base: Sequence[Term], difference: Values) -> Part:
    sketch.write("pair", [*ladder.identity, *base])
    comment = "The pair (identity, base), and what each step needs to know of their difference."
    return _rare(sketch.returning("difference", difference), comment, vartime=True)


def _line(ladder: LadderRoles) -> Iterator[Part]:
    field, model = ladder.curve.field, ladder.model
    sketch = Sketch("mf_ladder_start", field)
    x = model.scale * sketch.read("base", ["x"])[0] + model.shift
    yield _start(ladder, sketch, [x, 1], [x])

    sketch = Sketch("mf_ladder_double", field)
    twice = ladder.double(sketch.read("p", ["X", "Z"]))
    yield _rare(sketch.returning("r", twice), "r = 2*p, on the x-line.")

    sketch = Sketch("mf_ladder_recover", field)
    pair = sketch.read("pair", ["Xa", "Za", "Xb", "Zb"])
    base = sketch.read("base", affine_names(1))
    yield Macro("MF_LADDER_KNOWN", len(base))
    comment = "The first of the pair as (X : Y : Z) on the curve, given the affine point by which they differ."
    yield _rare(sketch.returning("r", ladder.recover_point(base, pair[:2], pair[2:])), comment)


def _surface(ladder: LadderRoles) -> Iterator[Part]:
    field = ladder.curve.field

    def read_base(sketch: Sketch) -> list[Value]:
        """Its first coordinate is 1."""
        return [sketch.value(1), *sketch.read("base", ladder.system.coordinates)[1:]]

    sketch = Sketch("mf_ladder_start", field)
    base = read_base(sketch)
    yield _start(ladder, sketch, base, ladder.prepare(base))

    sketch = Sketch("kummer_check", field)
    base = read_base(sketch)
    sketch.write("residue", ladder.residue(base))
    divisor = product(sketch, sketch.inverted(ladder.prepare(base)))
    comment = "For a base whose first coordinate is 1: what is zero on the surface, and what the ladder divides by."
    yield _rare(sketch.returning("divisor", [divisor]), comment)

    yield Table("kummer_identity", ladder.identity, comment="The image of the identity.")
    for degree, name in ((1, "kummer_image_of_point"), (2, "kummer_image_of_pair")):
        sketch = Sketch(name, field)
        image = ladder.project(sketch.read("p", affine_names(2)), degree)
        yield _rare(sketch.returning("r", image), f"The image on the surface of a divisor of degree {degree}.")


def _recovery(ladder: LadderRoles) -> Graph:
    sketch, names = Sketch("mf_ladder_recover", ladder.curve.field), ladder.system.coordinates
    base = sketch.read("base", affine_names(2))
    pair = sketch.read("pair", [f"{name}_{half}" for half in "ab" for name in names])
    flags = [sketch.read_flag(name) for name in ladder.recovery.flags]
    return sketch.returning("r", ladder.recover_divisor(flags, base, pair[: len(names)], pair[len(names) :]))


def _project(ladder: LadderRoles, public: Graph) -> Part:
    """One routine with the public part of the recovery, so that the two share the image and an inversion."""
    sketch = Sketch("mf_ladder_project", ladder.curve.field)
    base = sketch.read("base", affine_names(2))
    image = ladder.project_anchor(base)
    difference = ladder.prepare(image)
    (known,) = sketch.call(public, base)
    sketch.write("pair", [*ladder.identity, *image])
    sketch.write("difference", difference)
    sketch.write("known", known)
    # Every ladder divides by the first coordinate too, though Gaudry's does not have to invert it.
    denominator = product(sketch, [image[0], *sketch.inverted([*difference, *known])])
    comment = "Starts a ladder from a divisor of degree 2, and prepares its recovery, unless the denominator is zero."
    return _rare(sketch.returning("denominator", [denominator]), comment, vartime=True)


def _degree(ladder: LadderRoles) -> Part:
    sketch = Sketch("mf_ladder_degree", ladder.curve.field)
    leading = ladder.unmix(sketch.read("image", ladder.system.coordinates))[:2]
    return _rare(sketch.returning("r", leading), "r[0] is zero below degree 2, and both are for the identity.")
