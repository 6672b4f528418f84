import runpy
from pathlib import Path

import numpy as np

SCRIPTS = Path(__file__).parents[3] / "scripts"


def test_the_completed_tour_is_magic(capsys):
    runpy.run_path(str(SCRIPTS / "complete_magic_tour.py"))
    grid = np.loadtxt(capsys.readouterr().out.splitlines())
    assert {*grid.sum(axis=0), *grid.sum(axis=1)} == {260}
