"""A problem that keeps a solver busy."""

import networkx as nx

import knightstour as kt


def generalised_petersen(n):
    """GP(n, 2). The oldest networkx that we take lacks this generator."""
    graph = nx.cycle_graph(n)
    for k in range(n):
        graph.add_edges_from([(k, n + k), (n + k, n + (k + 2) % n)])
    return graph


# No cycle (Alspach, 1983), and far too many two-factors for a solver to find that out.
ENDLESS = kt.Problem(generalised_petersen(101), closed=True)
