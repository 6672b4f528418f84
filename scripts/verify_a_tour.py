"""Check tours from elsewhere: python scripts/verify_a_tour.py [FILE...]

With no file, it checks a small tour, and then the same tour with two steps exchanged.
"""

import sys

import knightstour as kt

for path in sys.argv[1:]:
    for tour in kt.read_tours(path):
        print(f"{path}: {tour.verdict}\n  read as {tour.read_as}")

if not sys.argv[1:]:
    board = kt.Board(3, 4)
    squares = ["a3", "c2", "a1", "b3", "d2", "b1", "c3", "a2", "c1", "d3", "b2", "d1"]
    print(kt.verify(board, squares))
    squares[4], squares[6] = squares[6], squares[4]
    print(kt.verify(board, squares))
