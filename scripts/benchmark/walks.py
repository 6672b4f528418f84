"""Whirling tours, squares in order, and walks of a given length: found, counted and listed."""

import random
from collections.abc import Callable
from functools import partial
from time import perf_counter

from measuring import Contender, Measure, solving

import knightstour as kt


def from_a_corner(side: int) -> kt.Problem:
    return kt.Problem(kt.Board(side), start=(0, 0), length=side + 1)


def whirling(side: int) -> kt.Problem:
    """Every move goes anticlockwise round the centre."""
    board, centre = kt.Board(side), complex(side - 1, side - 1) / 2
    turns = {
        (a, b): ((complex(*a) - centre).conjugate() * (complex(*b) - centre)).imag
        for a, b in kt.Problem(board).graph.to_directed().edges
    }
    return kt.Problem(
        board,
        closed=True,
        one_way=[move for move, turn in turns.items() if turn > 0],
        forbidden=[move for move, turn in turns.items() if turn == 0],
    )


def in_order(seed: int) -> kt.Problem:
    board = kt.Board(100)
    return kt.Problem(board, via=random.Random(seed).sample(list(board), 10), closed=seed % 2 == 1)


def of_a_length(seed: int) -> kt.Problem:
    length = 2 * random.Random(seed).randint(2, 5000)
    return kt.Problem(kt.Board(100), start=(0, 0), length=length, closed=seed % 2 == 1)


def whirling_30(seed: int) -> kt.Problem:
    return whirling(30)


def listed(problem: kt.Problem) -> int:
    return sum(map(len, kt.tour_batches(problem)))


def timed(verb: Callable[[kt.Problem], int], problem: kt.Problem) -> Measure:
    verb(problem)  # loads the kernels
    began = perf_counter()
    total = verb(problem)
    return perf_counter() - began, f"{total:,}"


def listed_whirling() -> Measure:
    return timed(listed, whirling(8))


GROUP: dict[str, dict[str, Contender]] = {
    "Find": {
        "a whirling tour of 30x30": partial(solving, whirling_30, 10),
        "ten squares in order on 100x100": partial(solving, in_order, 20),
        "a random length on 100x100": partial(solving, of_a_length, 20),
    },
    "Count short walks": {
        "13 squares from a corner of 12x12": partial(timed, kt.count, from_a_corner(12)),
        "cycles of 6 squares on 100x100": partial(
            timed, kt.count, kt.Problem(kt.Board(100), closed=True, length=6)
        ),
    },
    "List walks, all checked": {
        "11 squares from a corner of 10x10": partial(timed, listed, from_a_corner(10)),
        "whirling tours of 8x8": listed_whirling,
    },
}
