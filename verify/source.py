"""Reads an assembly file, and makes sure that the assembler will see in it just what the prover does.

Every line must have one of a few known shapes. So macros hold only directives that emit no code and leave each label
at its function or table, no preprocessor line stands among the kernels, and nothing can redefine a word in them.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mumford.verify.failure import Unproved

CONDITION = r"#(?:(?:if|ifndef|ifdef|elif) [\w ()!&|?:=+]+|else|endif)"
HEADER_LINE = re.compile(rf'{CONDITION}|#error "[^"]*"|#define (\w+)(?: .*)?')
NOTE = r'\.section \.note\.[\w.-]+, "a?", %\w+|\.p2align \d|\.long [\w, ]+|\.asciz "GNU"'
UNWIND = (
    r"\.(?:cfi_(?:startproc|endproc|adjust_cfa_offset|rel_offset|restore|def_cfa_register)"
    r"|seh_(?:proc|endproc|pushreg|stackalloc|setframe|endprologue)|size)(?: [\w\\%,. -]+)?\n"
)
SYMBOL = r"\.(?:p2align \d|(?:globl|private_extern|hidden|def) _?\\name|type (?:32|\\name, %function)|scl 2|endef)\n"
CODE = r'\.text\n|\.section \.text\.\\name, "ax", %progbits\n'
READ_ONLY = r'\.const\n|\.section \.rdata, "dr"\n|\.section \.rodata\.\\name, "a", %progbits\n'
MACROS = {
    "mf_function": rf"\.macro mf_function name\n(?:{CODE})(?:{SYMBOL})*_?\\name:\n(?:{UNWIND})*",
    "mf_data": rf"\.macro mf_data name\n(?:{READ_ONLY})\.p2align \d\n\\name:\n",
}
OTHER_MACRO = rf"\.macro mf_\w+(?: \w+(?:, \w+)*)?\n(?:{UNWIND})*"
COMMENT = re.compile(r"/\*(.*?)\*/", re.DOTALL)
OPERAND = re.compile(r"(?:\[.*?\]|\(.*?\)|[^,])+")


class Line(NamedTuple):
    number: int
    code: str
    comment: str


@dataclass
class Assembly:
    functions: dict[str, list[Line]] = field(default_factory=dict)  # instructions only
    tables: dict[str, list[int]] = field(default_factory=dict)


def split_instruction(code: str) -> tuple[str, tuple[str, ...]]:
    mnemonic, _, rest = code.partition(" ")
    operands = OPERAND.findall(rest)
    if ",".join(operands) != rest:
        raise Unproved("this instruction has no empty operand")
    return mnemonic, tuple(operand.strip() for operand in operands)


def _lines(text: str) -> Iterator[Line]:
    """Those with any code. A comment is alone on its lines, or else it ends a line that it does not leave."""
    if found := re.search(r"[\0-\b\v-\x1f]|\\[ \t]*\n|\?\?", text):
        line_number = text.count("\n", 0, found.start()) + 1
        raise Unproved("the file has no control character, spliced line or trigraph", line_number)
    text = "\n".join(line.strip(" \t") for line in text.split("\n"))

    def blanked(comment: re.Match[str]) -> str:
        alone = text[comment.start() - 1 : comment.start()] in "\n" and text[comment.end() : comment.end() + 1] in "\n"
        return "\n" * comment[0].count("\n") if alone else comment[0]

    for number, line in enumerate(COMMENT.sub(blanked, text).split("\n"), 1):
        code, opened, comment = line.partition("/*")
        if opened and comment.partition("*/")[1:] != ("*/", ""):
            raise Unproved("this comment ends its line", number)
        if not code.isascii():
            raise Unproved("everything outside comments is ASCII", number)
        if code := " ".join(code.split()):
            yield Line(number, code, comment.removesuffix("*/"))


def _header_macros(header: str, line: int) -> set[str]:
    """The names that a header defines. It may do nothing else."""
    claim = "the included header holds only conditions and definitions"
    try:
        matches = [HEADER_LINE.fullmatch(item.code) for item in _lines(header.replace("\\\n", ""))]
    except Unproved:
        raise Unproved(claim, line) from None
    if not all(matches):
        raise Unproved(claim, line)
    return {match[1] for match in matches if match and match[1]}


def _until(lines: Iterator[Line], start: Line, end: str) -> list[Line]:
    block: list[Line] = []
    for line in lines:
        if line.code == end:
            return block
        block.append(line)
    raise Unproved(f"`{end}` follows", start.number)


def _check_macro(start: Line, body: list[Line]) -> None:
    shape = MACROS.get(re.split("[ ,]", start.code)[1], OTHER_MACRO)
    if not re.fullmatch(shape, "".join(f"{line.code}\n" for line in (start, *body))) or not start.code.islower():
        raise Unproved("this macro holds only the known directives for symbols, sections and unwinding", start.number)


def read_assembly(text: str, read_header: Callable[[str], str]) -> Assembly:
    assembly = Assembly()
    defined: set[str] = set()  # by the preprocessor
    table: list[int] | None = None
    over = False  # whether a preprocessor line has followed a kernel or a table
    lines = _lines(text)
    for line in lines:
        if table is not None and re.fullmatch(r"\.quad 0x[0-9a-f]{1,16}(?:, 0x[0-9a-f]{1,16})*", line.code):
            table += (int(word, 16) for word in line.code.removeprefix(".quad").split(","))
            continue
        table = None
        if line.code.startswith(".macro "):
            _check_macro(line, _until(lines, line, ".endm"))
        elif found := re.fullmatch(r"mf_(function|data) ([A-Za-z_]\w*)", line.code):
            if over or found[2] in assembly.functions or found[2] in assembly.tables:
                raise Unproved(f"{found[2]} is defined once, under the same condition as the rest", line.number)
            if found[1] == "data":
                table = assembly.tables[found[2]] = []
            else:
                body = _until(lines, line, f"mf_end {found[2]}")
                assembly.functions[found[2]] = [item for item in body if not _is_unwinding(item.code)]
        elif found := re.fullmatch(r'#include "([\w.]+)"', line.code):
            defined |= _header_macros(read_header(found[1]), line.number)
        elif re.fullmatch(f"{CONDITION}|{NOTE}", line.code):
            over = bool(assembly.functions or assembly.tables)
        else:
            raise Unproved(f"`{line.code}` cannot change what is assembled", line.number)
    _require_unexpanded(text, defined)
    return assembly


def _is_unwinding(code: str) -> bool:
    return code.startswith("mf_") and bool(re.fullmatch(r"(?!mf_function\b|mf_data\b)mf_[a-z_]+(?: [%\w, ]+)?", code))


def _require_unexpanded(text: str, defined: set[str]) -> None:
    pattern = re.compile(rf"\b(?:{'|'.join(sorted(defined))})\b")
    for line in _lines(text) if defined else ():
        if not line.code.startswith("#") and (found := pattern.search(line.code)):
            raise Unproved(f"the header does not redefine `{found[0]}`", line.number)
