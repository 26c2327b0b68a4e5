"""Warnings about tokens that have a meaning, but nearly always another than the one intended."""

import re
from collections import Counter
from itertools import accumulate

from mumford.dsl.diagnostics import Span, warn

# Operands with operators between them. Prose has two words in a row, and so does not match.
_OPERAND = r"[-(\s]*+[\w']++(?:\[[0-9]+\])?[)\s]*+"
_ARITHMETIC = re.compile(rf"//({_OPERAND}(?:(?:\*\*|//|[-+*/^,]){_OPERAND})*+)(?:$|(?P<closer>[;}}])|#)")
# A number, but not a factor as in `2*a`, which is how a comment says what a sum comes to.
_DIVISOR = re.compile(r"\s*(?![01]\b)(?:0x[0-9a-fA-F]+|[0-9]+)(?:(?:\^|\*\*)[0-9]+)?\s*(?:$|[-+),])")
_NAME = re.compile(r"(?<!\w)[^\W\d][\w']*(?:\[[0-9]+\])?")
_POWER_OF_P_OVER = re.compile(r"(?:\^|\*\*)\(p[-+]\w+\)/$")
LONGEST_BRACKET = 200  # tokens, so that a long sum with a comment on every line is not read again for each


class Doubts:
    """Follows one text from its start to its end."""

    def __init__(self, is_file: bool) -> None:
        self.is_file = is_file
        self.last_step = 0
        self.last_numbered_comment = 0
        self.right_side: list[tuple[str, str]] = []  # the kind and text of each token since the last `=`
        self.mentions: Counter[str] = Counter()  # of each name, since the last block ended
        self.undecided: list[tuple[Span, list[str]]] = []  # comments that are arithmetic, with their names

    def token(self, kind: str, text: str, span: Span) -> None:
        if kind == "_EQUALS":
            self.right_side = []
        else:
            self.right_side.append((kind, text))
        if kind == "NAME":
            self.mentions[text] += 1
        elif kind == "NUMBER" and [text for _, text in self.right_side[-4:-1]] in (["^", "1", "/"], ["**", "1", "/"]):
            warn(f"this divides by {text}, and takes no root", span, "an exponent is an integer")
        elif kind == "NUMBER" and _POWER_OF_P_OVER.search("".join(text for _, text in self.right_side[-9:-1])):
            warn(f"this divides the power by {text}, and not its exponent", span, "write `a^((p + 1)/4)`")
        elif kind == "END":
            for comment, names in self.undecided:
                if any(self.mentions[name] == 1 for name in names):  # only the comment has a use for it
                    _warn_of_comment(comment)
            self.mentions, self.undecided, self.last_step = Counter(), [], 0

    def comment_after_value(self, span: Span, gap: int) -> None:
        """In Sage and Python, `//` divides. A comment can be arithmetic too, as in `t = a + a  // 2*a`."""
        found = _ARITHMETIC.match(span.source.text[span.start : span.end])
        if found is None:
            return
        text = found[1]
        if self.is_file and gap and text.strip() in ("1", str(self.last_numbered_comment + 1)):
            self.last_numbered_comment = int(text)  # the lines are numbered `// 1`, `// 2` and so on
            return
        is_unspaced = not gap and not text[0].isspace()
        explains_number = len(self.right_side) == 1 and self.right_side[0][0] == "NUMBER"  # `121666 // (A + 2)/4`
        if not self.is_file or is_unspaced or (text.strip().isdecimal() and _DIVISOR.match(text)):
            _warn_of_comment(span)
        elif gap <= 1 and not explains_number:  # as an operator is spaced
            if found["closer"] or _DIVISOR.match(text) or self._is_one_bracket():
                _warn_of_comment(span)
            else:
                self.undecided.append((span, _NAME.findall(text)))

    def _is_one_bracket(self) -> bool:
        """Whether the right side so far is `(a + b)`, whose brackets serve nothing unless more follows."""
        if self.right_side[-1][0] != "CLOSE" or len(self.right_side) > LONGEST_BRACKET:
            return False
        depths = list(accumulate((kind == "OPEN") - (kind == "CLOSE") for kind, _ in self.right_side))
        is_tuple = any(kind in ("_COMMA", "_COLON") for kind, _ in self.right_side)
        return all(depths[:-1]) and depths[-1] == 0 and not is_tuple

    def number(self, digits: str, span: Span) -> None:
        """Up to 7, every base gives the same value."""
        if re.fullmatch(r"0[0_]*+(?:[89]|[1-9][0-9_]+)", digits):
            hint = "if it is hexadecimal, put `0x` before it, and otherwise drop the zeros"
            warn("this number starts with 0, and is read as decimal", span, hint)

    def step(self, number: int, span: Span) -> None:
        """A listing that is numbered down its columns is pasted across them. A new listing may start at 1."""
        if 1 < number < self.last_step:
            hint = "steps run in the order in which they are written, whatever their numbers"
            warn(f"step {number} comes after step {self.last_step}", span, hint)
        self.last_step = number


def _warn_of_comment(span: Span) -> None:
    hint = "to divide, write `/`; for a comment that looks like a divisor, write `#`"
    warn("`//` starts a comment, so nothing is divided here", span, hint)
