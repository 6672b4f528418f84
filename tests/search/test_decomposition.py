"""The tree decomposition is held against brute force, both when it finishes and when it stops."""

import random
from itertools import pairwise

import networkx as nx
import pytest

import brute_force
import knightstour as kt
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network
from knightstour.model.runtime.run import LimitReached, Run
from knightstour.search.decomposition import Decomposition, PlainGraph, completions

ENOUGH = 10**15
BOTH_WAYS = [False, pytest.param(True, marks=pytest.mark.slow)]


def decomposed(problem, compiled=False):
    run = Run(compiled=compiled)
    return Decomposition(PlainGraph(build_network(problem, run)), run)


def has_tour(problem, compiled=False):
    """Every tour passes the cross-checker."""
    outcome = decomposed(problem, compiled).search(ENOUGH)
    return conclude(problem, outcome, "decomposition", Run()).status == "found"


def keeps_one_way(problem, tour):
    return not any((b, a) in problem.one_way for a, b in pairwise(tour + tour[: problem.closed]))


def random_problem(seed, largest):
    rng = random.Random(seed)
    size, directed = rng.randint(1, largest), rng.random() < 0.5
    graph = nx.gnp_random_graph(size, rng.uniform(0.3, 0.8), seed, directed)
    moves = rng.sample(list(graph.edges), len(graph.edges))
    moves = list({frozenset(move): move for move in moves}.values())
    demands = {}
    for name in ("required", "forbidden", "one_way"):
        demands[name] = [moves.pop() for _ in range(min(len(moves), rng.choice([0, 0, 1, 2])))]
    for name, node in zip(("start", "end"), rng.sample(range(size), size), strict=False):
        demands[name] = rng.choice([node, None, None])
    return kt.Problem(graph, closed=rng.random() < 0.5, **demands)


@pytest.mark.parametrize(
    ("cases", "largest", "compiled"),
    [(250, 6, False), pytest.param(6000, 9, True, marks=pytest.mark.slow)],
)
def test_random_graphs_and_digraphs_agree_with_brute_force(cases, largest, compiled):
    found = 0
    for seed in range(cases):
        problem = random_problem(seed, largest)
        truth = any(keeps_one_way(problem, tour) for tour in brute_force.numbered_tours(problem))
        assert has_tour(problem, compiled) == truth, seed
        found += truth
    assert cases / 4 < found < 3 * cases / 4


def pairings(ends):
    if not ends:
        yield []
    for partner in ends[1:]:
        for rest in pairings([end for end in ends[1:] if end != partner]):
            yield [(ends[0], partner), *rest]


def rank(rows):
    basis = []
    for row in rows:
        for known in basis:
            row = min(row, row ^ known)
        basis += [row] if row else []
    return len(basis)


@pytest.mark.parametrize("ends", [2, 4, 6, 8])
def test_the_basis_tells_as_much_as_all_pairings(ends):
    """Rows that depend on each other in the basis do so in the whole matrix, and no others."""
    every, short, whole = list(pairings(list(range(ends)))), [], []
    for one in every:
        short.append(completions(sum(a << 4 * b | b << 4 * a for a, b in one), ends))
        fits = (nx.is_connected(nx.Graph(one + other)) for other in every)
        whole.append(sum(fit << place for place, fit in enumerate(fits)))
    both = [a << len(every) | b for a, b in zip(short, whole, strict=True)]
    assert rank(short) == rank(whole) == rank(both) == 2 ** (ends // 2 - 1)


@pytest.mark.parametrize("cases", [12, pytest.param(600, marks=pytest.mark.slow)])
def test_the_edges_in_use_keep_a_cycle_wherever_it_stops(cases):
    dropped = 0
    for seed in range(cases):
        graph = nx.gnm_random_graph(11, 22, seed)
        truth = brute_force.has_tour(kt.Problem(graph, closed=True))
        parts, work = decomposed(kt.Problem(graph, closed=True)), 0
        while not parts.search(work := work + 2000):
            rest = nx.Graph(parts.edges_in_use().tolist())
            rest.add_nodes_from(graph)
            assert brute_force.has_tour(kt.Problem(rest, closed=True)) == truth, seed
            dropped += truth and len(rest.edges) < len(graph.edges)
            work *= 2
    assert dropped


@pytest.mark.parametrize("compiled", BOTH_WAYS)
def test_the_knights_3xn_boards_follow_schwenk(compiled):
    for cols in (8, 10):
        assert has_tour(kt.Problem(kt.Board(3, cols), closed=True), compiled) == (cols == 10)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MOST_ENDS", 2), ("LARGEST_TABLE", 5), ("MOST_FIELDS", 4), ("_MOST_STATES", 100)],
)
def test_a_limit_proves_nothing_and_loses_no_cycle(limit, value, monkeypatch):
    monkeypatch.setattr(f"knightstour.search.decomposition.{limit}", value)
    parts = decomposed(kt.Problem(nx.dodecahedral_graph(), closed=True))
    assert parts.search(ENOUGH) is None
    rest = nx.Graph(parts.edges_in_use().tolist())
    assert len(rest) == 20
    assert brute_force.has_tour(kt.Problem(rest, closed=True))


def test_it_keeps_the_time_limit():
    parts = decomposed(kt.Problem(nx.petersen_graph()))
    parts.run = Run(time_limit=0)
    with pytest.raises(LimitReached):
        parts.search(ENOUGH)
