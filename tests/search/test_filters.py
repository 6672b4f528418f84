import numpy as np
import pytest

import knightstour as kt
from contract import every_walk, meets, solutions
from knightstour.model.network.arrays import build_network
from knightstour.model.problem import primitive_terms
from knightstour.model.runtime.run import Run
from knightstour.search import filters
from knightstour.search.filters import meet_demands

BOARD = kt.Board(2, 4, leaper="king")
MOVE = (0, 0), (1, 1)


@pytest.mark.parametrize(
    "asked",
    [
        {"start": (0, 1), "end": (1, 3), "clues": {3: (1, 0)}},
        {"closed": True, "required": [MOVE]},
        {"closed": True, "forbidden": [MOVE]},
        {"strictly_open": True, "forbidden": [MOVE]},
        {"symmetry": "mirror"},
        {"magic": True},
    ],
    ids=repr,
)
def test_it_keeps_the_tours_that_meet_the_demands(asked):
    problem, walks = kt.Problem(BOARD, **asked), every_walk(BOARD)
    walks = [walk for walk in walks if len(walk) == BOARD.size]
    paths = (np.array(walks) @ (4, 1)).astype(np.int32)
    kept = meet_demands(build_network(problem, Run()), paths, primitive_terms(problem))
    assert kept.tolist() == [meets(problem, walk) for walk in walks]
    assert 0 < kept.sum() < len(walks)


@pytest.mark.parametrize(
    "ends", [{"start": (0, 0)}, {"end": (0, 1)}, {"start": (0, 0), "end": (1, 3)}], ids=repr
)
def test_a_given_end_rules_out_only_the_ends_that_it_attacks(ends):
    problem = kt.Problem(BOARD, strictly_open=True, **ends)
    assert kt.count(problem) == len(solutions(problem)) > 0


def test_tours_whose_digests_are_equal_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(filters, "_digests", lambda _, paths: np.zeros(len(paths), np.int64))
    assert sum(map(len, kt.tour_batches(kt.Board(5), distinct=True))) == 112
