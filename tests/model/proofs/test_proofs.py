from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings

import brute_force
import knightstour as kt
from knightstour.model.checker import CheckFailed, confirms
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network
from knightstour.model.network.connectivity import survey
from knightstour.model.proofs.wording import impossible
from knightstour.model.runtime.run import Run
from strategies import graphs, problems

KINDS = ["colours", "dead-end", "separated", "shortage", "cut"]
BOW_TIE = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 2)])


@pytest.mark.parametrize(
    ("problem", "kind", "words"),
    [
        (kt.Problem(kt.Board(9), closed=True), "colours", "41 and 40"),
        (kt.Problem(kt.Board(30_001), closed=True), "colours", "as many"),
        (kt.Problem(kt.Board(5), start=(0, 1)), "colours", "the start, (0,1), has the rarer"),
        (kt.Problem(kt.Board(8), start="a1", end="h8"), "colours", "have the same"),
        (kt.Problem(kt.Board(8, holes=["a1", "h8"])), "colours", "32 and 30"),
        (kt.Problem(nx.complete_bipartite_graph(3, 5)), "colours", "5 and 3"),
        (kt.Problem(kt.Board(3)), "dead-end", "(1,1) has no move"),
        (kt.Problem(kt.Board(8, holes=["b3", "e5"]), closed=True), "dead-end", "(7,0) has only"),
        (kt.Problem(kt.Board(8, leaper=(1, 3))), "separated", "other 32 squares"),
        (kt.Problem(kt.Board(2, 9)), "separated", "two squares wide"),
        (kt.Problem(kt.Board(9, 2)), "separated", "two squares wide"),
        (kt.Problem(kt.Board(3, 6), closed=True), "shortage", "can take only"),
        (kt.Problem(kt.Board(4, 1000), closed=True), "cut", "outer rows"),
        (kt.Problem(kt.Board(7, 4), start=(3, 2)), "cut", "outer columns"),
        (kt.Problem(kt.Board(4, 7), end=(1, 2)), "cut", "its end"),
        (kt.Problem(kt.Board(4)), "cut", "6 pieces"),
        (kt.Problem(BOW_TIE, closed=True), "cut", "without 2"),
        (kt.Problem(BOW_TIE, start=2), "cut", "with its start"),
    ],
    ids=repr,
)
def test_impossible_comes_with_a_reason_and_a_witness(problem, kind, words):
    result = kt.solve(problem)
    assert (result.status, result.witness.kind) == ("impossible", kind)
    assert words in result.reason
    assert confirms(problem, result.witness)


@pytest.mark.parametrize(
    ("demands", "words"),
    [
        ({"required": [("d4", "e6"), ("d4", "f5"), ("d4", "b3")]}, "3 moves are required at"),
        ({"required": [("c3", "d5"), ("d5", "f6"), ("f6", "e4"), ("e4", "c3")]}, "close a loop"),
        ({"required": [("c3", "d5")], "start": "c3", "end": "d5"}, "in only 2 squares"),
        ({"closed": True, "start": "a1", "end": "a2"}, "from its end to its start"),
    ],
)
def test_required_moves_that_defeat_themselves_are_named(demands, words):
    result = kt.solve(kt.Problem(kt.Board(300), **demands))
    assert result.status == "impossible"
    assert words in result.reason


@pytest.mark.parametrize("backend", ["dfs", "warnsdorff", "cpsat"])
def test_an_engines_bare_word_says_so(backend):
    result = kt.solve(kt.Board(4), backend=backend)
    assert (result.status, result.witness) == ("impossible", None)
    assert "no witness" in result.reason


@pytest.mark.slow
@settings(max_examples=250)
@given(problem=problems())
def test_no_witness_is_confirmed_where_there_is_a_tour(problem):
    if brute_force.has_tour(problem):
        nodes = list(problem.board or problem.graph)
        for size in range(4):
            for squares in combinations(nodes, size):
                assert not any(confirms(problem, kt.Witness(kind, squares)) for kind in KINDS)


def test_a_false_witness_is_a_bug():
    with pytest.raises(CheckFailed, match="false witness"):
        conclude(kt.Problem(kt.Board(8)), impossible("so", "cut", [(0, 0)]), "engine", Run())


@pytest.mark.parametrize("compiled", [False, True])
@given(graph=graphs())
def test_the_survey_agrees_with_networkx(compiled, graph):
    run = Run(compiled=compiled)
    reached, colours, pieces = survey(build_network(kt.Problem(graph), run), run)
    part = graph.subgraph(nx.node_connected_component(graph, 0))
    assert set(reached.nonzero()[0]) == set(part)
    assert (colours is not None) == nx.is_bipartite(part)
    for node in part:
        assert pieces[node] == nx.number_connected_components(part.subgraph(set(part) - {node}))
