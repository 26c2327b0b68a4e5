"""A graph as text, one operation to a line."""

from fractions import Fraction

from mumford.compiler.graph.nodes import Graph, Op, Parameter

_SPELLINGS = {
    Op.ADD: "{} + {}",
    Op.SUB: "{} - {}",
    Op.NEG: "-{}",
    Op.MUL: "{}*{}",
    Op.SQUARE: "{}^2",
    Op.INVERT: "1/{}",
    Op.SELECT: "select({}, {}, {})",
    Op.CONJUGATE: "conj({})",
    Op.FROBENIUS: "{}^(p^{degree})",
    Op.RESTRICT: "{} in Fp{degree}",
    Op.POWER: "{}^({exponent})",
    Op.SQRT: "sqrt({})",
    Op.SQRT_RATIO: "the root of sqrt_ratio({}, {}, {})",
    Op.IS_ZERO: "is_zero({})",
    Op.IS_SQUARE: "is_square({})",
    Op.SGN0: "sgn0({})",
    Op.TRUE: "true",
    Op.FALSE: "false",
    Op.NOT: "not {}",
    Op.AND: "{} and {}",
    Op.OR: "{} or {}",
    Op.XOR: "{} xor {}",
}


def node_names(graph: Graph) -> list[str]:
    """A distinct name for each computed node, from the source where it has one. A constant stands for itself."""
    names: list[str] = []
    taken = {node.symbol for node in graph.nodes}
    for index, node in enumerate(graph.nodes):
        if node.value is not None:
            is_natural = isinstance(node.value, Fraction) and node.value >= 0 and node.value.denominator == 1
            names.append(str(node.value) if is_natural else f"({node.value})")
        elif node.symbol is not None:
            names.append(node.symbol)
        else:
            name = node.name or f"_{index}"
            while name in taken:
                name += f"_{index}"
            taken.add(name)
            names.append(name)
    return names


def format_graph(graph: Graph) -> str:
    names = node_names(graph)

    def parameter(item: Parameter) -> str:
        elements = ", ".join("_" if index is None else names[index] for index in item.nodes)
        if item.system is not None:
            return f"{item.name}: {item.system}({elements})"
        if graph.is_flag(item):
            return f"{item.name}: flag" + ("" if elements == item.name else f" = {elements}")
        return elements if elements == item.name else f"{item.name} = {elements}"

    inputs = ", ".join(map(parameter, graph.inputs))
    outputs = ", ".join(map(parameter, graph.outputs))
    lines = [f"formula {graph.name}({inputs}) -> ({outputs}) {{"]
    for name, node in zip(names, graph.nodes, strict=True):
        if node.op in _SPELLINGS:
            operands = (names[arg] for arg in node.args)
            value = _SPELLINGS[node.op].format(*operands, degree=node.degree, exponent=node.exponent)
            lines.append(f"    {name} = {value}")
    return "\n".join([*lines, "}"])
