"""Checks a tour in two stages: first that it is a tour at all, then each demand.

A tour makes legal moves, visits no square twice, and leaves none out.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from ..board import Board, Box, is_plane, leg_pairs, size_name
from ..graph import LARGEST_GRAPH, Graph, graph_is_built
from ..pieces import piece_name
from ..problem import Problem, ProblemLike, aim, as_problem, may_leave_out, node_name, shared_graph
from ..squares import Node, Square, chess_name, is_chess_name, pair_name
from ..tour import Squares, Tour, pieces, place_of, trail_of
from ..values import quoted
from .demands import Candidate, unmet_demand
from .geometry import (
    are_all_leaps,
    are_moves,
    are_within,
    cell_numbers,
    is_leap,
    packed_cells,
)
from .objectives import VALUATIONS
from .verdict import Fault, Notation, Verdict

Watch = Callable[[int], None]  # hears how many steps of a long tour are checked; may raise


def verify(problem: ProblemLike, tour: Tour | Iterable[Node]) -> Verdict:
    """Check a tour against a problem, with code that shares nothing with the engines.

    Args:
        problem: A `Problem`, or a bare `Board`, `Box` or networkx graph.
        tour: A `Tour`, or squares in visiting order: coordinates, chess names, or a graph's nodes.

    Returns:
        A verdict that is true if the tour is valid, and otherwise names its first fault.

    Raises:
        ValueError: `tour` is no sequence of squares. A wrong tour raises nothing.

    Examples:
        >>> print(verify(Board(3, 4), ["a1", "b3", "b2"]))
        invalid: step 2 on b3 to step 3 on b2 is not a knight's move
    """
    problem = as_problem(problem)
    notation = Notation(partial(node_name, problem))
    if isinstance(tour, Tour):
        if tour.board != problem.board:
            tour = Tour(problem.board or problem.graph, tour)
    elif isinstance(tour, Iterable) and not isinstance(tour, str | bytes):
        squares = tour if hasattr(tour, "shape") else list(tour)
        if (
            problem.board
            and not isinstance(problem.board, Box)
            and is_chess_name(next(iter(squares), None))
        ):
            notation = chess_notation(problem.board)
        tour = Tour(problem.board or problem.graph, squares)
    else:
        raise ValueError(f"a tour is a sequence of squares, not {quoted(tour)}")
    return check_tour(problem, tour, notation)


def chess_notation(board: Board) -> Notation:
    def name(square: Square) -> str:
        named = square[1] >= 0 and square[0] <= board.rows
        return chess_name(square, board.rows) if named else pair_name(square)

    return Notation(name)


def check_tour(
    problem: Problem, tour: Tour, notation: Notation, watch: Watch | None = None
) -> Verdict:
    """`verify`, with faults worded in the given notation."""
    if not len(tour):
        return Verdict(False, "the tour has no squares")
    board = problem.board
    last = _full_tour_end(board, tour, watch) if board and _is_long(tour) else None
    if last is None:
        fault = (
            _board_fault(board, tour.squares, notation, may_leave_out(problem)) if board else None
        )
        if fault is None and has_graph(problem):
            fault = _graph_fault(
                shared_graph(problem), list(tour), notation, may_leave_out(problem)
            )
        if fault:
            return Verdict(False, fault.text, squares=fault.squares, step=fault.step)
        last = tour[-1]
    first = tour[0]
    joined = is_leap(board, last, first) if board else problem.graph.has_edge(last, first)
    closed = joined and len(tour) >= 3
    if fault := unmet_demand(Candidate(problem, tour, last, closed, notation)):
        text = f"this is a tour, but {fault.text}"
        return Verdict(False, text, True, closed, fault.squares, fault.step)
    term = aim(problem)
    value = VALUATIONS[term].value(problem, tour) if term else None
    return Verdict(True, None, True, closed, objective=value)


def _is_long(tour: Tour) -> bool:
    """Whether it is worth reading in pieces, with no sorting."""
    return trail_of(tour) is not None or len(tour) > LARGEST_GRAPH


def has_graph(problem: Problem) -> bool:
    """Whether there is a graph to check against. None is built just for that."""
    return problem.board is None or graph_is_built(problem.board)


def own_problem(tour: Tour) -> Problem:
    """The bare board or graph of a tour. One that leaves squares out answers a longest path."""
    problem = Problem(place_of(tour))
    return problem.replace(longest=len(tour) < problem.size)


def _board_fault(
    board: Board, squares: Squares, notation: Notation, may_skip: bool
) -> Fault | None:
    """The earliest fault, judged by coordinates alone."""
    off = np.zeros(len(squares), np.bool_)
    for along, side in zip(squares.T, board.sides, strict=True):
        off |= (along < 0) | (along >= side)
    cells = np.where(off, -1, cell_numbers(board, squares))
    holes = cell_numbers(board, np.array(list(board.holes), np.int64).reshape(-1, len(board.sides)))
    in_hole = np.isin(cells, holes) if len(holes) else np.zeros_like(off)
    illegal = np.append(False, ~are_moves(board, squares[:-1], squares[1:]))
    ordered = np.sort(cells)
    repeated = np.zeros_like(off)
    if (ordered[1:] == ordered[:-1]).any():
        repeated[:] = True
        repeated[np.unique(cells, return_index=True)[1]] = False

    wrong = off | in_hole | illegal | repeated
    if wrong.any():
        at = int(wrong.argmax())
        before, here = (tuple(squares[position].tolist()) for position in (at - 1, at))
        if off[at] or in_hole[at]:
            what = f"off the {size_name(board)} board" if off[at] else "a hole"
            return _astray(here, at, what, notation)
        if repeated[at]:
            return _repeat(here, int((cells == cells[at]).argmax()), at, notation)
        piece = piece_name(leg_pairs(board))
        return _illegal(before, here, at, f"a{'n' * (piece[0] == 'e')} {piece}'s move", notation)
    if may_skip or len(squares) == board.size:
        return None
    taken = np.sort(np.append(ordered, holes))
    gap = int(np.append(taken != np.arange(len(taken)), True).argmax())
    missed = tuple(map(int, np.unravel_index(gap, board.sides)))
    return _missed(missed, len(squares), board.size, notation)


def _graph_fault(
    graph: Graph, nodes: Sequence[Node], notation: Notation, may_skip: bool
) -> Fault | None:
    """The earliest fault, judged by the graph alone."""
    seen: dict[Node, int] = {}
    for at, node in enumerate(nodes):
        if node not in graph:
            return _astray(node, at, "not a node of the graph", notation)
        if node in seen:
            return _repeat(node, seen[node], at, notation)
        if at and not graph.has_edge(nodes[at - 1], node):
            return _illegal(nodes[at - 1], node, at, "an edge of the graph", notation)
        seen[node] = at
    if may_skip or len(seen) == len(graph):
        return None
    return _missed(
        next(node for node in graph if node not in seen), len(seen), len(graph), notation
    )


def _full_tour_end(board: Board, tour: Tour, watch: Watch | None = None) -> Square | None:
    """The last square, if the tour is a full one. It is read in pieces, just as users get it.

    As many steps as there are squares, which mark every square, have marked each just once.
    """
    is_flat = is_plane(board) and len(leg_pairs(board)) == 1
    if not is_flat or len(tour) != board.size or board.rows * board.cols >= 2**31:
        return None
    marked = np.zeros(board.rows * board.cols, np.bool_)
    last, steps = None, 0
    for piece in pieces(tour):
        if watch and steps > 1:
            watch(steps)
        if last and not is_leap(board, last, piece[0].tolist()):
            return None
        if not (are_within(board, piece) and are_all_leaps(board, piece)):
            return None
        marked[packed_cells(board, piece)] = True
        last, steps = tuple(piece[-1].tolist()), steps + len(piece)
    for row, col in board.holes:
        marked[row * board.cols + col] = False
    return last if steps == np.count_nonzero(marked) == board.size else None


def _astray(node: Node, at: int, what: str, notation: Notation) -> Fault:
    return Fault(
        f"{notation.step(at)} is on {notation.name(node)}, which is {what}", (node,), at + 1
    )


def _repeat(node: Node, earlier: int, at: int, notation: Notation) -> Fault:
    steps = f"{notation.step(earlier)} and {notation.step(at)}"
    return Fault(f"{notation.name(node)} is visited twice, at {steps}", (node,), at + 1)


def _illegal(before: Node, here: Node, at: int, move: str, notation: Notation) -> Fault:
    origin = f"{notation.step(at - 1)} on {notation.name(before)}"
    text = f"{origin} to {notation.step(at)} on {notation.name(here)} is not {move}"
    return Fault(text, (before, here), at + 1)


def _missed(node: Node, visited: int, size: int, notation: Notation) -> Fault:
    text = (
        f"{notation.name(node)} is never visited: the walk covers {visited:,} of {size:,} squares"
    )
    return Fault(text, (node,))
