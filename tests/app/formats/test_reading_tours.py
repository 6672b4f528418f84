import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knightstour as kt
from knightstour.app.formats.tours import read_tours
from written import GRIDS, LISTS, cells, grid, names, solved, successors, table

WRITERS = GRIDS | LISTS
HOLES = ((0, 0), (2, 3), (5, 2), (1, 5))
SMALL = [[1, 4, 7, 10], [12, 9, 2, 5], [3, 6, 11, 8]]


@pytest.mark.parametrize("shape", [(3, 4), (6, 6, True), (7, 3), (10, 11)], ids=str)
@pytest.mark.parametrize("style", WRITERS)
def test_every_style_gives_the_tour(read, style, shape):
    tour = solved(*shape)
    for board in (None, tour.board):
        [found] = read(WRITERS[style](tour), board=board)
        assert found.verdict, found.verdict
        assert found == tour
        assert ("inferred" in found.read_as) == (board is None)


@pytest.mark.parametrize("style", WRITERS)
def test_every_style_shows_a_wrong_move(read, style):
    squares = list(solved(5, 5))
    squares[5], squares[7] = squares[7], squares[5]
    [found] = read(WRITERS[style](kt.Tour(kt.Board(5), squares)))
    assert not found.verdict


@pytest.mark.parametrize("style", GRIDS)
def test_a_grid_shows_its_holes(read, style):
    tour = solved(6, 7, holes=HOLES)
    text = GRIDS[style](tour)
    for board in (None, tour.board) if "#" in text else [tour.board]:
        [found] = read(text, board=board)
        assert found.verdict
        assert found == tour


@pytest.mark.parametrize("gap", [" ", ",", "|", "\t"])
@pytest.mark.parametrize("mark", ["", ".", "__", "--", "x", "XX", "*", "0", "-1", "■"])
def test_any_mark_may_be_a_hole_if_the_user_says_so(read, mark, gap):
    tour = solved(6, 7, holes=HOLES)
    text = table(grid(tour, hole=mark), gap=gap)
    with pytest.raises(ValueError, match="--hole-mark"):
        read(text)
    [found] = read(text, hole_mark=mark)
    assert found.verdict
    assert found == tour


@pytest.mark.parametrize("between", ["", "\n", "\nAnother one:\n", "----------\n"], ids=repr)
@pytest.mark.parametrize("style", ["aligned", "from 0", "boxed", "chess labels", "numpy", "names"])
def test_many_tours_in_a_file(read, style, between):
    tour = solved(6, 6, True)
    tours = [tour, kt.Tour(tour.board, list(tour)[::-1]), solved(6, 6)]
    assert read(between.join(WRITERS[style](t).rstrip("\n") + "\n" for t in tours)) == tours


@pytest.mark.parametrize("style", ["tuples", "order", "successors", "flat grid", "pairs on a line"])
def test_a_tour_a_line(read, style):
    tours = [solved(5, 5), kt.Tour(kt.Board(5), list(solved(5, 5))[::-1])] * 2
    assert read("\n".join(LISTS[style](tour) for tour in tours)) == tours


@pytest.mark.parametrize("entries", [grid, names, cells, list])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_list_of_tours(read, entries, indent):
    assert read(json.dumps([entries(solved(5, 5))] * 3, indent=indent)) == [solved(5, 5)] * 3


def test_a_wrong_tour_among_right_ones_is_kept(read):
    right = " ".join(names(solved(5, 5)))
    found = read(f"{right}\n\nsecond try\na1 b3 c5 e4\n\nthird try\n{right}\n", board=kt.Board(5))
    assert [(tour.line, tour.verdict.valid) for tour in found] == [(1, True), (4, False), (7, True)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=repr)
def test_encodings_and_line_ends(read, encoding, line_end):
    text = "Rösselsprung\n" + table(SMALL, gap="\u00a0")
    [found] = read(text.replace("\n", line_end).encode(encoding))
    assert grid(found) == SMALL


def test_repeating_the_first_square_claims_a_closed_tour(read):
    closed, open_ = names(solved(6, 6, True)), names(solved(5, 5))
    assert read(" ".join(closed + closed[:1]))[0].verdict.closed
    assert "not closed" in read(" ".join(open_ + open_[:1]))[0].verdict.fault


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("1 4 7 10\n12 9 2 5\n3 6 11 4", "4 stands at (0,1) and at (2,3), and 8 is missing"),
        ("0 3 6 9\n11 8 0 4\n2 5 10 7", "0 stands at (0,0) and at (1,2), and 1 is missing"),
        ("1 4 7 10\n99 9 2 5\n3 6 11 8", "12 is missing, and 99 stands at (1,0)"),
        ("1 4 7 10\n12 9 2 5\n3 6 11", "line 3 has a row of 3, and other rows have 4 cells"),
        ("1 4 7 10\n12 9 2 5", "3 is missing"),
        ("0 3 6 9\n10 8 1 4\n2 5 11 7", "step 9 on (0,3) to step 10 on (1,0) is not a knight's"),
        ("a3 c2 a1 b3 d2 b1 c3 a2 c1 d3 b2", "d1 is never visited"),
        ("a3 c2 a1 b3 d2 b1 d2 a2 c1 d3 b2 d1", "d2 is visited twice, at step 5 and step 7"),
        ("(1,1) (2,3) (3,1) (1,2) (2,4) (2,2)", "step 5 on (2,4) to step 6 on (2,2) is not"),
        ("1 7 9 2 8 10 3 5 11 4 12 6", "step 10 on square 4 (0,3) to step 11 on square 12 (2,3)"),
    ],
)
def test_faults_are_in_the_terms_of_the_file(read, text, fault):
    [found] = read(text)
    assert fault in found.verdict.fault
    assert not kt.verify(found.problem, found)


def test_successors_that_make_two_cycles(read):
    tour = solved(6, 6, True)
    after, order = successors(tour), cells(tour)
    after[order[3] - 1], after[order[-1] - 1] = order[0], order[4]
    assert "after 4 of 36 squares" in read(str(after), read_as="successors")[0].verdict.fault


def test_a_given_board_shows_what_an_inferred_one_hides(read):
    stuck = table(grid(kt.Tour(kt.Board(5), solved(5, 5)[:20]), hole=0))
    [lenient], [strict], [told] = (
        read(stuck, **options)
        for options in ({"hole_mark": "0"}, {"board": kt.Board(5)}, {"hole_mark": "#"})
    )
    assert lenient.verdict
    assert "5 holes (inferred)" in lenient.read_as
    assert "covers 20 of 25" in strict.verdict.fault
    assert "covers 20 of 25" in told.verdict.fault
    assert "the board is 4x4" in read(table(SMALL), board=kt.Board(4))[0].verdict.fault


def test_read_as_overrides_the_guess(read):
    order = " ".join(map(str, cells(solved(5, 5))))
    assert read(order, read_as="order:1")[0].verdict
    assert not read(order, read_as="order:0")[0].verdict
    assert not read(order, read_as="grid")[0].verdict
    with pytest.raises(ValueError, match="choose from grid"):
        read(order, read_as="sideways")


def test_x_y_pairs_are_tried_on_a_given_board(read):
    tour = solved(3, 7)
    [found] = read(str([(c + 1, r + 1) for r, c in tour]), board=tour.board)
    assert found == tour
    assert "x,y" in found.read_as


def test_an_unmet_demand_is_not_mended_by_another_reading(read):
    tour = kt.solve(kt.Problem(kt.Board(6), start=(0, 1)), backend="warnsdorff").tour
    [found] = read(str(list(tour)), board=kt.Problem(tour.board, start=(1, 0)))
    assert "this is a tour, but it starts on (0,1)" in found.verdict.fault


@pytest.mark.parametrize("array", [np.array(SMALL), np.array(SMALL, float).ravel()])
def test_other_peoples_arrays(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    assert grid(read_tours(tmp_path / "a.npy")[0]) == SMALL


ENTRIES = {
    "grid:1": lambda tour: grid(tour),
    "grid:0": lambda tour: grid(tour, 0),
    "chess": lambda tour: [[name] for name in names(tour)],
    "coordinates:0": lambda tour: [list(square) for square in tour],
    "order:1": lambda tour: [cells(tour)],
    "successors:1": lambda tour: [successors(tour)],
}
STRAYS = st.integers(-2, 40) | st.sampled_from(["x", "?", "1O", "3.5", "a1", "f6", "g7", 10**30])


@pytest.mark.parametrize("layout", ENTRIES)
@given(data=st.data(), damage=st.sampled_from(["change", "drop", "drop a row"]))
def test_a_damaged_tour_is_never_valid(read, layout, data, damage):
    tour = solved(*data.draw(st.sampled_from([(6, 6, True), (3, 10, True), (5, 6, True)])))
    rows = ENTRIES[layout](tour)
    assert read(table(rows), board=tour.board, read_as=layout)[0].verdict
    row = data.draw(st.sampled_from(rows))
    at = data.draw(st.integers(0, len(row) - 1))
    if damage == "change":
        row[at] = data.draw(STRAYS.filter(lambda stray: stray != row[at]))
    elif damage == "drop" or len(rows) == 1:
        del row[at]
    else:
        rows.remove(row)
    with suppress(ValueError):  # a list of numbers with a stray name may be no list at all
        assert not any(t.verdict for t in read(table(rows), board=tour.board, read_as=layout))
