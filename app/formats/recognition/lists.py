"""A tour as a list: of chess names, coordinates or moves, or of numbers that stand for squares."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from math import isqrt, prod
from typing import Any, NamedTuple

import numpy as np

from ....model.board import Board, hole_cells, strides
from ....model.checker import Notation
from ....model.checker.tour_check import chess_notation
from ....model.checker.verdict import Fault
from ....model.problem import Problem
from ....model.squares import Node, Square, file_number, pair_name
from ....model.values import quoted
from .readings import Reading, Setting, flawed, walk
from .tables import Numbers

_ORDERS = ("row,col", "x,y from the top", "x,y from the bottom")

_EFFORT = 1_000_000  # squares, summed over the boards that a flat list is tried on


def chess_reading(names: list[str], setting: Setting) -> Reading:
    text = " ".join(names)
    prefixed = re.findall(r"(?i)\bn[a-z]", text)  # `Nb3`, `nb3` or `Nxb3`
    if len(prefixed) >= max(len(names) - 1, 1):  # otherwise `na1` is a square of a wide board
        text = re.sub(r"(?i)\bnx?(?=[a-z])", "", text)
    bare = re.sub(r"\b(?:Nx?|S|Kt)(?=[a-z])", "", text)  # from `Nb3`, `Sb3` or `Ktb3`
    files = re.findall("[a-z]+", bare.lower())
    ranks = np.array(re.findall("[0-9]+", text), np.int64)
    columns = {letters: file_number(letters) for letters in set(files)}
    cols = np.array([columns[letters] for letters in files])
    problem = setting.problem_on(ranks.max(), cols.max() + 1)
    assert problem.board
    squares = np.stack([problem.board.rows - ranks, cols], axis=1)
    return walk("chess names", problem, squares, chess_notation(problem.board))


def coordinate_readings(
    numbers: Numbers, setting: Setting, signed: bool = False, axes: int = 2
) -> Iterator[Reading]:
    """As coordinates, either way round, or, where there are signs, as moves."""
    axes = len(setting.board.sides) if setting.board else axes
    listed = numbers[: len(numbers) // axes * axes].reshape(-1, axes)
    odd = f"the {len(numbers):,} numbers do not make whole squares" if len(numbers) % axes else None
    if len(listed):
        yield from (flawed(reading, odd) for reading in _walks(listed, setting, signed))


def _walks(listed: Numbers, setting: Setting, signed: bool) -> Iterator[Reading]:
    axes = listed.shape[1]
    is_flat = axes == 2 and not (setting.board or setting).wrap
    if is_flat and (setting.layout == "moves" or (setting.layout is None and signed)):
        yield from _moves(listed, setting)
    firsts = setting.firsts(listed)
    for order in _ORDERS if axes == 2 else [f"{'layer,' * (axes - 2)}row,col"]:
        if setting.allows("xy" if order.startswith("x") else "coordinates"):
            for first in sorted(firsts) if setting.problem else firsts[:1]:
                yield _coordinates(listed, order, first, setting)


def _coordinates(listed: Numbers, order: str, first: int, setting: Setting) -> Reading:
    way, upward = -1 if order.startswith("x") else 1, order.endswith("bottom")
    squares = listed[:, ::way] - first
    problem = setting.problem_on(*(squares.max(axis=0) + 1))
    assert problem.board
    top = problem.board.rows - 1
    if upward:
        squares[:, 0] = top - squares[:, 0]

    def name(square: Square) -> str:
        written = (top - square[0], square[1]) if upward else square
        return pair_name(tuple(number + first for number in written[::way]))

    reading = walk(f"coordinates {order}, counted from {first}", problem, squares, Notation(name))
    return replace(reading, in_coordinates=True)


def _moves(pairs: Numbers, setting: Setting) -> Iterator[Reading]:
    """After the first square, or else placed so that the walk touches the top and left edges."""
    loose = np.cumsum(np.vstack([[0, 0], pairs]), axis=0)
    for layout, squares in (
        ("a first square and then moves", loose[1:]),
        ("moves", loose - loose.min(axis=0)),
    ):
        if abs(squares).max() < 2**29:
            problem = setting.problem_on(*(squares.max(axis=0) + 1))
            reading = walk(f"{layout} as row,col offsets", problem, squares, Notation(pair_name))
            yield replace(reading, in_coordinates=True)


def flat_shapes(numbers: Numbers, setting: Setting) -> list[tuple[int, ...]]:
    """The known board's sides, or those that the list could fill, squarest first."""
    if setting.problem:
        return [setting.board.sides] if setting.board else []
    count = len(numbers)
    highest = int(numbers.max()) + bool((numbers == 0).any())
    sizes = {count, count - 1 if count > 1 and numbers[0] == numbers[-1] else count}
    sizes |= {size for size in (highest, round(count**0.5) ** 2) if count < size <= count * 1.2}
    shapes: list[tuple[int, ...]] = [
        shape
        for size in sorted(sizes)
        for side in range(1, isqrt(size) + 1)
        if size % side == 0
        for shape in ((side, size // side), (size // side, side))
    ]
    shapes.sort(key=lambda shape: max(shape) / min(shape))
    return list(dict.fromkeys(shapes))[: max(_EFFORT // count, 2)]


class Numbering(NamedTuple):
    """How a problem's squares or nodes are numbered, from 0."""

    words: str
    size: int
    nodes: Callable[[Numbers], Any]  # a number that is out of range gives no node of the problem
    number: Callable[[Node], int]


def numberings(problem: Problem) -> list[Numbering]:
    board = problem.board
    if board is None:
        return [_by_node(problem)]
    if not board.holes:
        return [_by_cell(board)]
    return [_by_square(board), _by_cell(board)]


def _by_cell(board: Board) -> Numbering:
    def squares(numbers: Numbers) -> Numbers:
        layers, within = np.divmod(numbers, strides(board)[0])  # a stray lands off the board
        return np.stack([layers, *np.unravel_index(within, board.sides[1:])], axis=1)

    return Numbering(
        "squares counted row by row",
        prod(board.sides),
        squares,
        lambda square: int(square @ strides(board)),
    )


def _by_square(board: Board) -> Numbering:
    by_cell = _by_cell(board)
    holes = hole_cells(board)
    squares_before = holes - np.arange(len(holes))
    return Numbering(
        "squares counted row by row, holes skipped,",
        board.size,
        lambda numbers: by_cell.nodes(numbers + np.searchsorted(squares_before, numbers, "right")),
        lambda square: (cell := by_cell.number(square)) - int(np.searchsorted(holes, cell)),
    )


class _Stray(NamedTuple):
    number: int


def _by_node(problem: Problem) -> Numbering:
    nodes = dict(enumerate(problem.graph))
    numbers = {node: number for number, node in nodes.items()}
    return Numbering(
        "nodes counted",
        len(nodes),
        lambda listed: [nodes.get(number, _Stray(number)) for number in listed.tolist()],
        lambda node: node.number if isinstance(node, _Stray) else numbers[node],
    )


def number_readings(numbers: Numbers, problem: Problem, setting: Setting) -> Iterator[Reading]:
    """As the squares in visiting order, or as each square's successor."""
    if problem.board is None and setting.allows("order") and setting.first is None:
        yield walk("the nodes in visiting order", problem, numbers.tolist(), Notation(quoted))
    for numbering in numberings(problem):
        for first in setting.firsts(numbers):
            if setting.allows("order"):
                yield order_reading("a visiting order", numbers, first, numbering, problem)
            if setting.allows("successors"):
                yield _successors(numbers, first, numbering, problem, setting)


def order_reading(
    layout: str, numbers: Numbers, first: int, numbering: Numbering, problem: Problem
) -> Reading:
    def name(node: Node) -> str:
        number = numbering.number(node) + first
        return f"square {number} {pair_name(node)}" if problem.board else f"node {number}"

    layout = f"{layout} of {numbering.words} from {first}"
    return walk(layout, problem, numbering.nodes(numbers - first), Notation(name))


def _successors(
    numbers: Numbers, first: int, numbering: Numbering, problem: Problem, setting: Setting
) -> Reading:
    """A cycle, or else a path whose last square has a successor below `first`."""
    after = dict(enumerate((numbers - first).tolist()))
    heads = set(after) - set(after.values())
    is_path = setting.layout is None and len(heads) == 1 and min(after.values()) < 0
    first_node = next(iter(problem.board or problem.graph))
    order = list(heads) if is_path else [numbering.number(first_node)]
    while order[-1] in after:
        order.append(after.pop(order[-1]))
    cycle = order[0] == order[-1]
    if cycle or (is_path and order[-1] < 0):
        order = order[:-1] or order
    problem = problem.replace(closed=True) if cycle and not problem.strictly_open else problem
    reading = order_reading("successors", np.array(order) + first, first, numbering, problem)
    tails = np.flatnonzero(numbers >= first)
    arcs = numbering.nodes(tails), numbering.nodes(numbers[tails] - first)
    reading = replace(reading, arcs=arcs, is_unnumbered=cycle)
    if len(numbers) != numbering.size:
        return flawed(
            reading, f"there are {len(numbers):,} successors for {numbering.size:,} squares"
        )
    if cycle and len(order) < problem.size:
        home = reading.tour[0]
        text = f"the successors lead back to {reading.notation.name(home)} after {len(order):,}"
        return replace(reading, flaw=Fault(f"{text} of {problem.size:,} squares", (home,)))
    return reading
