"""The cases of a comparison: its named problems, times their seeds, starts and random holes."""

import hashlib
import json
import math
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from ...model import board as boards
from ...model.board import KNIGHT, Board
from ...model.demands import DEMANDS, About
from ...model.kinds import Flag, OneSquare
from ...model.problem import (
    Problem,
    ProblemLike,
    aim,
    as_problem,
    demand_titles,
    demanded_nodes,
    demands,
    is_directed,
    lowered,
    possible_starts,
)
from ...model.runtime import load
from ...model.runtime.run import LARGEST_SEED
from ...model.squares import Node, Square
from ...model.values import plural, quoted, whole_number
from ..files import atomic_file
from ..formats.json_format import decoding_json, problem_data, problem_from_data
from ..formats.text import VERSION, blaming, check_version
from ..modelling import Snapshot, TourModel
from .rows import Aim, file_word, hole_words, start_text, unused_name

Problems: TypeAlias = (
    "ProblemLike | TourModel | Given | Iterable[Problems] | Mapping[str, Problems]"
)
Holes: TypeAlias = int | str | Iterable[int | str] | None

MOST_SIZES = 10_000
MOST_RUNS = 1_000_000
LARGEST_HOLED = 25_000_000  # cells of a board on which holes are drawn

_RANGE = re.compile(r"([^.:]+)\.\.([^.:]+)(?::([0-9]{1,9}))?")
_AMOUNT = r"([0-9]{1,12}(?:\.[0-9]{1,9})?)\s*(%?)"
_AMOUNTS = re.compile(rf"{_AMOUNT}(?:\.\.{_AMOUNT}(?::{_AMOUNT})?)?")  # 4, 5%, 0..20:4 or 0..9%

_HOLES, _START = 1, 2  # streams of random numbers, apart from those that a back end draws


class Given(NamedTuple):
    """A problem under its name. A kept one knows which of its holes were drawn."""

    name: str
    problem: Problem
    holes: tuple[Square, ...] = ()
    model: TourModel | None = None


class Case(NamedTuple):
    """What every back end is run on. The start stands apart, so that cases share a problem."""

    name: str
    problem: Problem
    fingerprint: str
    holes: tuple[Square, ...]  # those that were drawn
    start: Node | None
    seed: int
    aim: Aim | None = None
    model: TourModel | None = None  # which is solved in place of its problem

    def posed(self) -> Problem:
        return self.problem if self.start is None else self.problem.replace(start=self.start)

    @property
    def stem(self) -> str:
        """What its files' names begin with."""
        start = start_text(self.start) if isinstance(self.start, tuple) else str(self.start)
        stem = f"{file_word(self.name)} {self.fingerprint}"
        return stem if self.start is None else f"{stem} from {file_word(start)}"

    def keep(self, folder: Path) -> None:
        """Write a problem file, which `kept_problem` reads with its name and its drawn holes."""
        if self.model:
            raise ValueError("no file holds a TourModel: leave out keep")
        data = {"format": VERSION, "kept_as": self.name, "drawn": self.holes}
        with atomic_file(folder / f"{self.stem}.json") as stream:
            stream.write(json.dumps({**data, "problem": problem_data(self.posed())}).encode())


def kept_problem(path: Path) -> Given | None:
    with blaming(path), path.open("rb") as stream:
        if b'"kept_as":' not in stream.read(40):
            return None
        with decoding_json():
            data = json.loads(path.read_bytes())
        check_version(data.get("format"))
        holes = tuple(map(tuple, data.get("drawn", ())))
        return Given(data["kept_as"], problem_from_data(data.get("problem")), holes)


def list_cases(
    problems: Problems,
    seeds: int | Iterable[int],
    all_starts: bool,
    random_starts: bool,
    random_holes: Holes,
    backends: int,
    instances: int | None = None,
) -> list[Case]:
    """Every distinct case, or at once a ValueError if `backends` would make too many runs."""
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):  # so many, from 0
        seeds = range(whole_number(seeds, "the number of seeds", 1, MOST_RUNS))
    seeds = [whole_number(seed, "a seed", 0, LARGEST_SEED) for seed in islice(seeds, MOST_RUNS + 1)]
    whole_number(len(seeds), "the number of seeds", 1, MOST_RUNS)
    if all_starts and random_starts:
        raise ValueError("all starts and random starts exclude each other: choose one")
    if instances is not None and not (random_starts or random_holes):
        raise ValueError("instances are draws, so they need random holes or random starts")
    draws = 1 if instances is None else whole_number(instances, "instances", 1, MOST_RUNS)
    holed = [
        (given, count)
        for given in named_problems(problems)
        for count in _hole_counts(random_holes, given.problem, all_starts or random_starts)
    ]
    if not holed:
        raise ValueError("a comparison needs at least one problem")
    starts = sum(given.problem.size if all_starts else 1 for given, _ in holed)
    if (runs := starts * draws * len(seeds) * backends) > MOST_RUNS:
        raise ValueError(f"a comparison makes up to {MOST_RUNS:,} runs, not {runs:,}")

    owners: dict[str, object] = {}
    cases = {}
    for (name, given, holes, model), count in holed:
        if model and (count or all_starts or random_starts):
            raise ValueError("a TourModel has its own board and start: make a model for each")
        problem = plain = given.replace(start=None)
        digest, goal = _identity(plain, model)
        name += "" if count is None else hole_words(count)
        name = unused_name(name, owners, given.size if holes else digest)
        for draw, seed in product(range(draws), seeds):
            draw = seed if instances is None else draw
            if count and (board := given.board):
                holes = _draw_holes(given, board, count, draw)
                problem = plain.replace(board=boards.altered(board, more_holes=holes))
                digest = fingerprint(problem)
            drawn = _draw_start(problem, draw) if random_starts else given.start
            for start in _starts(problem) if all_starts else [drawn]:
                case = Case(name, problem, digest, holes, start, seed, goal, model)
                cases[name, digest, start, seed] = case
    return list(cases.values())


def _identity(problem: Problem, model: TourModel | None) -> tuple[str, Aim | None]:
    """The fingerprint and the aim of a problem, or of the model that is solved in its place."""
    goal = cast(Aim, term.removeprefix("minimize=")) if (term := aim(problem)) else None
    if model is None:
        return fingerprint(problem), goal
    snapshot = Snapshot(model)
    content = str(snapshot.formulation.cp.proto), [vars(rank) for rank in snapshot.ranks]
    digest = hashlib.sha256(repr(content).encode()).hexdigest()[:16]
    if snapshot.has_problems_objective or not snapshot.ranks:
        return digest, goal if snapshot.ranks else None
    return digest, "minimum" if snapshot.ranks[0].sense > 0 else "maximum"


def named_problems(given: Problems) -> list[Given]:
    """Whatever `compare` takes as its problems."""
    if isinstance(given, Given):
        return [given]
    if isinstance(given, TourModel):
        return [Given(f"model of {problem_name(given.problem)}", given.problem, model=given)]
    if isinstance(given, Mapping):
        parts = ((str(name), one) for name in given for one in named_problems(given[name]))
        return [Given(name, one.problem, model=one.model) for name, one in parts]
    if isinstance(given, str):
        if (problems := problems_in(given)) is None:
            raise ValueError(f"{quoted(given)} is no size, range or 'suite': try read_problem")
    elif isinstance(given, Iterable) and not isinstance(given, Board) and not hasattr(given, "adj"):
        return [one for part in given for one in named_problems(part)]
    else:
        problems = [as_problem(cast("ProblemLike", given))]
    return [Given(problem_name(problem), problem) for problem in problems]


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
    first, last = (boards.parse_sides(span[end] if span else word) for end in (1, 2))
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
    return [
        Problem(boards.board_of([min(begin + by, end) for begin, end in ends])) for by in growth
    ]


def _suite() -> list[Problem]:
    centre = [(3, 3), (3, 4), (4, 3), (4, 4)]
    return [
        # Easy
        Problem(Board(5, 5), start=(0, 0)),
        Problem(Board(8, 8), start=(0, 0)),
        Problem(Board(6, 6), closed=True),
        Problem(Board(3, 10), closed=True),
        Problem(Board(8, 8, holes=centre), closed=True),
        # Hard for plain search
        Problem(Board(8, 8), start=(3, 3), end=(3, 4)),
        Problem(Board(6, 6), clues={1: (0, 0), 12: (3, 4), 25: (2, 2)}),
        Problem(Board(4, 20), start=(0, 9)),
        Problem(Board(10, 10, leaper=(1, 4)), closed=True),
        Problem(Board(30, 30), closed=True),
        # Impossible
        Problem(Board(4, 4)),
        Problem(Board(3, 8), closed=True),
        Problem(Board(4, 10), closed=True),  # the colours are equal, so counting them won't do
        Problem(Board(7, 7), start=(0, 1)),
        Problem(Board(9, 9), closed=True),
    ]


def problem_name(problem: Problem, place: str | None = None) -> str:
    """A short name, in which `place` may stand for the board. The start is left out."""
    board = problem.board
    graph = "directed graph" if is_directed(problem) else "graph"
    words = [place or (boards.size_name(board) if board else f"{graph} of {problem.size:,}")]
    if board and board.wrap:
        words.append(board.wrap)
    if board and board.leaper != KNIGHT:
        words.append(boards.piece_name(boards.leg_pairs(board), "-"))
    titles = demand_titles(problem)
    for kind in (Flag, OneSquare):
        words += [titles.pop(name) for name in list(titles) if isinstance(DEMANDS[name].kind, kind)]
    details = [plural(len(board.holes), "hole")] if board and board.holes and not place else []
    details += titles.values()
    return ", ".join([" ".join(words), *details])


def fingerprint(problem: Problem) -> str:
    """The same for the same problem in every process and release: saved rows are found by it."""
    place: tuple[object, ...]
    if board := problem.board:
        place = board.rows, board.cols, board.leaper, sorted(board.holes)
        if not boards.is_plane(board):
            place += board.sides, board.wrap
    else:
        place = list(problem.graph), list(problem.graph.edges(data="weight", default=1))
        if problem.graph.is_directed():
            place += ("directed",)
    return hashlib.sha256(repr((place, demands(problem))).encode()).hexdigest()[:16]


def _starts(problem: Problem) -> list[Node]:
    """A square that must follow another cannot come first."""
    later = {second for _, second in lowered(problem).precedences}
    starts = list(possible_starts(problem))
    return [start for start in starts if start not in later] or starts


def _draw_start(problem: Problem, seed: int) -> Node:
    # RandomState promises the same numbers in every version of numpy; Generator does not.
    random = load("numpy.random").RandomState([seed, _START])
    board = problem.board
    numbers_a_square = any(
        DEMANDS[name].about is About.STEPS and DEMANDS[name].kind.nodes(value)
        for name, value in demands(problem).items()
    )
    if board and not numbers_a_square:  # no need to list a large board
        while (square := tuple(map(random.randint, board.sides))) not in board:
            pass
        return square
    starts = _starts(problem)
    return starts[random.randint(len(starts))]


def _hole_counts(wanted: Holes, problem: Problem, has_starts: bool) -> list[int | None]:
    """The numbers of holes to draw. None is for a problem whose name does not speak of them."""
    if not wanted:
        return [None]
    if problem.board is None:
        raise ValueError("random holes need a board, and this problem is a graph")
    if (cells := math.prod(problem.board.sides)) > LARGEST_HOLED:
        raise ValueError(f"holes are drawn on up to {LARGEST_HOLED:,} squares, not {cells:,}")
    listed = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    whole = lowered(problem)
    length = whole.length if whole.optional else None  # else it shrinks with the board
    kept = max(len(demanded_nodes(problem)), *whole.clues, length or 1)
    # With an odd number of squares left, the colours alone would rule out a cycle, or some ends.
    is_even = has_starts or bool(whole.closed or whole.start or whole.end)
    counts = [count for each in listed for count in _amounts(each, problem.size, is_even)]
    if (most := max(counts, default=0)) > problem.size - kept:
        raise ValueError(f"{problem.board!r} has no room for {plural(most, 'more hole')}")
    return list(dict.fromkeys(counts)) if any(counts) else [None]


def _amounts(wanted: object, squares: int, leaves_even: bool = False) -> list[int]:
    """
    >>> _amounts(4, 200), _amounts("0..9:4", 200), _amounts("1..2%:0.5", 200)
    ([4], [0, 4, 8], [2, 3, 4])
    """
    if span := _AMOUNTS.fullmatch(str(wanted).strip()):
        first, last, step = map(Fraction, (span[1], span[3] or span[1], span[5] or 1))
        is_share = "%" in span[0]
        if step and first <= last and (is_share or "." not in span[0].replace("..", "")):
            if (length := (last - first) // step + 1) > MOST_SIZES:
                raise ValueError(f"a range holds up to {MOST_SIZES:,} amounts, not {length:,}")
            amounts = (float(first + place * step) for place in range(length))
            exact = [amount / 100 * squares if is_share else amount for amount in amounts]
            if is_share and leaves_even:
                return [squares - 2 * round((squares - each) / 2) if each else 0 for each in exact]
            return list(map(round, exact))
    raise ValueError(f"holes are a number or a share, as 4, 5% or 0..20:4, not {quoted(wanted)}")


def _draw_holes(problem: Problem, board: Board, count: int, seed: int) -> tuple[Square, ...]:
    """Holes that leave the colours as equal as can be: else a colour count settles most boards."""
    mask = boards.square_mask(board)
    dark = sum(np.indices(board.sides, sparse=True)) % 2 == 1
    lead = 2 * np.count_nonzero(mask & dark) - board.size
    for square in demanded_nodes(problem):
        mask[square] = False
    random = load("numpy.random").RandomState([seed, _HOLES])
    darks, lights = (random.permutation(np.flatnonzero(mask & side)) for side in (dark, ~dark))
    least, most = max(0, count - len(lights)), min(count, len(darks))
    from_dark = np.clip((count + lead + 1) // 2, least, most)
    cells = np.sort(np.append(darks[:from_dark], lights[: count - from_dark]))
    return tuple(map(tuple, np.transpose(np.unravel_index(cells, board.sides)).tolist()))
