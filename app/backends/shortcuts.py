"""Quick attempts of `auto` that borrow the tour of another problem. None means that it cannot help.

The other problem allows fewer tours, so its tour is one of ours, and its lack of one says nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...model.board import KNIGHT, Board, Box, altered, leg_pairs, targets
from ...model.network.arrays import NONE, build_network, numbered_tour
from ...model.places import is_move
from ...model.problem import Problem, demanded_nodes, lowered, may_leave_out, restated
from ...model.proofs.ladder import Ladder
from ...model.result import Outcome, Status
from ...model.runtime import Run
from ...model.squares import Node
from ...model.tour import Tour, Trail
from ...search.construct.engine import construct
from ...search.join.engine import join
from ...search.warnsdorff import short_search
from ..engines import can_use_cpsat, has_plain_moves, takes

_MOST_ENDS = 8  # tried for a strictly open tour; the first nearly always serves


def quick_outcome(problem: Problem, run: Run) -> Outcome:
    """What the engines with bounded work make of it: `construct`, `join` or `fit`."""
    for name, engine in ("construct", construct), ("join", join), ("fit", fit):
        if takes(name, problem):
            outcome = engine(problem, run)
            return replace(outcome, backend=outcome.backend or name)
    return Outcome(Status.UNKNOWN, reason="no engine could decide this problem")


def fit(problem: Problem, run: Run) -> Outcome:
    """The back end `fit`."""
    ladder = Ladder(problem, run)
    gave_up = Outcome(Status.UNKNOWN, reason="no tour could be fitted to the demands")
    return ladder.climb() or fitted(ladder) or gave_up


def fitted(ladder: Ladder) -> Outcome | None:
    """A tour with fewer demands, adjusted to meet the others. The quick proofs must have passed."""
    network, run = ladder.network, ladder.run
    fit_tour: Callable[..., Outcome | None] = run.load("knightstour.search.fit.engine").fit_tour
    return fit_tour(network, run, lambda draft: quick_outcome(draft, run))


def proposal(problem: Problem, run: Run) -> Outcome | None:
    """Any tour that bounded work finds, for a `TourModel` to confirm."""
    aimless = problem.replace(minimize=None)
    if problem.longest or has_plain_moves(aimless, run):
        return quick_tour(problem, run)
    return _first_found([quick_outcome(aimless, run)])


def quick_tour(problem: Problem, run: Run) -> Outcome | None:
    """A tour for an optimiser or a solver to start from, whatever its value.

    Where squares may be left out, it is a full tour all the same, or else one without the last
    corner, as a closed tour of an odd board must be.
    """
    board = problem.board
    if problem.uncrossed or (may_leave_out(problem) and lowered(problem).clues):
        return None
    full = problem.replace(minimize=None, longest=False, optional=())
    if not has_plain_moves(full, run):
        return None
    problems = [full]
    if board and board.size > 1 and problem.longest and lowered(problem).optional is True:
        last = max(board)  # without it, the other squares keep their numbers
        if last not in demanded_nodes(problem):
            problems.append(full.replace(board=altered(board, more_holes=[last])))
    return _first_found(_searched(each, run) for each in problems)


def _searched(problem: Problem, run: Run) -> Outcome:
    outcome = quick_outcome(problem, run)
    if outcome.status is Status.UNKNOWN:
        return replace(short_search(build_network(problem, run), run), backend="warnsdorff")
    return outcome


def short_look(ladder: Ladder) -> Outcome:
    """Warnsdorff's search for a moment. It cannot tell which clues are at odds, and CP-SAT can."""
    problem, network, run = ladder.problem, ladder.network, ladder.run
    outcome = short_search(network, run)
    if outcome.status is Status.IMPOSSIBLE and problem.clues and can_use_cpsat(problem, run):
        outcome = run.load("knightstour.model.cpsat.conflicts").blame_clues(network, run, outcome)
    return outcome


def from_flat_knight(ladder: Ladder) -> Outcome | None:
    """`construct`'s tour, where the board only adds seams, or the piece only adds leaps."""
    board = ladder.problem.board
    if board is None or isinstance(board, Box) or KNIGHT not in leg_pairs(board):
        return None
    flat = _on(ladder.problem, altered(board, leaper=KNIGHT, wrap=None))
    if flat is None or not takes("construct", flat):
        return None
    return _first_found([construct(flat, ladder.run)])


def from_fewer_moves(ladder: Ladder) -> Outcome | None:
    """`join`'s tour of the board without its seams, or with only one of the leaps."""
    if (board := ladder.problem.board) is None:
        return None
    simpler = [altered(board, wrap=None), *(altered(board, leaper=at) for at in leg_pairs(board))]
    problems = (_on(ladder.problem, other) for other in simpler if other != board)
    return _first_found(join(other, ladder.run) for other in problems if other)


def from_closed_tour(ladder: Ladder) -> Outcome | None:
    """`join`'s closed tour, for an open problem with a free end."""
    network = ladder.network
    if network.closed or len(network.required) or NONE not in (network.start, network.end):
        return None
    return _first_found([join(restated(ladder.problem, closed=True), ladder.run)])


def strictly_open(ladder: Ladder) -> Outcome | None:
    """Any open tour; or if that happens to close, one with an end two moves from where it was.

    The first problem allows more tours than ours, so a proof that it has none holds too.
    """
    problem, run = ladder.problem, ladder.run
    any_open = problem.replace(strictly_open=False)
    outcome = quick_outcome(any_open, run)
    if outcome.path is None:
        return outcome if outcome.status is Status.IMPOSSIBLE else None
    if isinstance(outcome.path, Trail):
        assert problem.board
        tour = Tour(problem.board, outcome.path)
    else:
        tour = numbered_tour(problem, np.take(outcome.path, [0, -1]))
    first, last = tour[0], tour[-1]
    if not is_move(problem.board or problem.graph, first, last):
        return outcome
    others = islice(_with_other_ends(any_open, first, last), _MOST_ENDS)
    return _first_found(quick_outcome(other, run) for other in others)


def _with_other_ends(problem: Problem, first: Node, last: Node) -> Iterator[Problem]:
    """With one free end moved to a square of its colour, which does not attack the other."""
    board, taken = problem.board, {first, last, *lowered(problem).clues.values()}

    def moves(node: Node) -> list[Node]:
        return targets(board, node) if board else list(problem.graph[node])

    moves_end = lowered(problem).end is None
    kept, moved = (first, last) if moves_end else (last, first)
    taken.update(moves(kept))
    for end in dict.fromkeys(far for near in moves(moved) for far in moves(near)):
        if end not in taken:
            start, end = (kept, end) if moves_end else (end, kept)
            yield restated(problem, start=start, end=end)


def _on(problem: Problem, board: Board) -> Problem | None:
    """The same demands on a board with fewer moves, unless it lacks a required one."""
    whole = lowered(problem)
    if not all(is_move(board, *move) for move in whole.required):
        return None
    forbidden = [move for move in whole.forbidden if is_move(board, *move)]
    return restated(problem, board, forbidden=forbidden)


def _first_found(outcomes: Iterable[Outcome]) -> Outcome | None:
    return next((outcome for outcome in outcomes if outcome.status is Status.FOUND), None)
