"""Random graphs and tours in every dialect: each is read as it was written, or else refused."""

import csv
import io
import random
import re
from collections import Counter
from contextlib import suppress
from itertools import combinations, pairwise

import networkx as nx
import pytest
from scipy.io import mmwrite

import knightstour as kt
from written import GRIDS, LISTS, solved

WORDS = ["start", "end", "to", "from", "007", "7", "1e3", "NA", "p", "e", "c", "x", "graph", "id"]
WORDS += ["weight", "node", "Ely", "York", "Zürich", "a-b", "A1", "hub", "directed", "EOF"]
PHRASES = ["Dock #2", "Dock #3", "New York", "Gate 5", "O'Hare", "Bath, Avon", "5% off", "a; b"]


class Drawn:
    """A connected graph, and its edges as a file lists them, perhaps with a loop."""

    def __init__(self, rng, names, weighted, directed):
        size = rng.randint(5, 9)
        pool = {"numbers": range(1, size + 1), "words": WORDS, "any": WORDS + PHRASES}[names]
        self.rng, self.nodes = rng, rng.sample(pool, size)
        pairs = {*pairwise(self.nodes), *rng.sample([*combinations(self.nodes, 2)], size)}
        pairs = [rng.sample(pair, 2) for pair in sorted(pairs)]
        pairs = rng.sample(pairs, len(pairs))
        if rng.random() < 0.2:
            pairs.insert(rng.randrange(1, len(pairs)), [self.nodes[0]] * 2)
        weights = [2, 3, 17, 250, 2.5, 1e-05] if weighted else [1]
        self.edges = [(a, b, rng.choice(weights)) for a, b in pairs]
        self.rows = [edge[: 2 + weighted] for edge in self.edges]
        self.graph = nx.empty_graph(sorted(self.nodes), nx.DiGraph if directed else nx.Graph)
        self.graph.add_edges_from((a, b, {"km": w} if weighted else {}) for a, b, w in self.edges)

    def lines(self, template, rows=None, comment="# a note, from me to you"):
        lines = [template.format(*row) for row in rows or self.rows]
        if self.rng.random() < 0.5:
            lines.insert(self.rng.randrange(len(lines)), comment)
        return "\n".join(lines) + "\n"

    def table(self, rows, delimiter=None):
        text, delimiter = io.StringIO(), delimiter or self.rng.choice(",;\t")
        quoting = self.rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
        return text.getvalue()

    def headed(self, **extra):
        ends = self.rng.choice([("from", "to"), ("Source", "Target"), ("from_node", "to_node")])
        heading = [*extra, *ends, *["km"] * (len(self.rows[0]) - 2)]
        rows = [[*(f(n) for f in extra.values()), *row] for n, row in enumerate(self.rows)]
        order = self.rng.sample(range(len(heading)), len(heading)) if extra else range(len(heading))
        return self.table([[row[at] for at in order] for row in (heading, *rows)])

    def matrix(self):
        rows = nx.to_numpy_array(self.graph, weight="km").tolist()
        named = ([node, *row] for node, row in zip(self.graph, rows, strict=True))
        return self.table([["", *self.graph], *named])

    def market(self):
        mmwrite(text := io.BytesIO(), nx.to_scipy_sparse_array(self.graph, weight="km"))
        return text.getvalue().decode()

    def plain(self, gap=" "):
        return self.lines(gap.join(["{}"] * len(self.rows[0])))

    def arrows(self):
        arrow = "->" if self.graph.is_directed() else "--"
        rows = [[f'"{a}"' if " " in str(a) else a for a in row] for row in self.rows]
        return self.lines(f"{{}} {arrow} {{}}" + " {}" * (len(rows[0]) - 2), rows)

    def sizes(self):
        return f"{len(self.nodes)} {len(self.rows)}"


def joined(lines):
    return "\n".join(lines) + "\n"


def lists(g):
    return g.lines("{}: {}", [(a, " ".join(map(str, g.graph[a]))) for a in g.graph])


def kind(g):
    return "Directed" if g.graph.is_directed() else "Undirected"


def facts(g):
    name = "arc" if g.graph.is_directed() else "edge"
    return g.lines(name + '("{}","{}").', comment="% a note")


# The names that it can hold; whether it has Weights, a Direction and a check for Cuts; its writer
DIALECTS = {
    "blanks": ("words", "w", Drawn.plain),
    "tabs": ("words", "w", lambda g: g.plain("\t")),
    "numbers": ("numbers", "w", Drawn.plain),
    "sizes": ("numbers", "wc", lambda g: f"{g.sizes()}\n{g.plain()}"),
    "bare table": ("any", "w", lambda g: g.table(g.rows)),
    "headed table": ("any", "w", Drawn.headed),
    "more columns": ("any", "w", lambda g: g.headed(id=int, road=lambda n: f"road {n}")),
    "Gephi": ("any", "wd", lambda g: g.headed(Type=lambda _: kind(g))),
    "SNAP": ("numbers", "d", lambda g: f"# {kind(g)} graph: a.txt\n" + g.plain("\t")),
    "arrows": ("any", "wd", Drawn.arrows),
    "Python": ("any", "w", lambda g: str(g.rows)),
    "networkx": ("words", "w", lambda g: joined(nx.generate_edgelist(g.graph))),
    "matrix": ("any", "wc", Drawn.matrix),
    "lists": ("words", "c", lists),
    "Matrix Market": ("numbers", "wdc", Drawn.market),
    "GraphML": ("any", "wdc", lambda g: joined(nx.generate_graphml(g.graph))),
    "GML": ("any", "wdc", lambda g: joined(nx.generate_gml(g.graph))),
    "DIMACS": ("numbers", "c", lambda g: f"p edge {g.sizes()}\n" + g.lines("e {} {}", None, "c a")),
    "TSPLIB": (
        "numbers",
        "c",
        lambda g: f"DIMENSION: {len(g.nodes)}\nEDGE_DATA_SECTION\n{g.lines('{} {}', None, '')}-1\n",
    ),
    "ASP": ("any", "d", facts),
}


def arcs(graph, weight):
    edges = graph.to_directed().edges(data=weight, default=1)
    return {(str(a), str(b), w) for a, b, w in edges if a != b}, graph.is_directed()


def drawn(dialect, seed):
    (names, can, write), rng = DIALECTS[dialect], random.Random(f"{dialect} {seed}")
    graph = Drawn(rng, names, *(mark in can and rng.random() < 0.5 for mark in "wd"))
    return graph, write(graph)


def reading(saved, text):
    try:
        return kt.read_problem(saved(text))
    except ValueError:
        return None


def test_a_graph_is_read_as_it_was_written_or_refused(saved):
    read = Counter()
    for dialect in DIALECTS:
        for seed in range(20):
            written, text = drawn(dialect, seed)
            if problem := reading(saved, text):
                assert arcs(problem.graph, "weight") == arcs(written.graph, "km"), text
                read[dialect] += 1
    assert read.total() >= 0.95 * 20 * len(DIALECTS), read


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_file_that_is_cut_off_is_no_other_graph(saved, dialect):
    """Where a format has no count and no end, the lines that are left are all that it says."""
    for seed in range(8):
        written, text = drawn(dialect, seed)
        cut = text[: text.rfind("\n", 0, int(len(text) * written.rng.uniform(0.6, 0.95))) + 1]
        if problem := reading(saved, cut or text[: len(text) // 2]):
            (found, _), (whole, _) = arcs(problem.graph, "weight"), arcs(written.graph, "km")
            assert found == whole if "c" in DIALECTS[dialect][1] else found <= whole, cut


ROUTES = {
    "lines": lambda names: joined(names),
    "arrows": " -> ".join,
    "Python": str,
    "blanks": " ".join,
    "atoms": lambda names: " ".join(f'go("{a}","{b}")' for a, b in pairwise(names)),
}


def test_a_route_is_read_as_it_was_written_or_refused(read):
    verdicts = 0
    for seed in range(200):
        rng = random.Random(seed)
        style = rng.choice([*ROUTES])
        written = Drawn(rng, "words" if style == "blanks" else "any", False, False)
        route = written.nodes if seed % 2 else rng.sample(written.nodes, len(written.nodes))
        try:
            [found] = read("# my route\n" + ROUTES[style](route), board=written.graph)
        except ValueError:
            continue
        assert list(found) == route, (style, route)
        assert found.verdict.valid == nx.is_path(written.graph, route)
        verdicts += seed % 2
    assert verdicts >= 95


@pytest.mark.parametrize("style", GRIDS | LISTS)
def test_a_tour_that_is_cut_off_is_never_valid(read, style):
    tour = solved(6, 6, True)
    text = (GRIDS | LISTS)[style](tour)
    ends = [found.start() for found in re.finditer(r"[a-fA-F]?[0-9]+", text)]
    for end in random.Random(style).sample(ends[-24:-8], 2):
        try:
            found = read(text[:end], board=tour.board)
        except ValueError:
            continue
        assert all(each == tour for each in found if each.verdict)


@pytest.mark.thorough
@pytest.mark.parametrize("dialect", DIALECTS)
def test_any_damage_gets_a_graph_or_a_message(saved, dialect):
    for seed in range(60):
        written, text = drawn(dialect, seed)
        rng = written.rng
        for _ in range(rng.randint(1, 3)):
            at, stray = rng.randint(0, len(text)), rng.choice(['"', *"\n ,;:#[]{}-0x", "->", ""])
            text = text[:at] + stray + text[at + rng.choice([0, 1, 9, 999]) :]
        format = rng.choice([None, None, "edges", "matrix", "adjacency"])
        with suppress(ValueError):
            assert kt.read_problem(saved(text), format=format).size
