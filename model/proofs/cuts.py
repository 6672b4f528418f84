"""The cut argument: a tour that loses k squares falls into k pieces at most, or k + 1 if open.

With k = 0, it is that the moves must connect all squares.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from ..network.arrays import Network
from ..network.connectivity import survey
from ..network.geometry import knights_rectangle
from ..problem import Problem, lowered
from ..result import Outcome
from ..runtime.run import Run
from ..values import plural
from .colours import colour_clash
from .degrees import path_ends
from .wording import LARGEST_WITNESS, given_ends, impossible, listed, nodes_of

LARGEST_REGION = 48
_MOST_SETS = 4_000  # keeps the search for a small cut to a few hundredths of a second


def too_narrow(problem: Problem) -> Outcome | None:
    board = knights_rectangle(problem)
    if not board or min(board.rows, board.cols) > 2:
        return None
    length = max(board.rows, board.cols)
    if board.size == length or length == 2:
        return impossible("(0,0) has no move at all", "dead-end", [(0, 0)])
    reason = "on a board two squares wide every move goes two along, so (0,0) never reaches (1,1)"
    if length > LARGEST_WITNESS:
        return impossible(reason)
    part = [(along // 2 % 2, along) for along in range(0, length, 2)]
    return impossible(reason, "separated", [s[:: 1 if board.rows == 2 else -1] for s in part])


def four_row_cut(problem: Problem) -> Outcome | None:
    """Why a knight on four rows, or columns, must start and end on the outer two."""
    board = knights_rectangle(problem)
    if not board or min(board.rows, board.cols) != 4:
        return None
    lines, across = ("rows", 0) if board.rows == 4 else ("columns", 1)
    inner = {role: end for role, end in given_ends(problem).items() if end[across] in (1, 2)}
    if not problem.closed and not inner:
        return None
    role, end = next(iter(inner.items()), ("", (0, 0)))
    length, colour = max(board.rows, board.cols), sum(end) % 2
    tour = "a closed tour" if problem.closed else f"a tour with its {role} among them"
    reason = (
        f"squares of the two outer {lines} move only to the two inner ones; without the "
        f"{length:,} inner squares of one colour, the {length:,} outer squares of the other stand "
        f"alone, which makes {length + 1:,} pieces with the rest, but {tour} would fall into "
        f"{length:,} at most"
    )
    if length > LARGEST_WITNESS:
        return impossible(reason)
    squares = [(2 - (along + colour) % 2, along) for along in range(length)]
    return impossible(reason, "cut", [square[:: -1 if across else 1] for square in squares])


def survey_proof(network: Network, run: Run) -> Outcome | None:
    """What one pass over the moves shows: a separated part, unequal colours, or a cut node."""
    problem, board = network.problem, knights_rectangle(network.problem)
    if board and min(board.sides) >= 5 and not lowered(problem).forbidden:
        return None  # no square cuts such a board, and its colours follow from its measurements
    reached, _, pieces = survey(network, run)
    if not reached.all():
        smaller = reached if 2 * reached.sum() <= network.size else ~reached
        part = nodes_of(network, np.flatnonzero(smaller))
        others = plural(network.size - len(part), "square")
        reason = f"no move leads from {listed(problem, part)} to the other {others}"
        return impossible(reason, "separated", part)
    if clash := colour_clash(network, run):
        return clash
    for node in [*path_ends(network), int(pieces.argmax())]:
        if cut := _cut_proof(network, [node], pieces[node]):
            return cut
    return None


def small_cut(network: Network, region: Sequence[int]) -> Outcome | None:
    """Try the smallest sets within a few nodes. All that lies outside counts as one piece."""
    if len(region) > LARGEST_REGION:
        return None
    bit, outside = {node: 1 << k for k, node in enumerate(region)}, 1 << len(region)
    around = {bit[v]: sum({bit.get(w, outside) for w in network.moves_of(v).tolist()}) for v in bit}
    if len(region) < network.size:
        around[outside] = sum(own for own, others in around.items() if others & outside)
    everything = sum(around)
    for nodes in islice(_small_sets(network, region), _MOST_SETS):
        pieces = _count_pieces(around, everything - sum(bit[node] for node in nodes))
        if cut := _cut_proof(network, nodes, pieces):
            return cut
    return None


def _small_sets(network: Network, region: Sequence[int]) -> Iterator[tuple[int, ...]]:
    # A node with two moves only helps a cut if it is an end.
    useful = [v for v in region if network.degrees[v] > 2 or v in (network.start, network.end)]
    for size in range(1, len(useful) + 1):
        yield from combinations(useful, size)


def _count_pieces(around: dict[int, int], left: int) -> int:
    pieces = 0
    while left:
        pieces += 1
        waiting = left & -left
        while waiting:
            node = waiting & -waiting
            left &= ~node
            waiting = (waiting | around[node]) & left
    return pieces


def _cut_proof(network: Network, numbers: Sequence[int], pieces: int) -> Outcome | None:
    """The proof, if these nodes leave so many pieces that there is one."""
    if pieces < max(2, len(numbers)):  # any tour may fall into so few
        return None
    problem, nodes = network.problem, nodes_of(network, numbers)
    roles = [role for role, end in given_ends(problem).items() if end in nodes]
    allowed = len(nodes) + (not problem.closed) - len(roles)
    if pieces <= allowed:
        return None
    lost = plural(len(nodes), "square") + (f", with its {' and '.join(roles)}," if roles else "")
    reason = (
        f"without {listed(problem, nodes)}, the rest falls into {pieces:,} pieces or more with no "
        f"move between them; a{' closed' * problem.closed} tour that loses {lost} falls into "
        f"{allowed:,} at most"
    )
    return impossible(reason, "cut", nodes)
