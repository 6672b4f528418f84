import pytest

import knightstour as kt
from knightstour.model.proofs.patterns import symmetry_clash

CENTRE = [(3, 3), (3, 4), (4, 3), (4, 4)]


@pytest.mark.parametrize(
    ("board", "symmetry"),
    [
        *[(kt.Board(side), "quarter") for side in (6, 8, 10)],
        *[(kt.Board(side, leaper=(0, 1)), "quarter") for side in (2, 4, 6)],
        *[(kt.Board(side, holes=[(side // 2, side // 2)]), "quarter") for side in (3, 7)],
        (kt.Board(8, holes=CENTRE), "quarter"),
        (kt.Board(6, holes=["c3", "d3"]), "half"),
        (kt.Board(6), "half"),
    ],
)
def test_agrees_with_cpsat(board, symmetry):
    problem = kt.Problem(board, closed=True, symmetry=symmetry)
    impossible = kt.solve(problem, backend="cpsat").status == "impossible"
    assert bool(symmetry_clash(problem)) == impossible
