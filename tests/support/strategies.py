"""Random problems that are small enough for brute force."""

import networkx as nx
from hypothesis import strategies as st

import knightstour as kt
from brute_force import neighbours


@st.composite
def boards(draw):
    rows, cols, leaper = draw(
        st.sampled_from(
            [
                *[(3, 4, (1, 2)), (4, 3, (1, 2)), (4, 4, (1, 2)), (3, 5, (1, 2)), (3, 3, (1, 2))],
                *[(3, 4, (0, 1)), (2, 5, (0, 1)), (3, 3, (0, 1)), (1, 3, (0, 1)), (3, 3, (1, 1))],
                *[(1, 1, (1, 2)), (2, 3, (1, 2))],
            ]
        )
    )
    cells = list(kt.Board(rows, cols))
    holes = draw(st.sets(st.sampled_from(cells), max_size=min(3, len(cells) - 1)))
    return kt.Board(rows, cols, holes=holes, leaper=leaper)


@st.composite
def graphs(draw):
    size, density = draw(st.integers(1, 7)), draw(st.sampled_from([0.4, 0.6, 0.8]))
    return nx.gnp_random_graph(size, density, seed=draw(st.integers(0, 1000)))


@st.composite
def problems(draw, places=None, clues=True, moves=True):
    """A board or graph with any mix of closed, ends, clues, and required and forbidden moves."""
    problem = kt.Problem(draw(boards() | graphs() if places is None else places))
    around = neighbours(problem)
    nodes = draw(st.permutations(list(around)))
    demands = {"closed": draw(st.booleans())}
    for name in ("start", "end"):
        if nodes and draw(st.booleans()):
            demands[name] = nodes.pop()
    if clues and problem.size > 2 and draw(st.integers(0, 2)) == 0:
        demands["clues"] = {draw(st.integers(2, problem.size - 1)): nodes.pop()}
    edges = [(a, b) for a in around for b in around[a] if a < b]
    if moves and edges:
        chosen = draw(st.lists(st.sampled_from(edges), max_size=3, unique=True))
        split = draw(st.integers(0, len(chosen)))
        demands.update(required=chosen[:split], forbidden=chosen[split:])
    return problem.replace(**demands)
