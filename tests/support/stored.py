"""What the stored files hold, said in the public interface. Add to this; never change it."""

import inspect

import networkx as nx

import knightstour as kt
from knightstour.app.cli.main import COMMANDS, knightstour

WEIGHTED = nx.Graph()
WEIGHTED.add_weighted_edges_from(
    [("a", "b", 1), ("b", (1, 2), 2.5), ((1, 2), 0, 1), (0, "a", 4), ("a", (1, 2), 1)]
)

PROBLEMS = {
    "plain": kt.Problem(kt.Board(3, 4)),
    "puzzle": kt.Problem(
        kt.Board(3, 4),
        start="a3",
        end="d1",
        clues={6: "b1"},
        required=[("a3", "c2")],
        forbidden=[("a3", "b1")],
    ),
    "symmetric": kt.Problem(
        kt.Board(4, 4, holes=["b2", "b3", "c2", "c3"], leaper=(0, 1)),
        closed=True,
        symmetry="quarter",
        minimize="turns",
    ),
    "uncrossed": kt.Problem(kt.Board(4, 4), longest=True, uncrossed=True),
    "graph": kt.Problem(WEIGHTED, start=0, minimize="weight"),
    "impossible": kt.Problem(kt.Board(4, 4)),
}

COMPARED = {"problems": list(PROBLEMS.values()), "backends": ["auto", "dfs"], "seeds": 2}

# The problem, its parts, and the report at which the count was interrupted.
COUNTED = {
    "closed": (kt.Problem(kt.Board(4, 4, leaper=(0, 1)), closed=True), 1, "step 9 "),
    "parts": (
        kt.Problem(kt.Board(4, 5), start="a1", required=[("a1", "b3")]),
        3,
        "sum 3 of 3: step 12 ",
    ),
    "graph": (kt.Problem(nx.petersen_graph(), forbidden=[(0, 1)]), 1, "step 6 "),
}


# From commit 467505c on.

LATER_PROBLEMS = {
    "torus": kt.Problem(kt.Board(3, 4, wrap="torus"), closed=True, start="a1"),
    "mobius": kt.Problem(kt.Board(3, 4, holes=["b2"], wrap="mobius"), strictly_open=True),
    "box": kt.Problem(kt.Box(2, 2, 3, leaper="wazir"), clues={3: (0, 1, 1)}),
    "king": kt.Problem(kt.Board(2, 4, leaper="king"), closed=True, symmetry="mirror"),
    "magic": kt.Problem(kt.Board(4, 4, leaper="emperor"), magic=True),
    "crossings": kt.Problem(kt.Board(3, 4), minimize="crossings"),
}
LATER_COMPARED = {
    "problems": list(LATER_PROBLEMS.values()),
    "backends": ["auto", "cpsat[linearization_level=0]"],
}
CERTIFIED = {
    "colours": ["5x5", "--closed"],
    "dead-end": ["3x3"],
    "clauses": ["3x8", "--closed"],
    "clues": ["3x4", "--clue", "1=a1", "--clue", "6=d2"],
    "wrapped": ["3x3", "--wrap", "cylinder", "--leaper", "dabbaba"],
}
EXPORTED = kt.Problem(kt.Board(3, 4), start="a3", required=[("a3", "c2")], forbidden=[("a3", "b1")])
EXPORTS = ["cnf", "mzn", "lp", "mps", "pbtxt"]
ON_DISK = kt.Problem(kt.Board(5, 8), closed=True)
FOLDED = kt.Problem(kt.Board(6, 6), closed=True, symmetry="half")


# From commit a31b787 on.

ARCS = nx.DiGraph([(at, (at + leap) % 7) for at in range(7) for leap in (1, 2, 3)])
WALKS = {
    "one-way": kt.Problem(kt.Board(3, 4), one_way=[("a3", "c2")]),
    "optional": kt.Problem(kt.Board(3, 3), closed=True, optional=["b2"]),
    "length": kt.Problem(kt.Board(4, 4), start="a1", length=6),
    "via": kt.Problem(kt.Board(3, 4), via=["b1", "a3", "d1"]),
    "directed": kt.Problem(ARCS, closed=True),
}
WALKS_COMPARED = {"problems": list(WALKS.values()), "backends": ["auto", "dfs"]}
WALKS_COUNTED = {
    "one-way": (kt.Problem(kt.Board(4, 5), one_way=[("a1", "b3")]), 2, "sum 2 of 2: step 12 "),
    "via": (kt.Problem(kt.Board(3, 4), optional=True, via=["b1"]), 1, "step 7 "),
    "directed": (WALKS["directed"], 1, "step 4 "),
}


def interface():
    """The public names with their members and arguments, and the commands' options."""

    def arguments(function):
        parameters = inspect.signature(function).parameters.values()
        return [[p.name, p.kind.name, repr(p.default)] for p in parameters]

    def described(thing):
        if not isinstance(thing, type):
            return {"calls": {"": arguments(thing)}}
        ours = [base for base in thing.__mro__[::-1] if base.__module__.startswith("knightstour")]
        defined = {name: value for base in ours for name, value in vars(base).items()}
        fields = [name for base in ours for name in inspect.get_annotations(base)]
        members = [n for n in [*defined, *fields] if n[0] != "_"]
        methods = [n for n in ["__init__", *members] if inspect.isfunction(defined.get(n))]
        calls = {name: arguments(defined[name]) for name in methods}
        return {"members": sorted(set(members)), "calls": calls}

    def options(name):
        parameters = knightstour.get_command(None, name).params
        return sorted(flag for p in parameters for flag in p.opts + p.secondary_opts if "-" in flag)

    return {
        "names": {name: described(getattr(kt, name)) for name in kt.__all__},
        "options": {name: options(name) for name in COMMANDS},
    }
