"""Text to syntax trees, by lark's LALR parser over grammar.lark. The tree is built as the parser reduces."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from mumford.dsl import limits, syntax
from mumford.dsl.diagnostics import MumfordError, Source, Span, did_you_mean
from mumford.dsl.foreign import bare_number, foreign_word, refuse_other_formats
from mumford.dsl.implied import with_implied_products
from mumford.dsl.syntax import Equation, Expr, Kind, Name, one_line, text_of
from mumford.dsl.tokens import KEYWORDS, OPERATORS, SUPERSCRIPTS, VALUE_END, tokenize


def parse_file(source: Source) -> tuple[syntax.Declaration, ...]:
    refuse_other_formats(source)
    return cast(tuple[syntax.Declaration, ...], _parse(source, "file"))


def parse_lone_expression(source: Source) -> Expr:
    return cast(Expr, _parse(source, "lone_expression"))


def parse_lone_equation(source: Source) -> Equation:
    return cast(Equation, _parse(source, "lone_equation"))


def _parse(source: Source, start: str) -> object:
    try:
        return _feed(source, start)
    except MumfordError as error:
        if start == "lone_expression" and error.span and text_of(error.span) in ("=", ","):
            hint = "write one expression here, such as `i^2 + 1`; a list or a repeated option takes several"
            raise MumfordError(error.message, error.span, hint) from None
        raise (error.span and foreign_word(error.span)) or error from None


def _feed(source: Source, start: str) -> object:
    parser = _lark().parse_interactive("", start)
    fed: list[Token] = []
    tokens = tokenize(source, declarations=start == "file")  # first, so that too many are refused quickly
    tokens = list(with_implied_products(source, tokens, is_equation=start == "lone_equation"))
    try:
        for token in tokens:
            # The callbacks are shared by all files, so each token brings its own place.
            token.value = (token.value, Span(source, token.start_pos or 0, token.end_pos or 0))
            parser.feed_token(token)
            fed.append(token)
        return parser.feed_token(Token("$END", ""))
    except UnexpectedToken as error:
        raise _syntax_error(source, fed, error.token, error.expected) from None


class _FedByHand(Lexer):
    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[Token]:
        return iter(())


@cache
def _lark() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    starts = ["file", "lone_expression", "lone_equation"]
    return Lark(grammar, parser="lalr", lexer=_FedByHand, start=starts, transformer=_Tree())


def _span(token: Token) -> Span:
    return cast(Span, token.value[1])


def _join(first: Span, last: Span) -> Span:
    return Span(first.source, first.start, last.end)


def _integer(digits: str, span: Span) -> int:
    base = 16 if digits[:2] in ("0x", "0X") else 10
    significant = digits[2 if base == 16 else 0 :].replace("_", "").lstrip("0") or "0"
    if len(significant) > limits.INTEGER_BITS // 3 or int(significant, base).bit_length() > limits.INTEGER_BITS:
        raise MumfordError(f"this integer has more bits than the limit of {limits.INTEGER_BITS:,}", span)
    return int(significant, base)


def _comment_above(keyword: Token) -> str:
    """The comment lines that end just above a declaration, as one paragraph."""
    text = _span(keyword).source.text
    end = _span(keyword).start
    lines: list[str] = []
    while end > 0 and text[end - 1] in " \t":
        end -= 1
    while end > 0 and text[end - 1] == "\n":
        start = text.rfind("\n", 0, end - 1) + 1
        line = text[start:end].strip()
        if not line.startswith(("#", "//")):
            break
        lines.append(line.lstrip("#/"))
        end = start
    return one_line(" ".join(reversed(lines)))


_BINARY = {"PLUS": Kind.ADD, "MINUS": Kind.SUB, "TIMES": Kind.MUL, "SLASH": Kind.DIV, "CARET": Kind.POWER}
_BINARY |= {kind.name: kind for kind in syntax.CONDITIONS}
_PLAIN_DIGITS = str.maketrans(SUPERSCRIPTS, "0123456789", "⁻")


@v_args(inline=True)
class _Tree(Transformer[Token, object]):
    """One method for each rule of the grammar."""

    def file(self, *declarations: object) -> tuple[object, ...]:
        return declarations

    clauses = block = body = equations = names = sums = file

    def lone_expression(self, tree: object) -> object:
        return tree

    lone_equation = lone_expression

    def import_(self, path: Token) -> syntax.Import:
        return syntax.Import(path[1:-1], _span(path))

    def authors(self, text: Token) -> syntax.Authors:
        return syntax.Authors(one_line(text[1:-1]))

    def curve(self, _keyword: Token, equations: tuple[Equation, ...]) -> syntax.CurveLine:
        return syntax.CurveLine(equations, _join(equations[0].span, equations[-1].span))

    def assume(self, equations: tuple[Equation, ...]) -> syntax.Assume:
        return syntax.Assume(equations)

    def constant(self, names: tuple[Name, ...], equations: tuple[Equation, ...] | None) -> syntax.Constant:
        return syntax.Constant(names, equations or ())

    def derived_constant(self, name: Name, value: Expr) -> syntax.Constant:
        return syntax.Constant((name,), (self.equation(Expr(Kind.NAME, name.span, name=name.text), value),))

    def law(self, keyword: Token, _open: Any, variables: Any, _close: Any, body: Any) -> syntax.Law:
        return syntax.Law(variables or (), body[:-1], _span(keyword))

    def map(self, name: Name, _open: Token, variables: Any, _close: Token, image: Expr, onto: Any) -> syntax.Map:
        return syntax.Map(name, variables, image, onto)

    def coordinates(self, keyword: Token, name: Name, _open: Token, names: Any, _close: Token, body: Any) -> object:
        return syntax.Coordinates(name, names, body[:-1], _comment_above(keyword))

    def formula(self, keyword: Token, name: Name, inputs: Any, outputs: Any, clauses: Any, body: Any) -> object:
        span = _join(_span(keyword), _span(body[-1]))
        return syntax.Formula(name, inputs, outputs, clauses, body[:-1], _comment_above(keyword), span)

    def parameters(self, *bracketed: object) -> tuple[object, ...]:
        return bracketed[1:-1]

    def parameter(self, name: Name, type_: Expr | None) -> syntax.Parameter:
        return syntax.Parameter(name, type_)

    def computes(self, equations: tuple[Equation, ...]) -> syntax.Computes:
        return syntax.Computes(equations)

    def given(self, equations: tuple[Equation, ...]) -> syntax.Given:
        return syntax.Given(equations)

    def costs(self, keyword: Token, *terms_and_signs: Any) -> syntax.Costs:
        terms = terms_and_signs[::2]
        return syntax.Costs(tuple(term[:2] for term in terms), _join(_span(keyword), terms[-1][2]))

    def cost(self, *parts: Any) -> tuple[int, Name | None, Span]:
        number = self.number(parts[0]).number if isinstance(parts[0], Token) else 1
        if isinstance(parts[-1], Name):
            return number, parts[-1], parts[-1].span
        return number, None, _span(parts[0])

    def tradeoff(self, name: Name) -> syntax.TradeoffOf:
        return syntax.TradeoffOf(name)

    def assignment(self, targets: tuple[Expr, ...], values: tuple[Expr, ...]) -> syntax.Assignment:
        return syntax.Assignment(targets, values, _join(targets[0].span, values[-1].span))

    def update(self, target: Expr, operator: Token, value: Expr) -> syntax.Assignment:
        """`t -= a + b` is `t = t - (a + b)`."""
        span = _join(target.span, value.span)
        kind = Kind(operator.rstrip(":=").replace("**", "^").replace("−", "-"))
        return syntax.Assignment((target,), (Expr(kind, span, (target, value)),), span)

    def image(self, source: Expr, image: Expr) -> syntax.Image:
        return syntax.Image(source, image, _join(source.span, image.span))

    def return_(self, keyword: Token, values: tuple[Expr, ...]) -> syntax.Return:
        return syntax.Return(values, _join(_span(keyword), values[-1].span))

    def equation(self, left: Expr, right: Expr) -> Equation:
        return Equation(left, right, _join(left.span, right.span))

    def name(self, token: Token) -> Name:
        return Name(*token.value)

    def binary(self, left: Expr, operator: Token, right: Expr) -> Expr:
        return Expr(_BINARY[operator.type], _join(left.span, right.span), (left, right))

    def shift(self, value: Expr, operator: Token, places: Expr) -> Expr:
        """`a << n` is `a * 2^n`."""
        two = Expr(Kind.NUMBER, _span(operator), number=2)
        power = Expr(Kind.POWER, _join(two.span, places.span), (two, places))
        return Expr(Kind.MUL, _join(value.span, places.span), (value, power))

    def signed(self, sign: Token, operand: Expr) -> Expr:
        span = _join(_span(sign), operand.span)
        if sign.type == "MINUS":
            return Expr(Kind.NEG, span, (operand,))
        operand.span = span
        return operand

    def negated(self, keyword: Token, operand: Expr) -> Expr:
        return Expr(Kind.NOT, _join(_span(keyword), operand.span), (operand,))

    def superscript(self, base: Expr, power: Token) -> Expr:
        span = _span(power)
        size = _integer(power.translate(_PLAIN_DIGITS), span)
        exponent = Expr(Kind.NUMBER, span, number=-size if power.startswith("⁻") else size)
        return Expr(Kind.POWER, _join(base.span, span), (base, exponent))

    def number(self, token: Token) -> Expr:
        return Expr(Kind.NUMBER, _span(token), number=_integer(*token.value))

    def variable(self, token: Token) -> Expr:
        return Expr(Kind.NAME, _span(token), name=token.value[0])

    def fixed(self, keyword: Token, name: Token) -> Expr:
        return Expr(Kind.CONSTANT, _join(_span(keyword), _span(name)), name=name.value[0])

    def call(self, name: Token, _open: Token, args: tuple[Expr, ...] | None, close: Token) -> Expr:
        return Expr(Kind.CALL, _join(_span(name), _span(close)), args or (), name.value[0])

    def brackets(self, open_: Token, items: tuple[Expr, ...], close: Token) -> Expr:
        span = _join(_span(open_), _span(close))
        if len(items) > 1:
            return Expr(Kind.TUPLE, span, items)
        items[0].span = span
        return items[0]

    def ratio(self, open_: Token, *items: Any) -> Expr:
        return Expr(Kind.RATIO, _join(_span(open_), _span(items[-1])), items[:-1])


_WANTED = {
    "NAME": "a name",
    "STRING": "text in double quotes",
    "_EQUALS": "`=`",
    "_ARROW": "`->`",
    "_BEGIN": "`{`",
    "END": "`}`",
    "OPEN": "`(`",
    "CLOSE": "`)`",
    "_OF": "`of`",
}


def _syntax_error(source: Source, fed: list[Token], found: Token, expected: set[str]) -> MumfordError:
    previous = fed[-1] if fed else None
    if found.type == "$END":
        place = _span(previous) if previous else Span(source, 0, 0)
        return MumfordError("the text ends too early", place, _wanted(expected))

    span = _span(found)
    word = text_of(span)
    same_line = previous is not None and "\n" not in source.text[_span(previous).end : span.start]
    after_value = previous is not None and previous.type in VALUE_END
    if previous and after_value and (error := _number_error(previous, found)):
        return error
    if after_value and (found.type == "SHIFT" or (found.type in OPERATORS and any(t.type == "SHIFT" for t in fed))):
        hint = "languages disagree on its precedence, so write `(1 << 8) - 1` or `1 << (8 - 1)`"
        return MumfordError("a `<<` beside another operator needs brackets", span, hint)
    if previous and same_line and after_value and found.type in ("NAME", "NUMBER", "OPEN") and "TIMES" in expected:
        is_exponent = len(fed) > 1 and fed[-2].type == "CARET"
        hint = f"for a product, write `{text_of(_span(previous))}*{word}`"
        if is_exponent or previous.type in ("CLOSE", "SUPERSCRIPT") or found.type == "OPEN":
            hint = f"for a product, put `*` before `{word}`"
        return MumfordError("an operator is missing here", _join(_span(previous), span), hint)
    if found.type in ("_EQUALS", "UPDATE") and after_value:
        hint = "give each `=` a statement to itself, and end each statement with `;` or a new line"
        if found.type == "UPDATE":
            hint = f"`{word}` changes one name, in a statement of its own in a formula's body"
        return MumfordError(f"unexpected `{word}`", span, hint)
    if found.type in ("SAME", "DIFFERENT"):
        hint = "an equation or an assignment has one `=`, and only a formula's body compares values, two at a time"
        return MumfordError(f"unexpected `{word}`", span, hint)
    if found.type == "_NEWLINE" or (found.type in ("_SEMICOLON", "END") and after_value):
        hint = "write `name = value`; a statement goes on to the next line only at an operator, and never past a `;`"
        return MumfordError("this statement is incomplete", _span(previous or found), hint)
    if found.type == "NAME" and expected & {"FORMULA", "_COMPUTES"}:
        hint = did_you_mean(word, KEYWORDS) or "statements belong between the `{` and `}` of a formula"
        return MumfordError(f"unexpected `{word}`", span, hint)
    return MumfordError(f"unexpected `{word}`", span, _wanted(expected))


def _number_error(previous: Token, found: Token) -> MumfordError | None:
    """The error, if these two tokens are pieces of one long number."""
    if found.type not in ("NAME", "NUMBER", "_COLON"):
        return None
    if previous.startswith(("0x", "0X")) and bare_number(_span(previous), skip=len("0x")):
        hint = "close the gaps, or fill them with `_`; outside braces, groups of two or more digits are fine"
        return MumfordError("this hexadecimal number has gaps", _join(_span(previous), _span(found)), hint)
    return bare_number(_span(previous))


def _wanted(expected: set[str]) -> str | None:
    if "NUMBER" in expected and "END" not in expected:
        return "a value must come next"
    if "TIMES" in expected:
        return "check the operators and brackets before this"
    wanted = [text for kind, text in _WANTED.items() if kind in expected]
    return f"expected {' or '.join(wanted)}" if wanted else None
