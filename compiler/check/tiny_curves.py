"""Choosing curves that are small enough to list, and on which a formula's failures would show."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from random import Random

from mumford.compiler.algebra.branches import Branch
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.check.trial import Situation, draw_situation
from mumford.compiler.groups.group import Group, Point, Undefined
from mumford.compiler.language.formula import Formula
from mumford.dsl.diagnostics import MumfordError

PRIMES = (5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61)
SMALLEST_PRIME = {1: 13, 2: 7}  # by genus; above these, 5
CURVES = {1: 4, 2: 2}  # by genus; above these, 1
ENUMERATION_LIMIT = 120_000  # steps to list one group
STATED_CURVES = 2  # under a stated law
MAP_CURVES = 8  # for a map to the curve, whose runs are few, and whose rare cases exist on only some curves
DRAWS = 20  # for each prime


def tiny_situations(formula: Formula, branch: Branch) -> Iterator[tuple[Situation, list[Point]]]:
    """A few curves of one branch of the formula's assumptions, each with all its points."""
    family = formula.family
    assert family is not None
    exponent = len(family.variables) if family.law else 2 * family.genus - 1  # listing takes p^exponent steps
    wanted = STATED_CURVES if family.law else CURVES.get(family.genus, 1)
    wanted = MAP_CURVES if formula.on_curve and not formula.points else wanted
    primes = (p for p in PRIMES if p >= SMALLEST_PRIME.get(family.genus, 5) and p**exponent <= ENUMERATION_LIMIT)
    return islice(filter(None, (_telling_curve(formula, branch, p) for p in primes)), wanted)


def _telling_curve(formula: Formula, branch: Branch, p: int) -> tuple[Situation, list[Point]] | None:
    """A curve would hide failures if it had few points, none of order 2, or a stated law that is complete on it."""
    rng, field, complete = Random(p), PrimeField(p), None
    for _ in range(DRAWS):
        try:
            situation = draw_situation(formula, branch, rng, lambda: field)
        except MumfordError:
            break
        group, all_points = situation.group, _all_points(situation.group)
        if len(all_points) < p or (group.is_complete and len(all_points) % 2):
            continue
        if group.is_complete or _has_gaps(group, all_points):
            return situation, all_points
        complete = situation, all_points
    return complete


def _has_gaps(group: Group[Point], all_points: Sequence[Point]) -> bool:
    try:
        for a, b in product(all_points, repeat=2):
            group.add(a, b)
    except Undefined:
        return True
    return False


@lru_cache(maxsize=64)
def _all_points(group: Group[Point]) -> list[Point]:
    return list(group.points())
