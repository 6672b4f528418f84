"""Checks a tour in two stages: first that it is a tour at all, then each demand.

A tour makes legal moves, visits no square twice, and leaves none out.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from threading import Lock, Thread

import numpy as np

from ..board import Board, Box, is_plane, leg_pairs, size_name
from ..graph import LARGEST_GRAPH, Graph, graph_is_built
from ..pieces import piece_name
from ..places import Place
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

_WORTH_A_THREAD = 1 << 21  # steps


def verify(problem: ProblemLike, tour: Tour | Iterable[Node]) -> Verdict:
    """The verdict on a `Tour`, or on squares in visiting order."""
    problem = as_problem(problem)
    return check_tour(problem, *as_written(problem, tour))


def as_written(problem: Problem, tour: Tour | Iterable[Node]) -> tuple[Tour, Notation]:
    """The tour on the problem's board, and the notation that its squares came in."""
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
    return tour, notation


def chess_notation(board: Board) -> Notation:
    def name(square: Square) -> str:
        named = square[1] >= 0 and square[0] <= board.rows
        return chess_name(square, board.rows) if named else pair_name(square)

    return Notation(name)


def check_tour(
    problem: Problem,
    tour: Tour,
    notation: Notation,
    watch: Watch | None = None,
    may_share: bool = False,
) -> Verdict:
    """`verify`, with faults worded in the given notation. A second thread may share the work."""
    if not len(tour):
        return Verdict(False, "the tour has no squares")
    board = problem.board
    last = _full_tour_end(board, tour, watch, may_share) if board and _is_long(tour) else None
    if last is None:
        fault = (
            _board_fault(board, tour.squares, notation, may_leave_out(problem)) if board else None
        )
        if fault is None and has_graph(problem):
            fault = _graph_fault(
                shared_graph(problem), list(tour), notation, may_leave_out(problem)
            )
        if fault:
            return fault.verdict()
        last = tour[-1]
    first = tour[0]
    joined = is_leap(board, last, first) if board else problem.graph.has_edge(last, first)
    closed = joined and len(tour) >= 3
    visited = len(tour) if len(tour) < problem.size else None
    if fault := unmet_demand(Candidate(problem, tour, last, closed, notation)):
        text = f"this is a {'walk' if visited else 'tour'}, but {fault.text}"
        return replace(fault.verdict(), fault=text, is_tour=True, closed=closed, visited=visited)
    term = aim(problem)
    value = VALUATIONS[term].value(problem, tour) if term else None
    return Verdict(True, None, True, closed, objective=value, visited=visited)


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
        at, count = int(wrong.argmax()), int(wrong[1:].sum())
        before, here = (tuple(squares[position].tolist()) for position in (at - 1, at))
        if off[at] or in_hole[at]:
            what = f"off the {size_name(board)} board" if off[at] else "a hole"
            fault = _astray(here, at, what, notation)
        elif repeated[at]:
            fault = _repeat(here, int((cells == cells[at]).argmax()), at, notation)
        else:
            fault = _illegal(before, here, at, _a_move(board), notation)
        return fault._replace(wrong_moves=count)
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
    if fault := misplaced_step(graph, dict(enumerate(nodes)), graph.has_edge, notation):
        return fault
    if may_skip or len(nodes) == len(graph):
        return None
    seen = set(nodes)
    return _missed(
        next(node for node in graph if node not in seen), len(seen), len(graph), notation
    )


def misplaced_step(
    place: Place,
    steps: Mapping[int, Node],
    is_move: Callable[[Node, Node], bool],
    notation: Notation,
) -> Fault | None:
    """The first step, from 0, that is astray, repeated, or no move from the one before."""
    seen: dict[Node, int] = {}
    first, wrong_moves = None, 0
    for at, node in steps.items():
        if node not in place:
            what = (
                "no square of the board" if isinstance(place, Board) else "not a node of the graph"
            )
            first = first or _astray(node, at, what, notation)
        elif seen.setdefault(node, at) != at:
            first = first or _repeat(node, seen[node], at, notation)
        elif at - 1 in steps and not is_move(steps[at - 1], node):
            first = first or _illegal(steps[at - 1], node, at, _a_move(place), notation)
        else:
            continue
        wrong_moves += at - 1 in steps
    return first and first._replace(wrong_moves=wrong_moves)


def _a_move(place: Place) -> str:
    if not isinstance(place, Board):
        return f"an {'arc' if place.is_directed() else 'edge'} of the graph"
    piece = piece_name(leg_pairs(place))
    return f"a{'n' * (piece[0] == 'e')} {piece}'s move"


def _full_tour_end(board: Board, tour: Tour, watch: Watch | None, may_share: bool) -> Square | None:
    """The last square, if the tour is a full one. It is read in pieces, just as users get it.

    A piece with a fault marks nothing. As many steps as there are squares, which mark every
    square, have marked each just once. Marks are only ever set, so two threads can share them.
    """
    is_flat = is_plane(board) and len(leg_pairs(board)) == 1
    if not is_flat or len(tour) != board.size or board.rows * board.cols >= 2**31:
        return None
    marked = np.zeros(board.rows * board.cols, np.bool_)
    unread, in_order = pieces(tour), Lock()
    last: Square | None = None
    steps = 0

    def mark_pieces(watch: Watch | None) -> None:
        nonlocal last, steps
        while True:
            with in_order:
                if (piece := next(unread, None)) is None:
                    return
                follows = last is None or is_leap(board, last, piece[0].tolist())
                last, steps = tuple(piece[-1].tolist()), steps + len(piece)
            if follows and are_within(board, piece) and are_all_leaps(board, piece):
                marked[packed_cells(board, piece)] = True
            if watch and 1 < steps < board.size:
                watch(steps)

    helper = Thread(target=mark_pieces, args=[None])
    try:
        if may_share and board.size >= _WORTH_A_THREAD:
            helper.start()
        mark_pieces(watch)
    finally:
        unread = iter(())  # stops the helper after a limit or Ctrl-C
        if helper.is_alive():
            helper.join()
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
