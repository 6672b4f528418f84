"""Two knights share a board, half each: `python scripts/two_knights.py`."""

import knightstour as kt

model = kt.TourModel(kt.Problem("6x6", start="a1", length=18))
model.add_walk(kt.Problem("6x6", start="f6", length=18))
model.partition()
result = model.solve()
print(result)
