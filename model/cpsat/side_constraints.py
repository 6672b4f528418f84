"""Side constraints on the circuit: symmetric, strictly open, magic, or without crossings."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..network import NONE
from ..network.arrays import Pair, build_network
from ..network.lines import crossing_moves
from ..network.symmetries import demanded_symmetries, lowest_alike
from ..problem import Problem
from ..runtime.run import Run, watched
from .circuit import CircuitModel


def make_symmetric(circuit: CircuitModel, symmetry: str) -> None:
    """Tie each move to its image, under one of the symmetries of that name.

    A turn that maps a cycle onto itself slides it along or reverses it. To reverse it twice changes
    nothing, so a quarter turn can only slide it: there the direction is tied as well.
    """
    cp, network = circuit.cp, circuit.network
    images = demanded_symmetries(network)
    slides = symmetry == "quarter" and network.closed
    chosen = [cp.new_bool_var(f"mirror {k}") for k in range(len(images))] if images[1:] else []
    if chosen:
        cp.add_bool_or(chosen)
    for k, image in enumerate(map(np.ndarray.tolist, images)):
        for a, b in watched(circuit.arcs, circuit.run):
            if circuit.hub in (a, b):
                continue
            c, d = image[a], image[b]
            literal = circuit.arc if slides or a == b else circuit.uses
            at_a_hole = int(a == b)  # a square is left out, and a move is not made
            tie = cp.add(literal(a, b) == (at_a_hole if NONE in (c, d) else literal(c, d)))
            tie.only_enforce_if(chosen[k : k + 1])


def keep_ends_apart(circuit: CircuitModel) -> None:
    """The last square attacks the first even where a demand bars that move."""
    problem, hub = circuit.network.problem, circuit.hub
    tails, heads = build_network(Problem(problem.board or problem.graph), circuit.run).arcs()
    for last, first in watched(zip(tails.tolist(), heads.tolist(), strict=True), circuit.run):
        circuit.cp.add_bool_or([~circuit.arc(hub, first), ~circuit.arc(last, hub)])


def forbid_crossings(circuit: CircuitModel) -> None:
    for moves in crossing_cliques(
        crossing_moves(circuit.network.two_way, circuit.run), circuit.run
    ):
        circuit.cp.add_at_most_one([circuit.edges[move] for move in moves])


def drop_mirrored_starts(circuit: CircuitModel) -> None:
    """Keep one of the starts that the board's symmetry makes alike. No length is lost."""
    for node, lowest in enumerate(lowest_alike(circuit.network)):
        if node != lowest:
            circuit.cp.add(circuit.arc(circuit.hub, node) == 0)


def crossing_cliques(crossing: dict[Pair, list[Pair]], run: Run) -> Iterator[list[Pair]]:
    """The largest sets of moves in which every two cross. They say more than their pairs do."""
    networkx = run.load("networkx")
    graph = networkx.Graph()
    for move, others in watched(crossing.items(), run):
        graph.add_edges_from((move, other) for other in others if move < other)
    return watched(networkx.find_cliques(graph), run)


def make_magic(circuit: CircuitModel, steps: Sequence[Any]) -> None:
    """Each line along an axis gets an equal share of the sum of all steps."""
    network, board = circuit.network, circuit.network.problem.board
    assert board
    nodes = np.full(board.sides, NONE)
    nodes[tuple(network.squares.T)] = np.arange(network.size)
    for axis, side in enumerate(board.sides):
        lines = np.moveaxis(nodes, axis, -1).reshape(-1, side).tolist()
        for line in watched(lines, circuit.run):
            line_sum = circuit.total(steps[node] for node in line if node != NONE)
            circuit.cp.add(len(lines) * line_sum == network.size * (network.size + 1) // 2)
