"""The sweep with directed moves, optional squares and a length, against brute force."""

import random

import networkx as nx
import pytest

import knightstour as kt
from contract import identities, solutions
from knightstour.model.network.arrays import NONE, build_network, numbered_tour
from knightstour.model.runtime.run import Run
from knightstour.search.sweep import order
from knightstour.search.sweep.memory import Memory
from knightstour.search.sweep.tables import Resources
from knightstour.search.sweep.unranking import Sampler

PLACES = [
    kt.Board(3, 4),
    kt.Board(3, 3, leaper="wazir"),
    kt.Board(2, 3, leaper="king"),
    kt.Board(3, 2, leaper="king", holes=[(1, 0)]),
    kt.Board(1, 2, leaper="wazir"),
    *(kt.Problem(nx.gnp_random_graph(6, 0.5, n, directed=n > 0)).graph for n in range(3)),
]


def random_problem(rng):
    place = rng.choice(PLACES)
    graph = kt.Problem(place).graph
    nodes, moves = list(graph), list(graph.edges)

    def some(items):
        return rng.sample(items, min(len(items), rng.randint(1, 3)))

    def mirrored(arcs):
        is_board = isinstance(place, kt.Board) and rng.random() < 0.5
        return arcs + [tuple((place.rows - 1 - r, c) for r, c in arc) for arc in arcs if is_board]

    options = {
        "closed": True,
        "start": rng.choice(nodes),
        "end": rng.choice(nodes),
        "required": [rng.choice(moves)],
        "forbidden": [rng.choice(moves)],
        "one_way": mirrored([move[:: rng.choice([1, -1])] for move in some(moves)]),
        "optional": rng.choice([True, some(nodes)]),
        "via": [rng.choice(nodes)],
        "length": rng.randint(1, len(nodes)),
    }
    try:
        return kt.Problem(place, **dict(rng.sample(list(options.items()), rng.randint(2, 5))))
    except ValueError:  # the demands have no meaning together
        return random_problem(rng)


@pytest.mark.parametrize(
    ("seed", "problems"), [(0, 60), pytest.param(1, 1500, marks=pytest.mark.slow)]
)
def test_the_ranks_give_each_walk_once(seed, problems, monkeypatch):
    rng = random.Random(seed)
    for problem in (random_problem(rng) for _ in range(problems)):
        monkeypatch.setattr(order, "_LARGEST_FOR_GREED", rng.choice([0, 400]))  # mirrors, or not
        sampler = Sampler(build_network(problem, Run()), Resources(Run(), Memory()))
        paths = sampler.draw(lambda total: list(range(total)))
        walks = [tuple(numbered_tour(problem, path[path != NONE])) for path in paths]
        truth = solutions(problem)
        assert set(walks) <= set(truth), problem
        drawn, expected = identities(problem, walks), set(identities(problem, truth))
        assert (len(drawn), set(drawn)) == (len(expected), expected), problem
