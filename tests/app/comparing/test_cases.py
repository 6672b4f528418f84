import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knightstour as kt
from knightstour.app.comparing.cases import fingerprint, list_cases
from strategies import problems


def cases(given, seeds=(0,), all_starts=False, random_starts=False, holes=None):
    return list_cases(given, seeds, all_starts, random_starts, holes, backends=1)


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("5..7", ["5x5", "6x6", "7x7"]),
        ("6..11:2", ["6x6", "8x8", "10x10"]),
        ("3x4..5x4", ["3x4", "4x4", "5x4"]),
        ("2x3x4..2x4x5", ["2x3x4", "2x4x5"]),
        (
            kt.Problem(kt.Board(5, wrap="torus", leaper="king"), closed=True),
            ["5x5 torus king closed"],
        ),
        (kt.Board(6, leaper="giraffe"), ["6x6 (1,4)-leaper"]),
        (kt.Box(2, 3, 4, leaper=[(0, 3), (2, 2)]), ["2x3x4 (0,3)+(2,2)-leaper"]),
        (["6", "6x6", kt.Board(6)], ["6x6"]),
        ({"mine": kt.Board(3)}, ["mine"]),
        (nx.path_graph(3), ["graph of 3"]),
        ([kt.Board(3, holes=[h]) for h in ("a1", "a2")], ["3x3, 1 hole", "3x3, 1 hole #2"]),
    ],
)
def test_problems_get_one_name_each(given, names):
    assert [case.name for case in cases(given)] == names


@pytest.mark.parametrize(
    "given", ["9..5", "3x4..5x9", "5..9:0", "1..99999", "0..3", "8x", "3..4x4x4", 8]
)
def test_what_is_no_set_of_problems_is_refused(given):
    with pytest.raises(ValueError, match=r"range|rows|Board"):
        cases(given)


def test_too_many_runs_are_refused_before_they_are_listed():
    with pytest.raises(ValueError, match="up to 1,000,000 runs"):
        cases("20000", all_starts=True)


@given(problems())
def test_all_starts_are_those_that_the_problem_allows(problem):
    def allowed(node):
        try:
            return bool(problem.replace(start=node))
        except ValueError:
            return False

    starts = [case.posed().start for case in cases(problem, all_starts=True)]
    assert starts == list(filter(allowed, problem.graph))
    assert cases(problem, random_starts=True)[0].start in starts


@given(problems(), problems())
def test_different_problems_have_different_fingerprints(one, other):
    assert one == other or fingerprint(one) != fingerprint(other)
    assert fingerprint(one) == fingerprint(one.replace())


@given(st.integers(4, 9), st.integers(4, 9), st.integers(1, 8), st.integers(0, 99))
def test_random_holes_spare_the_demands_and_keep_the_colours_level(rows, cols, count, seed):
    problem = kt.Problem(kt.Board(rows, cols), start=(0, 0), end=(1, 1), clues={3: (2, 0)})
    (case,) = cases(problem, [seed], holes=count)
    board = case.posed().board
    assert board.holes == set(case.holes)
    assert len(board.holes) == count
    assert abs(sum((-1) ** (row + col) for row, col in board)) <= 1


def test_each_seed_draws_its_own_holes_and_start_every_time():
    def drawn():
        return [(c.holes, c.start) for c in cases("10", range(5), random_starts=True, holes="4%")]

    assert drawn() == drawn()
    assert len({holes for holes, _ in drawn()}) == 5
    assert len({start for _, start in drawn()}) > 1
    assert {len(holes) for holes, _ in drawn()} == {4}


OTHER_BOARDS = [
    *(kt.Board(5, 6, wrap=wrap) for wrap in ("cylinder", "torus", "mobius", "klein")),
    *(kt.Box(*layers, 5, 6) for layers in ([1], [2], [2, 1], [1, 2])),
    kt.Board(5, 6, leaper="gnu"),
]


def test_seams_layers_and_leaps_are_in_the_fingerprint():
    boards = [kt.Board(5, 6), *OTHER_BOARDS]
    assert len({fingerprint(kt.Problem(board)) for board in boards}) == len(boards)


@pytest.mark.parametrize("board", OTHER_BOARDS, ids=repr)
def test_holes_and_starts_are_drawn_on_any_board_and_leave_its_other_moves_alone(board):
    drawn = cases(board, range(8), random_starts=True, holes=4)
    assert len({case.start for case in drawn}) > 4
    for case in drawn:
        left = kt.Problem(board).graph.subgraph(set(board) - set(case.holes))
        assert (len(left), case.start in left) == (board.size - 4, True)
        assert set(case.posed().graph.edges) == set(left.edges)
