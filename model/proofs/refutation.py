"""Refutes a problem with CaDiCaL: cuts for the short cycles of each model, and then a DRAT proof.

The proof comes from a second run, because DRAT has no way to add a premise half-way.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import chain, takewhile
from typing import Any

from ..network.arrays import Network, pins
from ..network.circuit import cycles_in
from ..result import LARGEST_REFUTED, MOST_LITERALS, Refutation
from ..runtime.run import LimitReached, Run, watched
from ..values import plural
from .formula import Clause, Encoding
from .wording import nodes_of

_CONFLICTS = 1_000  # between looks at the clock


def refute(network: Network, run: Run) -> Refutation | None:
    """The refutation, or None if there is a tour after all."""
    if network.size > LARGEST_REFUTED:
        raise LimitReached(
            f"there is no witness, and a proof covers up to {LARGEST_REFUTED:,} squares"
        )
    if find_spec("pysat") is None:
        raise ImportError("this certificate needs an extra: in a clone, pip install '.[sat]'")
    cuts: list[list[int]] = []
    for steps in _widening_steps(network):
        encoding = Encoding(network, steps)
        clauses = _within_limit(encoding.clauses(), run)
        if _cut_until_refuted(encoding, clauses, cuts, run):
            with _cadical([*clauses, *map(encoding.leaving, cuts)], run, with_proof=True) as solver:
                _satisfiable(solver, run, "writing the proof")
                lemmas = [*_useful(solver.get_proof())]
            return Refutation([nodes_of(network, cut) for cut in cuts], steps, [*lemmas, "0"])
    return None


def _useful(proof: list[str]) -> Iterator[str]:
    """The lines before the empty clause, less deletions of premises: they would be most of it."""
    lemmas = set()
    for line in takewhile(lambda line: line != "0", proof):
        clause = frozenset(line.removeprefix("d").split())
        if not line.startswith("d"):
            lemmas.add(clause)
        if clause in lemmas:
            yield line


def _widening_steps(network: Network) -> Iterator[list[int]]:
    """No steps, then ever more round the clues, then all: each costs a variable for each node."""
    yield []
    size, reach, steps = network.size, 2, set[int]()
    while network.clues and len(steps) < size:
        near = (range(step - reach, step + reach + 1) for step in pins(network))
        steps = {(step - 1) % size + 1 for step in chain(*near)}
        if 2 * len(steps) > size:
            steps = set(range(1, size + 1))
        yield sorted(steps)
        reach *= 3


def _within_limit(clauses: Iterator[Clause], run: Run) -> list[Clause]:
    kept, literals = [], 0
    for clause in watched(clauses, run):
        kept.append(clause)
        literals += len(clause)
        if literals > MOST_LITERALS:
            raise LimitReached(f"a proof would start from more than {MOST_LITERALS:,} literals")
    return kept


def _cut_until_refuted(
    encoding: Encoding, clauses: list[Clause], cuts: list[list[int]], run: Run
) -> bool:
    """Add to the cuts until no model is left, or until one is a single cycle or path."""
    network = encoding.network
    with _cadical([*clauses, *map(encoding.leaving, cuts)], run) as solver:
        while _satisfiable(solver, run, f"refuting: {plural(len(cuts), 'cut')}"):
            model = solver.get_model()
            moves = [
                move for move, literal in zip(encoding.edges, model, strict=False) if literal > 0
            ]
            moves += [(v, network.hub) for v, end in enumerate(encoding.ends) if model[end - 1] > 0]
            cycles = cycles_in(moves)
            if len(cycles) == 1:
                return False
            # No move leaves the longest if none leaves the others, but its cut is long and weak.
            for cycle in sorted(cycles, key=len)[:-1]:
                cuts.append(sorted(cycle[cycle != network.hub].tolist()))
                solver.add_clause(encoding.leaving(cuts[-1]))
    return True


@contextmanager
def _cadical(clauses: list[Clause], run: Run, with_proof: bool = False) -> Iterator[Any]:
    with run.load("pysat.solvers").Cadical195(with_proof=with_proof) as solver:
        for clause in watched(clauses, run):
            solver.add_clause(clause)
        yield solver


def _satisfiable(solver: Any, run: Run, doing: str) -> bool:
    # On the main thread, python-sat takes Ctrl-C for itself and leaves the solver broken.
    with ThreadPoolExecutor(1) as thread:
        while True:
            run.check()
            run.report(doing)
            solver.conf_budget(_CONFLICTS)
            if (answer := thread.submit(solver.solve_limited).result()) is not None:
                return bool(answer)
