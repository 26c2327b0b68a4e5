"""A network as the statements of a formula, as a paper would have them: each sum on a line, with its products in it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count

from mumford.compiler.graph.nodes import Op
from mumford.compiler.rewrite.network import ONE, Network

LETTERS = "ABCDEFGHJKLMNUVW"  # for sums, if they are enough


def statements(network: Network, outputs: Sequence[str], taken: set[str]) -> list[str]:
    """`outputs` names the network's results. No temporary gets a name that is `taken`."""
    writer = _Writer(network, outputs, taken)
    lines = [f"{name} = {writer.expression(index)}" for index, name in writer.names.items()]
    copies = dict(zip(outputs, network.results, strict=True))
    return lines + [
        f"{name} = {writer.factor(index)}" for name, index in copies.items() if writer.names.get(index) != name
    ]


class _Writer:
    def __init__(self, network: Network, outputs: Sequence[str], taken: set[str]) -> None:
        self.cells = cells = network.cells
        given = dict(zip(reversed(network.results), reversed(outputs), strict=True))
        readers = network.readers()
        computed = [index for index in readers if cells[index].leaf is None]
        last = [index for index in dict.fromkeys(network.results) if index in computed and not any(readers[index])]
        computed = [*(index for index in computed if index not in last), *last]
        sums = [index for index in computed if cells[index].op is Op.ADD and index not in given]

        stems = {name[0] for name in taken}
        letters = [letter for letter in LETTERS if letter not in stems]
        for_sums = iter(letters) if len(sums) <= len(letters) else _numbered("s", taken)
        for_products = _numbered("t", taken)
        self.names: dict[int, str] = {}  # of the cells that get a statement, in order
        for index in computed:
            if index in given:
                self.names[index] = given[index]
            elif index in sums:
                self.names[index] = next(for_sums)
            elif len(readers[index]) > 1:
                self.names[index] = self._name_of_square(index, taken) or next(for_products)

    def _name_of_square(self, index: int, taken: set[str]) -> str | None:
        """HH for that of H, and ZZ1 for that of Z1."""
        if not self.cells[index].is_square:
            return None
        root = self.factor(self.cells[index].args[0])
        name = root[0] + root
        is_plain = root[0].isupper() and (len(root) == 1 or root[1:].isdigit())
        return name if is_plain and name not in taken else None

    def factor(self, index: int) -> str:
        """Text that can follow a `*`."""
        leaf = self.cells[index].leaf
        if leaf is None:
            return self.names.get(index) or self.expression(index)
        if leaf.value is None:
            return str(leaf.symbol or leaf.name)
        return str(leaf.value) if str(leaf.value).isdigit() else f"({leaf.value})"

    def expression(self, index: int) -> str:
        cell = self.cells[index]
        if cell.op is Op.ADD:
            return self._sum(cell.terms)
        if cell.op is Op.INVERT:  # of a constant
            return f"{self._base(cell.args[0])}^(-1)"
        if not cell.is_square:
            return "*".join(map(self.factor, cell.args))
        root = cell.args[0]
        if self.cells[root].is_square and root not in self.names:
            return f"{self._base(self.cells[root].args[0])}^4"
        return f"{self._base(root)}^2"

    def _base(self, index: int) -> str:
        return self.factor(index) if index in self.names or self.cells[index].leaf else f"({self.factor(index)})"

    def _sum(self, terms: dict[int, Fraction]) -> str:
        """Terms of one size share their coefficient."""
        by_size: dict[Fraction, list[tuple[bool, str]]] = {}
        for index, coefficient in terms.items():
            size, text = (
                (Fraction(1), str(abs(coefficient))) if index == ONE else (abs(coefficient), self.factor(index))
            )
            by_size.setdefault(size, []).append((coefficient < 0, text))
        parts = by_size.pop(Fraction(1), [])
        for size, group in by_size.items():
            is_negative = all(negative for negative, _ in group)
            text = _signed([(negative != is_negative, text) for negative, text in group])
            text = f"({text})" if len(group) > 1 else text
            text = f"{size.numerator}*{text}" if size.numerator > 1 else text
            parts.append((is_negative, f"{text}/{size.denominator}" if size.denominator > 1 else text))
        return _signed(parts) if parts else "0"


def _signed(parts: list[tuple[bool, str]]) -> str:
    """Those that are added come before those that are subtracted."""
    (is_negative, first), *rest = sorted(parts, key=lambda part: part[0])
    return "-" * is_negative + first + "".join(f" {'-' if negative else '+'} {text}" for negative, text in rest)


def _numbered(letter: str, taken: set[str]) -> Iterator[str]:
    """With another letter, if the header has names with this one."""
    stems = {name[0] for name in taken}
    letter = next((each for each in (letter, {"s": "e", "t": "m"}[letter]) if each not in stems), letter)
    return (name for number in count(1) if (name := f"{letter}{number}") not in taken)
