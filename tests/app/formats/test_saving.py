import json
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import knightstour as kt
from brute_force import count, numbered_tours
from knightstour.app.formats.problems import read_problem
from knightstour.app.formats.tour_writers import BOARD_FORMATS, TOUR_FORMATS
from knightstour.app.formats.tours import read_tours
from knightstour.app.saving import save
from knightstour.model.tour import PIECE
from strategies import problems
from written import snake, solved

FORMATS = (*TOUR_FORMATS, "npy")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


@settings(max_examples=80)
@given(problem=problems())
def test_every_format_reads_back(folder, problem):
    problem = problem.replace(longest=True, required=(), clues={})  # so that most have an answer
    squares = max(islice(numbered_tours(problem), 100), key=len, default=None)
    if squares is None:
        return
    problem = problem.replace(longest=len(squares) < problem.size)
    tour = kt.Tour(problem.board or problem.graph, squares)
    for format in FORMATS:
        if problem.board or format not in BOARD_FORMATS:
            save(tour, path := folder / f"tour.{format}", problem=problem)
            [found] = read_tours(path, board=problem)
            assert (list(found), found.verdict.fault) == (list(tour), None), format


@pytest.mark.parametrize("format", TOUR_FORMATS)
def test_a_file_with_holes_needs_no_board(folder, format):
    tour = solved(6, 7, holes=((0, 0), (2, 3), (5, 2), (1, 5)))
    save(tour, path := folder / f"tour.{format}")
    [found] = read_tours(path)
    assert found == tour
    assert found.verdict


@pytest.mark.parametrize("format", FORMATS)
def test_a_long_tour_is_written_in_pieces(folder, format):
    tour = snake(PIECE // 750 + 1, 750)  # files run to three letters, and past `na`
    save(tour, path := folder / f"long.{format}")
    assert "squares" not in vars(tour)
    assert read_tours(path, board=tour.board) == [tour]


def test_a_large_array_is_checked_compactly(folder):
    tour = snake(800, 700)
    save(tour, path := folder / "large.npy")
    [found] = read_tours(path, board=tour.board)
    assert found.verdict
    assert "squares" not in vars(found)
    squares = np.load(path)
    assert np.array_equal(squares, tour.squares)
    squares[70_000] += 1
    np.save(path, squares)
    assert read_tours(path, board=tour.board)[0].verdict.step == 70_001


@pytest.mark.parametrize("format", ["grid", "json", "tour"])
def test_named_nodes_read_back(folder, format):
    nodes = ["<script>", "two\nlines", (1, 2), "a, b", "\x1b[2J", 7]
    problem = kt.Problem(nx.path_graph(nodes))
    save(kt.Tour(problem.graph, nodes), path := folder / f"nodes.{format}")
    assert "\x1b" not in path.read_text()
    assert list(read_tours(path, board=problem)[0]) == nodes


def test_json_keeps_the_demands_and_the_reason(folder):
    problem = kt.Problem(kt.Board(3), start="a1")
    save(result := kt.solve(problem, backend="dfs"), path := folder / "no.json", problem=problem)
    data = json.loads(path.read_text())
    assert (data["status"], data["reason"], data["tour"]) == ("impossible", result.reason, None)
    assert read_problem(path) == problem
    with pytest.raises(ValueError, match="no tour"):
        read_tours(path)


@given(problem=problems(clues=False))
def test_an_hcp_file_has_the_same_tours(folder, problem):
    problem = problem.replace(required=(), end=None if problem.closed else problem.end)
    save(problem, path := folder / "problem.hcp")
    back = read_problem(path)
    assert count(back) == count(problem.replace(start=None) if problem.closed else problem)


def test_another_solvers_cycle_answers_an_open_problem(folder):
    problem = kt.Problem(kt.Board(3, 4), start=(1, 0))
    save(problem, hcp := folder / "open.hcp")
    lines = hcp.read_text().split("EDGE_DATA_SECTION\n")[1].splitlines()[:-2]
    graph = nx.parse_edgelist(lines, nodetype=int)
    cycle = list(kt.solve(kt.Problem(graph, closed=True), backend="dfs").tour)
    for nodes in (cycle, cycle[::-1]):
        (path := folder / "open.tour").write_text(f"TOUR_SECTION\n{' '.join(map(str, nodes))} -1\n")
        assert read_tours(path, board=problem)[0].verdict
        assert read_tours(path, board=read_problem(hcp))[0].verdict


def test_a_refusal_leaves_the_file_alone(folder):
    (path := folder / "kept.hcp").write_text("precious")
    with pytest.raises(ValueError, match="cannot state clues"):
        save(kt.Problem(kt.Board(5), clues={3: "a1"}), path)
    assert path.read_text() == "precious"


def test_an_open_problems_tour_is_a_cycle_of_its_hcp_file(folder):
    """LKH takes the pair only if they have the same nodes."""
    problem = kt.Problem(kt.Board(3, 4), start=(1, 0))
    save(problem, hcp := folder / "pair.hcp")
    save(kt.solve(problem, backend="dfs"), tour := folder / "pair.tour", problem=problem)
    graph = nx.parse_edgelist(hcp.read_text().split("_SECTION\n")[1].splitlines()[:-2])
    nodes = tour.read_text().split("_SECTION\n")[1].split()[:-2]
    assert all("DIMENSION : 15\n" in file.read_text() for file in (hcp, tour))
    assert sorted(nodes) == sorted(graph)
    assert nx.is_path(graph, nodes + nodes[:1])
