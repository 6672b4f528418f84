"""No evidence may hold for a problem that has a tour. Brute force says which do."""

from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Minisat22

import knightstour as kt
from brute_force import has_tour, neighbours, numbered_tours
from knightstour.model.checker.certificate import evidence_fault, premise_fault, premises
from knightstour.model.encodings.refutation import Encoding
from knightstour.model.network.arrays import build_network
from knightstour.model.result import Refutation
from knightstour.model.runtime.run import Run
from strategies import problems

KINDS = ["colours", "dead-end", "separated", "shortage", "cut", "clues", "required"]


@st.composite
def toured_problems(draw):
    """Demands that are read off a real tour, so that they are many and yet can be met."""
    graph = nx.gnp_random_graph(
        draw(st.integers(1, 11)), draw(st.sampled_from([0, 0.2, 1])), draw(st.integers(0, 99))
    )
    tour, size = draw(st.permutations(list(graph))), len(graph)
    closed = size > 2 and draw(st.booleans())
    moves = [(tour[i - 1], tour[i]) for i in range(0 if closed else 1, size)]
    graph.add_edges_from(moves)
    unused = [edge for edge in graph.edges if not {edge, edge[::-1]} & set(moves)]

    def some(things):
        return [thing for thing in things if draw(st.booleans())]

    ends = dict(some([("start", tour[0]), ("end", tour[-1])]))
    clues, required = dict(some(enumerate(tour, 1))), some(moves)
    demands = {"clues": clues, "required": required, "forbidden": some(unused[:4]), **ends}
    return kt.Problem(graph, closed=closed, **demands)


def some_steps(data, problem):
    every = range(1, problem.size + 1)
    return sorted(data.draw(st.just(every) | st.sets(st.sampled_from(every))))


def check_nothing_holds(problem, data):
    squares = st.lists(st.sampled_from(list(neighbours(problem))), max_size=problem.size + 1)
    cuts = data.draw(st.lists(squares, max_size=4))
    for kind in KINDS:
        for listed in [[], *cuts]:
            assert evidence_fault(problem, kt.Witness(kind, tuple(listed)), Run())
    steps = some_steps(data, problem)
    sound = [cut for cut in cuts if not premise_fault(problem, Refutation([cut], steps, []))]
    refutation = Refutation(sound, steps, ["0"])
    assert evidence_fault(problem, Refutation(cuts, steps, ["0"]), Run())
    if not premise_fault(problem, refutation):
        with Minisat22(bootstrap_with=map(list, premises(problem, refutation))) as solver:
            assert solver.solve()  # so no sound proof can exist


@given(toured_problems(), st.data())
def test_nothing_holds_for_demands_read_off_a_tour(problem, data):
    check_nothing_holds(problem, data)


@pytest.mark.slow
@settings(max_examples=1500)
@given(problems().filter(has_tour) | toured_problems(), st.data())
def test_nothing_holds_for_any_problem_with_a_tour(problem, data):
    check_nothing_holds(problem, data)


@settings(max_examples=30)
@given(problems() | toured_problems(), st.data())
def test_the_maker_and_the_checker_have_the_same_clauses(problem, data):
    steps = some_steps(data, problem)
    made = Encoding(build_network(problem, Run()), steps).clauses()
    rebuilt = premises(problem, Refutation([], steps, []))
    assert set(map(frozenset, made)) == set(map(frozenset, rebuilt))


@pytest.mark.parametrize("closed", [False, True])
def test_with_all_cuts_and_steps_the_models_are_the_tours(closed):
    problem = kt.Problem(nx.wheel_graph(6), closed=closed, clues={3: 1})
    cuts = [cut for size in range(1, 6) for cut in combinations(range(6), size)]
    clauses = premises(problem, Refutation(cuts, range(1, 7), []))
    with Minisat22(bootstrap_with=map(list, clauses)) as solver:
        assert len([*solver.enum_models()]) == len([*numbered_tours(problem)]) > 0


@pytest.mark.parametrize("steps", [[0], [4], [2, 2], [2, 1]])
def test_steps_must_rise_within_the_tour(steps):
    assert premise_fault(kt.Problem(nx.path_graph(3)), Refutation([], steps, []))


def test_a_square_may_have_the_one_step_that_is_not_numbered():
    clauses = premises(kt.Problem(nx.path_graph(3)), Refutation([], [1, 2], []))
    with Minisat22(bootstrap_with=map(list, clauses)) as solver:
        assert solver.solve()


def test_the_documented_numbering():
    triangle = kt.Problem(nx.complete_graph(3), start=2, required=[(0, 2)])
    clauses = set(map(frozenset, premises(triangle, Refutation([[1]], [], []))))
    assert {frozenset(each) for each in ([6], [2], [1, 3], [-1, -2, -4], [-4, -5, -6])} <= clauses


def test_a_lone_square_is_a_tour():
    fault = evidence_fault(kt.Problem(kt.Board(1)), Refutation([], [], ["0"]), Run())
    assert fault == "a lone square is a tour"
