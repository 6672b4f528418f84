"""Recorded searches side by side: as trees, or on a page that replays them."""

import json
import zlib
from base64 import b64encode
from bisect import bisect_left
from typing import Any

import numpy as np

from ...model.problem import Problem
from ...search.paths import NODE, STEP, runs_backwards
from ..tracing import TIME, Trace
from .backdrops import EDGE, LABEL
from .drawing import scene_bytes
from .pages import game_rules, page
from .picture import scene_of
from .scene import FAULT, INK, MARGIN, PATH, START, Discs, Lines, Scene, Shape, Texts
from .subject import Subject, description, square_name

LARGEST_TRACED = 2_500  # squares
_LEAVES = 16  # of a tree, unless its last path alone has more beside it
_LEAF, _FOLD, _ROW, _TOP = 22, 64, 22, 56  # pixels
_KEY = "Green is the tour, red a dead end, and a triangle a failed subtree of so many placements."


def search_bytes(problem: Problem, traces: list[Trace], format: str) -> bytes:
    if format != "html":
        return scene_bytes(_forest(problem, traces), format)
    scene = scene_of(Subject(problem))
    data = game_rules(problem, list(problem.board or problem.graph), scene)
    network = traces[0].search.network
    data |= {"directed": network.directed, "isBackwards": runs_backwards(network)}
    for trace in traces:
        changes = np.diff(trace.rows, axis=0, prepend=0).T.tolist()  # which compress well
        text = json.dumps([trace.summary(), trace.result.reason, changes, trace.heat.tolist()])
        data.setdefault("searches", []).append(b64encode(zlib.compress(text.encode())).decode())
    return page("search", scene, data, "controls").encode()


def _forest(problem: Problem, traces: list[Trace]) -> Scene:
    """Steps run down the page, and each tree's branches from left to right as they were tried."""
    deepest = max(int(each.rows[:, STEP].max(initial=1)) for each in traces)
    row, left = min(_ROW, 1500 / deepest), 2 * MARGIN
    steps = np.arange(1, deepest + 1, round(_ROW / row))
    axis = np.outer(steps, (0, row)) + np.array([MARGIN, _TOP])
    shapes: list[Shape] = [Texts(axis, list(map(str, steps)), 10, LABEL)]
    for trace in traces:
        tree, width = _tree(problem, trace, left, row)
        shapes, left = shapes + tree, left + width + MARGIN
    title, height = description(Subject(problem)), round(row * deepest) + 2 * _TOP
    return Scene(left, height, row, shapes, np.array, title, [(f"{title} {_KEY}", INK)])


def _tree(problem: Problem, trace: Trace, left: int, row: float) -> tuple[list[Shape], int]:
    """Its shapes and its width. The subtree of row `r` is `rows[r:ends[r]]`."""
    rows, total, path = trace.rows, trace.heat.sum(), list[int]()
    parents, ends = np.full(len(rows), -1), np.full(len(rows), len(rows))
    for at, step in enumerate(rows[:, STEP].tolist()):
        ends[path[step - 1 :]], path[step - 1 :] = at, [at]
        parents[at] = path[-2] if step > 1 else -1
    sizes = np.append(rows[:, TIME], total)[ends] - rows[:, TIME]
    branches = np.isin(np.arange(len(rows)), parents)
    is_last = (ends == len(rows)) & (trace.result.status != "impossible")

    def shown_and_leaves(least: int) -> tuple[Any, Any]:
        """If the subtrees that are smaller than `least` are folded."""
        is_open = branches & ((sizes >= least) | is_last)
        is_shown = np.append(is_open, True)[parents]
        return is_shown, is_shown & ~is_open

    least = bisect_left(range(total), True, key=lambda n: shown_and_leaves(n)[1].sum() <= _LEAVES)
    is_shown, is_leaf = shown_and_leaves(least)
    is_fold, is_tour = is_leaf & (sizes > 1), is_last & (trace.result.tour is not None)
    edges = np.append(0, np.cumsum(np.where(is_fold, _FOLD, _LEAF * is_leaf)))
    width = max(int(edges[-1]), 8 * _LEAF)
    across = left + (width - edges[-1] + edges[:-1] + edges[ends]) / 2
    points = np.column_stack([across, _TOP + row * rows[:, STEP]])
    bases = points[is_fold] + np.outer(22 + 5 * np.log10(sizes[is_fold]), (0, 1))
    folds = np.stack([np.add(bases, (-24, 0)), points[is_fold], np.add(bases, (24, 0))], axis=1)
    nodes, heading = list(problem.board or problem.graph), trace.summary().split(", ")
    names = [square_name(problem.board, nodes[node])[:8] for node in rows[is_shown, NODE]]
    kinds = (is_shown, PATH), (is_leaf & ~is_last, FAULT), (is_tour, START)
    return [
        Texts(np.array([(left + width / 2, 16 + 17 * n) for n in range(3)]), heading, 13, INK),
        Lines(np.stack([points, points[parents]], axis=1)[is_shown & (parents >= 0)], 1.5, EDGE),
        Lines(folds, 1, FAULT, fill="#f6c9cd"),
        Texts(np.add(bases, (0, 9)), [f"{size:,}" for size in sizes[is_fold]], 10, INK, "sizes"),
        *(Discs(points[kind], max(0.44 * row, 2), colour, colour, 0) for kind, colour in kinds),
        Texts(points[is_shown], names, 0.44 * row, "#ffffff", "names"),
    ], width
