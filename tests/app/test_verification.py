"""Marking: parts of tours against brute force, wrong moves, and the table of verdicts."""

import csv
import random
from pathlib import Path

import networkx as nx
import pytest

import knightstour as kt
from contract import solutions

KING = kt.Board(2, 3, leaper="king")
PROBLEMS = [
    kt.Problem(kt.Board(3, 4)),
    kt.Problem(kt.Board(3, 4, leaper="wazir"), closed=True),
    kt.Problem(KING, end="c1", forbidden=[("a1", "b2")], clues={2: "b1"}),
    kt.Problem(KING, closed=True, via=["b1", "a2", "c2"]),
    kt.Problem(KING, length=4, one_way=[("a1", "b1")], required=[("b1", "b2")]),
    kt.Problem(KING, optional=["a1", "b2"], end="c2"),
    kt.Problem(nx.gnp_random_graph(6, 0.5, seed=1, directed=True)),
]


@pytest.mark.parametrize("problem", PROBLEMS, ids=repr)
@pytest.mark.parametrize("trials", [12, pytest.param(400, marks=pytest.mark.slow)])
def test_a_part_can_be_completed_just_if_some_tour_has_it(problem, trials):
    tours, draw = [dict(enumerate(tour, 1)) for tour in solutions(problem)], random.Random(0)
    assert tours
    for _ in range(trials):
        walk = [draw.choice(list(problem.graph))]
        while draw.random() < 0.85 and (free := sorted({*problem.graph[walk[-1]]} - {*walk})):
            walk.append(draw.choice(free))
        part = dict(enumerate(walk, 1)) if draw.random() < 0.7 else draw.choice(tours)
        if draw.random() < 0.4:
            part = dict(draw.sample([*part.items()], len(part) // 2))
        verdict = kt.verify(problem, part, partial=True)
        is_completed = verdict.valid and verdict.completion in (None, "possible")
        assert is_completed == any(part.items() <= tour.items() for tour in tours), (part, verdict)


@pytest.mark.parametrize(
    ("demands", "walk", "words"),
    [
        ({}, "a1 b3 c5", "valid so far: 3 squares, and it can be completed"),
        ({}, "b3 d4 c2 a1", "but it is stuck: no move is left from a1"),
        ({}, "b3 d4 c2 e3", "but it cannot be completed: a1 can no longer be reached"),
        ({}, "b3 d4 b5 c7 e6", "a1 and a8 are dead ends"),
        ({"closed": True}, "d4 b3 c5", "a1 has one way in left, and none out"),
        ({"end": "h8"}, "a1 b3", "but it cannot be completed: every move changes colour"),
        ({"end": "b3"}, "a1 b3", "invalid: step 2 is on b3, which is kept for step 64"),
        ({"forbidden": [("b3", "a1")]}, "a1 b3", "invalid: it goes from a1 to b3, which is a forb"),
        ({"via": ["h8", "b3"]}, "a1 b3", "invalid: step 2 is on b3, which must come after h8"),
        ({}, "a1 b3 b4 c6 b4", "not a knight's move; 2 moves are wrong in all"),
    ],
)
def test_what_is_said_of_a_walk(demands, walk, words):
    assert words in str(kt.verify(kt.Problem(kt.Board(8), **demands), walk.split(), partial=True))


def test_at_the_time_limit_the_question_stays_open():
    verdict = kt.verify(kt.Board(30), {1: "a1", 450: "o16"}, partial=True, time_limit=1e-9)
    assert (verdict.valid, verdict.completion) == (True, "unknown")


def test_a_class_is_marked_with_a_row_for_every_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("puzzle.txt").write_text("1 . . .\n. . . .\n. 6 . .\n")
    handed_in = {
        "done": ("1 4 7 10\n12 9 2 5\n3 6 11 8", "valid", "", ""),
        "half": ("1 4 0 0\n0 0 2 0\n0 6 0 8", "valid", "possible", ""),
        "lost": ("1 . . .\n. . . .\n7 6 . .", "invalid", "", "1"),
        "astray": ("1 . . .\n. . . 3\n. 6 . .", "valid", "impossible", ""),
        "twice": ("1 4 . .\n. . 2 .\n3 6 4 .", "invalid", "", "0"),
        "names": ("a3 c2 c1 b1", "invalid", "", "2"),
        "=cmd": ("Segmentation fault", "no verdict", "", ""),
    }
    for name, (text, *_) in handed_in.items():
        Path(name).write_text(text)
    ran = cli("verify", *handed_in, "--board", "puzzle.txt", "--partial", "-o", "marks.csv")
    rows = [*csv.DictReader(Path("marks.csv").read_text().splitlines())]
    found = [(row["verdict"], row["completion"], row["wrong_moves"]) for row in rows]
    assert (ran.status, found) == (2, [marks[1:] for marks in handed_in.values()])
    assert (rows[-1]["file"], "found no tour" in rows[-1]["reason"]) == ("'=cmd", True)
    assert cli("verify", "half", "--board", "puzzle.txt").status != 0
    assert "no verdict" in cli("verify", "=cmd", "--format", "csv").out
