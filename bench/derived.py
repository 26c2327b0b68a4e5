"""Derived formulas: what they cost beside the published ones, and what they gain in genus 3."""

from bench.cache import built, recipe, say
from bench.multiplications import workload
from bench.tables import Table, cycles
from mumford.compiler.language.loader import load_text
from mumford.deriving import derive

SECONDS = 2
CURVE = "g3_p94_2283"
FUNCTIONS = {"point_mul_vartime": "0.85", "point_mul_window": "-"}  # with the goal for each ratio
SYSTEMS = ("Weighted3", "Projective3")
# For each system, the M + S of a published doubling, mixed addition and addition, and whose they are.
PUBLISHED = {
    "Jacobian": ((9, 11, 16), "Cohen, Miyaji and Ono"),
    "ExtendedJacobian": ((34, 37, 48), "Hisil and Costello"),
    "Homogeneous": ((39, 41, 44), "Costello and Lauter; the addition is H_add"),
    "Weighted3": ((117, 110, 130), "Fan, Wollinger and Gong, projective"),
}


def counts() -> Table:
    """At the default effort."""
    result = Table(["System", "Doubling", "Mixed addition", "Addition", "M + S", "Published", "By"])
    for system, (published, authors) in PUBLISHED.items():
        say(f"deriving {system}")
        costs = [formula.cost for formula in load_text(derive(coordinates=system).text).formulas]
        ours = ", ".join(str(cost.M + cost.S) for cost in costs)
        cells = [f"{cost.M}M + {cost.S}S" + f" + {cost.D}D" * (cost.D > 0) for cost in costs]
        result.rows.append([system, *cells, ours, ", ".join(map(str, published)), authors])
    return result


def genus_3() -> Table:
    products = built({system: recipe(CURVE, coordinates=system, only=tuple(FUNCTIONS)) for system in SYSTEMS})
    result = Table([f"On {CURVE}", *SYSTEMS, "Ratio", "Goal"])
    for function, goal in FUNCTIONS.items():
        contestants = (workload(CURVE).contestant(system, products[system].native, function) for system in SYSTEMS)
        derived, published = result.race(contestants, SECONDS).values()
        ratio = derived.cycles / published.cycles
        result.rows.append([function, cycles(derived), cycles(published), f"{ratio:.2f}", goal])
    return result
