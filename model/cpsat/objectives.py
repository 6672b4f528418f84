"""An objective's costs as a linear sum.

Each helper literal is defined exactly, so any solution has its true value.
"""

from itertools import combinations
from typing import Any

from ..network.arrays import Pair
from ..objectives import Costs, objective_of
from ..problem import tour_length
from ..runtime.run import watched
from .circuit import CircuitModel
from .shapes import crossing_cliques
from .sums import ScaledObjective

Products = dict[frozenset[Pair], Any]  # the literal that says that both moves of a pair are made


def add_objective(circuit: CircuitModel) -> ScaledObjective:
    network, run = circuit.network, circuit.run
    objective = objective_of(network.problem)
    costs = objective.costs(network, run)
    circuit.state_degrees()
    products = {
        frozenset(pair): _both(circuit, *(circuit.edges[move] for move in pair))
        for pair in watched(costs.pairs, run)
    }
    if network.problem.minimize == "crossings":
        _strengthen_crossings(circuit, costs, products)
    scaled = ScaledObjective(*_terms(circuit, costs, products), objective.sense).set_on(circuit.cp)
    scaled.first_bound = objective.first_bound(network, run)
    return scaled


def _terms(circuit: CircuitModel, costs: Costs, products: Products) -> tuple[dict[int, Any], int]:
    """The coefficient of each variable, by its index, and the constant."""
    network = circuit.network
    terms: dict[int, Any] = {both.index: costs.each_pair for both in products.values()}
    terms |= {circuit.edges[move].index: cost for move, cost in costs.of_move.items()}
    length = tour_length(network.problem)
    if length is None and costs.each_move:  # each square that is left out takes a move away
        terms |= {circuit.arc(v, v).index: -costs.each_move for v in range(network.size)}
    moves = (length or network.size) - (not network.closed)
    return terms, costs.constant + costs.each_move * moves


def _strengthen_crossings(circuit: CircuitModel, costs: Costs, products: Products) -> None:
    """Two families of inequalities that the products imply, for the LP's sake."""
    cp, edges, total, crossing = circuit.cp, circuit.edges, circuit.total, costs.partners()
    for move, others in watched(crossing.items(), circuit.run):
        # Of the moves that fan out from one square across this one, a tour makes two at most.
        for node in sorted({node for other in others for node in other}):
            fan = [other for other in others if node in other]
            if len(fan) > 2:
                crossed = total(products[frozenset((move, other))] for other in fan)
                cp.add(crossed >= total(edges[other] for other in fan) - 2 * (1 - edges[move]))
    for moves in crossing_cliques(crossing, circuit.run):
        if len(moves) > 2:
            crossed = total(products[frozenset(pair)] for pair in combinations(moves, 2))
            cp.add(crossed >= total(edges[move] for move in moves) - 1)


def _both(circuit: CircuitModel, a: Any, b: Any) -> Any:
    both = circuit.cp.new_bool_var(f"{a.name} and {b.name}")
    circuit.cp.add_bool_or([~a, ~b, both])
    circuit.cp.add_bool_and([a, b]).only_enforce_if(both)
    return both
