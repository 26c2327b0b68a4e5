"""The two rewrites, and the check that every rewritten graph must pass."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from mumford.compiler.algebra.field import Element, PrimeField
from mumford.compiler.graph.evaluate import Arguments, evaluate
from mumford.compiler.graph.nodes import Graph
from mumford.compiler.rewrite import sharing, squares
from mumford.compiler.rewrite.freedom import Freedom
from mumford.compiler.rewrite.network import Network
from mumford.compiler.rewrite.scales import absorb

CHECK_PRIME = 2**192 - 237  # no curve's, so that no bound constant vanishes
MOST_FLAGS = 8  # that get random trials of their own


def traded(graph: Graph, freedom: Freedom) -> Network:
    """With as few products as these rewrites can leave."""
    network = Network(graph)
    for rewrite in (sharing.cross_products, sharing.karatsuba):
        rewrite(network)
        network = network.tidied()
    for trade in (squares.regroup, squares.trade):
        trade(network, freedom.cached)
        network = network.tidied()
    return network


def untraded(graph: Graph, freedom: Freedom) -> Network:
    """With products again, where a published form has traded them away."""
    network = Network(graph)
    squares.untrade(network, freedom.cached)
    network = network.tidied()
    sharing.schoolbook(network)
    return network.tidied()


def finished(network: Network, original: Graph, freedom: Freedom) -> Graph:
    """The rewritten network as a graph, with its factors of 2 absorbed, and checked against the original."""
    shift = absorb(network, freedom.weights)
    graph = network.tidied().graph()
    if not agrees(original, graph, freedom, shift):
        raise AssertionError(f"a trade-off changed what {original.name} computes")
    return graph


def agrees(original: Graph, rewritten: Graph, freedom: Freedom, shift: Sequence[int]) -> bool:
    """Whether each output element is the original's times 2^shift, at random points of a large field.

    The rewrites are identities over the rationals, so one prime speaks for all. They never look into a power, so any
    integer can stand for an exponent in p, which this prime may not suit.
    """
    field, rng = PrimeField(CHECK_PRIME), Random(0)
    stand_ins = {node.exponent: rng.getrandbits(64) for node in original.nodes if not isinstance(node.exponent, int)}

    def with_integers(graph: Graph) -> Graph:
        nodes = (replace(n, exponent=stand_ins[n.exponent]) if n.exponent in stand_ins else n for n in graph.nodes)
        return replace(graph, nodes=tuple(nodes))

    original, rewritten = with_integers(original), with_integers(rewritten)
    constants = {node.symbol: field.random(rng) for node in original.nodes if node.symbol}
    flags = [position for position, parameter in enumerate(original.inputs) if original.is_flag(parameter)]
    random_settings = [[rng.randrange(2) for _ in flags] for _ in range(2 * min(len(flags), MOST_FLAGS))]

    def results(graph: Graph, inputs: Arguments) -> list[Element]:
        return [element for output in evaluate(graph, field, inputs, constants) for element in output]

    for bits in ([0] * len(flags), [1] * len(flags), *random_settings):
        inputs = [[field.random(rng) for _ in parameter.nodes] for parameter in original.inputs]
        for position, bit in zip(flags, bits, strict=True):
            inputs[position] = [bit]
        for (root_input, root_element), (square_input, square_element) in sorted(freedom.cached.items()):
            inputs[square_input][square_element] = field.power(inputs[root_input][root_element], 2)
        scaled = zip(results(original, inputs), shift, strict=True)
        if results(rewritten, inputs) != [field.reduce(element * field.power(2, twos)) for element, twos in scaled]:
            return False
    return True
