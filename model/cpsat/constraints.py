"""Constraints beside the circuit: those that a demand adds, and those that it only implies.

CP-SAT would be slow to find the implied ones for itself, so the `state_` functions spell them out.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..circuit import numbered_moves
from ..network import NONE
from ..network.arrays import Pair
from ..network.connectivity import colouring
from ..network.lines import crossing_moves
from ..network.symmetries import demanded_symmetries
from ..runtime.run import Run, watched
from .model import CircuitModel, total
from .steps import Places, Steps


def add_side_constraints(circuit: CircuitModel, steps: Steps | Places | None) -> None:
    problem = circuit.network.problem
    if steps and problem.magic:
        _make_magic(circuit, steps.variables)
    if steps:
        for earlier, later in circuit.network.precedences.tolist():
            circuit.cp.add(steps.variables[earlier] < steps.variables[later])
    if problem.symmetry:
        _make_symmetric(circuit, problem.symmetry)
    if problem.strictly_open:
        _keep_ends_apart(circuit)
    if problem.uncrossed:
        _forbid_crossings(circuit)


def _make_symmetric(circuit: CircuitModel, symmetry: str) -> None:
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
    # A walk of one square has no move, so each square is tied, even one that is never left out.
    loops = [(node, node) for node in range(network.size)] if network.length in (None, 1) else []
    for k, image in enumerate(map(np.ndarray.tolist, images)):
        for a, b in watched(dict.fromkeys([*circuit.arcs, *loops]), circuit.run):
            if circuit.hub in (a, b):
                continue
            c, d = image[a], image[b]
            literal = circuit.arc if slides or a == b else circuit.uses
            at_a_hole = int(a == b)  # a square is left out, and a move is not made
            tie = cp.add(literal(a, b) == (at_a_hole if NONE in (c, d) else literal(c, d)))
            tie.only_enforce_if(chosen[k : k + 1])


def _keep_ends_apart(circuit: CircuitModel) -> None:
    """The last square attacks the first even where a demand bars that move."""
    hub, moves = circuit.hub, numbered_moves(circuit.network.problem, circuit.run)
    for last, first in watched(moves.tolist(), circuit.run):
        circuit.cp.add_bool_or([~circuit.arc(hub, first), ~circuit.arc(last, hub)])


def _forbid_crossings(circuit: CircuitModel) -> None:
    crossing = crossing_moves(circuit.network.two_way, circuit.run)
    for moves in crossing_cliques(crossing, circuit.run):
        circuit.cp.add_at_most_one([circuit.edges[move] for move in moves])


def _make_magic(circuit: CircuitModel, steps: Sequence[Any]) -> None:
    """Each line along an axis gets an equal share of the sum of all steps."""
    network, board = circuit.network, circuit.network.problem.board
    assert board
    nodes = np.full(board.sides, NONE)
    nodes[tuple(network.squares.T)] = np.arange(network.size)
    for axis, side in enumerate(board.sides):
        lines = np.moveaxis(nodes, axis, -1).reshape(-1, side).tolist()
        for line in watched(lines, circuit.run):
            line_sum = total(steps[node] for node in line if node != NONE)
            circuit.cp.add(len(lines) * line_sum == network.size * (network.size + 1) // 2)


def state_degrees(circuit: CircuitModel) -> None:
    """Each node has two moves. The circuit hides that from the LP."""
    network, hub = circuit.network, circuit.hub
    for node in watched(range(network.size), circuit.run):
        moves = [circuit.uses(node, to) for to in network.two_way.moves_of(node).tolist()]
        moves += [circuit.arc(hub, node), circuit.arc(node, hub)]
        circuit.cp.add(total(moves) == 2 * circuit.visits(node))


def state_colours(circuit: CircuitModel) -> None:
    """If every move changes colour, the walk alternates. Clause learning cannot count."""
    colours, hub = colouring(circuit.network, circuit.run), circuit.hub
    signs = [] if colours is None else (1 - 2 * colours).tolist()
    surplus = (
        sign * (2 * circuit.visits(v) - circuit.arc(hub, v) - circuit.arc(v, hub))
        for v, sign in watched(enumerate(signs), circuit.run)
    )
    circuit.cp.add(total(surplus) == 0)


def crossing_cliques(crossing: dict[Pair, list[Pair]], run: Run) -> Iterator[list[Pair]]:
    """The largest sets of moves in which every two cross. They say more than their pairs do."""
    networkx = run.load("networkx")
    graph = networkx.Graph()
    for move, others in watched(crossing.items(), run):
        graph.add_edges_from((move, other) for other in others if move < other)
    return watched(networkx.find_cliques(graph), run)
