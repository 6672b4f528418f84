"""Tour a 4x4x4 cube, given as a networkx graph, and change layers as seldom as possible."""

from itertools import combinations, product

import networkx as nx

import knightstour as kt

cells = list(product(range(4), repeat=3))  # (layer, row, col)
cube = nx.from_edgelist(
    (a, b)
    for a, b in combinations(cells, 2)
    if sorted(abs(x - y) for x, y in zip(a, b, strict=True)) == [0, 1, 2]
)

model = kt.TourModel(kt.Problem(cube, closed=True, start=(0, 0, 0)))
model.cp.minimize(sum(model.uses(a, b) for a, b in cube.edges if a[0] != b[0]))
result = model.solve(time_limit=60)
if result.tour is None:
    raise SystemExit(result.reason)

step = {cell: number for number, cell in enumerate(result.tour, 1)}
for row in range(4):
    layers = (" ".join(f"{step[layer, row, col]:2}" for col in range(4)) for layer in range(4))
    print("   ".join(layers))
print(f"{result.objective} changes of layer; no tour has fewer than {result.bound}")
