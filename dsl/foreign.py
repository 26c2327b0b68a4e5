"""Naming the cause when the text is in another format or language. Nothing here reads such text."""

import re

from mumford.dsl.diagnostics import MumfordError, Source, Span

# How each format starts. No formula file or curve file can start so.
_FORMATS = {
    "a PEM file": r"-----BEGIN |Bag Attributes",
    "Markdown": r"```",
    "JSON": r'\{\s*["}]|\[\s*\{',
    "OpenSSL's text": r"(?:EC(?:DSA)?-Parameters|Field Type|ASN1 OID|P\w+-Key|Prime|Certificate):|read EC key",
}

_BRANCH = "a body has no branches", "choose between values with `select(bit, a, b)`, or write a formula for each case"
_LOOP = "a body has no loops", "write the steps out, or call the kernel from a loop in your program"
_FUNCTION = "a function is written as a formula", "write `formula name(a, b) -> (r) { ... }`"
_OPENERS = {
    **dict.fromkeys(("if", "elif", "else"), _BRANCH),
    **dict.fromkeys(("for", "while", "repeat"), _LOOP),
    **dict.fromkeys(("def", "function"), _FUNCTION),
}
_WORDS = {
    **_OPENERS,
    **dict.fromkeys(("eq", "ne"), ("a comparison is written with `==` or `!=`", "it gives a flag, for `select`")),
    "where": ("it only follows the names in a `constant` line", "in a body, assign the name in an earlier statement"),
    "mod": ("every operation is already modulo p", "leave out `mod` and the modulus"),
    "div": ("a quotient is written with `/`", "it is exact, and never rounds"),
}
_OPENING = re.compile(rf"(?:^|[;{{}}]|[0-9][.:]|:=)\s*({'|'.join(_OPENERS)})(?:\s+\w|\s*\(|:(?!=))", re.I | re.A)

_DIGITS = re.compile(r"[0-9a-fA-F]++(?:[\s:]++[0-9a-fA-F]{2,}+)*(?!\w)")
FEWEST_DIGITS = 8  # fewer may well be a name, or a product such as 2ab


def refuse_other_formats(source: Source) -> None:
    for name, start in _FORMATS.items():
        if found := re.match(rf"\s*({start})", source.text):
            hint = 'copy its numbers into a .toml file with `name`, `p = "0x..."` and `equation`'
            if name == "a PEM file":
                hint = f"`openssl ecparam -text -param_enc explicit -in FILE` prints a curve: {hint}"
            elif name == "Markdown":
                hint = "delete the lines that start with ```"
            message = f"this is {name}, and a source is a formula file or a curve file in TOML"
            raise MumfordError(message, Span(source, *found.span(1)), hint)


def foreign_word(fault: Span) -> MumfordError | None:
    """The cause of a syntax error, if it is a word such as `if`. Such words are also names, so they are no keywords."""
    text = fault.source.text
    line_start = fault.start - fault.column + 1
    opening = _OPENING.search(text[line_start:].partition("\n")[0])
    if opening and line_start + opening.start(1) <= fault.end:
        start, end = line_start + opening.start(1), line_start + opening.end(1)
    else:
        word = re.split(r"\W", text[fault.start : fault.end])[-1]  # between two values, as in `a mod p`
        start, end = fault.end - len(word), fault.end
        if word not in _WORDS:
            return None
    cause, hint = _WORDS[text[start:end].casefold()]
    return MumfordError(f"`{text[start:end]}` cannot be used: {cause}", Span(fault.source, start, end), hint)


def bare_number(start: Span, skip: int = 0) -> MumfordError | None:
    """The cause of an error at some place, if a long number starts there that lacks its `0x` or has gaps."""
    found = _DIGITS.match(start.source.text, start.start + skip)
    digits = re.sub(r"[\s:]", "", found[0]) if found else ""
    if not found or len(digits) < FEWEST_DIGITS or found[0].isdecimal():
        return None
    span = Span(start.source, *found.span())
    if digits.isdecimal():
        hint = "if it is hexadecimal, put `0x` before it, and if it is decimal, close the gaps"
        return MumfordError("this number is written in groups, without `0x`", span, hint)
    return MumfordError("this looks like a hexadecimal number without `0x`", span, "put `0x` before it")
