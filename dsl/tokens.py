"""Characters to the tokens of grammar.lark.

Three things are settled here so that the grammar stays LALR: the many spellings of each operator; which line breaks
end a statement; and which words are keywords, since any of them may also name a value.
"""

import re
import unicodedata
from collections.abc import Iterator

from lark import Token

from mumford.dsl import limits
from mumford.dsl.diagnostics import MumfordError, Source, Span

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_POWERS = SUPERSCRIPTS + "ˆ"  # which \w would take into a name

_SPELLINGS = {
    "space": r"(?:[^\S\n]|[\u200b\u2060\ufeff\u00ad])+|(?:\#|//)[^\n]*|/\*(?s:.*?)\*/",
    "continuation": r"\\[^\S\n]*\n",
    "NAME": rf"[^\W\d{_POWERS}](?:[^\W{_POWERS}]|['′’″\u0300-\u036f])*",
    "NUMBER": r"0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*|[0-9]+(?:_[0-9]+)*",
    "_NEWLINE": r"\n",
    "_ARROW": r"[-−]>|→|↦",
    "_EQUALS": r":=|=|←|≔",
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
_LOOKALIKES = str.maketrans({"′": "'", "’": "'", "″": "''", "\N{MICRO SIGN}": "μ"})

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

# After one of these, a line break ends a statement and a word can be a keyword. After any other, more must follow.
_COMPLETE = frozenset({"NAME", "NUMBER", "CLOSE", "SUPERSCRIPT", "STRING", "END", "_SEMICOLON", "start"})
_STATEMENT_START = frozenset({"_BEGIN", "_SEMICOLON", "_NEWLINE"})
_ASSIGNED = re.compile(r"\s*(?::=|[=←≔,])")

_STRAY_HINTS = {
    "/*": "close the comment with */",
    '"': 'close the text with " on the same line',
    ".": "numbers are integers: write 1/2 for a half",
    "[": "group with round brackets; write t1 for t[1], and 2*P for [2]P",
    "%": "every operation is already modulo p",
}


def tokenize(source: Source, declarations: bool) -> Iterator[Token]:
    """The tokens of a whole file or, without `declarations`, of a lone expression or equation."""
    previous = "start"
    brackets: list[Span] = []
    in_block = False
    count = 0
    for match in _TOKEN.finditer(source.text):
        kind, text = match.lastgroup or "", match.group()
        start, end = match.span()
        if kind == "continuation" or (kind == "space" and "\n" not in text):
            continue
        if kind == "space":
            kind = "_NEWLINE"  # a comment that spans lines

        if kind == "_NEWLINE":
            if brackets or not in_block or previous not in _COMPLETE:
                continue
        elif kind == "NAME":
            text = unicodedata.normalize("NFC", text).translate(_LOOKALIKES)
            if in_block:
                if text == "return" and previous in _STATEMENT_START and not _ASSIGNED.match(source.text, end):
                    kind = "RETURN"
            elif previous == "_TRADEOFF" and text == "of":
                kind = "_OF"
            elif declarations and not brackets and previous in _COMPLETE:
                kind = KEYWORDS.get(text, kind)
        elif kind == "OPEN":
            brackets.append(Span(source, start, end))
            if len(brackets) > limits.NESTING:
                raise MumfordError(f"brackets nest deeper than the limit of {limits.NESTING}", brackets[-1])
        elif kind == "CLOSE":
            if not brackets:
                raise MumfordError("this `)` closes nothing", Span(source, start, end), "a `(` is missing before it")
            brackets.pop()
        elif kind in ("_BEGIN", "END", "_SEMICOLON", "_EQUALS") and brackets:
            break
        elif kind in ("_BEGIN", "END"):
            in_block = kind == "_BEGIN"
        elif kind == "stray":
            shown = f"`{text}`" if text.isprintable() else f"character U+{ord(text):04X}"
            raise MumfordError(f"unexpected {shown}", Span(source, start, end), _STRAY_HINTS.get(text))

        count += kind != "_NEWLINE"
        if count > limits.FILE_TOKENS:
            raise MumfordError(f"more tokens than the limit of {limits.FILE_TOKENS:,}", Span(source, start, end))
        previous = kind
        yield Token(kind, text, start_pos=start, end_pos=end)

    if brackets:
        raise MumfordError("this `(` is never closed", brackets[-1], "add the `)` that matches it")
