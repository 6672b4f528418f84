"""A file may be refused, but a right tour is never invalid, and a board never loses a row."""

from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import knightstour as kt
from written import cells, grid, names, solved, successors

SHAPES = [(3, 4), (5, 5), (6, 6, True), (7, 3), (8, 8, True)]
ENTRIES = {
    "grid": grid,
    "grid from 0": lambda t: grid(t, 0),
    "two grids abreast": lambda t: [row + row[::-1] for row in grid(t)],
    "names": lambda t: [[name] for name in names(t)],
    "files and ranks": lambda t: [list(name) for name in names(t)],
    "pairs": lambda t: [list(square) for square in t],
    "pairs from 1": lambda t: (t.squares + 1).tolist(),
    "squares and their steps": lambda t: sorted([*square, n] for n, square in enumerate(t, 1)),
    "names and their steps": lambda t: sorted([name, n] for n, name in enumerate(names(t), 1)),
    "moves by name": lambda t: [list(move) for move in pairwise(names(t))],
    "moves by pairs": lambda t: [[*a, *b] for a, b in pairwise(t)],
    "moves, sorted": lambda t: sorted(map(list, pairwise(cells(t)))),
    "order": lambda t: [[cell] for cell in cells(t)],
    "successors": lambda t: [[cell] for cell in successors(t)],
}
EXTRAS = {
    "step": lambda n, row: n,
    "step from 0": lambda n, row: n - 1,
    "degree": lambda n, row: n * n % 7 + 1,
    "seconds": lambda n, row: f"{n * 0.013:.3f}",
    "nodes": lambda n, row: 1000 + 37 * n,
    "word": lambda n, row: ("black", "white")[n % 2],
    "again": lambda n, row: row[0],
    "sum": lambda n, row: sum(cell for cell in row if isinstance(cell, int)),
}
CELLS = ["{}", "{:>3}", "<{}>", "({})", "[{}]", "'{}'", "*{}*", "#{}", "{}.", "<b>{}</b>", "${}$"]
CELLS += ["`{}`", "_{}_", "c{}", "{}!", "\\textbf{{{}}}", '<c v="{}"/>', "-{}-"]
GAPS = [" ", ",", ", ", ";", "\t", " | ", " || ", "/", "-", " - ", "_", ".", ":", "~", " to ", "x"]
LINES = ["{}", "[{}]", "({}),", "| {} |", "- {}", "* {}", "// {}", "<li>{}</li>", "go({}).", "{};"]
LINES += ["> {}", "{{{}}}", "at {} now", "{} # ok", "{}\n|-", "{}\n", "INSERT ({});"]


@st.composite
def unusual_texts(draw):
    tour = solved(*draw(st.sampled_from(SHAPES)))
    rows = ENTRIES[draw(st.sampled_from(list(ENTRIES)))](tour)
    for name in draw(st.lists(st.sampled_from(list(EXTRAS)), max_size=2)):
        extras = [[EXTRAS[name](n, row)] for n, row in enumerate(rows, 1)]
        sides = (extras, rows) if draw(st.booleans()) else (rows, extras)
        rows = [left + right for left, right in zip(*sides, strict=True)]
    cell, gap, line = (draw(st.sampled_from(kind[:1] * 4 + kind)) for kind in (CELLS, GAPS, LINES))
    lines = [line.format(gap.join(map(cell.format, row))) for row in rows]
    each = draw(st.sampled_from([1, 1, 1, 5, 100]))
    text = "\n".join(" ".join(lines[at : at + each]) for at in range(0, len(lines), each))
    around = draw(st.sampled_from(["{}", "{}", "Tour 1 of 8\n{}\nDone in 12 ms", "<p>{}</p>"]))
    return around.format(text), draw(st.sampled_from([None, tour.board]))


@pytest.mark.thorough
@settings(max_examples=300)
@given(case=unusual_texts())
def test_a_right_tour_is_never_called_invalid(read, case):
    text, board = case
    try:
        tours = read(text, board=board)
    except ValueError:
        return
    assert [tour.verdict.fault for tour in tours if not tour.verdict] == []


DECORATIONS = ["{} <- start", "-> {}", "row: {}", "{} # note", "# {}", "// {}", "[{}]", "'{}'"]
DECORATIONS += ["{} (2)", "Top {}", "{} end", "<b>{}</b>", "**{}**", "{},", "\t{}", "{}\n", "\n{}"]
DECORATIONS += ["3: {}", "{} = 4", "|{}|", "Start here {}", "{} is the last row"]
STRAYS = [*"sSKxXoO?*@_-=:,;|([é♞ ", "", "start", "a1", "1O", "..", "3.5", "no way", "--"]


@st.composite
def damaged_boards(draw):
    rows, cols = draw(st.integers(2, 6)), draw(st.integers(3, 8))
    square, hole = draw(st.sampled_from([".#", ".#", "x.", "0#", "#.", "o-", "10"]))
    holes = draw(st.sets(st.tuples(st.integers(0, rows - 1), st.integers(0, cols - 1)), max_size=5))
    table = [[hole if (r, c) in holes else square for c in range(cols)] for r in range(rows)]
    at = draw(st.sampled_from([0, rows - 1, rows // 2]))
    for col in draw(st.sets(st.integers(0, cols - 1), max_size=2)):
        table[at][col] = draw(st.sampled_from(STRAYS))
    lines = list(map(draw(st.sampled_from(["", " ", ",", "\t", " | "])).join, table))
    lines[at] = draw(st.sampled_from(["{}"] * 10 + DECORATIONS)).format(lines[at])
    title = draw(st.sampled_from(["", "", "My board\n", "knightstour 1 closed\n"]))
    return title + "\n".join(lines), hole, rows


@pytest.mark.thorough
@settings(max_examples=300)
@given(case=damaged_boards())
@example(case=(".sx.\nxxxx\nxxxx\n.xx.", ".", 4))
def test_a_board_never_loses_a_row_in_silence(saved, case):
    text, hole, rows = case
    try:
        problem = kt.read_problem(saved(text), hole_mark=hole)
    except ValueError:
        return
    assert problem.board.rows == rows
