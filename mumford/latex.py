"""Tables in LaTeX, to paste into a paper."""

from collections.abc import Collection, Sequence

from mumford.compiler.language.c_names import spell

UNITS = {
    "M": "products",
    "S": "squares",
    "D": "products with a constant",
    "I": "inversions",
    "E": "exponentiations",
    "a": "additions",
    "R": "reductions",
}
ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def text(words: str) -> str:
    """What prints as these words. A letter outside ASCII is spelt as it is in C, since not every engine can set it."""
    one_line = " ".join("".join(each if each.isprintable() else " " for each in words).split())
    in_ascii = "".join(each if each.isascii() else spell(each) for each in one_line)
    return "".join(ESCAPES.get(each, each) for each in in_ascii)


def code(name: str) -> str:
    return rf"\texttt{{{text(name)}}}" if name else ""


def bold(markup: str) -> str:
    return rf"\textbf{{{markup}}}"


def title_of(key: str) -> str:
    """A column's heading."""
    return bold(key) if key in UNITS else text(key.capitalize())


def legend(keys: Sequence[str]) -> str:
    """A sentence that explains the units among these columns, if there are any."""
    meanings = ", ".join(f"{bold(key)}: {UNITS[key]}" for key in keys if key in UNITS)
    return meanings and f"{meanings}."


def table(
    caption: Sequence[str], keys: Sequence[str], groups: Sequence[Sequence[Sequence[str]]], right: Collection[str]
) -> str:
    """A float with a rule above each group of rows. The caption's sentences and the cells are LaTeX already."""
    heading = [title_of(key) for key in keys]
    widths = [max(map(len, column)) for column in zip(heading, *(row for rows in groups for row in rows), strict=True)]
    aligners = [str.rjust if key in right else str.ljust for key in keys]

    def line(row: Sequence[str]) -> str:
        cells = (align(cell, width) for align, cell, width in zip(aligners, row, widths, strict=True))
        return rf"    {' & '.join(cells)} \\"

    sentences = "\n    ".join(filter(None, [*caption, legend(keys)]))
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"  \centering",
        rf"  \caption{{{sentences}}}",
        rf"  \begin{{tabular}}{{{''.join('r' if key in right else 'l' for key in keys)}}}",
        r"    \toprule",
        line(heading),
    ]
    for rows in groups:
        lines += [r"    \midrule", *map(line, rows)]
    return "\n".join([*lines, r"    \bottomrule", r"  \end{tabular}", r"\end{table}", ""])
