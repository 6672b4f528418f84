"""Checks a tour in two stages: first that it is a tour at all, then each demand."""

from collections.abc import Iterable
from functools import partial

from ..board import Board, Box
from ..graph import LARGEST_GRAPH, graph_is_built
from ..problem import Problem, ProblemLike, aim, as_problem, may_leave_out, node_name, shared_graph
from ..squares import Node, Square, chess_name, is_chess_name, pair_name
from ..tour import Tour, place_of, trail_of
from ..values import quoted
from .demands import Candidate, unmet_demand
from .geometry import is_leap
from .objectives import MEASURES
from .verdict import Terms, Verdict
from .walk import Watch, board_fault, full_tour_end, graph_fault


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
    terms = Terms(partial(node_name, problem))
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
            terms = chess_terms(problem.board)
        tour = Tour(problem.board or problem.graph, squares)
    else:
        raise ValueError(f"a tour is a sequence of squares, not {quoted(tour)}")
    return check_tour(problem, tour, terms)


def chess_terms(board: Board) -> Terms:
    def name(square: Square) -> str:
        named = square[1] >= 0 and square[0] <= board.rows
        return chess_name(square, board.rows) if named else pair_name(square)

    return Terms(name)


def check_tour(problem: Problem, tour: Tour, terms: Terms, watch: Watch | None = None) -> Verdict:
    """`verify`, with faults worded in the given terms."""
    if not len(tour):
        return Verdict(False, "the tour has no squares")
    board = problem.board
    last = full_tour_end(board, tour, watch) if board and _is_long(tour) else None
    if last is None:
        fault = board_fault(board, tour.squares, terms, may_leave_out(problem)) if board else None
        if fault is None and has_graph(problem):
            fault = graph_fault(shared_graph(problem), list(tour), terms, may_leave_out(problem))
        if fault:
            return Verdict(False, fault.text, squares=fault.squares, step=fault.step)
        last = tour[-1]
    first = tour[0]
    joined = is_leap(board, last, first) if board else problem.graph.has_edge(last, first)
    closed = joined and len(tour) >= 3
    if fault := unmet_demand(Candidate(problem, tour, last, closed, terms)):
        text = f"this is a tour, but {fault.text}"
        return Verdict(False, text, True, closed, fault.squares, fault.step)
    term = aim(problem)
    value = MEASURES[term].value(problem, tour) if term else None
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
