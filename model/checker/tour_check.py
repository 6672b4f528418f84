"""Checks a tour in two stages: first that it is a tour at all, then each demand.

A tour makes legal moves, visits no square twice, and leaves none out.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from threading import Lock, Thread

import numpy as np

from ..board import Board, is_plane, leg_pairs, piece_name, size_name
from ..graph import LARGEST_GRAPH, graph_is_built
from ..places import Place
from ..problem import Problem, ProblemLike, aim, as_problem, may_leave_out, node_name, shared_graph
from ..squares import Node, Square, chess_name, is_chess_name, pair_name
from ..tour import Squares, Tour, pieces, place_of, trail_of
from . import geometry
from .demands import VALUATIONS, Candidate, unmet_demand
from .geometry import are_all_leaps, are_within, cell_numbers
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
    if isinstance(tour, Tour) and tour.board == problem.board:
        return tour, notation
    if isinstance(tour, Iterator):  # its first square is read twice
        tour = list(tour)
    written = Tour(problem.board or problem.graph, tour)
    if problem.board and is_chess_name(next(iter(tour), None)):
        notation = chess_notation(problem.board)
    return written, notation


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
    is_long = trail_of(tour) is not None or len(tour) > LARGEST_GRAPH  # so not worth sorting
    last = _full_tour_end(board, tour, watch, may_share) if board and is_long else None
    if last is None:
        if fault := _walk_fault(problem, tour, notation):
            return fault.verdict()
        last = tour[-1]
    return _sound_verdict(problem, tour, last, notation)


def check_tours(problem: Problem, tours: list[Tour], notation: Notation) -> list[Verdict]:
    """`check_tour` for walks of one length on a board. Arrays find those that are full tours."""
    assert problem.board
    board, walks = problem.board, np.stack([tour.squares for tour in tours])
    sound = np.zeros(len(tours), np.bool_)
    if walks.shape[1] == board.size and not has_graph(problem):
        sound |= geometry.are_moves(board, walks[:, :-1], walks[:, 1:]).all(axis=1)
        sound &= ((walks >= 0) & (walks < board.sides)).all(axis=(1, 2))
        squares = cell_numbers(board, np.array(list(board)))
        sound &= (np.sort(cell_numbers(board, walks)) == squares).all(axis=1)
    return [
        _sound_verdict(problem, tour, tour[-1], notation)
        if is_sound
        else check_tour(problem, tour, notation)
        for tour, is_sound in zip(tours, sound.tolist(), strict=True)
    ]


def _sound_verdict(problem: Problem, tour: Tour, last: Node, notation: Notation) -> Verdict:
    closed = geometry.attacks(problem, last, tour[0]) and len(tour) >= 3
    visited = len(tour) if len(tour) < problem.size else None
    if fault := unmet_demand(Candidate(problem, tour, last, closed, notation)):
        text = f"this is a {'walk' if visited else 'tour'}, but {fault.text}"
        return replace(fault.verdict(), fault=text, is_tour=True, closed=closed, visited=visited)
    term = aim(problem)
    value = VALUATIONS[term].value(problem, tour) if term else None
    return Verdict(True, None, True, closed, objective=value, visited=visited)


def check_walk(problem: Problem, walk: Tour) -> Verdict:
    """Whether it makes only moves that the problem allows, and visits no square twice."""
    place, forbidden, one_way = problem.board or problem.graph, problem.forbidden, problem.one_way
    return verify(Problem(place, optional=True, forbidden=forbidden, one_way=one_way), walk)


def check_walks(problems: Sequence[Problem], tours: Sequence[Tour], partitioned: bool) -> Verdict:
    """Each against a problem of its own, and that they share out the squares."""
    for number, verdict in enumerate(map(verify, problems, tours), 1):
        if not verdict:
            return replace(verdict, fault=f"in walk {number}, {verdict.fault}")
    fault = partition_fault(problems, tours) if partitioned else None
    return fault.verdict() if fault else Verdict(True, is_tour=True, walks=len(tours))


def partition_fault(problems: Sequence[Problem], tours: Sequence[Tour]) -> Fault | None:
    """A square of any of the problems that is not on exactly one walk."""
    visits = Counter(node for tour in tours for node in tour)
    for problem in problems:
        for node in problem.board or problem.graph:
            if visits[node] != 1:
                where = f"{node_name(problem, node)} is on {visits[node] or 'none'} of them"
                return Fault(f"the walks do not partition the squares: {where}", (node,))
    return None


def has_graph(problem: Problem) -> bool:
    """Whether there is a graph to check against. None is built just for that."""
    return problem.board is None or graph_is_built(problem.board)


def own_problem(tour: Tour) -> Problem:
    """The bare board or graph of a tour. One that leaves squares out answers a longest path."""
    problem = Problem(place_of(tour))
    return problem.replace(longest=len(tour) < problem.size)


def _walk_fault(problem: Problem, tour: Tour, notation: Notation) -> Fault | None:
    """The earliest fault, by the coordinates alone and then by the graph alone."""
    if problem.board and (fault := _board_fault(problem.board, tour.squares, notation)):
        return fault
    if has_graph(problem):
        steps = dict(enumerate(tour))
        if fault := misplaced_step(shared_graph(problem), steps, notation):
            return fault
    if may_leave_out(problem) or len(tour) == problem.size:
        return None
    missed = geometry.first_left_out(problem, tour)
    covered = f"the walk covers {len(tour):,} of {problem.size:,} squares"
    return Fault(f"{notation.name(missed)} is never visited: {covered}", (missed,))


def _board_fault(board: Board, squares: Squares, notation: Notation) -> Fault | None:
    """Arrays find the first wrong step, and `misplaced_step` words it."""
    off = np.zeros(len(squares), np.bool_)
    for along, side in zip(squares.T, board.sides, strict=True):
        off |= (along < 0) | (along >= side)
    cells = np.where(off, -1, cell_numbers(board, squares))
    holes = cell_numbers(board, np.array(list(board.holes), np.int64).reshape(-1, len(board.sides)))
    in_hole = np.isin(cells, holes) if len(holes) else np.zeros_like(off)
    illegal = np.append(False, ~geometry.are_moves(board, squares[:-1], squares[1:]))
    ordered = np.sort(cells)
    repeated = np.zeros_like(off)
    if (ordered[1:] == ordered[:-1]).any():
        repeated[:] = True
        repeated[np.unique(cells, return_index=True)[1]] = False

    wrong = off | in_hole | illegal | repeated
    if not wrong.any():
        return None
    at = int(wrong.argmax())
    involved = sorted({int((cells == cells[at]).argmax()), max(at - 1, 0), at})
    fault = misplaced_step(board, {k: tuple(squares[k].tolist()) for k in involved}, notation)
    assert fault
    return fault._replace(wrong_moves=int(wrong[1:].sum()))


def misplaced_step(place: Place, steps: Mapping[int, Node], notation: Notation) -> Fault | None:
    """The first step, from 0, that is astray, repeated, or no move from the one before."""
    is_move = partial(geometry.is_leap, place) if isinstance(place, Board) else place.has_edge
    seen: dict[Node, int] = {}
    wrong = [
        at
        for at, node in steps.items()
        if node not in place
        or seen.setdefault(node, at) != at
        or (at - 1 in steps and not is_move(steps[at - 1], node))
    ]
    if not wrong:
        return None
    at, wrong_moves = wrong[0], sum(at - 1 in steps for at in wrong)
    node, name, step = steps[at], notation.name, notation.step
    named: tuple[Node, ...] = (node,)
    if node not in place:
        what = "not a node of the graph"
        if isinstance(place, Board):
            what = "a hole" if node in place.holes else f"off the {size_name(place)} board"
        text = f"{step(at)} is on {name(node)}, which is {what}"
    elif seen[node] != at:
        text = f"{name(node)} is visited twice, at {step(seen[node])} and {step(at)}"
    else:
        named = steps[at - 1], node
        origin = f"{step(at - 1)} on {name(steps[at - 1])}"
        text = f"{origin} to {step(at)} on {name(node)} is not {_a_move(place)}"
    return Fault(text, named, at + 1, wrong_moves)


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
                follows = last is None or geometry.is_leap(board, last, piece[0].tolist())
                last, steps = tuple(piece[-1].tolist()), steps + len(piece)
            if follows and are_within(board, piece) and are_all_leaps(board, piece):
                marked[geometry.packed_cells(board, piece)] = True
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
