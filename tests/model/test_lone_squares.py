"""A walk of one square makes no move, so a demand that is stated on moves must look at it too."""

import pytest

import knightstour as kt
from contract import solutions
from knightstour.app.engines import BACKENDS, objection

FERZ = kt.Board(4, leaper="ferz", holes=[(1, 0), (1, 2), (2, 1), (2, 3)])
# On each, some turn or mirror takes (0,1) to a hole.
HEMMED_IN = [
    kt.Board(2, holes=[(0, 0), (1, 0), (1, 1)]),
    kt.Board(3, holes=[(1, 0), (1, 2), (2, 1)], leaper="wazir"),
    kt.Board(3, holes=[(1, 2), (2, 0), (2, 2)]),
    FERZ,
]


@pytest.mark.parametrize("board", HEMMED_IN, ids=repr)
@pytest.mark.parametrize("symmetry", ["half", "quarter", "mirror"])
@pytest.mark.parametrize("named", [{"start": (0, 1)}, {"via": [(0, 1)]}], ids=repr)
def test_it_is_symmetric_only_if_the_square_stays_in_place(board, symmetry, named):
    for extent in {"longest": True}, {"length": 1}, {"optional": True}:
        problem = kt.Problem(board, symmetry=symmetry, **named, **extent)
        truth = solutions(problem)
        for backend in BACKENDS:
            if not objection(backend, problem):
                result = kt.solve(problem, backend=backend)
                assert result.status in ("found" if truth else "impossible", "unknown"), backend
                assert result.status != "unknown" or backend not in ("auto", "cpsat")
        if not problem.longest:
            assert kt.count(problem) == kt.count(kt.TourModel(problem)) == len(truth)
            assert sorted(map(tuple, kt.tours(problem))) == sorted(truth)
