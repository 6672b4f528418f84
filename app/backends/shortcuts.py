"""Stages of `auto` that borrow the tour of another problem. Each gives None where it cannot help.

The other problem allows fewer tours, so its tour is one of ours, and its lack of one says nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...model.board import Board, Box, altered, leg_pairs, targets
from ...model.network import NONE
from ...model.network.arrays import Network, build_network, numbered_tour
from ...model.pieces import KNIGHT
from ...model.places import is_move
from ...model.problem import Problem, demanded_nodes, honours, may_leave_out
from ...model.proofs.ladder import Ladder
from ...model.result import Outcome, Status
from ...model.runtime.run import Run
from ...model.squares import Node
from ...model.tour import Tour, Trail
from ...search import fit as fitting
from ...search import join as joining
from ...search.join.engine import join, join_cycles
from ...search.warnsdorff import short_search
from ..engines import named, objection

_MOST_ENDS = 8  # tried for a strictly open tour; the first nearly always serves


def quick_outcome(problem: Problem, run: Run) -> Outcome:
    """What the engines with bounded work make of it: `construct`, `join` or `fit`."""
    if not objection("construct", problem):
        return replace(named("construct").engine()(problem, run), backend="construct")
    if not objection("join", problem.replace(clues=None)):
        ladder = Ladder(problem, run)
        if ladder.network.suits(joining.HONOURS):
            return replace(join_cycles(ladder), backend="join")
        if ladder.network.suits(fitting.HONOURS):
            return ladder.climb() or fitted(ladder.network, run)
    return Outcome(Status.UNKNOWN, reason="no engine could decide this problem")


def quick_tour(problem: Problem, run: Run) -> Outcome | None:
    """A tour for an optimiser or a solver to start from, whatever its value.

    Where squares may be left out, it is a full tour all the same, or else one without the last
    corner, as a closed tour of an odd board must be.
    """
    board = problem.board
    if problem.uncrossed or (may_leave_out(problem) and problem.clues):
        return None
    full = problem.replace(minimize=None, longest=False, optional=())
    if not honours(fitting.HONOURS, full):
        return None
    problems = [full]
    if board and board.size > 1 and problem.longest and not problem.optional:
        last = max(board)  # without it, the other squares keep their numbers
        if last not in demanded_nodes(problem):
            problems.append(full.replace(board=altered(board, more_holes=[last])))
    return _first_found(_searched(each, run) for each in problems)


def _searched(problem: Problem, run: Run) -> Outcome:
    outcome = quick_outcome(problem, run)
    if outcome.status is Status.UNKNOWN:
        return replace(short_search(build_network(problem, run), run), backend="warnsdorff")
    return outcome


def fitted(network: Network, run: Run) -> Outcome:
    """A tour without the clues, adjusted to meet them. The quick proofs must have passed."""
    with run.phase("loading"):
        from ...search.fit.engine import fit_clues  # only clues need it

    outcome = fit_clues(network, run, lambda draft: quick_outcome(draft, run))
    return replace(outcome, backend=outcome.backend or "fit")


def from_flat_knight(problem: Problem, run: Run) -> Outcome | None:
    """`construct`'s tour, where the board only adds seams, or the piece only adds leaps."""
    board = problem.board
    if board is None or isinstance(board, Box) or KNIGHT not in leg_pairs(board):
        return None
    flat = _on(problem, altered(board, leaper=KNIGHT, wrap=None))
    if flat is None or objection("construct", flat):
        return None
    return _first_found([quick_outcome(flat, run)])


def from_fewer_moves(problem: Problem, run: Run) -> Outcome | None:
    """`join`'s tour of the board without its seams, or with only one of the leaps."""
    if (board := problem.board) is None:
        return None
    simpler = [altered(board, wrap=None), *(altered(board, leaper=at) for at in leg_pairs(board))]
    problems = (_on(problem, other) for other in simpler if other != board)
    return _first_found(replace(join(other, run), backend="join") for other in problems if other)


def from_closed_tour(network: Network, run: Run) -> Outcome | None:
    """`join`'s closed tour, for an open problem with a free end."""
    problem = network.problem
    if problem.closed or problem.required or NONE not in (network.start, network.end):
        return None
    return _first_found([replace(join(problem.replace(closed=True), run), backend="join")])


def strictly_open(problem: Problem, run: Run) -> Outcome | None:
    """Any open tour; or if that happens to close, one with an end two moves from where it was.

    The first problem allows more tours than ours, so a proof that it has none holds too.
    """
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
    board, taken = problem.board, {first, last, *problem.clues.values()}

    def moves(node: Node) -> list[Node]:
        return targets(board, node) if board else list(problem.graph[node])

    moves_end = problem.end is None and problem.size not in problem.clues
    kept, moved = (first, last) if moves_end else (last, first)
    taken.update(moves(kept))
    for end in dict.fromkeys(far for near in moves(moved) for far in moves(near)):
        if end not in taken:
            start, end = (kept, end) if moves_end else (end, kept)
            yield problem.replace(start=start, end=end)


def _on(problem: Problem, board: Board) -> Problem | None:
    """The same demands on a board with fewer moves, unless it lacks a required one."""
    forbidden = [move for move in problem.forbidden if is_move(board, *move)]
    if not all(is_move(board, *move) for move in problem.required):
        return None
    return problem.replace(board=board, forbidden=forbidden)


def _first_found(outcomes: Iterable[Outcome]) -> Outcome | None:
    return next((outcome for outcome in outcomes if outcome.status is Status.FOUND), None)
