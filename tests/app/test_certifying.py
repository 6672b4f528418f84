import json
import signal
from itertools import combinations_with_replacement, pairwise, product

import dratify
import networkx as nx
import pytest
from hypothesis import given, settings

import knightstour as kt
from brute_force import has_open_tour, has_tour, schwenk
from endless import ENDLESS
from knightstour.app import certifying
from knightstour.app.certifying import check_certifiable, write_certificate
from knightstour.app.formats.certificates import checked_certificate
from knightstour.model.checker import CheckFailed
from knightstour.model.result import Refutation
from knightstour.model.runtime.run import Run
from strategies import problems

BARE_WORD = kt.Result(kt.Status.IMPOSSIBLE, None, "take my word", "someone", 0, 0)
CLOSED_3X8 = kt.Problem(kt.Board(3, 8), closed=True)
RECTANGLES = [
    kt.Problem(kt.Board(*sides, leaper=leaper), closed=closed)
    for leaper, sides, closed in product(
        [(1, 2), (2, 3), (1, 4)], combinations_with_replacement(range(1, 13), 2), [False, True]
    )
]
DIAMOND = [(4, 4), (5, 6), (7, 7), (6, 5), (4, 4)]


def certified(problem, folder, result=BARE_WORD):
    """The data of a certificate that we accept, and so does an outside checker if it is a proof."""
    path = folder / "no.json"
    write_certificate(problem, result, path, Run())
    data = json.loads(path.read_text())
    stem = str(folder / "no") if "proof" in data else None
    assert checked_certificate(path, problem, dimacs=stem).holds
    if stem:
        formula = dratify.parse_dimacs((folder / "no.cnf").read_text())
        assert dratify.check_proof(formula, (folder / "no.drat").read_text()).ok
    return data


def check_rectangle(problem, folder):
    result, board = kt.solve(problem, workers=1), problem.board
    if board.leaper == (1, 2):
        exists = (schwenk if problem.closed else has_open_tour)(board.rows, board.cols)
        assert (result.status == "found") == exists
    if result.status != "found":
        certified(problem, folder, result)


def test_a_sample_of_rectangles(tmp_path):
    for problem in RECTANGLES[::23]:
        check_rectangle(problem, tmp_path)


@pytest.mark.slow
def test_every_impossible_rectangle(tmp_path):
    for problem in RECTANGLES:
        check_rectangle(problem, tmp_path)


@pytest.mark.parametrize(
    "problem",
    [
        CLOSED_3X8,
        kt.Problem(kt.Board(3, 8), start=(1, 2)),
        kt.Problem(kt.Board(12, leaper=(2, 3)), closed=True),
        kt.Problem(kt.Board(7, 9, leaper=(1, 4))),
        kt.Problem(kt.Board(1), closed=True),
        kt.Problem(nx.petersen_graph(), closed=True),
        kt.Problem(nx.relabel_nodes(nx.tutte_graph(), lambda v: frozenset([v])), closed=True),
        kt.Problem(kt.Board(5), clues={7: (2, 2), 13: (0, 0), 19: (0, 4)}),
        kt.Problem(kt.Board(6), closed=True, clues={1: (1, 2), 2: (3, 3), 3: (2, 1)}),
    ],
    ids=repr,
)
def test_problems_that_need_a_proof(problem, tmp_path):
    assert certified(problem, tmp_path)["proof"][-1] == "0"


@pytest.mark.parametrize(
    ("problem", "kind"),
    [
        (kt.Problem(kt.Board(999), closed=True), "colours"),
        (kt.Problem(kt.Board(4, 40), closed=True), "cut"),
        (kt.Problem(nx.path_graph(2), closed=True), "dead-end"),
        (kt.Problem(kt.Board(2, 60_000)), "dead-end"),
        (kt.Problem(kt.Board(9), clues={2: (4, 4)}), "clues"),
        (kt.Problem(kt.Board(500), clues={1: (0, 0), 5: (50, 50)}), "clues"),
        (kt.Problem(kt.Board(500), clues={7: (9, 9), 5000: (9, 11)}), "clues"),
        (kt.Problem(kt.Board(8), closed=True, clues={2: (0, 0), 64: (7, 7)}), "clues"),
        (kt.Problem(kt.Board(500), closed=True, start=(0, 0), end=(0, 1)), "required"),
        (kt.Problem(kt.Board(500), required=pairwise(DIAMOND)), "required"),
        (kt.Problem(kt.Board(500), start=(5, 6), required=pairwise(DIAMOND[:3])), "required"),
        (kt.Problem(kt.Board(500), start=(4, 4), end=(5, 6), required=[DIAMOND[:2]]), "required"),
    ],
    ids=repr,
)
def test_a_witness_is_found_for_a_bare_word(problem, kind, tmp_path):
    assert certified(problem, tmp_path)["witness"]["kind"] == kind


def check_against_brute_force(problem, folder):
    if has_tour(problem):
        with pytest.raises(CheckFailed):
            write_certificate(problem, BARE_WORD, folder / "no.json", Run())
        assert not [*folder.iterdir()]
    else:
        certified(problem, folder)


@settings(max_examples=40)
@given(problem=problems())
def test_just_the_problems_without_a_tour_get_one(problem, tmp_path_factory):
    check_against_brute_force(problem, tmp_path_factory.mktemp("case"))


@pytest.mark.slow
@settings(max_examples=1000)
@given(problem=problems())
def test_clauses_alone_decide_as_brute_force_does(problem, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(certifying, "CLASHES", {})
        patch.setattr(certifying, "_witness", lambda ladder: None)
        check_against_brute_force(problem, tmp_path_factory.mktemp("case"))


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (kt.Problem(kt.Board(6), closed=True, symmetry="half"), "cannot cover symmetry"),
        (kt.Problem(kt.Board(6), longest=True), "cannot cover longest"),
        (kt.Problem(kt.Board(1001)), "up to 1,000,000 squares"),
    ],
)
def test_what_is_not_covered(problem, words):
    with pytest.raises(ValueError, match=words):
        check_certifiable(problem)


def test_a_tour_gets_none(tmp_path):
    problem = kt.Problem(kt.Board(5))
    with pytest.raises(ValueError, match="the result is found"):
        write_certificate(problem, kt.solve(problem), tmp_path / "no.json", Run())


def test_a_wrong_proof_of_ours_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(certifying, "refute", lambda *_, host: Refutation([], [], ["0"]))
    with pytest.raises(CheckFailed, match="does not hold"):
        certified(CLOSED_3X8, tmp_path)
    assert not [*tmp_path.iterdir()]


def test_the_time_limit_and_ctrl_c_keep_the_old_file(tmp_path, monkeypatch):
    def press_ctrl_c(text):
        if text.startswith("refuting"):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(certifying, "_witness", lambda ladder: None)  # straight to the solver
    (path := tmp_path / "no.json").write_text("old")
    with pytest.raises(kt.LimitReached, match="no certificate was written: the time limit"):
        write_certificate(ENDLESS, BARE_WORD, path, Run(time_limit=0.3))
    with pytest.raises(KeyboardInterrupt):
        write_certificate(ENDLESS, BARE_WORD, path, Run(progress=press_ctrl_c))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
