"""Objectives and shapes worked out from their definitions, to judge the best tours by."""

from itertools import combinations, pairwise
from math import gcd

from hypothesis import strategies as st

import knightstour as kt
from brute_force import moves_of, numbered_tours
from strategies import boards, graphs, problems


def cross(one, other):
    def side(a, b, c):
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    (a, b), (c, d) = one, other
    return side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0


def crossings(path, closed):
    return sum(cross(*pair) for pair in combinations(moves_of(path, closed), 2))


def turns(path, closed):
    walk = (*path, *path[:2]) if closed else path
    offsets = [[y - x for x, y in zip(a, b, strict=True)] for a, b in pairwise(walk)]
    directions = [[leg // gcd(*offset) for leg in offset] for offset in offsets]
    return sum(before != after for before, after in pairwise(directions))


def is_symmetric(problem, path):
    return any(
        set(image) == set(path)
        and moves_of(image, problem.closed) == moves_of(path, problem.closed)
        for image in _images(problem.board, problem.symmetry, path)
    )


def _images(board, symmetry, path):
    def flipped(squares, axis):
        last = board.sides[axis] - 1
        return [(*s[:axis], last - s[axis], *s[axis + 1 :]) for s in squares]

    def exchanged(squares, a, b):
        return [tuple(s[{a: b, b: a}.get(k, k)] for k in range(len(s))) for s in squares]

    *_, row, col = axes = range(len(board.sides))
    if symmetry != "mirror":
        up = flipped(path, row)
        return [flipped(up, col) if symmetry == "half" else exchanged(up, row, col)]
    images = [flipped(path, axis) for axis in axes]
    for a, b in combinations(axes, 2):
        if board.sides[a] == board.sides[b] and board.wrap in (None, "torus"):
            images += [exchanged(path, a, b), exchanged(flipped(flipped(path, a), b), a, b)]
    return images


def value(problem, path):
    moves = moves_of(path, problem.closed)
    if problem.longest:
        return len(moves)
    if problem.minimize == "weight":
        arcs = pairwise((*path, path[0]) if problem.closed else path)
        return sum(problem.graph.edges[arc].get("weight", 1) for arc in arcs)
    measure = {"turns": turns, "crossings": crossings}.get(problem.minimize)
    return measure and measure(path, problem.closed)


def best_tours(problem):
    """The best value, and the tours that have it; a cycle with nothing to number it counts once."""
    tours = [
        path
        for path in numbered_tours(problem)
        if (not problem.symmetry or is_symmetric(problem, path))
        and not (problem.uncrossed and crossings(path, problem.closed))
    ]
    if problem.closed and problem.start is None and problem.end is None and not problem.clues:
        tours = list({frozenset(moves_of(path, True)): path for path in tours}.values())
    if not tours or not (problem.longest or problem.minimize):
        return None, tours
    values = [value(problem, path) for path in tours]
    best = max(values) if problem.longest else min(values)
    return best, [path for path, v in zip(tours, values, strict=True) if abs(v - best) < 1e-9]


@st.composite
def weighted_graphs(draw):
    graph = draw(graphs())
    weights = draw(st.sampled_from([st.integers(-5, 20), st.sampled_from([0.1, 0.25, 1.7, 300])]))
    for move in graph.edges:
        graph.edges[move]["weight"] = draw(weights)
    return graph


def _with(places, **demands):
    return problems(places).map(lambda problem: problem.replace(**demands))


def _symmetric(places, symmetry):
    return st.booleans().flatmap(
        lambda longest: (problems(places) | places.map(kt.Problem)).map(
            lambda problem: problem.replace(closed=True, symmetry=symmetry, longest=longest)
        )
    )


_TOURED = st.sampled_from(
    [kt.Board(3, 4), kt.Board(3, 4, leaper=(0, 1)), kt.Board(3, 3, holes=[(1, 1)])]
)
_SQUARE = st.sampled_from(
    [
        kt.Board(side, holes=holes, leaper=leaper)
        for side, holes in [(2, []), (3, []), (3, [(1, 1)]), (3, [(0, 0)])]
        for leaper in [(1, 2), (0, 1), (1, 1)]
    ]
)

DEMANDING = {
    "turns": _with(boards() | _TOURED, minimize="turns"),
    "crossings": _with(boards() | _TOURED, minimize="crossings"),
    "weight": _with(weighted_graphs(), minimize="weight"),
    "longest": _with(None, longest=True),
    "uncrossed": _with(boards(), longest=True, uncrossed=True),
    "half": _symmetric(_TOURED | _SQUARE, "half"),
    "quarter": _symmetric(_SQUARE, "quarter"),
}


@st.composite
def clued_problems(draw):
    """Several clues, mostly from a real tour, so that many of these can be solved."""
    problem = draw(problems(_TOURED | graphs(), clues=False))
    bare = problem.replace(start=None, end=None)
    tours = list(numbered_tours(problem)) or [tuple(bare.graph)]
    path = list(draw(st.sampled_from(tours)))
    if draw(st.integers(0, 2)) == 0:
        path, problem = draw(st.permutations(path)), bare
    elif not list(numbered_tours(problem)):
        problem = bare
    steps = draw(st.sets(st.integers(1, problem.size), min_size=1, max_size=4))
    return problem.replace(clues={step: path[step - 1] for step in steps})
