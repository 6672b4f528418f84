"""The table of objectives: what each one costs, and a bound on it that takes no search.

CP-SAT, annealing and the driver of the optimisers all work from a row. The checker has a table of
its own, so that a wrong cost here cannot vouch for itself.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .board import KNIGHT
from .network import lines
from .network.arrays import Ints, Network, Pair, build_network, edge, flat_board
from .network.connectivity import colouring
from .problem import Problem, aim, may_leave_out
from .runtime import Run, watched
from .runtime.run import Improvement

MINIMISE, MAXIMISE = 1, -1


@dataclass(frozen=True)
class Costs:
    """A tour's value is the sum of the costs of its moves, and of its pairs of moves."""

    first_move: int = 0  # once, if there is a move at all
    each_move: int = 0
    of_move: Mapping[Pair, float] = field(default_factory=dict)  # on top of `each_move`
    of_arc: Mapping[Pair, float] = field(default_factory=dict)  # the same, for one direction
    each_pair: int = 0
    pairs: Sequence[tuple[Pair, Pair]] = ()  # those that cost `each_pair` if both moves are made

    def partners(self) -> dict[Pair, list[Pair]]:
        """For each move, those with which it makes a pair."""
        partners = defaultdict(list)
        for one, other in self.pairs:
            partners[one].append(other)
            partners[other].append(one)
        return partners

    def of_walk(self, path: Ints, closed: bool) -> float:
        nodes = path.tolist()
        arcs = list(pairwise(nodes + nodes[:1] if closed else nodes))
        made = {edge(*arc) for arc in arcs}
        pairs = sum(one in made and other in made for one, other in self.pairs)
        uniform = self.first_move * bool(made) + self.each_move * len(made) + self.each_pair * pairs
        own = (self.of_move.get(edge(*arc), 0) + self.of_arc.get(arc, 0) for arc in arcs)
        return exact_sum([uniform, *own])


@dataclass(frozen=True)
class Objective:
    unit: str  # what its value counts
    sense: int
    costs: Callable[[Network, Run], Costs]
    first_bound: Callable[[Network, Run], float]  # no tour is better than this
    least: float = -math.inf  # the bound of a run that is too short even for that
    # The sum of a tour's costs, for problems so large that they cannot be listed.
    counted: Callable[[Problem, Ints, Run], float] | None = None

    def value(self, problem: Problem, path: Ints, run: Run) -> float:
        if self.counted:
            return self.counted(problem, path, run)
        costs = self.costs(build_network(problem, run, from_geometry=True), run)
        return costs.of_walk(path, problem.closed)


def _turn_costs(network: Network, run: Run) -> Costs:
    """Each move ends in a turn, unless it is the last or the next goes straight on."""
    straight = [
        (edge(node, a), edge(node, b))
        for node in watched(range(network.size), run)
        for a, b in lines.straight_pairs(network.two_way, node)
    ]
    return Costs(first_move=0 if network.closed else -1, each_move=1, each_pair=-1, pairs=straight)


def _turn_bound(network: Network, run: Run) -> int:
    return 0 if may_leave_out(network.problem) else lines.fewest_turns(network.two_way, run)


def _crossing_costs(network: Network, run: Run) -> Costs:
    crossing = watched(lines.crossing_moves(network.two_way, run).items(), run)
    pairs = [(move, other) for move, others in crossing for other in others if move < other]
    return Costs(each_pair=1, pairs=pairs)


def _crossing_bound(network: Network, run: Run) -> int:
    """By areas, as in Mamano's MinCrossingsKnightsTour (bounds-2026), where it gives 4n - 2.

    A knight's move is the long diagonal of a parallelogram of area 1 with its corners on squares'
    centres. Two of these overlap only if their moves cross, and then by half at most. All must fit
    into the rectangle of the centres.
    """
    board = flat_board(network.problem)
    if board is None or board.leaper != KNIGHT:
        return 0
    return max(0, 2 * (_fewest_moves(network) - (board.rows - 1) * (board.cols - 1)))


def arc_weights(network: Network, run: Run) -> NDArray[np.object_]:
    """The weight of each of `network.arcs()`, as the graph has it."""
    nodes = list(network.problem.graph)
    weights: list[Any] = []
    for tail, (_, edges) in watched(enumerate(network.problem.graph.adjacency()), run):
        weights += [edges[nodes[head]].get("weight", 1) for head in network.moves_of(tail).tolist()]
    return np.array(weights, object)


def _weight_of(problem: Problem, path: Ints, run: Run) -> float:
    nodes, edges = list(problem.graph), problem.graph.edges
    arcs = pairwise(np.append(path, path[: problem.closed]).tolist())
    return exact_sum([edges[nodes[a], nodes[b]].get("weight", 1) for a, b in arcs])


def _weight_costs(network: Network, run: Run) -> Costs:
    arcs = zip(*(ends.tolist() for ends in network.arcs()), strict=True)
    weights = dict(zip(arcs, arc_weights(network, run).tolist(), strict=True))
    if network.directed:
        return Costs(of_arc=weights)
    return Costs(of_move={move: weight for move, weight in weights.items() if move == edge(*move)})


def _weight_bound(network: Network, run: Run) -> float:
    """That of as many of the lightest moves as a tour must make, or may make to its gain."""
    tails, heads = network.arcs()
    weights = sorted(arc_weights(network, run)[(tails < heads) | network.directed].tolist())
    gainful = 0 if network.length else sum(weight < 0 for weight in weights)
    return exact_sum(weights[: max(_fewest_moves(network), gainful)])


def _length_costs(network: Network, run: Run) -> Costs:
    return Costs(each_move=1)


def _length_bound(network: Network, run: Run) -> int:
    """Where every move changes colour, the scarcer colour has at least every other square."""
    squares = network.length or network.size
    if (colours := colouring(network, run)) is not None:
        scarcer = int(np.bincount(colours, minlength=2).min())
        squares = min(squares, 2 * scarcer + (not network.closed))
    return squares - (not network.closed)


# By their terms. A problem whose term has no row here is refused by every back end.
OBJECTIVES = {
    "minimize=turns": Objective("turns", MINIMISE, _turn_costs, _turn_bound, 0, lines.count_turns),
    "minimize=crossings": Objective(
        "crossings", MINIMISE, _crossing_costs, _crossing_bound, 0, lines.count_crossings
    ),
    "minimize=weight": Objective(
        "weight", MINIMISE, _weight_costs, _weight_bound, counted=_weight_of
    ),
    "longest": Objective("moves", MAXIMISE, _length_costs, _length_bound),
}


def objective_of(problem: Problem) -> Objective:
    if (term := aim(problem)) not in OBJECTIVES:
        raise ValueError(f"the table of objectives cannot honour {term}: it has no cost or bound")
    return OBJECTIVES[term]


def value_and_bound(value: float | None, bound: float | None) -> str:
    """
    >>> value_and_bound(71, 60), value_and_bound(None, 56.5)
    ('best 71, bound 60', 'no tour yet, bound 56.5')
    """
    best = "no tour yet" if value is None else f"best {value:,.12g}"
    line = Improvement(best if bound is None else f"{best}, bound {bound:,.12g}")
    line.value, line.bound = value, bound
    return line


def _fewest_moves(network: Network) -> int:
    return (network.length or 1) - (not network.closed)


def exact_sum(numbers: Sequence[float]) -> float:
    is_whole = all(issubclass(kind, Integral) for kind in set(map(type, numbers)))
    return sum(map(int, numbers)) if is_whole else math.fsum(numbers)
