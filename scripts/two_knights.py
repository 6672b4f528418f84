"""Two knights share a board, half each: `python scripts/two_knights.py`.

Their walks are one tour of a graph with an extra node, at which the first knight hands over.
"""

import knightstour as kt

SIDE, HANDOVER = 6, "handover"
HALF = SIDE**2 // 2
white, black = (SIDE - 1, 0), (0, SIDE - 1)

graph = kt.Problem(kt.Board(SIDE, SIDE)).graph.to_directed()
graph.add_edges_from([(square, HANDOVER) for square in graph] + [(HANDOVER, black)])
model = kt.TourModel(kt.Problem(graph, start=white))
model.cp.add(model.step(HANDOVER) == HALF + 1)
tour = list(model.solve().tour or ())

walks = {"W": tour[:HALF], "B": tour[HALF + 1 :]}
labels = {at: f"{name}{step}" for name in walks for step, at in enumerate(walks[name], 1)}
for row in range(SIDE):
    print(*(f"{labels[row, col]:>3}" for col in range(SIDE)))
