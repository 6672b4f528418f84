"""The literature's tables of distinct and symmetric tours, and of other pieces."""

import pytest

import knightstour as kt
import published_counts as published
from knightstour.model.network.arrays import build_network
from knightstour.search.sweep.burnside import terms_of
from knightstour.search.sweep.memory import Memory
from knightstour.search.sweep.plan import Plan
from knightstour.search.sweep.tables import Resources
from knightstour.search.sweep.unranking import Unranker


def cases(table, quick, reach=10_000):
    """Boards of up to `quick` squares, the slow ones up to `reach`, and their counts."""
    return pytest.mark.parametrize(
        ("sides", "value"),
        [
            pytest.param(
                (rows, cols),
                value,
                marks=pytest.mark.slow if rows * cols > quick else (),
                id=f"{rows}x{cols}",
            )
            for rows, by_cols in table.items()
            for cols, value in by_cols.items()
            if rows * cols <= reach
        ],
    )


def half_turn_cycles(sides):
    """Those that the turn slides along, and those that it reverses: the latter give paths."""
    run, totals = kt.Run(), [0, 0]
    network = build_network(kt.Problem(kt.Board(*sides), closed=True, symmetry="half"), run)
    for _, quotient in terms_of(network, False, run):
        plan = Plan(quotient, Resources(run, Memory()))
        totals[quotient.size > quotient.squares] += Unranker(plan).total
    return totals


@cases(published.DISTINCT_CYCLES, quick=42)
def test_distinct_closed_tours(sides, value):
    assert kt.count(kt.Problem(kt.Board(*sides), closed=True), distinct=True) == value


@cases(published.DISTINCT_PATHS, quick=28)
def test_distinct_open_tours(sides, value):
    assert kt.count(kt.Board(*sides), distinct=True) == value


@cases(published.DISTINCT_SYMMETRIC_PATHS, quick=30)
def test_distinct_symmetric_paths(sides, value):
    problems = (kt.Problem(kt.Board(*sides), symmetry=name) for name in ("half", "mirror"))
    assert sum(kt.count(problem, distinct=True) for problem in problems) == value


@cases(published.AXIAL, quick=66)
def test_axial_tours(sides, value):
    assert kt.count(kt.Problem(kt.Board(*sides), closed=True, symmetry="mirror")) == value


@cases(published.EULERIAN, quick=42)
def test_eulerian_tours(sides, value):
    assert half_turn_cycles(sides)[0] == value


@cases(published.BERGHOLTIAN, quick=42)
def test_bergholtian_tours(sides, value):
    assert half_turn_cycles(sides)[1] == value


@pytest.mark.parametrize(
    ("board", "symmetry", "cycles", "classes"),
    [  # mayhematics.com/t/6a.htm; Knuth, pre-fascicle 8A, answers 137 and 139
        (kt.Board(6), "quarter", 10, 5),
        (kt.Board(10), "quarter", 831_804, 415_902),
        (kt.Board(10, leaper="giraffe"), "quarter", 100, 50),
        (kt.Board(8), "half", 2_432_932, 608_233),
    ],
    ids=repr,
)
def test_turns_of_square_boards(board, symmetry, cycles, classes):
    problem = kt.Problem(board, closed=True, symmetry=symmetry)
    assert (kt.count(problem), kt.count(problem, distinct=True)) == (cycles, classes)


@cases(published.KING_CYCLES, quick=25, reach=121)
def test_the_king(sides, value):
    assert kt.count(kt.Problem(kt.Board(*sides, leaper="king"), closed=True)) == value


@cases(published.WAZIR_CYCLES, quick=64, reach=256)
def test_the_wazir(sides, value):
    assert kt.count(kt.Problem(kt.Board(*sides, leaper="wazir"), closed=True)) == value


@pytest.mark.slow
def test_half_turn_tours_of_10x10():
    """Not published: two orders of the sweep agree on it, in the benchmark's `long-half-turn`."""
    assert kt.count(kt.Problem(kt.Board(10), closed=True, symmetry="half")) == 8_075_814_890_272


def test_the_fiveleapers_longest_paths_on_7x7():
    """OEIS A307553 counts them undirected. The centre has no move."""
    assert kt.count(kt.Board(7, leaper="fiveleaper", holes=[(3, 3)])) == 2 * 35_680


@pytest.mark.slow
def test_magic_tours_of_4x18():
    """OEIS A309271 has 16, with a tour and its reverse as two."""
    problem = kt.Problem(kt.Board(4, 18), magic=True)
    assert (kt.count(problem), kt.count(problem, distinct=True)) == (4 * 16, 16 // 2)
