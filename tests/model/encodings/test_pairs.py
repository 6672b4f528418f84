"""SCIP's proofs of the fewest turns."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from ortools.sat.python import cp_model

import knightstour as kt
from best_tours import turns
from knightstour.app.worker import in_worker
from knightstour.model.encodings.mip import fewer_turns
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network, node_number
from knightstour.model.runtime.run import Run
from knightstour.search.optimising import Incumbent, proving


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(5), start="a1"),
        kt.Problem(kt.Board(3, 7), forbidden=[((0, 1), (1, 3))]),
        kt.Problem(kt.Board(5, 6), closed=True),
        kt.Problem(kt.Board(6), closed=True, required=[("c3", "e4")]),
        kt.Problem(kt.Board(4, 4, leaper="wazir"), start=(0, 0), end=(0, 1)),
    ],
    ids=repr,
)
def test_scip_proves_what_a_listing_finds(problem):
    by_turns = {turns(list(tour), problem.closed): tour for tour in kt.tours(problem)}
    fewest, problem = min(by_turns), problem.replace(minimize="turns")
    # A proof that asks for two turns fewer would pass over the best from the second best.
    for start in {max(by_turns), fewest + 1, fewest} & by_turns.keys():
        path = np.array([node_number(problem, square) for square in by_turns[start]], np.int32)
        best = Incumbent(problem, run := Run())
        best.offer(path, start, "a listing")
        proving(in_worker(fewer_turns), "pairs")(build_network(problem, run), best, run)
        result = conclude(problem, best.outcome(), "pairs", run)
        assert result.bound == result.objective == fewest


def has_tour_within(side, most_turns):
    """By CP-SAT, on a model that shares no code with the product. Short cycles are cut lazily."""
    graph = nx.Graph(
        (a, b)
        for a, b in combinations([(r, c) for r in range(side) for c in range(side)], 2)
        if abs((a[0] - b[0]) * (a[1] - b[1])) == 2
    )
    model, turning = cp_model.CpModel(), []
    nx.set_edge_attributes(graph, {move: model.new_bool_var("") for move in graph.edges}, "used")
    for here, moves in graph.adjacency():
        pairs = {pair: model.new_bool_var("") for pair in combinations(moves, 2)}
        model.add_exactly_one(pairs.values())
        for to, move in moves.items():
            model.add(sum(pairs[pair] for pair in pairs if to in pair) == move["used"])
        for (a, b), chosen in pairs.items():
            if (a[0] + b[0], a[1] + b[1]) != (2 * here[0], 2 * here[1]):
                turning.append(chosen)
    model.add(sum(turning) <= most_turns)
    model.minimize(sum(turning))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.parameters.cp_model_presolve, solver.parameters.cut_level = False, 0
    solver.parameters.stop_after_first_solution = True
    while (status := solver.solve(model)) != cp_model.INFEASIBLE:
        assert status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        factor = nx.Graph((a, b) for a, b, used in graph.edges(data="used") if solver.value(used))
        if nx.is_connected(factor):
            return True
        for cycle in nx.connected_components(factor):
            for _ in range(4):
                cycle = {(col, side - 1 - row) for row, col in cycle}
                for image in cycle, {square[::-1] for square in cycle}:
                    leaving = nx.edge_boundary(graph, image, data="used")
                    model.add(sum(used for *_, used in leaving) >= 2)
    return False


@pytest.mark.slow
@pytest.mark.parametrize(("side", "fewest"), [(8, 45), (10, 62), (12, 77)])
def test_a_second_solver_confirms_the_fewest_turns(side, fewest):
    result = kt.solve(kt.Problem(kt.Board(side), closed=True, minimize="turns"))
    assert (result.objective, result.optimal) == (fewest, True)
    assert not has_tour_within(side, fewest - 1)


@pytest.mark.slow
def test_the_second_solver_finds_a_tour_where_there_is_one():
    assert has_tour_within(8, 45)
