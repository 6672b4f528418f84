"""What `auto` adds to a `TourModel`: our searches, which take turns with CP-SAT's."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, islice
from random import Random

import numpy as np

from ...model.cpsat.formulation import Formulation
from ...model.cpsat.solver import FIX_TO_HINT
from ...model.cpsat.strategies.reader import read_rules
from ...model.network.arrays import NONE, Ints, Network, edge, knights_rectangle, node_path, pins
from ...model.problem import Problem
from ...model.result import Outcome
from ...model.rules import Rules, Variable
from ...model.runtime import LimitReached, Run
from ...search import costs
from ...search.costs.engine import cheaper_tours
from ...search.local.annealing import LocalSearch, clue_rows
from ...search.magic.engine import magic
from .shortcuts import proposal

_WORK, _WORK_BY_NODE = 5e6, 3e4  # for a deterministic second, which lasts longer on a large board
_SLICE = 100_000  # the work that takes as long as one look of `costs`
_CONFIRMING = 3e-4  # seconds for each node
_MOST_REFUSALS = 3  # in a row: a rule that we cannot read is then in the way

Proposal = tuple[str | None, list[Ints]]  # the engine, and its path for each walk


class Proposer:
    """A portfolio's `Improver`. `credit` hears which engine has made a proposal, or None.

    Several walks must partition their board, and get only a first proposal.
    """

    def __init__(self, model: Formulation, run: Run, credit: Callable[[str | None], None]) -> None:
        self.model, self.network, self.run, self.credit = model, model.network, run, credit
        self.rng, self.refusals = Random(run.seed), 0
        self.latest: Ints | None = None  # the tour from which the last turn began, or is to go on
        self.cheaper: Iterator[Outcome] | None = None

    def __call__(self, best: Ints | None, effort: float) -> Iterator[list[Ints]]:
        if best is not None and (self.latest is None or not np.array_equal(best, self.latest)):
            self.latest, self.refusals = best, 0
        is_held = self.run.parameters.get(FIX_TO_HINT) or (self.model.others and best is not None)
        if is_held or self.refusals >= _MOST_REFUSALS:
            return
        work, found = int(effort * (_WORK + _WORK_BY_NODE * self.network.size)), None
        with suppress(LimitReached), self.run.ending_sooner(_CONFIRMING * self.network.size):
            improve = self._cheaper if best is not None and self._costs else self._better
            begin = self._relayed if self.model.others else self._any
            for latest in begin(work) if best is None else improve(best, work):
                found = latest
        if found:
            self.refusals += 1
            self.credit(found[0])
            yield found[1]
            if best is None:  # or the portfolio would not have asked for more
                self.credit(None)

    @cached_property
    def _rules(self) -> Rules:
        rules = read_rules(self.model, self.run)
        return rules._replace(rows=[*rules.rows, *clue_rows(self.network)])

    @cached_property
    def _costs(self) -> list[int]:
        """Of each arc, if the model asks for nothing but a least sum of them."""
        rules, network = self._rules, self.network
        arcs = list(zip(*(ends.tolist() for ends in network.arcs()), strict=True))
        named = [(Variable("arc", *arc), Variable("move", *edge(*arc))) for arc in arcs]
        if rules.rows or rules.aim.keys() - chain(*named) or not network.suits(costs.HONOURS):
            return []
        return [rules.aim.get(arc, 0) + rules.aim.get(move, 0) for arc, move in named]

    def _any(self, work: int) -> Iterator[Proposal]:
        """Each turn goes on from the last: backwards if it may, in case parity is in the way."""
        network, engine = self.network, None
        if self.latest is None:
            draft = self._magic() or proposal(network.problem, self.run)
            if draft is None or draft.path is None:
                self.refusals = _MOST_REFUSALS
                return
            self.latest, engine = node_path(network.problem, draft.path), draft.backend
        elif not (network.closed or network.directed) and network.start == network.end == NONE:
            self.latest = self.latest[::-1]
        search = LocalSearch(network, Rules(self._rules.rows), self.latest, self.run, self.rng)
        is_met, self.latest = search.cool(work), search.best()
        if is_met:
            yield engine if engine and not search.exchanges else "annealing", [self.latest]

    def _relayed(self, work: int) -> Iterator[Proposal]:
        """Several walks as the legs of one tour. It is tried once, in half of the time."""
        networks, size = [walk.network for walk in self.model.walks], self.network.size
        lengths, self.refusals = _lengths(networks), _MOST_REFUSALS
        fits = {sum(lengths), *(network.size for network in networks)} == {size}
        with self.run.halved():
            problem = _relay(networks, lengths, self.run) if fits else None
            found = problem and proposal(problem, self.run)
        if problem and found and found.path is not None:
            tour = node_path(problem, found.path)
            yield found.backend, np.split(tour[tour < size], np.cumsum(lengths[:-1]))

    def _magic(self) -> Outcome | None:
        """Where rules sum whole lines, a magic tour: local search does not meet so many sums."""
        problem, board = self.network.problem, knights_rectangle(self.network.problem)
        is_easy = self.network.suits(frozenset({"closed" if problem.closed else "start"}))
        if not (board and is_easy and all(side % 4 == 0 and side > 4 for side in board.sides)):
            return None
        sums = [{v.a for v in row.terms if v.kind == "step"} for row in self._rules.rows]
        nodes = np.arange(board.size).reshape(board.sides)
        if set(nodes[0]) not in sums and set(nodes[:, 0]) not in sums:
            return None
        return replace(magic(problem.replace(magic=True), self.run), backend="magic")

    def _better(self, best: Ints, work: int) -> Iterator[Proposal]:
        search = LocalSearch(self.network, self._rules, best, self.run, self.rng)
        search.cool(1)
        earlier = search.value
        with suppress(LimitReached):
            search.cool(work)
        if search.value < earlier:
            yield "annealing", [search.best()]

    def _cheaper(self, best: Ints, work: int) -> Iterator[Proposal]:
        network, prices = self.network, np.array(self._costs)
        self.cheaper = self.cheaper or cheaper_tours(network, prices, best, self.run)
        for outcome in islice(self.cheaper, 1 + int(work / _SLICE)):
            if isinstance(outcome.path, np.ndarray) and not np.array_equal(outcome.path, best):
                yield "costs", [outcome.path]


def _lengths(networks: list[Network]) -> list[int]:
    """Walks of no set length share what the others leave: by twos, which suits any colours."""
    free = sum(network.length is None for network in networks)
    pairs, odd = divmod(networks[0].size - sum(network.length or 0 for network in networks), 2)
    shares = (2 * ((pairs + k) // free) + (odd if k == 0 else 0) for k in range(free))
    return [network.length or max(1, next(shares)) for network in networks]


def _relay(networks: list[Network], lengths: list[int], run: Run) -> Problem | None:
    """One tour through the walks in turn, with an extra node to hand over from each to the next.

    Clues put those nodes, and the walks' own ends and clues, at their steps. Other demands and
    rules are left to chance, and to CP-SAT's verdict.
    """
    size, chance = networks[0].size, Random(run.seed)
    moves = [set(map(tuple, np.transpose(network.arcs()).tolist())) for network in networks]
    graph = run.load("networkx").empty_graph(size)
    graph.add_edges_from(sorted(set.intersection(*moves)))
    clues: dict[int, int] = {}
    offsets = [0, *accumulate(length + 1 for length in lengths[:-1])]
    for network, length, offset in zip(networks, lengths, offsets, strict=True):
        given = pins(network) | ({} if network.end == NONE else {length: network.end})
        if network.closed:
            first = given.setdefault(1, chance.randrange(size))
            given.setdefault(length, chance.choice(list(graph[first]) or [first]))
        clues |= {offset + step: node for step, node in given.items()}
    for handover, step in enumerate(offsets[1:], size):
        clues[step], ends = handover, [clues.get(step - 1), clues.get(step + 1)]
        graph.add_edges_from((handover, node) for node in (range(size) if None in ends else ends))
    with suppress(ValueError):  # two walks claim one square
        return Problem(graph, clues=clues)
    return None
