"""The baselines to beat, which share no code with us. Other solvers are back ends."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

import knightstour as kt

Square = tuple[int, int]
Move = tuple[Square, Square]


def moves_of(problem: kt.Problem) -> list[Move]:
    board = problem.board
    assert board
    a, b = board.leaper
    leaps = [(a, b), (a, -b), (b, a), (b, -a)]
    pairs = (((r, c), (r + down, c + right)) for r, c in board for down, right in leaps)
    return [(here, there) for here, there in pairs if there in board]


def cycles_in(moves: Iterable[Move]) -> list[list[Square]]:
    mates = defaultdict(list)
    for a, b in moves:
        mates[a].append(b)
        mates[b].append(a)
    cycles = []
    while mates:
        cycle = [next(iter(mates))]
        while onward := [square for square in mates.pop(cycle[-1]) if square in mates]:
            cycle.append(onward[0])
        cycles.append(cycle)
    return cycles


def cadical(problem: kt.Problem) -> list[Square]:
    """Two moves for each square; then, for each short cycle, a clause that some move leaves it."""
    from pysat.solvers import Cadical195

    moves = moves_of(problem)
    at: dict[Square, dict[Square, int]] = defaultdict(dict)
    for literal, (a, b) in enumerate(moves, 1):
        at[a][b] = at[b][a] = literal
    with Cadical195() as solver:
        for around in at.values():
            for all_but_one in combinations(around.values(), len(around) - 1):
                solver.add_clause(all_but_one)
            for three in combinations(around.values(), 3):
                solver.add_clause([-literal for literal in three])
        while solver.solve():
            cycles = cycles_in(moves[literal - 1] for literal in solver.get_model() if literal > 0)
            if len(cycles) == 1:
                return cycles[0]
            for inside in map(set, cycles):
                solver.add_clause([at[a][b] for a in inside for b in at[a] if b not in inside])
    return []


def graphillion(problem: kt.Problem) -> int:
    """Closed tours; or with every square optional, all cycles, or all paths between the ends."""
    from graphillion import GraphSet

    # Column by column, and for a knight the outer squares first: many times faster than its own.
    board = problem.board
    assert board
    is_knight = board.leaper == (1, 2)
    places = {(r, c): (c, is_knight * min(r, board.rows - 1 - r), r) for r, c in board}
    moves = sorted(tuple(sorted((places[a], places[b]))) for a, b in problem.graph.edges)
    GraphSet.set_universe(moves, traversal="as-is")
    nodes = list(places.values())
    if not problem.optional:
        found = GraphSet.graphs(vertex_groups=[nodes], degree_constraints=dict.fromkeys(nodes, 2))
    elif problem.closed:
        found = GraphSet.cycles()
    else:
        assert problem.start
        assert problem.end
        found = GraphSet.paths(places[problem.start], places[problem.end])
    return int(found.len())
