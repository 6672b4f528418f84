"""A problem as a file for a SAT solver, clingo, MiniZinc, a MIP solver or CP-SAT.

Nodes count from 1 in these files. `label` is a text that the two languages with an output of their
own print with each answer.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import chain, count

import numpy as np

from ..circuit import Circuit, numbered_moves, solvers_circuit
from ..cpsat.formulation import Formulation
from ..network.arrays import build_network, node_number
from ..problem import Problem, lowered
from ..runtime import Run
from .asp import program
from .sat import Clause, degree_clauses, exactly

_MODULI = (2, 3, 5, 7, 11, 13)


def cnf_text(problem: Problem, run: Run) -> Iterator[str]:
    """DIMACS CNF, with connectivity by Heule's Chinese remainder encoding (SAT 2021)."""
    moves, circuit = numbered_moves(problem, run), _directed(problem, run)
    places = circuit.find(moves)
    literals = np.zeros(len(circuit.edges), np.int64)
    literals[places[places >= 0]] = np.flatnonzero(places >= 0) + 1
    fresh = count(len(moves) + 1)
    of_arcs = [literal or next(fresh) for literal in literals.tolist()]  # the hub's come after
    clauses: list[Clause] = [[-move] for move in (np.flatnonzero(places < 0) + 1).tolist()]
    clauses += degree_clauses(circuit, of_arcs, fresh)
    counting = _counters(circuit, of_arcs, fresh)
    lines = [" ".join(map(str, (*clause, "0\n"))) for clause in chain(clauses, counting)]
    for variable, (tail, head) in enumerate((moves + 1).tolist(), 1):
        yield f"c variable {variable}: the move from {tail} to {head}\n"
    yield f"p cnf {next(fresh) - 1} {len(lines)}\n"
    yield from lines


def _counters(circuit: Circuit, literals: list[int], fresh: Iterator[int]) -> Iterator[Clause]:
    """Each node has its distance from node 0 by several moduli, and each arc counts one up.

    A cycle that misses node 0 must then be as long as the moduli's product, and there is none.
    """
    arcs = list(zip(literals, circuit.edges.tolist(), strict=True))
    for used, modulus in enumerate(_MODULI):
        if math.prod(_MODULI[:used]) >= circuit.size:
            return
        remainders = [[next(fresh) for _ in range(modulus)] for _ in range(circuit.size)]
        yield [remainders[0][0]]
        for of_node in remainders:
            yield from exactly(1, of_node, fresh)
        for literal, (tail, head) in arcs:
            for value, before in enumerate(remainders[tail]):
                if head != 0:
                    yield -literal, -before, remainders[head][(value + 1) % modulus]
                elif (value + 1) % modulus != circuit.size % modulus:
                    yield -literal, -before
    assert math.prod(_MODULI) >= circuit.size


def asp_text(problem: Problem, run: Run, label: str) -> Iterator[str]:
    yield from program(_directed(problem, run))
    yield f'\n#show knightstour("{label}").\n'


def minizinc_text(problem: Problem, run: Run, label: str) -> Iterator[str]:
    circuit = _directed(problem, run)
    arcs = (circuit.edges + 1).tolist()
    yield files(__package__).joinpath("tour.mzn").read_text()
    yield f"\nint: nodes = {circuit.size};\narray[1..nodes] of set of int: arcs = [\n"
    for some in circuit.outgoing():
        yield "  {" + ", ".join(str(arcs[arc][1]) for arc in some) + "},\n"
    yield "];\n\n"
    for some, _ in circuit.demanded:
        taken = ", ".join("next[{}] = {}".format(*arcs[arc]) for arc in some)
        yield f"constraint sum([{taken}]) = 1;\n" if some else "constraint false;\n"
    yield f'\noutput ["next = \\(next);\\n", "% knightstour(\\"{label}\\")\\n"];\n'


def mps_text(problem: Problem, run: Run) -> Iterator[str]:
    """Miller, Tucker and Zemlin's order variables, with Desrochers and Laporte's lifting."""
    circuit = _directed(problem, run)
    size, hub, arcs = circuit.size, circuit.network.hub, circuit.edges.tolist()
    library = run.load("ortools.linear_solver.pywraplp")
    model = library.Solver("knightstour", library.Solver.SCIP_MIXED_INTEGER_PROGRAMMING)

    def name(tail: int, head: int) -> str:
        if hub in (tail, head):
            return f"first_{head + 1}" if tail == hub else f"last_{tail + 1}"
        return f"move_{tail + 1}_{head + 1}"

    taken = {(tail, head): model.BoolVar(name(tail, head)) for tail, head in arcs}
    order = [model.NumVar(1, size - 1, f"order_{node + 1}") for node in range(size)]
    order[0].SetBounds(0, 0)
    # This is implied, but MPS declares a column only by putting it into a row.
    model.Add(model.Sum(order) == size * (size - 1) // 2, "orders")
    demands = [some for some, _ in circuit.demanded]
    kinds = {"leave": circuit.outgoing(), "enter": circuit.incoming(), "demand": demands}
    for kind, choices in kinds.items():
        for number, choice in enumerate(choices, 1):
            row = model.Constraint(1, 1, f"{kind}_{number}")
            for arc in choice:
                row.SetCoefficient(taken[*arcs[arc]], 1)
    for (tail, head), forth in taken.items():
        if tail and head:
            row = model.Constraint(-model.infinity(), size - 2, f"rise_{tail + 1}_{head + 1}")
            row.SetCoefficient(order[tail], 1)
            row.SetCoefficient(order[head], -1)
            row.SetCoefficient(forth, size - 1)
            if (head, tail) in taken:
                row.SetCoefficient(taken[head, tail], size - 3)
    yield model.ExportModelAsMpsFormat(False, False)


def cpsat_text(problem: Problem, run: Run) -> Iterator[str]:
    """The model of a `TourModel`. Barred moves keep their variables, which are set to false."""
    bare = build_network(Problem(problem.board or problem.graph), run)
    network = build_network(problem, run)
    model = Formulation(replace(network, first=bare.first, neighbours=bare.neighbours), run)
    for move in lowered(problem).barred_arcs():
        tail, head = (node_number(problem, node) for node in move)
        model.cp.add_bool_and([~model.circuit.arc(tail, head)])
    yield str(model.cp.proto)


def _directed(problem: Problem, run: Run) -> Circuit:
    return solvers_circuit(build_network(problem, run), run, by_arcs=True)
