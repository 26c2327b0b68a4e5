"""Characters to the tokens of grammar.lark.

Three things are settled here so that the grammar stays LALR: the many spellings of each operator; which line breaks
end a statement; and which words are keywords, since any of them may also name a value.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile

from lark import Token

from mumford.dsl import limits
from mumford.dsl.diagnostics import MumfordError, Source, Span
from mumford.dsl.doubts import Doubts

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_POWERS = SUPERSCRIPTS + "ˆ"  # which \w would take into a name
_PRIMES = "'′’″"
_INDEX = r"\[ *[0-9]+(?: *, *[0-9]+)* *\]"

_SPELLINGS = {
    "space": r"(?:[^\S\n]|[\u200b\u2060\ufeff\u00ad])+|(?:\#|//)[^\n]*|/\*(?s:.*?)\*/",
    "continuation": r"\\[^\S\n]*\n",
    "NAME": rf"[^\W\d{_POWERS}](?:[^\W{_POWERS}]|[{_PRIMES}\u0300-\u036f])*(?:{_INDEX}[{_PRIMES}]*)*",
    "NUMBER": r"0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*|[0-9]+(?:_[0-9]+)*",
    "_NEWLINE": r"\n",
    "_ARROW": r"[-−]>|→|↦",
    "SAME": r"==",
    "DIFFERENT": r"!=|≠",
    "_EQUALS": r":=|=|←|≔|<-",
    "UPDATE": r"(?:\*\*|[-−+*/^]):?=",
    "SHIFT": r"<<|≪",
    "CARET": r"\*\*|\^|ˆ",
    "TIMES": r"[*·×⋅∗]",
    "PLUS": r"\+",
    "MINUS": r"[-−–‐‑]",
    "SLASH": r"/(?!\*)",
    "OPEN": r"\(",
    "CLOSE": r"\)",
    "_COMMA": r",",
    "_SEMICOLON": r";",
    "_COLON": r":",
    "_BEGIN": r"\{",
    "END": r"\}",
    "SUPERSCRIPT": rf"⁻?[{SUPERSCRIPTS}]+",
    "STRING": r'["“”][^"”\n]*["”]',
    "stray": r"/\*|.",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _SPELLINGS.items()))
_LOOKALIKES = str.maketrans({"′": "'", "’": "'", "″": "''", "\N{MICRO SIGN}": "μ", " ": None})

# These two start as a NUMBER does, and are tried only where they can mean nothing else.
_STEP = re.compile(r"([0-9]{1,4})[.:](?=\s*(?:[^\W\d]|\())")
_GAP = r"[\s:\\]"
_GROUP = r"[0-9a-fA-F]{2,}+(?!\w)"
_SHORT_NAME = rf"\s+[a-fA-F]\w{{1,2}}(?!\w|{_GAP}+{_GROUP})"  # `0x10 a1` is a product that lacks its `*`
_GROUPED_HEXADECIMAL = re.compile(rf"0[xX][0-9a-fA-F]*+(?!{_SHORT_NAME})(?:{_GAP}++{_GROUP})+")

KEYWORDS = {
    "import": "_IMPORT",
    "by": "_BY",
    "curve": "CURVE",
    "assume": "_ASSUME",
    "constant": "_CONSTANT",
    "where": "_WHERE",
    "law": "LAW",
    "map": "_MAP",
    "onto": "_ONTO",
    "coordinates": "COORDINATES",
    "formula": "FORMULA",
    "computes": "_COMPUTES",
    "given": "_GIVEN",
    "costs": "COSTS",
    "tradeoff": "_TRADEOFF",
}

# RFC 9380 writes them in capitals. Each is an operator only where a name could not stand.
_CONNECTIVES = {spelling: kind for kind in ("AND", "OR", "XOR") for spelling in (kind, kind.lower())}
NOT = ("not", "NOT")

VALUE_END = frozenset({"NAME", "NUMBER", "CLOSE", "SUPERSCRIPT"})
OPERATORS = frozenset({"PLUS", "MINUS", "TIMES", "SLASH", "CARET"})
_CONTINUING = OPERATORS | {"SAME", "DIFFERENT", *_CONNECTIVES.values()}  # at the start of a line
# After one of these, a line break ends a statement and a word can be a keyword. After any other, more must follow.
_COMPLETE = VALUE_END | {"STRING", "END", "_SEMICOLON", "start"}
_STATEMENT_START = frozenset({"_BEGIN", "_SEMICOLON", "_NEWLINE"})
_BEFORE_STEP = _STATEMENT_START | VALUE_END | {"_COMMA"}
_ASSIGNED = re.compile(r"\s*(?::=|<-|[=←≔,])")
_NAME_FOLLOWS = re.compile(r"\s+[^\W\d]")
_VALUE_FOLLOWS = re.compile(r"[^\S\n]+[\w(]")
# After `not`. Before a bracket that word is a call instead, since a formula may have it as its name.
_OPERAND_FOLLOWS = re.compile(rf"[^\S\n]+(?!(?:{'|'.join(_CONNECTIVES)})\s|[0-9]+[.:])\w")

_STRAY_HINTS = {
    "/*": "close the comment with */",
    '"': 'close the text with " on the same line',
    ".": "numbers are integers, so write 1/2 for a half; no full stop ends a statement",
    "[": "group with round brackets, and write 2*P for [2]P; an index is a number, as in f[1]",
    "\\": "this may be LaTeX: write `*` for \\cdot and `/` for \\frac; a `\\` can only end a line",
    "!": "every value is in the field already, so write `a` for Magma's `F!a`; a flag is negated by `not`",
    "\x1b": "this is a terminal's colour code, so copy the text without colours",
    "%": "every operation is already modulo p",
    ">": "elements have no order, and there is no `>>`: divide exactly, as in (p - 3)/4",
    "&": "flags are joined by `and`, `or` and `xor`",
    "|": "flags are joined by `and`, `or` and `xor`",
}


def tokenize(source: Source, declarations: bool) -> list[Token]:
    """The tokens of a whole file or, without `declarations`, of a lone expression or equation."""
    tokens = list(_scan(source, declarations))
    return [token for index, token in enumerate(tokens) if not _is_superfluous(tokens, index)]


def _is_superfluous(tokens: list[Token], index: int) -> bool:
    """Whether this is the comma before a numbered step, or a line break in the middle of a statement."""
    kind = tokens[index].type
    if kind not in ("_COMMA", "_NEWLINE") or index + 1 == len(tokens):
        return False
    if kind == "_COMMA":
        return tokens[index + 1].type == "_SEMICOLON" and tokens[index + 1] != ";"
    if tokens[index - 1].type not in VALUE_END or tokens[index + 1].type not in _CONTINUING:
        return False
    # A line that starts with an operator goes on from the last, unless it is an equation, as in `-(x, y) = (-x, y)`.
    rest = (tokens[later].type for later in range(index + 1, len(tokens)))
    line = takewhile(lambda kind: kind not in ("_NEWLINE", "_SEMICOLON", "END"), rest)
    return {"_EQUALS", "_ARROW"}.isdisjoint(line)


def _scan(source: Source, declarations: bool) -> Iterator[Token]:
    doubts = Doubts(is_file=declarations)
    previous, previous_end = "start", 0
    brackets: list[Span] = []
    in_block = in_header = False
    count = end = 0
    while match := _TOKEN.match(source.text, end):
        kind, text = match.lastgroup or "", match.group()
        start, end = match.span()
        if text.startswith("//") and previous in VALUE_END and "\n" not in source.text[previous_end:start]:
            doubts.comment_after_value(Span(source, start, end), gap=start - previous_end)
        if kind == "continuation" or (kind == "space" and "\n" not in text):
            continue
        if kind == "space":
            kind = "_NEWLINE"  # a comment that spans lines

        if kind == "_NEWLINE":
            if brackets or not in_block or previous not in _COMPLETE:
                continue
        elif kind == "NUMBER":
            if in_block and not brackets and previous in _BEFORE_STEP and (step := _STEP.match(source.text, start)):
                kind, text, end = "_SEMICOLON", step[0], step.end()  # it ends the statement before it
                doubts.step(int(step[1]), Span(source, start, end))
            elif not in_block and (groups := _GROUPED_HEXADECIMAL.match(source.text, start)):
                text, end = re.sub(_GAP, "", groups[0]), groups.end()
            else:
                doubts.number(text, Span(source, start, end))
        elif kind == "NAME":
            text = unicodedata.normalize("NFC", text).translate(_LOOKALIKES)
            if in_block:
                if text == "return" and previous in _STATEMENT_START and not _ASSIGNED.match(source.text, end):
                    kind = "RETURN"
                elif previous in VALUE_END or (previous == "_NEWLINE" and _VALUE_FOLLOWS.match(source.text, end)):
                    kind = _CONNECTIVES.get(text, kind)
                elif text in NOT and _OPERAND_FOLLOWS.match(source.text, end):
                    kind = "NOT"
            elif previous == "_TRADEOFF" and text == "of":
                kind = "_OF"
            elif declarations and not brackets and previous in _COMPLETE and text in KEYWORDS:
                kind = KEYWORDS[text]
                in_header = kind == "FORMULA"
            elif in_header and text == "constant" and _NAME_FOLLOWS.match(source.text, end):
                kind = "FIXED" if len(brackets) == 2 else kind
        elif kind == "OPEN":
            brackets.append(Span(source, start, end))
            if len(brackets) > limits.NESTING:
                raise MumfordError(f"brackets nest deeper than the limit of {limits.NESTING}", brackets[-1])
        elif kind == "CLOSE":
            if not brackets:
                raise MumfordError("this `)` closes nothing", Span(source, start, end), "a `(` is missing before it")
            brackets.pop()
        elif kind in ("_BEGIN", "END", "_SEMICOLON", "_EQUALS", "UPDATE") and brackets:
            break
        elif kind in ("_BEGIN", "END"):
            in_block = kind == "_BEGIN"
        elif kind == "stray":
            shown = f"`{text}`" if text.isprintable() else f"character U+{ord(text):04X}"
            raise MumfordError(f"unexpected {shown}", Span(source, start, end), _STRAY_HINTS.get(text))

        count += kind != "_NEWLINE"
        if count > limits.FILE_TOKENS:
            raise MumfordError(f"more tokens than the limit of {limits.FILE_TOKENS:,}", Span(source, start, end))
        previous, previous_end = kind, end
        doubts.token(kind, text, Span(source, start, end))
        yield Token(kind, text, start_pos=start, end_pos=end)

    if brackets:
        hint = "add the `)` that matches it" + (", or write `==` to compare" if in_block and text == "=" else "")
        raise MumfordError("this `(` is never closed", brackets[-1], hint)
