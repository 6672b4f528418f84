"""Find a closed tour of the chessboard with CP-SAT. The library checks it before it returns it."""

import knightstour as kt

problem = kt.Problem(kt.Board(8, 8), start="a1", closed=True)
result = kt.solve(problem, backend="cpsat", time_limit=60)

print(result)
print(f"{result.status} by {result.backend} in {result.seconds:.2f} s")
