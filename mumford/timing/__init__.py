"""Core cycles on a machine that may be shared and noisy. docs/performance.md describes the method."""

from mumford.timing.contestants import of_function, of_graph, of_kernels
from mumford.timing.harness import Case, Contestant, Same, measure
from mumford.timing.statistics import Timing

__all__ = ["Case", "Contestant", "Same", "Timing", "measure", "of_function", "of_graph", "of_kernels"]
