"""Walks that leave squares out or have a direction, through every format that we write."""

import networkx as nx
import pytest

import knightstour as kt

FORMATS = ["grid", "csv", "chess", "coordinates", "moves", "json", "tour", "npy"]
WALK = ["c3", "e4", "c5", "d3", "b2", "a4"]
RING = ["c3", "e4", "c5", "a4"]
FULL = ["a3", "c2", "a1", "b3", "d2", "b1", "c3", "a2", "c1", "d3", "b2", "d1"]
CASES = [  # a board, a walk, options that it meets, and options that it misses
    ("5x5", WALK, "--length 6", "--length 7"),
    ("5x5", WALK, "--optional all --via e4 --via d3", "--optional all --via d3 --via e4"),
    ("5x5", RING, "--closed --length 4 --one-way a4-c3", "--closed --length 4 --one-way c3-a4"),
    ("3x4", FULL[:-1], "--optional d1", "--optional a3"),
    ("3x4", FULL, "--one-way c2-a1", "--one-way a1-c2"),
]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("size", "squares", "met", "missed"), CASES)
def test_a_walk_is_read_back_and_judged(cli, tmp_path, format, size, squares, met, missed):
    board, path = kt.Board(*map(int, size.split("x"))), tmp_path / f"walk.{format}"
    kt.save(kt.Tour(board, squares), path, problem=kt.Problem(board, optional=True))
    ran = cli("verify", path, "--board", size, *met.split())
    assert (ran.status, "walk of" in ran.out) == (0, len(squares) < board.size)
    assert cli("verify", path, "--board", size, *missed.split()).status == 1
    if format != "npy":  # a bare array does not show its board
        assert cli("verify", path, *met.split()).status == 0


@pytest.mark.parametrize("format", ["chess", "coordinates", "moves", "tour"])
def test_a_list_says_which_squares_it_may_leave_out(tmp_path, format):
    problem = kt.Problem(kt.Board(3, 4), optional=["d1"])
    kt.save(kt.Tour(problem.board, FULL[:-1]), tmp_path / "walk", problem=problem, format=format)
    assert kt.read_tours(tmp_path / "walk")[0].problem == problem


@pytest.mark.parametrize("format", ["grid", "json", "tour"])
@pytest.mark.parametrize("nodes", [[3, 1, 4, 2, 5], list("caedb")])
@pytest.mark.parametrize("closed", [False, True])
def test_a_directed_graphs_tour_has_its_direction(tmp_path, format, nodes, closed):
    graph = nx.empty_graph(sorted(nodes), nx.DiGraph)
    nx.add_cycle(graph, nodes)
    problem, verdicts = kt.Problem(graph, closed=closed), []
    for way in nodes, nodes[::-1]:
        kt.save(kt.Tour(graph, way), tmp_path / "tour", problem=problem, format=format)
        verdicts.append(kt.read_tours(tmp_path / "tour", board=problem)[0].verdict)
    assert [(v.valid, v.wrong_moves) for v in verdicts] == [(True, 0), (False, 4)]
    assert "not an arc" in verdicts[1].fault


def test_a_walk_that_may_count_from_0_or_1_is_not_called_invalid(read):
    problem = kt.Problem(kt.Board(8), length=3, start=(0, 0))
    with pytest.raises(ValueError, match="from 0 or from 1"):
        read("(1,1) (3,2) (5,3)", board=problem)
    assert read("(1,1) (3,2) (5,3)", board=problem, read_as="coordinates:1")[0].verdict


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("board=3x2 wrap=mobius length=2\n. 1\n. 2\n. .", True),
        ("board=2x2x2 strictly-open leaper=0,1\n1 2\n4 3\n\n8 7\n5 6", False),
        ("board=2x2x2 strictly-open leaper=0,1\n5 8\n6 7\n\n4 3\n1 2", True),
        ("board=2x2 strictly-open leaper=0,1\na1 a2 b2 b1 a1", False),
    ],
)
def test_a_small_grid_is_not_taken_for_a_list_that_misses_the_demands(read, text, valid):
    [tour] = read(f"knightstour 1 {text}\n")
    assert tour.verdict.valid == valid
