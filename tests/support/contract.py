"""Small problems for every demand and pair of demands, and the truth about them by definition."""

import random
from collections import Counter
from functools import cache, lru_cache
from itertools import combinations, islice, pairwise, product

import networkx as nx

import knightstour as kt
from best_tours import crossings, is_symmetric, value
from brute_force import moves_of, neighbours, walks
from knightstour.model.demands import DEMANDS
from knightstour.model.problem import demands


def _closes(problem, walk):
    return len(walk) > 2 and walk[0] in _moves(problem.board or problem.graph)[walk[-1]]


def _made(problem, walk, moves):
    return [frozenset(move) in moves_of(walk, problem.closed) for move in moves]


def _is_magic(problem, walk):
    sides, step = problem.board.sides, {square: at for at, square in enumerate(walk, 1)}
    for axis in range(len(sides)):
        sums = Counter()
        for square in product(*map(range, sides)):
            sums[square[:axis] + square[axis + 1 :]] += step.get(square, 0)
        if len(set(sums.values())) > 1:
            return False
    return True


def _keeps_order(problem, walk):
    first = problem.closed and not (NUMBERED - {"via"}) & demands(problem).keys()
    in_order = tuple(node for node in walk if node in problem.via) == problem.via
    return in_order and (walk[0] == problem.via[0] or not first)


def _arcs(problem, walk):
    return frozenset(pairwise((*walk, walk[0]) if problem.closed else walk))


# What each demand means. A new demand, or a new choice, needs its line here.
MEANINGS = {
    "start": lambda p, walk: walk[0] == p.start,
    "end": lambda p, walk: walk[-1] == p.end,
    "closed": _closes,
    "clues": lambda p, walk: all(walk[step - 1 : step] == (at,) for step, at in p.clues.items()),
    "required": lambda p, walk: all(_made(p, walk, p.required)),
    "forbidden": lambda p, walk: not any(_made(p, walk, p.forbidden)),
    "symmetry=half": is_symmetric,
    "symmetry=quarter": is_symmetric,
    "symmetry=mirror": is_symmetric,
    "minimize=turns": lambda p, walk: True,
    "minimize=crossings": lambda p, walk: True,
    "minimize=weight": lambda p, walk: True,
    "longest": lambda p, walk: True,
    "uncrossed": lambda p, walk: not crossings(walk, p.closed),
    "magic": _is_magic,
    "strictly_open": lambda p, walk: walk[0] not in _moves(p.board or p.graph)[walk[-1]],
    "one_way": lambda p, walk: not any((b, a) in _arcs(p, walk) for a, b in p.one_way),
    "optional": lambda p, walk: p.optional is True or len({*walk, *p.optional}) == p.size,
    "length": lambda p, walk: len(walk) == p.length,
    "via": _keeps_order,
}
# With these, a cycle is as many tours as it has numberings.
NUMBERED = {"start", "end", "clues", "magic", "via"}
NEEDED = {"uncrossed": {"longest": True}}


def _a_clue(rng, walk, moves):
    step = rng.randrange(len(walk))
    return {step + 1: walk[step]}


def _some(rng, items, most):
    return [items[at] for at in sorted(rng.sample(range(len(items)), min(most, len(items))))]


def _spare_moves(walk, moves):
    every = [(a, b) for a in moves for b in moves[a] if a < b]
    return [move for move in every if frozenset(move) not in moves_of(walk, True)] or every


# For a demand that names squares: a value that this walk meets.
FROM_A_WALK = {
    "start": lambda rng, walk, moves: walk[0],
    "end": lambda rng, walk, moves: walk[-1],
    "clues": _a_clue,
    "required": lambda rng, walk, moves: [rng.choice(list(pairwise(walk)))],
    "forbidden": lambda rng, walk, moves: [rng.choice(_spare_moves(walk, moves))],
    "one_way": lambda rng, walk, moves: _some(rng, list(pairwise(walk)), 2),
    "via": lambda rng, walk, moves: _some(rng, walk, 3),
    "optional": lambda rng, walk, moves: rng.choice([True, _some(rng, list(moves), 3)]),
    "length": lambda rng, walk, moves: len(walk) - rng.randrange(min(5, len(walk))),
}


def _weighted_prism():
    graph = nx.circular_ladder_graph(3)  # it has odd cycles, and a node 0
    for weight, move in enumerate(graph.edges):
        graph.edges[move]["weight"] = weight * 5 % 7
    return graph


def _weighted_digraph():
    graph = nx.DiGraph([(0, 2), (2, 0), (1, 0), (3, 2), (4, 1), (5, 3), (3, 1), (2, 5), (4, 3)])
    nx.add_cycle(graph, range(6))
    for weight, arc in enumerate(graph.edges):
        graph.edges[arc]["weight"] = weight * 5 % 7 - 1
    return graph


PLACES = [
    kt.Board(3, 4),
    kt.Board(3, 3, holes=[(1, 1)]),
    kt.Board(3, 4, leaper=(0, 1)),
    kt.Board(3, 2, wrap="mobius"),
    kt.Board(2, 4, leaper="king"),
    kt.Box(2, 2, 2, leaper="wazir"),
    kt.Problem(_weighted_prism()).graph,
    kt.Problem(_weighted_digraph()).graph,
]


def _terms(demand):
    choices = getattr(demand.kind, "allowed", None)
    return [f"{demand.name}={choice}" for choice in choices] if choices else [demand.name]


TERMS = [term for demand in DEMANDS.values() for term in _terms(demand)]
COMBINATIONS = [(), *combinations(TERMS, 1), *combinations(TERMS, 2)]


@cache
def _moves(place):
    return neighbours(kt.Problem(place))


@cache
def every_walk(place):
    return list(walks(kt.Problem(place)))


def _meeting(problem, walks):
    if not (problem.longest or problem.optional or problem.length):
        size = problem.size
        walks = [walk for walk in walks if len(walk) == size]
    for name, choice in demands(problem).items():
        meaning = MEANINGS[name if name in MEANINGS else f"{name}={choice}"]
        walks = [walk for walk in walks if meaning(problem, walk)]
    return walks


def meets(problem, walk):
    return bool(_meeting(problem, [walk]))


@lru_cache(maxsize=64)
def solutions(problem):
    """The list is shared: never change it."""
    return _meeting(problem, every_walk(problem.board or problem.graph))


def identities(problem, tours):
    """One for each tour, by the convention of `count`."""
    if problem.closed and not NUMBERED & demands(problem).keys():
        if problem.one_way or problem.graph.is_directed():
            return [_arcs(problem, tuple(tour)) for tour in tours]
        return [frozenset(moves_of(tuple(tour), True)) for tour in tours]
    return [tuple(tour) for tour in tours]


@lru_cache(maxsize=2)
def best_value(problem):
    values = [value(problem, walk) for walk in solutions(problem)]
    return (max if problem.longest else min)(values) if values and None not in values else None


def drawn(combination, seed):
    """A problem built round a real tour, and one whose demands come from different walks.

    There are none if the terms have no meaning together.
    """
    rng, settings = random.Random(f"{combination} {seed}"), {}
    for name, _, choice in (term.partition("=") for term in combination):
        if name not in FROM_A_WALK:
            if name in settings and choice:
                return []
            settings |= {name: choice or True, **NEEDED.get(name, {})}
    if "symmetry" in settings and "strictly_open" not in settings and rng.random() < 0.5:
        settings["closed"] = True
    bare = list(_where_meaningful(settings, rng.sample(PLACES, len(PLACES))))
    toured = list(islice(filter(solutions, bare), 1))
    named = [name for name in combination if name in FROM_A_WALK]
    planted = [_with(named, problem, rng, one_walk=True) for problem in toured]
    return planted + [_with(named, problem, rng, one_walk=False) for problem in bare[-1:]]


def _where_meaningful(settings, places):
    for place in places:
        try:
            yield kt.Problem(place, **settings)
        except ValueError:
            continue


def _with(names, problem, rng, one_walk):
    place = problem.board or problem.graph
    pool = [walk for walk in (solutions(problem) if one_walk else every_walk(place)) if walk[1:]]
    for _ in range(20):
        chosen = [rng.choice(pool)] * len(names) if one_walk else rng.sample(pool, len(names))
        given = {
            n: FROM_A_WALK[n](rng, w, _moves(place)) for n, w in zip(names, chosen, strict=True)
        }
        try:
            return problem.replace(**given)
        except ValueError:  # two of them claim one square
            continue
    return problem  # the terms have no meaning together
