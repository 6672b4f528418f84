"""Solvers, proofs, witnesses and certificates with directed moves, against brute force."""

import random
from itertools import combinations, permutations

import networkx as nx
import pytest
from pysat.solvers import Minisat22

import knightstour as kt
from contract import meets
from knightstour.app.certifying import write_certificate
from knightstour.app.worker import in_worker
from knightstour.model.checker import confirms
from knightstour.model.checker.certificate import evidence_fault, premises
from knightstour.model.encodings.refutation import refute
from knightstour.model.network.arrays import build_network
from knightstour.model.proofs.ladder import Ladder
from knightstour.model.result import Refutation, Witness
from knightstour.model.runtime.run import Run

KINDS = ["colours", "dead-end", "separated", "shortage", "cut", "no-exit", "no-entry"]
BARE_WORD = kt.Result(kt.Status.IMPOSSIBLE, None, "take my word", "someone", 0, 0)


def seeds(quick, slow):
    return [range(quick), pytest.param(range(quick, slow), marks=pytest.mark.slow)]


def drawn(seed, *more):
    """A digraph of up to six nodes, or a graph with one-way moves, and a few demands."""
    rng = random.Random(seed)
    size = rng.randint(2, 6)
    graph = nx.gnp_random_graph(size, rng.uniform(0.4, 0.9), seed, directed=seed % 3 > 0)
    if "length" in more:
        graph.remove_edges_from([(a, b) for a, b in graph.edges if (a + b) % 2 == 0])
    moves, nodes = list(graph.edges), rng.sample(range(size), size)
    some = rng.sample(moves, min(2, len(moves)))
    offered = {"closed": True, "start": nodes[0], "end": nodes[1]}
    offered |= {"required": some[:1], "forbidden": some[1:]}
    extras = {"clues": {rng.randint(1, size): nodes[-1]}, "strictly_open": True}
    offered |= {name: extras[name] for name in more if name in extras}
    demands = {name: value for name, value in offered.items() if rng.random() < 0.35}
    if "length" in more:
        demands["length"] = rng.randint(1, size)
    if not graph.is_directed():
        demands["one_way"] = [move[:: rng.choice([1, -1])] for move in moves[::2]]
    try:
        return kt.Problem(graph, **demands)
    except ValueError:  # two demands claim one square
        return kt.Problem(graph)


def has_tour(problem):
    walks = permutations(problem.graph, problem.length or problem.size)
    return any(nx.is_path(problem.graph, walk) and meets(problem, walk) for walk in walks)


@pytest.mark.parametrize("some", seeds(25, 400))
def test_the_solvers(some):
    for problem in map(drawn, some):
        truth = "found" if has_tour(problem) else "impossible"
        for backend in "sat", "mip", "asp":
            assert kt.solve(problem, backend=backend).status == truth, (backend, problem)


@pytest.mark.parametrize("backend", ["sat", "mip", "asp"])
def test_directions_outlast_the_merging_of_cycles(backend):
    tour = list(kt.solve(kt.Problem(kt.Board(8), closed=True)).tour)
    arcs = list(zip(tour[::3], tour[1::3], strict=False))
    problem = kt.Problem(kt.Board(8), closed=True, one_way=arcs, required=arcs[::4])
    assert kt.solve(problem, backend=backend).status == "found"


@pytest.mark.parametrize("some", seeds(80, 1000))
@pytest.mark.parametrize("more", [("clues", "strictly_open"), ("clues", "length")], ids="+".join)
def test_no_proof_or_witness_holds_where_there_is_a_tour(some, more):
    proved = set()
    for problem in (drawn(seed, *more) for seed in some):
        proof = Ladder(problem, Run()).climb()
        if has_tour(problem):
            assert proof is None, problem
            sets = (s for size in (0, 1, 2, 3) for s in combinations(problem.graph, size))
            assert not any(confirms(problem, Witness(k, s)) for s in sets for k in KINDS), problem
        elif proof and proof.witness:
            assert confirms(problem, proof.witness), problem
            proved.add(proof.witness.kind)
    assert proved >= ({"colours"} if "length" in more else {"no-exit", "no-entry"})


def test_a_closed_tour_needs_one_strong_component():
    graph = nx.DiGraph([*permutations(range(3), 2), *permutations(range(3, 6), 2), (0, 3), (1, 4)])
    for arcs, kind in (graph, "no-entry"), (graph.reverse(), "no-exit"):
        assert kt.solve(kt.Problem(arcs, closed=True)).witness == Witness(kind, (0, 1, 2))
        assert kt.solve(arcs).status == "found"


@pytest.mark.parametrize(
    ("board", "demands", "impossible", "possible"),
    [
        (kt.Board(100), {"closed": True}, 51, 52),
        (kt.Board(100), {"start": (0, 0), "end": (1, 2)}, 41, 40),
        (kt.Board(5), {"start": (0, 1), "optional": True}, 25, 24),
        (kt.Board(5, holes=[(0, 1), (1, 0)]), {}, 22, 21),
    ],
)
def test_the_colours_of_a_given_length(board, demands, impossible, possible):
    witness = Witness("colours")
    assert kt.solve(kt.Problem(board, length=impossible, **demands)).witness == witness
    problem = kt.Problem(board, length=possible, **demands)
    assert Ladder(problem, Run()).climb() is None
    assert not confirms(problem, witness)


@pytest.mark.parametrize("some", seeds(40, 600))
def test_just_the_problems_without_a_tour_are_refuted(some, tmp_path):
    for problem in (drawn(seed, "clues") for seed in some):
        refutation = in_worker(refute)(build_network(problem, Run()), Run())
        assert (refutation is None) == has_tour(problem), problem
        if refutation:
            assert evidence_fault(problem, refutation, Run()) is None, problem
            write_certificate(problem, BARE_WORD, tmp_path / "no.json", Run())


@pytest.mark.parametrize("some", seeds(100, 1500))
def test_every_tour_meets_the_checkers_clauses(some):
    for problem in filter(has_tour, (drawn(seed, "clues") for seed in some)):
        nodes = list(problem.graph)
        cuts = [cut for size in range(1, len(nodes)) for cut in combinations(nodes, size)]
        clauses = premises(problem, Refutation(cuts, range(1, len(nodes) + 1), []))
        with Minisat22(bootstrap_with=map(list, clauses)) as solver:
            assert solver.solve(), problem
