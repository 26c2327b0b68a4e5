"""Finding a cheap plan: by the switches alone, and then by simulated annealing from the best that they give.

The work is a number of steps and every draw is seeded, so the result does not depend on the machine.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.chains import Chains, Unreachable, length
from mumford.compiler.rewrite.derive.clearing import clear
from mumford.compiler.rewrite.derive.grading import Ungraded
from mumford.compiler.rewrite.derive.grouping import flattened, regrouped
from mumford.compiler.rewrite.derive.monomials import TooLarge
from mumford.compiler.rewrite.derive.moves import MOVES
from mumford.compiler.rewrite.derive.plans import ADDITION, Plan
from mumford.compiler.rewrite.derive.program import Circular, Program
from mumford.compiler.rewrite.derive.reading import all_switches, read
from mumford.compiler.rewrite.derive.tasks import Task
from mumford.compiler.rewrite.network import Network

# How many of the best candidates go on, and their steps for each product and each unit of effort.
ROUNDS = ((8, 1), (3, 3), (1, 8))
HOT, COLD = 0.1, 0.04  # in products
RECHAINING = 0.15  # the share of steps that change only the chain
KEPT_WITHOUT_EFFORT, RETRIES = 3, 40  # candidates, and attempts to shorten the chain of each
BUDGET = 2500  # the work that the first chains may take, without effort
LENGTH = 0.15  # the share of a monomial's further operations that is guessed not to be shared with others


class Promise(NamedTuple):
    """What is known of a program before it has a chain. Two that agree in all of it count as the same."""

    guess: float  # of its cost
    work: int  # the operations that its monomials would take, if they shared none
    sums: int
    unknowns: int


@dataclass(frozen=True)
class Candidate:
    task: Task
    plan: Plan
    chains: Chains


def best_candidate(tasks: Sequence[Task], effort: int, seed: int) -> Candidate:
    """With no effort, the seed makes no difference."""
    candidates = _ranked(list(_by_switches(tasks, (1 + effort) * BUDGET)))
    if not effort:
        return _ranked([_with_shorter_chain(candidate) for candidate in candidates[:KEPT_WITHOUT_EFFORT]])[0]
    rng = Random(seed)
    steps = effort * len(candidates[0].plan.chain)
    for kept, times in ROUNDS:
        candidates = _ranked([_annealed(candidate, times * steps, rng) for candidate in candidates[:kept]])
    return candidates[0]


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.plan.cost)


def _by_switches(tasks: Sequence[Task], budget: int) -> Iterator[Candidate]:
    """Chains take most of the time, so the programs that promise most get theirs first, while the budget lasts."""
    starts = {_promise(program): (task, program) for task in tasks for program in _programs(task)}
    for promise in sorted(starts):
        task, program = starts[promise]
        with suppress(Unreachable):
            chains = Chains(program.frame, Random(0))
            yield Candidate(task, Plan.of(program, chains), chains)
            if (budget := budget - promise.work) < 0:
                return


def _programs(task: Task) -> Iterator[Program]:
    network = Network(task.law.graph)
    for switches in all_switches(task):
        with suppress(Ungraded):
            program = flattened(read(task, network, switches))
            yield from (program, regrouped(program))


def _promise(program: Program) -> Promise:
    lengths = [
        length(monomial) for monomial in clear(program).wanted() if monomial and monomial not in program.frame.inputs
    ]
    additions = sum(each.additions for each in program.sums.values())
    products = sum(each > 0 for each in lengths)
    guess = products + LENGTH * (sum(lengths) - products) + ADDITION * additions
    return Promise(guess, sum(lengths), len(program.sums), program.frame.first_sum)


def _with_shorter_chain(start: Candidate) -> Candidate:
    """A greedy chain can be a few products too long."""
    plan, rng = start.plan, Random(0)
    for _ in range(RETRIES):
        with suppress(Unreachable):
            plan = min(_rechained(plan, start.chains, rng) or plan, plan, key=lambda each: each.cost)
    return replace(start, plan=plan)


def _annealed(start: Candidate, steps: int, rng: Random) -> Candidate:
    plan = best = start.plan
    for step in range(steps):
        temperature = HOT + (COLD - HOT) * step / steps
        with suppress(Circular, Unreachable, TooLarge):
            neighbour = _neighbour(plan, start.chains, rng)
            if neighbour and _is_accepted(neighbour.cost - plan.cost, temperature, rng):
                plan = neighbour
                best = min(best, plan, key=lambda each: each.cost)
    return replace(start, plan=best)


def _is_accepted(loss: float, temperature: float, rng: Random) -> bool:
    """With a chance near exp(-loss/temperature). Libraries round `exp` differently, and products all alike."""
    chance = max(0.0, 1 - loss / temperature / 32)
    for _ in range(5):
        chance *= chance
    return rng.random() < chance


def _neighbour(plan: Plan, chains: Chains, rng: Random) -> Plan | None:
    if rng.random() < RECHAINING and (rechained := _rechained(plan, chains, rng)):
        return rechained
    program = rng.choice(MOVES)(plan, rng.choice(list(plan.program.sums)), rng)
    return Plan.of(program, chains, plan) if program else None


def _rechained(plan: Plan, chains: Chains, rng: Random) -> Plan | None:
    """With a few helpers that share an atom chosen anew. None if the chain has no helper."""
    helpers = [each for each in plan.chain if each not in plan.wanted]
    if not helpers:
        return None
    atom = rng.choice(monomials.atoms(rng.choice(helpers)))
    related = [helper for helper in helpers if atom in monomials.atoms(helper)]
    return Plan.of(plan.program, chains, plan, rng.sample(related, min(len(related), rng.randint(1, 4))))
