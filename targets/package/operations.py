"""The C for what a routine does between its kernels, other than to invert: powers, roots, tests and logic.

In a small library, that includes all its arithmetic.
"""

from collections.abc import Callable

from mumford.compiler.algebra.chains import Chain, addition_chain
from mumford.compiler.features.powers import exponent_bytes
from mumford.compiler.graph.cut import Flag, Operation, Place
from mumford.compiler.graph.nodes import Op
from mumford.targets import text

# Those of runtime/ end in {lanes}, which is `_lanes` in a batch.
_STATEMENTS = {
    Op.SQRT: "{fe}_sqrt{lanes}({r}, {0});",
    Op.FINISH_ROOT: "{fe}_finish_root{lanes}({r}, {0}, {1});",
    Op.IS_ZERO: "{r} = {fe}_is_zero{lanes}({0});",
    Op.IS_SQUARE: "{r} = {fe}_is_square{lanes}({0});",
    Op.SGN0: "{r} = {fe}_is_odd{lanes}({0});",
    Op.TRUE: "{r} = MF_TRUE{LANES};",
    Op.FALSE: "{r} = 0;",
    Op.NOT: "{r} = {0} ^ MF_TRUE{LANES};",
    Op.AND: "{r} = {0} & {1};",
    Op.OR: "{r} = {0} | {1};",
    Op.XOR: "{r} = {0} ^ {1};",
    Op.ADD: "{fe}_add({r}, {0}, {1});",
    Op.SUB: "{fe}_sub({r}, {0}, {1});",
    Op.MUL: "{fe}_mul({r}, {0}, {1});",
    Op.INVERT: "{fe}_inv({r}, {0});",
    Op.SELECT: "{fe}_select({r}, {1}, {2}, {0});",
    Op.CONJUGATE: "{fe}_conj({r}, {0});",
    Op.FROBENIUS: "{fe}_frobenius_times({r}, {0}, {degree});",
    Op.RESTRICT: "{fe}_restrict({r}, {0}, {degree});",
}
LINKS_IN_A_ROW = 6
BYTES_IN_A_ROW = 16


def place(item: Place) -> str:
    """As an argument. No parameter's name starts with an underscore, as those of the two arrays do."""
    if isinstance(item, Flag):
        return f"_f[{item.index}]"
    assert isinstance(item, int | str), "only a small library has other places, and its Speller knows them"
    return f"&_t[{item}]" if isinstance(item, int) else item


def small_operation(step: Operation, type: str, spell: Callable[[Place], str]) -> str:
    """A step of a small library, where a power goes by the bits of its exponent."""
    result, arguments = spell(step.result), [spell(item) for item in step.arguments]
    if step.op is Op.FLAG:
        return operation(step, type)
    if step.op is not Op.POWER:
        return _STATEMENTS[step.op].format(*arguments, r=result, fe=type, lanes="", LANES="", degree=step.degree)
    values = {"result": result, "base": arguments[0], "type": type}
    return text.render("package/templates/small_power.h.j2", rows=exponent_rows(step.exponent), **values).rstrip()


def operation(step: Operation, type: str, in_batch: bool = False) -> str:
    """In a batch, it is for the `_count` inputs from index `_i` on."""
    result, arguments = place(step.result), [place(item) for item in step.arguments]
    lanes = "_lanes" if in_batch else ""
    if step.op is Op.POWER:
        return _power(result, arguments[0], step.exponent, type, lanes)
    if step.op is not Op.FLAG:
        return _STATEMENTS[step.op].format(*arguments, r=result, fe=type, lanes=lanes, LANES=lanes.upper())
    (flag,) = arguments
    if isinstance(step.result, Flag):
        return f"{result} = mf_gather_flags(&{flag}[_i], _count);" if in_batch else f"{result} = {flag} & 1;"
    return f"mf_scatter_flags(&{result}[_i], _count, {flag});" if in_batch else f"*{result} = {flag};"


def _power(result: str, base: str, exponent: int, type: str, lanes: str) -> str:
    chain = addition_chain(exponent)
    values = {"result": result, "base": base, "type": type, "lanes": lanes}
    return text.render("package/templates/power.h.j2", chain=chain, rows=chain_rows(chain), **values).rstrip()


def chain_rows(chain: Chain, between_links: str = ",  ") -> list[str]:
    """As `fe_follow_chain` reads it. A step without a factor names a slot that does not exist."""
    links = [", ".join(str(chain.slots if number is None else number) for number in link) for link in chain.steps]
    return [between_links.join(links[at : at + LINKS_IN_A_ROW]) for at in range(0, len(links), LINKS_IN_A_ROW)]


def exponent_rows(exponent: int) -> list[str]:
    """As `fe_power` reads it in a small library."""
    numbers = [f"{byte:#04x}" for byte in exponent_bytes(exponent)]
    return [", ".join(numbers[at : at + BYTES_IN_A_ROW]) for at in range(0, len(numbers), BYTES_IN_A_ROW)]
