import runpy
from pathlib import Path

import numpy as np

import knightstour as kt

SCRIPTS = Path(__file__).parents[3] / "scripts"


def test_the_completed_tour_is_magic(capsys):
    runpy.run_path(str(SCRIPTS / "complete_magic_tour.py"))
    grid = np.loadtxt(capsys.readouterr().out.splitlines())
    assert {*grid.sum(axis=0), *grid.sum(axis=1)} == {260}


def test_two_knights_take_half_the_board_each(capsys):
    walks = runpy.run_path(str(SCRIPTS / "two_knights.py"))["result"].tours
    assert all(kt.verify(kt.Problem(kt.Board(6), length=18), walk) for walk in walks)
    assert len({square for walk in walks for square in walk}) == 36
    assert capsys.readouterr().out.split().count("18") == 2
