"""The strategies that share a model's time: an outside improver, windows and numbered walks."""

import numpy as np

import knightstour as kt
from knightstour.app.modelling import Snapshot
from knightstour.model.cpsat.strategies.portfolio import Portfolio
from knightstour.model.runtime.run import Run


def test_an_outside_improver_counts_only_where_the_model_confirms_it():
    model, given, heard = kt.TourModel(kt.Problem(kt.Board(3, 4), start="a3")), [], []
    paths = [np.array([4 * r + c for r, c in tour], np.int32) for tour in kt.tours(model.problem)]
    model.cp.add(model.step("d1") != paths[0].tolist().index(11) + 1)
    model.cp.minimize(model.step("d1"))

    def improver(best, effort):
        given.append(best)
        return paths

    Portfolio(Snapshot(model).formulation, Run(), improver=improver).solve(heard.append)
    assert [each.path.tolist() for each in heard] == [paths[1].tolist()]
    assert [best is None for best in given] == [True, False]
