"""Graphs as people have them. networkx's writers, and the graph itself, are the outside truth."""

import networkx as nx
import numpy as np
import pytest

import knightstour as kt
from knightstour.app.formats.graphs import Asked
from knightstour.app.formats.problems import read_problems

ROADS = [("Ely", "York", 4), ("York", "Bath", 2.5), ("Bath", "Hull", 7), ("Hull", "Ely", 1)]
ROADS += [("York", "Hull", 3)]
HOUSE = nx.house_graph()


def lines(template, edges=ROADS):
    return "".join(template.format(*edge) + "\n" for edge in edges)


def matrix(graph, gap=" "):
    return lines(gap.join(["{:g}"] * len(graph)), nx.to_numpy_array(graph))


def arcs(graph):
    return set(graph.to_directed().edges(data="weight", default=1))


def roads(kind=nx.Graph):
    graph = kind()
    graph.add_weighted_edges_from(ROADS)
    return graph


WEIGHTED = {
    "blanks": lambda g: lines("{} {}  {}"),
    "tabs, comments": lambda g: "# roads\n" + lines("{}\t{}\t{} # in miles"),
    "a heading": lambda g: "town,next,miles\n" + lines('"{}","{}",{}'),
    "other columns": lambda g: "Id,Weight,Source,Target\n" + lines("7,{2},{0},{1}"),
    "a sheet": lambda g: "My roads;;;\n;;;\n;from;to;km\n" + lines(";{};{};{};").replace(".", ","),
    "counts": lambda g: "4 5\n" + lines("{} {} {}"),
    "arrows": lambda g: lines("{} -> {} {}"),
    "Python": lambda g: str(ROADS),
    "networkx": lambda g: "\n".join(nx.generate_edgelist(g)),
    "GraphML": lambda g: "\n".join(nx.generate_graphml(g)),
    "GML": lambda g: "\n".join(nx.generate_gml(g)),
    "matrix": lambda g: f",{','.join(g)}\n" + lines("{},{},{},{},{}", labelled_rows(g)),
}


def labelled_rows(graph):
    return [(node, *row) for node, row in zip(graph, nx.to_numpy_array(graph), strict=True)]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("style", WEIGHTED)
def test_names_weights_and_directions(saved, style, kind):
    graph = roads(kind)
    problem = kt.read_problem(saved(WEIGHTED[style](graph)), directed=graph.is_directed())
    assert (arcs(problem.graph), problem.graph.is_directed()) == (arcs(graph), graph.is_directed())


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("5\n" + lines("{} {}", HOUSE.edges), None),
        ("5 6\n" + lines("{},{}", HOUSE.edges), None),
        (lines("E {} {}", HOUSE.edges), None),
        (lines("{} {}", [*HOUSE.edges, (2, 2)]), "edges"),
        ("node(0..4). % a house\n" + lines("edge({},{}).", HOUSE.edges), None),
        (nx.to_graph6_bytes(HOUSE, header=False), None),
        (nx.to_sparse6_bytes(HOUSE), None),
        (nx.to_sparse6_bytes(HOUSE, header=False), None),
        ("5\n" + matrix(HOUSE), "matrix"),
        (matrix(HOUSE, ""), "matrix"),
        (str(nx.to_numpy_array(HOUSE)), "matrix"),
    ],
)
def test_numbered_nodes(saved, text, format):
    assert kt.read_problem(saved(text), format=format) == kt.Problem(HOUSE)


@pytest.mark.parametrize("text", ["4\n1 2\n2 3\n1 3", "vtx(4). edge(1,2). edge(2,3). edge(1,3)."])
def test_a_node_with_no_edge_is_kept(saved, text):
    assert dict(kt.read_problem(saved(text)).graph.degree) == {1: 2, 2: 2, 3: 2, 4: 0}


def test_names_stay_text(saved):
    names = ["007", "7", "1e3", "NA", "New York"]
    assert list(kt.read_problem(saved(lines("{},{}", nx.cycle_graph(names).edges))).graph) == [
        *names[:2],
        names[-1],
        *names[2:4],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (matrix(HOUSE), r"adjacency matrix \(--board-format matrix\) or a board"),
        ("0 1\n0 2\n0 3", r"edge list \(--board-format edges\) or a board"),
        ("5 4\n1 2\n2 3\n3 4\n4 1", "may be an edge, or the numbers of nodes and edges"),
        ("4 9\n1 2\n2 3\n3 4\n4 1", "may be an edge, or the numbers of nodes and edges"),
        ("3\n1 2\n2 3\n3 4\n4 1", "promises 3 nodes"),
        ("town next\n" + lines("{} {}"), "may be a heading or an edge"),
        ("Graph 1\n1 2\n2 3\n3 1", "may be a heading or an edge"),
        ("Ely Bath far\n" + lines("{} {} {}"), "'Ely Bath far' may be a heading or an edge"),
        ("from,to\na,b\nb\nc,a", "'b' is no edge"),
        ("digraph {\n a -> b;\n}", "not read: graphs are read as edges, matrix, adjacency"),
        ("1 2\n2 3 1 1\n3 1\n1 4", "'2 3 1 1' is no edge"),
        ("edge(1,2). edge(2,3). bound(1).", "'bound.1..' is not read"),
        ("node(1..999999999999). edge(1,2).", "1,000,000 nodes"),
        (":~~~~~~~~?", "1,000,000 nodes"),
        ("graph [" + "a [" * 30 + "]" * 31, "nested more than 20"),
        ("<graphml>" + "<a>" * 30, "nested more than 20"),
        ('<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
        ("<graphml><graph><node id='a'><graph></graph></node></graph></graphml>", "within another"),
        ("<graphml><graph>", "GraphML is broken"),
        ("graph [ edge [ source 1 target 2 ] ]", "GML is broken"),
        ("Bw\nBg\n", "2 graphs"),
    ],
)
def test_what_is_ambiguous_or_too_much_is_refused(saved, text, message):
    with pytest.raises(ValueError, match=message):
        kt.read_problem(saved(text))


def test_a_first_row_of_distances_is_no_heading(saved):
    distances = nx.from_numpy_array(abs(np.subtract.outer([0, 1, 3, 7], [0, 1, 3, 7])))
    assert kt.read_problem(saved(matrix(distances))) == kt.Problem(distances)


def test_a_graph_is_no_tour(read):
    for text in (
        lines("edge({},{}).", HOUSE.edges),
        *(WEIGHTED[s](HOUSE) for s in ("GML", "GraphML")),
    ):
        with pytest.raises(ValueError, match="found no tour"):
            read(text)


def test_a_file_of_many_graphs(saved):
    graphs = [HOUSE, nx.cycle_graph(5)]
    wanted = list(map(kt.Problem, graphs))
    assert (
        read_problems(saved(b"".join(map(nx.to_graph6_bytes, graphs))), None, None, Asked())
        == wanted
    )
    assert read_problems(saved("\n".join(map(matrix, graphs))), None, "matrix", Asked()) == wanted


def test_a_direction_is_kept_or_refused(cli, saved, tmp_path):
    problem = kt.Problem(roads(nx.DiGraph), closed=True)
    for name in "graph.json", "graph.txt":
        kt.save(problem, tmp_path / name)
        assert kt.read_problem(tmp_path / name) == problem
    with pytest.raises(ValueError, match="cannot state directed moves"):
        kt.save(problem, tmp_path / "graph.hcp")
    for board in "5x5", saved(nx.to_graph6_bytes(HOUSE)):
        assert cli("solve", board, "--directed").status == 2
    with pytest.raises(ValueError, match=r"not symmetric.*--directed"):
        kt.read_problem(saved(matrix(problem.graph)), format="matrix")


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        ("from,to,length,weight\na,b,1,50\nb,c,2,7", {}, {"ab": 50, "ba": 50, "bc": 7, "cb": 7}),
        (
            "from,to,km,min\na,b,1,50\nb,a,2,7",
            {"weight": "min", "directed": True},
            {"ab": 50, "ba": 7},
        ),
        ("a b 1\nb a 9\nb c 2\nb c 5", {"directed": False}, {"ab": 1, "ba": 1, "bc": 2, "cb": 2}),
        ("from,to,oneway\na,b,yes\nb,c,no", {}, {"ab": 1, "bc": 1, "cb": 1}),
        ("a -> b\nb -> c", {"directed": False}, {"ab": 1, "ba": 1, "bc": 1, "cb": 1}),
        ("a b c\nb\nc", {"format": "adjacency"}, {"ab": 1, "ba": 1, "ac": 1, "ca": 1}),
        ("p sp 2 1\na 1 2 7", {}, {"12": 7}),
        ("edge(a,b;b,c).", {"directed": True}, {"ab": 1, "bc": 1}),
        (
            '<graphml><key id="w" for="all" attr.name="weight" attr.type="int"><default>9</default>'
            '</key><key id="n" for="node" attr.name="name" attr.type="string"/>'
            '<graph edgedefault="directed"><node id="0"><data key="n">a</data></node><node id="1">'
            '<data key="n">b</data></node><edge source="0" target="1"/></graph></graphml>',
            {},
            {"ab": 9},
        ),
    ],
)
def test_weights_and_direction_are_the_files_or_the_users(saved, text, options, wanted):
    graph = kt.read_problem(saved(text), **options).graph
    assert {f"{a}{b}": weight for a, b, weight in arcs(graph)} == wanted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,km,min\na,b,1,50\nb,c,2,7", "name 'km' or 'min' with weight="),
        ("from;to;cost\na;b;1,200\nb;c;3", "must be a number.*'1,200'"),
        ("from,to,km\na,b,\nb,c,3", "must be a number.*''"),
        ("from,to,direction\na,b,north\nb,c,east", "'direction' may give the edges a direction"),
        ("a b 1\nb a 9\nb c 1", "the way back 9: give --directed"),
        ("start end\nstart a\na b\nb end", "may be a heading or an edge"),
        ("New York Boston\nBoston Albany\nAlbany Troy", "'New York Boston' may be"),
        ("id,u,v\n0,1,2\n1,2,3\n2,3,4\n3,4,1", "may be a heading"),
        ("a,b\nb,c # far\nc,a", "may be a comment"),
        ("a -> b c\nb -> c", "'b c': quote a name"),
        ("a -> Dock 2\nb -> a", "weigh all or none"),
        (",a,b,c\na,0,n/a,2\nb,1,0,3\nc,2,3,0", "'n/a' is no entry"),
        ("from,to\na,b\n\uff41,c", "only in the form of their letters"),
        ("1 5 2\n2 1 3\n3 2 4\n4 3 5\n5 4 1", "edges, or lists of neighbours"),
        ("a: b c\nb: a\nc: b", "not symmetric"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 3,5", "line 3"),
    ],
)
def test_no_weight_or_edge_is_guessed(saved, text, message):
    with pytest.raises(ValueError, match=message):
        kt.read_problem(saved(text)).replace(minimize="weight")


def test_weights_under_another_name():
    graph = nx.MultiGraph([(1, 2, {"km": 9}), (1, 2, {"km": 4}), (2, 3, {"km": 3})])
    assert kt.solve(kt.Problem(graph, minimize="weight", weight="km")).objective == 7
    with pytest.raises(ValueError, match="name 'km' with weight="):
        kt.Problem(graph, minimize="weight")
    with pytest.raises(ValueError, match="no attribute 'miles'"):
        kt.Problem(graph, weight="miles")
