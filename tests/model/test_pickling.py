"""Public objects travel between processes of one version."""

import pickle

import knightstour as kt
from stored import LATER_PROBLEMS, PROBLEMS, WALKS, WEIGHTED


def sent(thing):
    return pickle.loads(pickle.dumps(thing))


def test_values_stay_equal():
    problems = [*PROBLEMS.values(), *LATER_PROBLEMS.values(), *WALKS.values()]
    verdict = kt.verify(kt.Board(3, 4), ["a1", "b3", "b2"])
    for thing in [*problems, verdict, kt.Tour(WEIGHTED, [0, (1, 2), "a", "b"])]:
        assert (sent(thing), hash(sent(thing))) == (thing, hash(thing))


def test_results_keep_their_tours_and_witnesses():
    constructed = kt.solve(kt.Board(24, 24), backend="construct")
    for result in constructed, kt.solve(LATER_PROBLEMS["box"]), kt.solve(kt.Board(4, 4)):
        assert sent(result) == result
    assert kt.verify(kt.Board(24, 24), sent(constructed.tour))


def test_reports_read_the_same():
    tour = kt.solve(kt.Board(3, 4), backend="dfs").tour
    for report in kt.unique(kt.Board(3, 4)), kt.measure(tour), kt.LimitReached("out of time"):
        assert repr(sent(report)) == repr(report)
