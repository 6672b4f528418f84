"""Other solvers' tours, tours among other text, and files on which no verdict is safe."""

import random
from itertools import pairwise

import networkx as nx
import pytest

import knightstour as kt
from written import (
    boxed,
    cells,
    grid,
    labelled,
    names,
    numbered,
    solved,
    successors,
    table,
    wrapped,
)

CYCLE, PATH = solved(5, 6, True), solved(5, 5)
FRAME = kt.Board(4, holes=["a1", "a4", "d1", "d4"])


def atoms(tour):
    squares = (tour.squares + 1).tolist()
    moves = pairwise(squares + squares[:1] * tour.closed)
    return ["move({},{},{},{})".format(*tail, *head) for tail, head in moves]


def shuffled(words):
    return random.Random(1).sample(words, len(words))


def degrees(tour):
    degree, board = kt.Problem(tour.board).graph.degree, tour.board
    return [[degree[r, c] for c in range(board.cols)] for r in range(board.rows)]


def same_moves(one, other):
    return one.canonical() == other.canonical()


SOLVERS = {
    "facts": lambda t: ". ".join(atoms(t)) + ".",
    "clingo": lambda t: f"Solving...\nAnswer: 1\n{' '.join(shuffled(atoms(t)))}\nSATISFIABLE\n",
    "steps": lambda t: " ".join(shuffled([f"at({n},{r},{c})" for n, (r, c) in enumerate(t)])),
    "MiniZinc": lambda t: "r = {}\nc = {}\n----------\n".format(*(t.squares.T + 1).tolist()),
    "array1d": lambda t: f"x = array1d(1..{len(t)}, {cells(t)});\n",
    "web table": lambda t: (
        "<table>\n" + table(grid(t), "<td>{}</td>", "", "<tr>{}</tr>") + "</table>"
    ),
    "Lisp": lambda t: "({})".format(" ".join(f"({r} . {c})" for r, c in t)),
    "wrapped pairs": lambda t: "Found ---> " + wrapped([f"{r + 1}/{c + 1}" for r, c in t], 7),
    "last in brackets": lambda t: f"Order: {wrapped(cells(t)[:-1], 20)[:-1]} ({cells(t)[-1]})",
    "after a prompt": lambda t: "Size (3-9)? Start (as a1): " + table(grid(t)),
    "below a table": lambda t: f"Moves:\n{table(degrees(t))}\nTour:\n{table(grid(t))}",
    "Knuth": lambda t: " ".join(f"{r}.{c}" for r, c in [*t, *t[: t.closed]]) + " #12\n",
    "below a picture": lambda t: (
        boxed(labelled([["N"] * 5] * 5, "abcde", "54321", "lb")) + " ".join(names(t))
    ),
}


@pytest.mark.parametrize("tour", [CYCLE, PATH], ids=["closed", "open"])
@pytest.mark.parametrize("style", SOLVERS)
def test_other_programs_output(read, style, tour):
    [found] = read(SOLVERS[style](tour))
    assert (found.verdict.fault, found.verdict.closed) == (None, tour.closed)
    assert same_moves(found, tour)


@pytest.mark.parametrize("style", SOLVERS)
def test_a_wrong_move_in_it_is_invalid(read, style):
    squares = list(PATH)
    squares[9], squares[10] = squares[10], squares[9]
    [found] = read(SOLVERS[style](kt.Tour(PATH.board, squares)))
    assert "is not a knight's move" in found.verdict.fault


def test_atoms_that_make_no_single_walk(read):
    assert "separate walks" in read(" ".join(atoms(PATH)[:9] + atoms(PATH)[10:]))[0].verdict.fault
    assert "3 moves meet" in read(" ".join([*atoms(CYCLE), "move(3,3,4,4)"]))[0].verdict.fault


@pytest.mark.parametrize("blank", "_0")
def test_a_puzzle_is_no_part_of_its_answer(read, blank):
    tour = kt.solve(FRAME, backend="dfs").tour
    answer = grid(tour, hole="")
    puzzle = [[step if step in (1, "") else blank for step in row] for row in answer]
    [found] = read(
        f"Puzzle:\n{table(puzzle, '{:>3}')}\nAnswer:\n{table(answer, '{:>3}')}", hole_mark=""
    )
    assert (found, found.verdict.fault) == (tour, None)
    assert "skipped" in found.reading.notes[0]


def test_each_case_of_a_judge_stands_alone(read):
    cases = ["A1", "impossible", "".join(names(PATH)).upper()]
    found = read(numbered("Case #{}:\n{}\n\n", cases))
    assert [(len(tour), tour.verdict.valid) for tour in found] == [(1, True), (25, True)]


def stuck_walk():
    walk, graph = [(0, 0)], kt.Problem(kt.Board(5)).graph
    while onward := sorted(set(graph[walk[-1]]) - set(walk)):
        walk.append(onward[0])
    return kt.Tour(kt.Board(5), walk)


@pytest.mark.parametrize("mark", ["0", "-1", "."])
@pytest.mark.parametrize("walk", [stuck_walk(), kt.Tour(kt.Board(5), ["e1"])], ids=len)
def test_a_stuck_search_is_not_valid_by_a_guess(read, walk, mark):
    text = table(grid(walk, hole=mark))
    with pytest.raises(ValueError, match=r"did not reach.*--board.*--hole-mark"):
        read(text)
    assert f"covers {len(walk)} of 25" in read(text, board=walk.board)[0].verdict.fault
    assert read(text, hole_mark=mark)[0].verdict


def marked_ends(tour):
    marks = {1: "-1-", len(tour): "end"}
    return table([[marks.get(step, step) for step in row] for row in grid(tour)], gap="|")


UNREAD = {
    "marked ends": marked_ends,
    "table of moves": lambda t: numbered(
        "| {0} | {1[0]} | {1[1]} | {1[0]} -> {1[1]} |\n", pairwise(names(t))
    ),
    "each square's step": lambda t: table(sorted((s, n) for n, s in enumerate(t, 1)), "{}", ": "),
    "XML": lambda t: table(t, '"{}"', " rank=", "<square file={} />"),
    "wikitext": lambda t: (
        '{| class="wikitable"\n' + table(grid(t), "{}", " || ", "| {}\n|-") + "|}"
    ),
    "PGN": lambda t: (
        '[FEN "8/8/8/N7/8/8/8/8 w - - 0 1"]\n\n' + numbered("{}. N{} -- ", names(t)[1:])
    ),
    "side by side": lambda t: table([[*row, "", *row[::-1]] for row in grid(t)]),
    "with sums": lambda t: table([[*row, sum(row)] for row in grid(t)]),
    "counted from 2": lambda t: str((t.squares + 2).tolist()),
}


@pytest.mark.parametrize("style", UNREAD)
def test_a_layout_that_is_not_read_gets_no_verdict(cli, saved, style):
    run = cli("verify", saved(UNREAD[style](PATH)))
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("text", ["m = [1, 0, 0; 0, 0, 0; 0, 0, 2];", "1 2 3\n4 5 6\n7 8 9"])
def test_few_legal_moves_show_how_the_file_was_tried(read, text):
    with pytest.raises(ValueError, match=r"not understood: read as .* legal.*--read-as"):
        read(text)


def test_a_stated_layout_gets_its_verdict(read):
    assert "not a knight's move" in read("1 2 3\n4 5 6\n7 8 9", read_as="grid")[0].verdict.fault


def test_skipped_text_that_may_complete_a_walk_is_refused(read):
    *most, last = names(PATH)
    with pytest.raises(ValueError, match="line 2 may hold squares"):
        read(f"{' '.join(most)}\nand so it ends on {last} at last")


def test_a_skipped_row_is_reported(read):
    [found] = read(table(grid(PATH)) + "7 7 7")
    assert (found.verdict.valid, "line 6" in found.reading.notes[0]) == (True, True)


@pytest.mark.parametrize("line", ["{1}\n", "Run {0}: {1}\n"])
def test_unfinished_walks_on_neighbouring_lines_are_each_invalid(read, line):
    walks = [" ".join(names(PATH)[:length]) for length in (20, 24, 25, 12)]
    found = read(numbered(line, walks), board=PATH.board)
    assert [tour.verdict.valid for tour in found] == [False, False, True, False]


def test_a_number_that_may_be_no_step_gets_no_verdict(read):
    with pytest.raises(ValueError, match="'5' in line 1 may be no part"):
        read(f"size=5 --> {'-'.join(map(str, cells(PATH)))}", board=PATH.board)
    tour = kt.solve(kt.Problem(kt.Board(10), start=(0, 0), end=(0, 9))).tour
    with pytest.raises(ValueError, match="0 may stand for step 100"):
        read(table([[step % 100 for step in row] for row in grid(tour)], "{:02}"), board=tour.board)


@pytest.mark.parametrize("text", ["674445\n673033\n150144", "On the 0,0 square in 1st place!"])
def test_a_layout_that_we_lack_is_told_what_to_write(read, text):
    with pytest.raises(ValueError, match=r"as a grid"):
        read(text)


@pytest.mark.parametrize("text", ["a1 b3 a1 b3", "a1 a2", "a1, z9", "a1 a2 a3 a4 a5 b5 b4 b3 b2"])
def test_chess_names_alone_get_a_verdict(read, text):
    assert not read(text, board=kt.Board(8))[0].verdict


def test_answers_on_neighbouring_lines_are_not_merged(read):
    tours = [PATH, kt.Tour(PATH.board, PATH.squares[:, ::-1])]
    assert read("\n".join(" ".join(shuffled(atoms(tour))) for tour in tours)) == tours


@pytest.mark.parametrize(
    "demand",
    [{"start": CYCLE[7]}, {"end": CYCLE[7]}, {"clues": {4: CYCLE[9]}}, {"via": CYCLE[5:8]}],
)
def test_a_cycle_of_moves_is_numbered_as_the_problem_says(read, demand):
    problem = kt.Problem(CYCLE.board, closed=True, **demand)
    for text in " ".join(atoms(CYCLE)), str(successors(CYCLE)):
        assert read(text, board=problem)[0].verdict


def test_in_a_dense_graph_no_reading_wins_by_giving_a_tour(read):
    graph = nx.complete_graph(range(1, 6))
    with pytest.raises(ValueError, match="or successors: choose with --read-as"):
        read("succ = [2, 3, 1, 5, 4];", board=graph)
    assert not read("[2, 3, 1, 5, 4]", board=graph, read_as="successors")[0].verdict
    assert read("2\n3\n1\n5\n4", board=graph)[0].verdict
    graph.remove_edge(4, 5)
    with pytest.raises(ValueError, match=r"may be successors.*visiting order"):
        read("2\n4\n5\n3\n1", board=kt.Problem(graph, closed=True))


def test_x_is_a_column_unless_the_verdict_hangs_on_it(read):
    tour = kt.solve(kt.Problem(kt.Board(5), start=(0, 2))).tour
    text = "".join(f"x = {col}, y = {row}\n" for row, col in tour)
    assert read(text, board=kt.Problem(tour.board, start=(0, 2)))[0].verdict
    with pytest.raises(ValueError, match="x and y may be meant otherwise"):
        read(text, board=kt.Problem(tour.board, start=(2, 0)))


def test_one_very_wrong_grid_does_not_void_a_file(read):
    snake = [[2, 1, 3, 4], [8, 7, 6, 5], [9, 12, 11, 10]]
    found = read(f"{boxed(grid(solved(3, 4)))}\n{boxed(snake)}")
    assert [tour.verdict.valid for tour in found] == [True, False]


def test_steps_that_show_only_two_digits_get_no_verdict(read):
    tour = solved(10, 11)
    with pytest.raises(ValueError, match="last two digits"):
        read(table([[step % 100 for step in row] for row in grid(tour)], "{:02}"), board=tour.board)


@pytest.mark.parametrize("write", [boxed, table, str])
@pytest.mark.parametrize(
    "wrong",
    [
        [[1, 2, 3, 4], [8, 7, 6, 5], [9, 12, 11, 10]],
        [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]],
        [[1, 2, 2, 2], [3, 3, 3, 1], [2, 1, 1, 4]],
        [[0, 0, 0, 0]] * 3,
    ],
)
def test_a_wrong_grid_below_a_right_one_never_passes(cli, saved, write, wrong):
    text = f"{write(grid(solved(3, 4)))}\n\n{write(wrong)}"
    for board in [], ["--board", "3x4"]:
        assert cli("verify", saved(text), *board).status in (1, 2)
