"""The programs that our exports are for."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ortools.sat.python import cp_model

# Each writes its answer to answer.txt, or else prints it.
PROGRAMS = {
    "cnf": ["cadical", "-q", "tour.cnf"],
    "mzn": ["minizinc", "tour.mzn"],
    "lp": [sys.executable, "-m", "clingo", "tour.lp"],
    "mps": ["cbc", "tour.mps", "solve", "solution", "answer.txt"],
}


def solve_outside(format):
    answer = Path("answer.txt")
    answer.unlink(missing_ok=True)
    if format == "pbtxt":
        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        assert model.proto.parse_text_format(Path("tour.pbtxt").read_text())
        solver.parameters.num_workers, solver.parameters.catch_sigint_signal = 1, False
        solver.solve(model)
        answer.write_text(str(solver.response_proto))
        return
    command = PROGRAMS[format]
    if not shutil.which(command[0]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{command[0]} is not installed")
    printed = subprocess.run(command, capture_output=True, text=True, timeout=100).stdout
    if not answer.exists():
        answer.write_text(printed)
