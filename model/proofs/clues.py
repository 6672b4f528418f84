"""Clues that cannot hold: too far apart, or on the wrong colours or rows."""

from itertools import pairwise

import numpy as np

from ..network.arrays import Network, pins
from ..network.connectivity import colouring
from ..network.geometry import knights_rectangle
from ..problem import node_name, tour_length
from ..result import Outcome
from ..runtime.run import Run, watched
from ..values import plural
from .wording import impossible, nodes_of


def clue_conflict(network: Network, run: Run) -> Outcome | None:
    """The proof, if some clue cannot be reached from the one before it.

    The start and the end count as clues, and a closed tour goes on from the last to the first.
    """
    problem = network.problem
    if not (problem.clues or network.clues):
        return None
    pinned = list(pins(network).items())
    legs = [(here, there, there[0] - here[0]) for here, there in pairwise(pinned)]
    if network.closed and tour_length(problem) and len(pinned) > 1:
        legs.append((pinned[-1], pinned[0], network.size + pinned[0][0] - pinned[-1][0]))
    two_colours = colouring(network, run) is not None
    for here, there, moves in watched(legs, run):
        fewest = _distance(network, here[1], there[1], run)
        if fewest is None:
            why = "no moves lead from the one square to the other"
        elif fewest > moves:
            why = f"the shortest way between the squares takes {fewest:,}"
        elif two_colours and (moves - fewest) % 2:
            why = f"every way between the squares takes an {'odd' if fewest % 2 else 'even'} number"
        else:
            continue
        wrap = " round the end of a closed tour" if there[0] < here[0] else ""
        both = f"{clue_name(network, *here)} and {clue_name(network, *there)}"
        return impossible(
            f"{both} contradict each other: they are {plural(moves, 'move')} apart{wrap}, but {why}"
        )
    return None


def clue_off_colour(network: Network, run: Run) -> Outcome | None:
    """The proof, if one colour has a square more, and a clue does not suit that."""
    if not network.clues or network.size % 2 == 0 or (colours := colouring(network, run)) is None:
        return None
    commoner = 2 * np.count_nonzero(colours) > network.size
    for step, node in network.clues.items():
        if (colours[node] == commoner) != step % 2:
            return impossible(
                "every move changes colour, so the odd steps take the commoner colour and the even "
                f"steps the rarer, but {clue_name(network, step, node)} has the other"
            )
    return None


def clue_off_rows(network: Network) -> Outcome | None:
    """On four rows a tour has one move between inner rows, and makes it half way (Sainte-Marie)."""
    board = knights_rectangle(network.problem)
    if not board or min(board.sides) != 4 or network.closed:
        return None
    lines, across = ("rows", 0) if board.rows == 4 else ("columns", 1)
    for step, node in network.clues.items():
        is_outer = network.squares[node, across] in (0, 3)
        if is_outer != min(step, board.size + 1 - step) % 2:
            return impossible(
                f"from either end to its middle, a tour of four {lines} takes the outer two and "
                f"the inner two in turn, but {clue_name(network, step, node)} is out of turn"
            )
    return None


def clue_name(network: Network, step: int, node: int) -> str:
    problem = network.problem
    is_clue = step in network.clues or step in problem.clues
    role = f"clue {step}" if is_clue else "the start" if step == 1 else "the end"
    return f"{role} on {node_name(problem, nodes_of(network, [node])[0])}"


def _distance(network: Network, origin: int, goal: int, run: Run) -> int | None:
    """The fewest moves, by a breadth-first search that keeps only its last two rings."""
    if goal in network.moves_of(origin):
        return 1
    inner, ring, distance = np.array([], np.int32), np.array([origin], np.int32), 0
    while len(ring) and goal not in ring:
        run.check()
        counts = network.degrees[ring]
        offsets = np.repeat(network.first[ring] - np.cumsum(counts) + counts, counts)
        reached = network.neighbours[offsets + np.arange(len(offsets))]
        inner, ring = ring, np.setdiff1d(reached, np.append(inner, ring))
        distance += 1
    return distance if len(ring) else None
