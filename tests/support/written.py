"""Tours, and the ways in which people and programs write them down. It uses none of our writers."""

import json
import pprint
from functools import cache
from itertools import pairwise

import numpy as np

import knightstour as kt
from knightstour.model.tour import Trail


@cache
def solved(rows, cols, closed=False, holes=()):
    problem = kt.Problem(kt.Board(rows, cols, holes=holes), closed=closed)
    return kt.solve(problem, backend="warnsdorff").tour


def snake(rows, cols):
    """A wazir's tour, held compactly."""
    moves = np.repeat(np.arange(rows, dtype=np.uint8) % 2, cols)
    moves[cols - 1 :: cols] = 2
    trail = Trail((0, 0), np.array([(0, 1), (0, -1), (1, 0)], np.int32), moves[:-1])
    return kt.Tour(kt.Board(rows, cols, leaper=(0, 1)), trail)


def grid(tour, first=1, hole="#"):
    steps = {square: step for step, square in enumerate(tour, first)}
    board = tour.board
    return [[steps.get((r, c), hole) for c in range(board.cols)] for r in range(board.rows)]


def table(rows, cell="{:>2}", gap=" ", line="{}"):
    return "".join(line.format(gap.join(map(cell.format, row))) + "\n" for row in rows)


def boxed(rows, bar="|", rule="+----"):
    ruled = rule * len(rows[0]) + rule[0] + "\n"
    return ruled + table(rows, " {:>2} ", bar, f"{bar}{{}}{bar}\n{ruled[:-1]}")


def labelled(rows, across, down, sides="tlbr"):
    left, right = "l" in sides, "r" in sides
    labels = [[""] * left + list(across)[: len(rows[0])] + [""] * right]
    down = list(down)
    body = [[down[r]] * left + row + [down[r]] * right for r, row in enumerate(rows)]
    return labels * ("t" in sides) + body + labels * ("b" in sides)


def names(tour):
    return [f"{'abcdefghijkl'[c]}{tour.board.rows - r}" for r, c in tour]


def cells(tour, first=1):
    return [r * tour.board.cols + c + first for r, c in tour]


def successors(tour, first=1):
    order = cells(tour, first)
    after = dict(pairwise([*order, order[0] if tour.closed else first - 1]))
    return [after[cell] for cell in sorted(after)]


def wrapped(words, each, gap=" ", end="\n"):
    words = list(map(str, words))
    return end.join(gap.join(words[at : at + each]) for at in range(0, len(words), each)) + "\n"


def numbered(template, entries):
    return "".join(template.format(step, entry) for step, entry in enumerate(entries, 1))


def _ranks(tour):
    return range(tour.board.rows, 0, -1)


GRIDS = {
    "aligned": lambda t: table(grid(t)),
    "from 0": lambda t: table(grid(t, 0), "{}"),
    "zero-padded": lambda t: table(grid(t, 0, "###"), "{:0>3}"),
    "commas": lambda t: table(grid(t), "{}", ","),
    "trailing commas": lambda t: table(grid(t), "{}", ", ", "{},"),
    "semicolons, quoted": lambda t: table(grid(t), '"{}"', ";"),
    "tabs": lambda t: table(grid(t), "{}\t", ""),
    "padded sheet": lambda t: "My tour,,,\n,,,\n" + table(grid(t), "{}", ",", ",{},,") + ",,,\n",
    "double-spaced": lambda t: table(grid(t), line="{}\n"),
    "boxed": lambda t: boxed(grid(t)),
    "box-drawing": lambda t: boxed(grid(t), "│", "┼────"),
    "cells in brackets": lambda t: table(grid(t), "[{:>2}]", ""),
    "LaTeX": lambda t: table(grid(t), "{}", " & ", "{} \\\\ \\hline"),
    "chess labels": lambda t: table(labelled(grid(t), "abcdefghijkl", _ranks(t))),
    "chess labels, boxed": lambda t: boxed(labelled(grid(t), "ABCDEFGHIJKL", _ranks(t), "lb")),
    "index labels": lambda t: table(labelled(grid(t, 0), range(12), range(12), "tl")),
    "index labels, CSV": lambda t: table(labelled(grid(t), range(12), range(12), "tl"), "{}", ","),
    "number labels": lambda t: table(labelled(grid(t), range(1, 13), range(1, 13))),
    "labels right and below": lambda t: table(labelled(grid(t), range(1, 13), _ranks(t), "br")),
    "lettered rows": lambda t: table(labelled(grid(t), range(1, 13), "ABCDEFGHIJKL", "tl")),
    "named rows": lambda t: numbered("Row {}: {}\n", (" ".join(map(str, r)) for r in grid(t))),
    "Python": lambda t: f"board = {grid(t, hole=None)}",
    "Python rows": lambda t: "\n".join(map(str, grid(t, hole=-1))),
    "pprint": lambda t: pprint.pformat(grid(t, hole=0), width=30),
    "numpy": lambda t: str(np.array(grid(t, 0, -1))),
    "numpy repr": lambda t: np.array_repr(np.array(grid(t, hole=0), np.int8), 24),
    "numpy floats": lambda t: str(np.array(grid(t, hole=0), float)),
    "savetxt": lambda t: table(grid(t, hole=0), "{:.18e}"),
    "JSON, indented": lambda t: json.dumps({"n": 8, "board": grid(t, hole=None)}, indent=2),
    "C": lambda t: "int board[8][8] = {\n" + table(grid(t), "{}", ", ", "  {{{}}},") + "};\n",
    "under its size": lambda t: f"{t.board.rows} {t.board.cols}\n{table(grid(t))}",
    "coloured": lambda t: table(grid(t), "\x1b[1;32m{:>2}\x1b[0m"),
    "in a log": lambda t: (
        "2024-03-01 10:22:31,120 INFO solving 8x8 from (0, 0)\nEnter size: 8\nStart: a1\n"
        f"dx = [2, 1, -1, -2, -2, -1, 1, 2]\n{table(grid(t))}Time: 0.52 s\nsteps = 1234\nDone.\n"
    ),
    "among counters": lambda t: numbered("nodes: {1}\n", range(1000, 1013)) + table(grid(t)),
    "after the empty board": lambda t: table([[0] * t.board.cols] * 3) + "\n" + table(grid(t)),
    "Markdown": lambda t: table(
        labelled(grid(t), "abcdefghijkl", [f"**{r}**" for r in _ranks(t)], "tl"),
        "{}",
        " | ",
        "| {} |",
    ),
    "R": lambda t: table(
        labelled(
            grid(t, hole="NA"),
            [f"[,{c}]" for c in range(1, 13)],
            [f"[{r},]" for r in range(1, 13)],
            "tl",
        )
    ),
    "MiniZinc": lambda t: "x = \n[| " + table(grid(t, hole=0), "{}", ", ", "{} |")[:-1] + "];\n",
    "logged rows": lambda t: table(grid(t), line="2024-03-01 10:22:31 INFO: {}"),
}

LISTS = {
    "pairs under the size": lambda t: table([(t.board.rows, t.board.cols), *t]),
    "flat grid": lambda t: ", ".join(str(step) for row in grid(t) for step in row),
    "flat grid, wrapped": lambda t: wrapped([s for r in grid(t, 0) for s in r], 11, ", ", ",\n"),
    "names": lambda t: " ".join(names(t)),
    "names, upper case": lambda t: ",".join(names(t)).upper(),
    "names, hyphens": lambda t: "Tour: " + wrapped(names(t), 7, "-", "-\n"),
    "names, arrows": lambda t: " → ".join(names(t)),
    "names, packed": lambda t: "".join(names(t)),
    "names, a line each": lambda t: "Knight's tour from a1:\n" + "\n".join(names(t)),
    "names, Python": lambda t: str(names(t)),
    "names, JSON": lambda t: json.dumps({"tour": names(t)}, indent=1),
    "a game": lambda t: numbered("{}. N{} ", names(t)),
    "a game in lower case": lambda t: numbered("{}.n{} ", names(t)),
    "named steps": lambda t: numbered("Move {}: {}\n", names(t)),
    "long algebraic": lambda t: numbered("{0}. N{1[0]}-{1[1]}\n", pairwise(names(t))),
    "tuples": lambda t: f"path = {list(t)}",
    "tuples, pprint": lambda t: "Path: " + pprint.pformat(list(t)),
    "tuples from 1": lambda t: " -> ".join(f"({r + 1},{c + 1})" for r, c in t),
    "numpy scalars": lambda t: str([tuple(square) for square in t.squares]),
    "numpy pairs": lambda t: repr(t.squares),
    "pairs on a line": lambda t: " ".join(f"{r},{c}" for r, c in t),
    "pairs, wrapped": lambda t: wrapped([f"{r},{c}" for r, c in t], 5, " -> ", " ->\n"),
    "pairs, a line each": lambda t: "row,col\n" + table(t, "{}", ","),
    "pairs with steps": lambda t: "step;row;col\n" + numbered("{0};{1[0]};{1[1]}\n", t),
    "pairs in sentences": lambda t: numbered("Step {}: the knight moves to {}\n", t),
    "pairs with colons": lambda t: numbered("{}: {}\n", t),
    "named fields": lambda t: "".join(f"x={c} y={r}\n" for r, c in t),
    "a member": lambda t: json.dumps({"size": [8, 8], "start": t[0], "path": list(t), "time": 0.5}),
    "names under a file name": lambda t: "tour1\n" + " ".join(names(t)),
    "a mapping": lambda t: str(dict(enumerate(successors(t), 1))),
    "order after its number": lambda t: "1: " + " ".join(map(str, cells(t))),
    "both ends": lambda t: "".join(f"{a} -> {b}\n" for a, b in pairwise(t)),
    "objects": lambda t: json.dumps([{"row": r, "col": c} for r, c in t], indent=2),
    "order": lambda t: " ".join(map(str, cells(t))),
    "order from 0": lambda t: "\n".join(map(str, cells(t, 0))),
    "order, wrapped": lambda t: wrapped(cells(t), t.board.cols),
    "order with arrows": lambda t: "->".join(map(str, cells(t, 0))),
    "successors": lambda t: f"x = {successors(t)};\n----------\n",
    "successors from 0": lambda t: f"next: {' '.join(map(str, successors(t, 0)))}",
    "offsets": lambda t: str([(r - q, c - b) for (q, b), (r, c) in pairwise(t)]),
}
