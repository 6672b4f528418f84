"""Each export, solved by the outside program that it is for, and that answer verified."""

from pathlib import Path

import clingo
import networkx as nx
import pytest
from hypothesis import given, settings
from pysat.formula import CNF
from pysat.solvers import Cadical195

import knightstour as kt
from brute_force import numbered_tours
from contract import COMBINATIONS, best_value, drawn, solutions
from outside_solvers import PROGRAMS, solve_outside
from strategies import problems

FORMATS = [*PROGRAMS, "pbtxt"]
# Only short cycles stand in the way of a tour.
TOURLESS = kt.Problem(nx.petersen_graph(), closed=True)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answered(problem, format):
    """The tour that the outside program finds, as we read it; None if it says there is none."""
    kt.save(problem, f"tour.{format}", format=format)
    assert kt.read_problem(f"tour.{format}") == problem
    solve_outside(format)
    try:
        return kt.read_tours("answer.txt", board=problem)[-1]
    except ValueError as error:
        if "unsatisfiable" not in str(error):
            raise
    return None


@pytest.mark.parametrize("format", FORMATS)
def test_a_problem_with_a_tour(format, cli):
    demands = ["--start", "a1", "--end", "f2", "--require", "e2-g3", "--forbid", "b3-c1"]
    assert cli("export", "3x7", *demands, "-o", f"tour.{format}").status == 0
    solve_outside(format)
    ran = cli("verify", f"tour.{format}", "answer.txt")
    assert (ran.status, ran.out.split("\n")[0]) == (0, "answer.txt: valid: an open tour")
    assert cli("verify", "answer.txt", "--board", "3x7", "--forbid", "e2-g3").status == 1


@pytest.mark.parametrize("format", FORMATS)
def test_directed_moves(format):
    graph = nx.DiGraph([*nx.cycle_graph(5, nx.DiGraph).edges, (1, 0), (2, 1), (3, 1), (0, 3)])
    problem = kt.Problem(graph, closed=True, start=2, one_way=[(0, 1)])
    assert list(answered(problem, format)) == [2, 3, 4, 0, 1]
    ring = kt.Problem(kt.Board(3, 3, holes=[(1, 1)]), closed=True, one_way=[("b3", "a1")])
    assert answered(ring, format).verdict.valid
    assert answered(ring.replace(start="a1", end="c2"), format) is None


@pytest.mark.parametrize("format", FORMATS)
def test_a_problem_without_one(format):
    assert answered(TOURLESS, format) is None


@pytest.mark.parametrize(
    ("format", "words", "tours"),
    [
        ("mzn", ["--output-mode", "json", "-n", "2"], 2),
        ("mzn", ["--output-mode", "dzn"], 1),
        ("mzn", ["--json-stream", "-n", "2"], 2),
        ("mzn", ["--soln-sep", "", "-n", "2"], 2),
        ("lp", ["2", "-V0"], 2),
        ("mps", ["printingOptions", "csv", "solution", "answer.txt"], 1),
    ],
    ids=str,
)
def test_a_solvers_other_ways_to_print(format, words, tours, monkeypatch):
    monkeypatch.setitem(PROGRAMS, format, PROGRAMS[format] + words)
    kt.save(kt.Board(3, 4), f"tour.{format}", format=format)
    solve_outside(format)
    found = kt.read_tours("answer.txt", board=kt.Board(3, 4))
    assert [tour.verdict.valid for tour in found] == [True] * tours
    assert len(set(map(tuple, found))) == tours


@pytest.mark.slow
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("combination", COMBINATIONS, ids="+".join)
def test_every_demand_is_stated_or_refused(combination, format):
    for problem in drawn(combination, 0):
        check_against_brute_force(problem, format)


def check_against_brute_force(problem, format):
    try:
        read = answered(problem, format)
    except ValueError as error:
        if format == "pbtxt" or "cannot state" not in str(error):
            raise
        return
    truth = solutions(problem)
    assert (read is None) == (not truth), problem
    if read is not None:
        assert tuple(read) in truth, problem
        assert read.verdict.objective == best_value(problem), problem


@pytest.mark.parametrize(
    "demands",
    [
        {"closed": True, "magic": True},
        {"symmetry": "mirror", "strictly_open": True},
        {"minimize": "turns", "clues": {3: (1, 1)}},
    ],
    ids=str,
)
def test_cpsats_text_states_every_demand(demands):
    problem = kt.Problem(kt.Board(2, 4, leaper="king"), **demands)
    assert solutions(problem)
    check_against_brute_force(problem, "pbtxt")


@settings(max_examples=20)
@given(problem=problems(clues=False))
def test_clauses_and_rules_have_one_model_for_each_directed_tour(problem):
    is_free = problem.closed and problem.start is None and problem.end is None
    directed = len([*numbered_tours(problem)]) // (problem.size if is_free else 1)
    for format in "cnf", "lp":
        kt.save(problem, f"tour.{format}", format=format)
    with Cadical195() as solver:
        for clause in CNF(from_file="tour.cnf").clauses:
            solver.add_clause(clause)
        assert sum(1 for _ in solver.enum_models()) == directed
    control = clingo.Control(["0"])
    control.load("tour.lp")
    control.ground()
    assert sum(1 for _ in control.solve(yield_=True)) == directed


def test_any_name_of_a_node_stays_in_the_comments():
    graph = nx.path_graph(['"a"\n', "b\\ %*", "é'" * 50])
    assert [len(answered(kt.Problem(graph), format)) for format in ("lp", "pbtxt")] == [3, 3]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("5x5 --clue 3=c1 -o tour.cnf", "a .cnf file cannot state clues: .pbtxt can"),
        ("101x101 -o tour.lp", "up to 10,000 squares"),
        ("5x5 -o tour.txt", "choose from cnf, mzn, lp, mps, pbtxt, hcp"),
    ],
)
def test_what_export_refuses(cli, words, message):
    ran = cli("export", *words.split())
    assert (ran.status, message in ran.err, [*Path().iterdir()]) == (2, True, [])


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        ("move_1_2 1\nmove_2_4 1\nmove_4_3 1\nmove_3_1 1", 0, "valid: a closed tour"),
        ("move_1_2 1\nmove_2_1 1\nmove_4_3 1\nmove_3_4 1", 1, "several pieces"),
        ("move_1_2 1\nmove_2_4 1\nmove_4_3 1\nmove_3_1 0", 1, "a path, and no cycle"),
        ("move_1_2 1\nmove_2_4 1\nmove_4_3 1\nmove_3_1 1\nmove_1_3 1", 1, "2 moves leave"),
        ("move_1_2 1\nmove_2_3 1\nmove_3_4 1\nmove_4_1 1", 1, "invalid"),
        ("move_1_2 0.5\nmove_1_3 0.5", 2, "no integer solution"),
        ("move_1_9 1", 2, "has no node 9"),
        ("s SATISFIABLE\nv 1 -2 3", 2, "cut short"),
        ("s SATISFIABLE\nv 1 -2 0", 2, "no answer to an export of this board"),
        ("name,value\nmove_1_2,1\nmove_2_4,1\nmove_4_3,1\nmove_3_1,1", 0, "valid: a closed"),
        ("move_1_2 is on\nmove_2_4 is on\nmove_4_3 is on", 2, "a form that is not read"),
        ("move_1_2 1\nmove_1_2 0", 2, "several values"),
        ("Time limit reached\n\n# Primal solution values\nNone", 2, "without an answer"),
        ("% Solving...\nINCONSISTENT\n% Models : 0", 2, "unsatisfiable"),
        ('{"type": "status", "status": "UNSATISFIABLE"}', 2, "unsatisfiable"),
        ("s UNKNOWN", 2, "stopped without an answer"),
    ],
)
def test_a_wrong_answer_is_never_valid(cli, answer, status, words):
    cli("export", "2x2", "--leaper", "wazir", "--closed", "-o", "tour.mps")
    Path("answer.txt").write_text(answer + "\n")
    ran = cli("verify", "tour.mps", "answer.txt")
    assert (ran.status, words in ran.out + ran.err) == (status, True)
