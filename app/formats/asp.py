"""Answer set programming: boards and graphs as facts, and the atoms that clingo prints."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...model.board import Board
from ...model.checker import Notation
from ...model.problem import Problem
from ...model.squares import pair_name
from ...model.values import quoted
from .graphs import Asked, Edges, check_size, graph_problem
from .recognition.layouts import coordinate_readings, number_readings
from .recognition.readings import Reading, Setting, best, flawed, walk

Numbers = tuple[int, ...]
Atoms = dict[tuple[str, int], list[Numbers]]  # by the predicate's name and arity

_NUMBERS = r"(?:[0-9]{1,9}+(?![0-9])|[ ,]|\([0-9]{1,9}+, ?[0-9]{1,9}+\))++"
_ATOM = re.compile(rf"\b([a-z]\w*+)\(({_NUMBERS})\)")  # `move(1,1,2,3)` or `at(7,(2,3))`
_NAMED_ATOM = re.compile(r'\b([a-z]\w*+)\(((?:"[^"\n]*+"|[^()"\n])++)\)')  # `cycle(ely,"York")`
_COMMENT = re.compile(r'("[^"\n]*+")|%\*[^%]*\*%|%.*')  # `% a line` or `%* a block *%`
_ANSWER = re.compile(r"(?m)^(?=Answer: [0-9]|[ \t]*+$)")  # clingo's caption, or a blank line
_INSTANCE = {("size", 1), ("size", 2), ("forbidden", 2), ("givenmove", 4)}

_POOL = re.compile(r'\b(\w++)\(([^()";]*+;[^()"]*+)\)\s*+\.')  # `node(a;b).` is two facts
_NAME = r'\s*+(-?\w++|"[^"\n]*+")\s*+'
_EDGE = re.compile(rf"\b(edge|arc)\({_NAME},{_NAME}(?:,\s*+(-?[0-9]{{1,30}}+)\s*+)?\)\s*+\.")
_NODES = re.compile(rf"\b(?:node|vtx|vertex)\({_NAME}(?:\.\.\s*+([0-9]{{1,12}})\s*+)?\)\s*+\.")


def instance(text: str, asked: Asked) -> list[Problem]:
    """`size(n)`, with `forbidden(r,c)` for a hole and `givenmove(r,c,r,c)`, counted from 1."""
    text = _COMMENT.sub(r"\1", text)
    text = _POOL.sub(lambda pool: " ".join(f"{pool[1]}({a})." for a in pool[2].split(";")), text)
    if _EDGE.search(text):
        return [graph_problem(_edges(text), asked)]
    atoms = _atoms(text, Setting())
    others = [f"{name}/{arity}" for name, arity in atoms.keys() - _INSTANCE]
    if others := sorted(others) or _ATOM.sub("", text).replace(".", " ").split():
        raise ValueError(
            f"{quoted(others[0])} is not read: an ASP instance has only the facts size(n), "
            "forbidden(r,c) and givenmove(r,c,r,c)"
        )
    sizes = {*atoms["size", 1], *atoms["size", 2]}
    if len(sizes) != 1:
        raise ValueError("an ASP instance has one size")
    size = sizes.pop()
    rows, cols = size[0], size[-1]

    def square(row: int, col: int) -> tuple[int, int]:
        if not (1 <= row <= rows and 1 <= col <= cols):
            raise ValueError(f"({row},{col}) is off the {rows}x{cols} board, counted from 1")
        return row - 1, col - 1

    holes = [square(*hole) for hole in atoms["forbidden", 2]]
    required = [(square(*move[:2]), square(*move[2:])) for move in atoms["givenmove", 4]]
    return [Problem(Board(rows, cols, holes=holes), required=required)]


def _edges(text: str) -> Edges:
    """`edge(a,b)` or `arc(a,b)`, perhaps with a weight, and `node(a)` or `node(1..n)`."""
    if other := _NODES.sub("", _EDGE.sub("", text)).split():
        raise ValueError(
            f"{quoted(other[0])} is not read: a graph in ASP has only the facts node(a), "
            "node(1..n), and edge(a,b) or arc(a,b), which may end with a weight"
        )
    names: list[str] = []
    for first, last in _NODES.findall(text):
        if last and not re.fullmatch("[0-9]{1,12}", first):
            raise ValueError(f"a range of nodes is as 1..9, not {quoted(f'{first}..{last}')}")
        span = range(int(first), int(last) + 1) if last else [first.strip('"')]
        check_size(len(names) + len(span))
        names += map(str, span)
    facts = _EDGE.findall(text)
    if len(kinds := {kind for kind, *_ in facts}) > 1:
        raise ValueError("the graph has both edge and arc facts: write an edge as two arcs")
    pairs = [(a.strip('"'), b.strip('"')) for _, a, b, _ in facts]
    return Edges(pairs, {"weight": [fact[-1] for fact in facts]}, names, kinds == {"arc"} or None)


def answer_sets(text: str, line: int, setting: Setting) -> list[tuple[Reading, int | None]]:
    """Each answer's tour and its line, if the atoms of one at least make a credible walk."""
    if "(" not in text or setting.layout not in (None, "coordinates", "xy"):
        return []
    found: list[tuple[Reading, int | None]] = []
    for answer in _ANSWER.split(text) if _atoms(text, setting) else ():
        whole = _answer_set(answer, setting)
        tries = [] if not whole or whole.verdict.is_tour else answer.split("\n")
        lone = (_answer_set(own, setting) for own in tries)
        rows = [(row, at) for at, row in enumerate(lone, line) if row]
        if any(row.verdict.is_tour for row, _ in rows):  # with -V0, only a line end parts answers
            found += rows
        elif whole:
            found.append((whole, line))
        line += answer.count("\n")
    return found if any(reading.is_credible for reading, _ in found) else []


def _answer_set(text: str, setting: Setting) -> Reading | None:
    atoms = _atoms(text, setting)
    if not (reading := best(_readings(atoms, setting))):
        return None
    others = ", ".join(sorted({name for name, _ in atoms if f" {name}/" not in reading.layout}))
    note = f"skipped, as no part of a tour: the atoms {others}"
    return replace(reading, notes=(note,)) if others else reading


def _atoms(text: str, setting: Setting) -> Atoms:
    """A graph's node that has a name stands for its number, below 0."""
    atoms: Atoms = defaultdict(list)
    names = {str(node): ~at for at, node in enumerate(setting.named_nodes)}
    for name, arguments in (_NAMED_ATOM if names else _ATOM).findall(text):
        words = [word.strip(' "') for word in re.findall(r'"[^"]*+"|[^,() ]++', arguments)]
        if all(word in names or re.fullmatch("[0-9]{1,9}", word) for word in words):
            atoms[name, len(words)].append(tuple(names.get(word) or int(word) for word in words))
    return atoms


def _readings(atoms: Atoms, setting: Setting) -> Iterator[Reading]:
    """For each predicate, as steps with their squares and as moves. A node takes one number."""
    graph = setting.problem if setting.problem and setting.problem.board is None else None
    width = 1 if graph else len(setting.board.sides) if setting.board else 2
    for (name, arity), facts in atoms.items():
        if (name, arity) in _INSTANCE or len(facts) < 3:
            continue
        for squares, fault in _walks(facts, arity, width):
            numbers = np.array(squares, np.int64).ravel()
            if graph and (nodes := setting.named_nodes):
                steps = [nodes[~number] if number < 0 else number for number in numbers.tolist()]
                readings = iter([walk("the nodes by name", graph, steps, Notation(quoted))])
            elif graph:
                readings = number_readings(numbers, graph, replace(setting, layout="order"))
            else:
                readings = coordinate_readings(numbers, setting)
            for reading in readings:
                reading = replace(reading, layout=f"the atoms {name}/{arity}, {reading.layout}")
                if fault.startswith("step") and reading.verdict.is_tour:
                    doubt = f"{name}/{arity} has numbers that may be no steps"
                    reading = replace(reading, doubt=doubt)
                yield flawed(replace(reading, is_unnumbered=arity >= 2 * width), fault)


def _walks(facts: list[Numbers], arity: int, width: int) -> Iterator[tuple[list[Numbers], str]]:
    """The squares in order, and what is wrong with the atoms, if anything."""
    if arity == 2 * width:
        yield _chained([(fact[:width], fact[width:]) for fact in facts])
    if arity == width + 1 and facts[0][0] >= 0:
        yield _by_step([(fact[0], fact[1:]) for fact in facts])
    if arity == width + 1 and facts[0][-1] >= 0:
        yield _by_step([(fact[-1], fact[:-1]) for fact in facts])
    if arity == 2 * width + 1:
        yield _chained([(fact[1 : 1 + width], fact[1 + width :]) for fact in facts])
        yield _chained([(fact[:width], fact[width:-1]) for fact in facts])


def _by_step(placed: list[tuple[int, Numbers]]) -> tuple[list[Numbers], str]:
    steps, squares = zip(*sorted(set(placed)), strict=True)
    for step, following in pairwise(steps):
        if following != step + 1:
            fault = f"{step} stands twice" if following == step else f"{step + 1} is missing"
            return list(squares), f"step {fault}"
    return list(squares), ""


def _chained(moves: list[tuple[Numbers, Numbers]]) -> tuple[list[Numbers], str]:
    """The moves end to end, forwards where they can be. Some models give them no direction."""
    exits: dict[Numbers, dict[Numbers, None]] = defaultdict(dict)
    for tail, head in [*moves, *((head, tail) for tail, head in moves)]:
        exits[tail][head] = None
    crowded = next((square for square, heads in exits.items() if len(heads) > 2), None)
    fault = f"{len(exits[crowded])} moves meet at {_name(crowded)}" if crowded else ""
    walks = []
    entered = {head for _, head in moves}
    for square in sorted(exits, key=lambda at: (len(exits[at]) > 1, at in entered)):  # starts first
        walk = [square]
        while heads := exits[walk[-1]]:
            head = next(iter(heads))
            del heads[head]
            exits[head].pop(walk[-1], None)
            walk.append(head)
        walks += [walk] if walk[1:] else []
    if not fault and len(walks) > 1:
        apart = " and ".join(_name(walk[0]) for walk in walks[:2])
        fault = f"the moves make {len(walks):,} separate walks: none joins {apart}"
    return [square for walk in walks for square in walk], fault


def _name(square: Numbers) -> str:
    return pair_name(square) if square[1:] else f"node {abs(square[0])}"
