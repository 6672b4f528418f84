"""The cases of a comparison: its named problems, times their seeds, starts and random holes."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from ...model.board import (
    Board,
    altered,
    board_of,
    is_plane,
    leg_pairs,
    parse_sides,
    size_name,
    square_mask,
)
from ...model.demands import DEMANDS
from ...model.kinds import Flag, OneSquare
from ...model.pieces import KNIGHT, piece_name
from ...model.problem import (
    Problem,
    ProblemLike,
    as_problem,
    demand_titles,
    demanded_nodes,
    demands,
    possible_starts,
)
from ...model.runtime.run import LARGEST_SEED
from ...model.squares import Node, Square
from ...model.values import plural, quoted, whole_number
from .rows import unused_name

Problems: TypeAlias = "ProblemLike | str | Iterable[Problems] | Mapping[str, Problems]"

MOST_SIZES = 10_000
MOST_RUNS = 1_000_000
LARGEST_HOLED = 25_000_000  # cells of a board on which holes are drawn

_RANGE = re.compile(r"([^.:]+)\.\.([^.:]+)(?::([0-9]{1,9}))?")

_HOLES, _START = 1, 2  # streams of random numbers, apart from those that a back end draws


class Case(NamedTuple):
    """What every back end is run on. The start stands apart, so that cases share a problem."""

    name: str
    problem: Problem
    fingerprint: str
    holes: tuple[Square, ...]  # those that were drawn
    start: Node | None
    seed: int

    def posed(self) -> Problem:
        return self.problem if self.start is None else self.problem.replace(start=self.start)


@dataclass(frozen=True)
class Variations:
    """The ways in which each problem is repeated."""

    seeds: list[int]
    all_starts: bool
    random_starts: bool
    random_holes: int | str | None

    def cases(self, problems: list[tuple[str, Problem]], backends: int) -> list[Case]:
        """Every distinct case, or at once a ValueError if `backends` would make too many runs."""
        if self.all_starts and self.random_starts:
            raise ValueError("all starts and random starts exclude each other: choose one")
        starts = sum(problem.size if self.all_starts else 1 for _, problem in problems)
        if (runs := starts * len(self.seeds) * backends) > MOST_RUNS:
            raise ValueError(f"a comparison makes up to {MOST_RUNS:,} runs, not {runs:,}")
        owners: dict[str, str] = {}
        distinct = {
            (case.name, case.start, case.seed): case
            for name, problem in problems
            for case in self._vary(name, problem, owners)
        }
        return list(distinct.values())

    def _vary(self, name: str, given: Problem, owners: dict[str, str]) -> Iterator[Case]:
        problem = plain = given.replace(start=None)
        holes: tuple[Square, ...] = ()
        count = _hole_count(self.random_holes, given) if self.random_holes else 0
        digest = fingerprint(plain)
        if count:
            name = f"{name}, {plural(count, 'random hole')}"
        name = unused_name(name, owners, digest)
        for seed in self.seeds:
            if count and (board := given.board):
                holes = _draw_holes(given, board, count, seed)
                problem = plain.replace(board=altered(board, more_holes=holes))
                digest = fingerprint(problem)
            if self.all_starts:
                starts = list(possible_starts(problem))
            else:
                starts = [_draw_start(problem, seed) if self.random_starts else given.start]
            yield from (Case(name, problem, digest, holes, start, seed) for start in starts)


def named_problems(given: Problems) -> list[tuple[str, Problem]]:
    """Whatever `compare` takes as its problems, as pairs of a name and a problem."""
    if isinstance(given, Mapping):
        return [(str(name), one) for name in given for _, one in named_problems(given[name])]
    if isinstance(given, str):
        if (problems := problems_in(given)) is None:
            raise ValueError(
                f"{quoted(given)} is neither a size, a range of sizes nor 'suite'; "
                "read_problem reads a file"
            )
    elif isinstance(given, Iterable) and not isinstance(given, Board) and not hasattr(given, "adj"):
        return [pair for part in given for pair in named_problems(part)]
    else:
        problems = [as_problem(cast("ProblemLike", given))]
    return [(problem_name(problem), problem) for problem in problems]


def problems_in(word: str) -> list[Problem] | None:
    """The problems that `suite`, a size or a range of sizes stands for; None for any other word.

    >>> [problem_name(problem) for problem in problems_in("3x4..3x8:2")]
    ['3x4', '3x6', '3x8']
    >>> [problem_name(problem) for problem in problems_in("3x3x3..4x4x4")]
    ['3x3x3', '4x4x4']
    """
    if word == "suite":
        return _suite()
    span = _RANGE.fullmatch(word)
    first, last = (parse_sides(span[end] if span else word) for end in (1, 2))
    if not first or not last:
        return None
    gains = [end - begin for begin, end in zip(first, last, strict=False)]
    step = int(span[3] or 1) if span else 1
    if len(first) != len(last) or min(gains) < 0 or len(set(gains) - {0}) > 1 or not step:
        raise ValueError(
            f"{quoted(word)} is no range: the sides that grow must grow alike, "
            "as in 3x4..3x12, 5..9 or 6..20:2"
        )
    growth = range(0, max(gains) + 1, step)
    if len(growth) > MOST_SIZES:
        raise ValueError(f"a range holds up to {MOST_SIZES:,} sizes, not {len(growth):,}")
    ends = list(zip(first, last, strict=True))
    return [Problem(board_of([min(begin + by, end) for begin, end in ends])) for by in growth]


def _suite() -> list[Problem]:
    centre = [(3, 3), (3, 4), (4, 3), (4, 4)]
    easy = [
        Problem(Board(5, 5), start=(0, 0)),
        Problem(Board(8, 8), start=(0, 0)),
        Problem(Board(6, 6), closed=True),
        Problem(Board(3, 10), closed=True),
        Problem(Board(8, 8, holes=centre), closed=True),
    ]
    hard = [
        Problem(Board(8, 8), start=(3, 3), end=(3, 4)),
        Problem(Board(6, 6), clues={1: (0, 0), 12: (3, 4), 25: (2, 2)}),
        Problem(Board(4, 20), start=(0, 9)),
        Problem(Board(10, 10, leaper=(1, 4)), closed=True),
        Problem(Board(30, 30), closed=True),
    ]
    impossible = [
        Problem(Board(4, 4)),
        Problem(Board(3, 8), closed=True),
        Problem(Board(4, 10), closed=True),  # the colours are equal, so counting them won't do
        Problem(Board(7, 7), start=(0, 1)),
        Problem(Board(9, 9), closed=True),
    ]
    return easy + hard + impossible


def problem_name(problem: Problem, place: str | None = None) -> str:
    """A short name, in which `place` may stand for the board. The start is left out."""
    board = problem.board
    words = [place or (size_name(board) if board else f"graph of {problem.size:,}")]
    if board and board.wrap:
        words.append(board.wrap)
    if board and board.leaper != KNIGHT:
        words.append(piece_name(leg_pairs(board), "-"))
    titles = demand_titles(problem)
    for kind in (Flag, OneSquare):
        words += [titles.pop(name) for name in list(titles) if isinstance(DEMANDS[name].kind, kind)]
    details = [plural(len(board.holes), "hole")] if board and board.holes and not place else []
    details += titles.values()
    return ", ".join([" ".join(words), *details])


def seed_list(seeds: int | Iterable[int]) -> list[int]:
    """The seeds given, or that many from 0."""
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):
        return list(range(whole_number(seeds, "the number of seeds", 1, MOST_RUNS)))
    listed = list(islice(seeds, MOST_RUNS + 1))
    whole_number(len(listed), "the number of seeds", 1, MOST_RUNS)
    return [whole_number(seed, "a seed", 0, LARGEST_SEED) for seed in listed]


def fingerprint(problem: Problem) -> str:
    """The same for the same problem in every process and release: saved rows are found by it."""
    place: tuple[object, ...]
    if board := problem.board:
        place = board.rows, board.cols, board.leaper, sorted(board.holes)
        if not is_plane(board):
            place += board.sides, board.wrap
    else:
        place = list(problem.graph), list(problem.graph.edges(data="weight", default=1))
    return hashlib.sha256(repr((place, demands(problem))).encode()).hexdigest()[:16]


def _draw_start(problem: Problem, seed: int) -> Node:
    # RandomState promises the same numbers in every version of numpy; Generator does not.
    random = np.random.RandomState([seed, _START])
    board = problem.board
    if board and problem.end is None and not problem.clues:  # no need to list a large board
        while (square := tuple(map(random.randint, board.sides))) not in board:
            pass
        return square
    starts = list(possible_starts(problem))
    return starts[random.randint(len(starts))]


def _hole_count(wanted: int | str, problem: Problem) -> int:
    if problem.board is None:
        raise ValueError("random holes need a board, and this problem is a graph")
    if (cells := math.prod(problem.board.sides)) > LARGEST_HOLED:
        raise ValueError(f"holes are drawn on up to {LARGEST_HOLED:,} squares, not {cells:,}")
    amount = re.fullmatch(r"([0-9]{1,12})|([0-9]{1,3}(?:\.[0-9]+)?)\s*%", str(wanted).strip())
    if not amount:
        raise ValueError(f"random holes are a number or a share, as 4 or 5%, not {quoted(wanted)}")
    count = int(amount[1]) if amount[1] else round(float(amount[2]) / 100 * problem.size)
    if count > problem.size - max(1, len(demanded_nodes(problem))):
        raise ValueError(f"{problem.board!r} has no room for {plural(count, 'more hole')}")
    return count


def _draw_holes(problem: Problem, board: Board, count: int, seed: int) -> tuple[Square, ...]:
    """Holes that leave the colours as equal as can be: else a colour count settles most boards."""
    mask = square_mask(board)
    dark = sum(np.indices(board.sides, sparse=True)) % 2 == 1
    lead = 2 * np.count_nonzero(mask & dark) - board.size
    for square in demanded_nodes(problem):
        mask[square] = False
    random = np.random.RandomState([seed, _HOLES])
    darks, lights = (random.permutation(np.flatnonzero(mask & side)) for side in (dark, ~dark))
    from_dark = np.clip(
        (count + lead + 1) // 2, max(0, count - len(lights)), min(count, len(darks))
    )
    cells = np.sort(np.append(darks[:from_dark], lights[: count - from_dark]))
    return tuple(map(tuple, np.transpose(np.unravel_index(cells, board.sides)).tolist()))
