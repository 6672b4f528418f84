"""The `construct` back end: a tour of one tile round the start, with arms that fill the board."""

from dataclasses import replace
from itertools import count

import numpy as np

from ...model.board import Board
from ...model.network import numbered_tour
from ...model.problem import Problem
from ...model.proofs.quick import arithmetic_proof
from ...model.result import Outcome
from ...model.run import Run
from ...model.squares import Square
from ...model.tour import Trail
from ..joining.engine import join
from . import routes
from .arms import Detours, arm, hook, spliced, tile_length, turns_for
from .routes import DOWN, LEFT, RIGHT, UP
from .tiles import tour_tile


def construct(problem: Problem, run: Run) -> Outcome:
    """Tour a full knight's board that has a start or an end, or neither."""
    board = problem.board
    assert board
    if proof := arithmetic_proof(problem):
        return proof
    origin = problem.start or problem.end or (0, 0)
    for margin in count(3, 2):
        top, rows, bottom = _split(board.rows, origin[0], margin, tile_length(board.cols))
        left, cols, right = _split(board.cols, origin[1], margin, tile_length(board.rows))
        if (rows, cols) == (board.rows, board.cols):
            return tour_tile(problem, run)
        detours = _arms(rows, cols, top, bottom, left, right)
        start = origin[0] - top, origin[1] - left
        root = Problem(Board(rows, cols), start=start, closed=problem.closed, required=detours)
        outcome = join(root, run)
        if isinstance(outcome.path, np.ndarray):
            walk = list(numbered_tour(root, outcome.path))
            return replace(outcome, path=_trail(problem, origin, walk, detours))
    raise AssertionError("the root tile grows until it is the whole board")


def _split(side: int, origin: int, margin: int, step: int) -> tuple[int, int, int]:
    """A side as whole tiles before the root, the root round the origin, and whole tiles after."""
    centre = max(min(origin, side - 1 - margin), margin)
    before = (centre - margin) // step * step
    after = max(side - 1 - centre - margin, 0) // step * step
    return before, side - before - after, after


def _arms(rows: int, cols: int, top: int, bottom: int, left: int, right: int) -> Detours:
    """Arms beside the root fill its rows. Those above and below have arms of their own."""
    plans = [
        (RIGHT, rows, right, ()),
        (LEFT, rows, left, ()),
        (DOWN, cols, bottom, (right, left)),
        (UP, cols, top, (left, right)),
    ]
    return {
        hook(rows, cols, turn): routes.turned(arm(breadth, length, *sides), turn)
        for heading, breadth, length, sides in plans
        if length
        for turn in turns_for(breadth, heading)
    }


def _trail(problem: Problem, origin: Square, walk: list[Square], detours: Detours) -> Trail:
    # A cycle is spliced with its closing move, which may be a hook, and then loses its last move.
    route = spliced(walk + walk[: problem.closed], detours)
    offsets = np.array(routes.LEAPS, np.int32)
    if problem.end is None:
        moves = routes.written_out(route)
        return Trail(origin, offsets, moves[:-1] if problem.closed else moves)
    moves = routes.written_out(routes.backwards(route))[problem.closed :]
    down, right = Trail((0, 0), offsets, moves).square(len(moves))
    return Trail((origin[0] - down, origin[1] - right), offsets, moves)
