"""Deciding whether a formula computes what it says, at the cost that it states.

Each trial draws a new prime (but see `_own_field`), a generic curve from one branch of the assumptions, points and
representatives. A wrong formula is a nonzero rational function of those draws, so by the Schwartz-Zippel lemma it
rarely passes; `odds.py` says how rarely. The draws are seeded by the formula's text: a verdict never changes between
runs. What such draws never reach, as behind a zero test, is left to `sides.py`.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from random import Random

from mumford.compiler.algebra.extension import generic_field
from mumford.compiler.algebra.field import Field
from mumford.compiler.check.coverage import coverage_of, flag_settings
from mumford.compiler.check.odds import error_bits
from mumford.compiler.check.points import inverts_zero
from mumford.compiler.check.sides import try_rare_sides
from mumford.compiler.check.trial import Trial, draw_situation, draw_trial, random_field
from mumford.compiler.graph.cost import Known, bit_by_bit, count, when_known
from mumford.compiler.graph.nodes import Op, ancestors
from mumford.compiler.language.formula import Assigned, Formula
from mumford.dsl.diagnostics import MumfordError, listed

TRIALS = 3
TRIALS_WITH_ROOTS = 16  # an element is a square or odd half of the time, and both halves need their trials
PRIME_BITS = range(128, 1025)
MARGIN_BITS = 96  # by which a prime exceeds what the error's degree takes away
SMALL_PRIME_BITS = 10  # for a counterexample that can be followed by hand


@dataclass(frozen=True)
class Verdict:
    formula: Formula
    counterexample: Trial | None
    wrong_cost: str | None  # how the stated cost differs from the count
    confidence: int  # a wrong formula passes with probability below 2^-confidence; 0 if nothing is promised
    gaps: tuple[str, ...] = ()  # why nothing is promised of a formula that makes a claim
    wrong_side: str | None = None  # the value of a flag, if the formula is wrong only there

    @property
    def ok(self) -> bool:
        return self.counterexample is None and self.wrong_cost is None

    @property
    def wrong_outputs(self) -> tuple[str, ...]:
        names = []
        for index, position in self.counterexample.wrong if self.counterexample else ():
            operand = self.formula.outputs[index]
            name = operand.coordinates[position]
            if not isinstance(name, str) and operand.system:
                name = f"the {operand.system.coordinates[position]} of {operand.name}"
            names.append(str(name))
        return tuple(dict.fromkeys(names))

    @property
    def suspects(self) -> tuple[Assigned, ...]:
        """The statements on which wrong outputs depend, and right ones do not."""
        if self.counterexample is None:
            return ()
        graph, wrong, right = self.formula.graph, set(), set()
        for index, (operand, output) in enumerate(zip(self.formula.outputs, graph.outputs, strict=True)):
            for position, node in enumerate(output.nodes):
                if (index, position) in self.counterexample.wrong:
                    wrong.add(node)
                elif self.formula.is_claimed(operand):
                    right.add(node)
        only = ancestors(graph, wrong) - ancestors(graph, right - wrong)
        return tuple({a.span: a for a in self.formula.assignments if a.node in only}.values())

    def problems(self) -> list[str]:
        problems = []
        if names := self.wrong_outputs:
            verb = "is" if len(names) == 1 else "are"
            where = f" where {self.wrong_side}" if self.wrong_side else ""
            problems.append(
                f"`{self.formula.name}` does not compute {self.formula.claim}: {listed(names)} {verb} wrong{where}"
            )
        return problems + ([self.wrong_cost] if self.wrong_cost else [])

    def __str__(self) -> str:
        return "; ".join(self.problems()) or f"`{self.formula.name}` is right"


def check_formula(formula: Formula) -> Verdict:
    """Raises MumfordError if the formula cannot be tried at all, as when no curve meets its assumptions."""
    if not formula.claim:
        return Verdict(formula, None, _wrong_cost(formula), 0)
    _require_constant_non_squares(formula)
    gaps = coverage_of(formula).gaps
    if formula.conjugates and formula.namespace.extension is None:
        gaps += ("without --extension it is tried in prime fields, where `conj` and `frobenius` change nothing",)
    needed = error_bits(formula)
    own = _own_field(formula, needed + MARGIN_BITS)
    bits = own.p.bit_length() if own else min(max(needed + MARGIN_BITS, PRIME_BITS[0]), PRIME_BITS[-1])
    rng = Random(formula.text)
    passed, failed = [], None
    for trial in trials(formula, rng, bits, curves_to_try(formula, TRIALS), own):
        if trial.wrong:
            failed = trial
            break
        passed.append(trial)
    if not failed:
        rare = try_rare_sides(formula, passed)
        if rare.failures:
            return Verdict(formula, rare.failures[0], _wrong_cost(formula), 0, wrong_side=rare.wrong)
        gaps += tuple(f"too few inputs were found on which {side}" for side in rare.unreached)
    if formula.has_tests or _depends_on_squares(formula):
        gaps += ("no bound is known for a formula with computed flags, roots or exponents in p",)
    bits_per_trial = bits - 1 - needed
    if bits_per_trial <= 0:
        gaps += ("its degree is too high for the largest primes that are drawn",)
    confidence = 0 if gaps else TRIALS * bits_per_trial
    counterexample = _simplified(failed, rng) if failed and not own else failed
    return Verdict(formula, counterexample, _wrong_cost(formula), confidence, gaps)


def require_correct(formula: Formula) -> None:
    verdict = check_formula(formula)
    if not verdict.ok:
        raise MumfordError(str(verdict), formula.span, "`mumford check` on this file says more")


def curves_to_try(formula: Formula, usual: int) -> int:
    return TRIALS_WITH_ROOTS if _depends_on_squares(formula) else usual


def _depends_on_squares(formula: Formula) -> bool:
    """Or on signs. An exponent in p can tell a square too."""
    has_exponent_in_p = any(not isinstance(node.exponent, int) for node in formula.graph.nodes)
    return has_exponent_in_p or formula.graph.has(Op.IS_SQUARE, Op.SGN0, Op.SQRT, Op.SQRT_RATIO)


def trials(formula: Formula, rng: Random, bits: int, curves: int, field: Field | None = None) -> Iterator[Trial]:
    """On several random curves of each branch of the assumptions, a run for every setting of the flags.

    Without a `field`, each curve is over a new prime of this many bits.
    """
    for branch in coverage_of(formula).branches * curves:
        situation = draw_situation(formula, branch, rng, lambda: field or _random_field_for(formula, rng, bits))
        for flags in flag_settings(formula, rng):
            yield draw_trial(situation, flags, rng)


def _require_constant_non_squares(formula: Formula) -> None:
    """A formula without a claim may take one as an input, for its callers to fix."""
    known = when_known(formula.graph)
    for node in formula.graph.nodes:
        if node.op is Op.SQRT_RATIO and known[node.args[2]] is Known.AT_RUN_TIME:
            raise MumfordError("the last argument of `sqrt_ratio` must be a constant", node.span)


def _own_field(formula: Formula, least_bits: int) -> Field | None:
    """The extension that it was read for, if it depends on that and the prime is large enough to test with.

    Its polynomials, and any Frobenius coefficients that the formula states, may mean nothing modulo another prime.
    """
    extension, depends = formula.namespace.extension, formula.needs_extension or formula.constants.adjoined
    return extension if extension and depends and extension.p.bit_length() >= least_bits else None


def _random_field_for(formula: Formula, rng: Random, bits: int) -> Field:
    """In a prime field, a variable of the extension is any root of its polynomial."""
    field, extension = random_field(rng, bits), formula.namespace.extension
    return generic_field(extension.written_polynomials, field.p) if extension and formula.needs_extension else field


def _simplified(failed: Trial, rng: Random) -> Trial:
    """The same failure in small numbers, and on inputs that are not exceptional."""
    formula = failed.situation.formula
    try:
        for trial in trials(formula, rng, SMALL_PRIME_BITS, 10):
            if trial.wrong == failed.wrong and not inverts_zero(formula.graph, trial.values):
                return trial
    except MumfordError:
        pass  # a constant's divisor may be 0 modulo a small prime
    return failed


def _wrong_cost(formula: Formula) -> str | None:
    counted, stated = asdict(formula.cost), formula.stated_cost or {}
    differences = [f"{counted[unit]}{unit}, not {n}{unit}" for unit, n in stated.items() if counted[unit] != n]
    # Papers count a high power bit by bit, and that count does not change when a shorter chain is found.
    if not differences or stated.items() <= asdict(count(formula.graph, bit_by_bit)).items():
        return None
    return f"`{formula.name}` costs {formula.cost}, which is not its stated cost: it has {'; '.join(differences)}"
