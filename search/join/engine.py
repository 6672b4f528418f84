"""The `join` back end: find a 2-factor, then merge its cycles."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints
from ...model.network.arrays import Network
from ...model.network.connectivity import colouring
from ...model.network.geometry import chequered_board
from ...model.problem import Problem
from ...model.proofs.cuts import LARGEST_REGION, small_cut
from ...model.proofs.degrees import shortage
from ...model.proofs.ladder import Ladder, Rung
from ...model.proofs.wording import impossible, listed, nodes_of
from ...model.result import Outcome, Status
from ...model.runtime.kernels import drive
from ...model.runtime.run import Run
from ...model.split import split_circuit
from ...model.values import plural
from .cycle_merging import (
    CHANGES,
    CYCLES,
    FEWEST,
    JOINED,
    Cycles,
    cut_off_nodes,
    merge_all,
    new_cycles,
)
from .two_factor import (
    TwoFactor,
    end_colours,
    fixed_links,
    match_bipartite,
    match_general,
    new_tree,
    split_links,
)

_FIRST_PATIENCE = 6  # fruitless rounds, before asking whether the cycles can merge at all
_MOST_EXAMINED = 4  # cycles that would not merge, searched for a cut
_NO_WITNESS = "this is the word of an exhausted search for such a cover, with no witness"


def join(problem: Problem, run: Run) -> Outcome:
    return join_cycles(Ladder(problem, run))


def join_cycles(ladder: Ladder) -> Outcome:
    """A tour of the ladder's problem, or a proof. The work is bounded: it may give up."""
    # Where the colours are known, a survey is needed only to explain a failure more simply.
    if proof := ladder.climb(Rung.DEGREES if chequered_board(ladder.problem) else Rung.SURVEY):
        return proof
    network, run = ladder.network, ladder.run
    if network.size == 1:
        return Outcome(Status.FOUND, np.zeros(1, np.int32))
    outcome = _joined(network, colouring(network, run), run)
    return outcome if outcome.status is Status.FOUND else ladder.climb(Rung.SURVEY) or outcome


def join_arcs(network: Network, run: Run) -> Outcome | None:
    """The same for a full tour by directed moves, with no clues. None if it gives up."""
    split = split_circuit(network, decide=True)
    if network.size < 3 or not len(split.edges):
        return None
    factor = split_links(split)
    tree, cycles = new_tree(len(factor.mates)), new_cycles(len(factor.mates), run.seed)
    if match_bipartite(factor, tree, run):
        reason = f"not every square can get a move in and a move out; {_NO_WITNESS}"
        # A required move may have been given the wrong direction.
        return None if len(network.required) else replace(impossible(reason), backend="join")
    arguments = factor, tree, cycles, _patience(network.size)
    if drive(merge_all, *arguments, run=run, work=40 * network.size) != JOINED:
        return None
    path = split.tour(cycles.order)
    return Outcome(Status.FOUND, path, nodes=int(cycles.counters[CHANGES]), backend="join")


def _joined(network: Network, colours: NDArray[np.int8] | None, run: Run) -> Outcome:
    with run.phase("building"):
        factor = fixed_links(network, colours)
        tree = new_tree(len(factor.mates))
    if colours is None:
        if not match_general(factor, tree, network.problem.board, run):
            return Outcome(Status.UNKNOWN, reason="join found no way to give each square two moves")
    elif violators := match_bipartite(factor, tree, run):
        return _no_two_factor(network, factor, violators)

    cycles = new_cycles(len(factor.mates), run.seed)
    counters = cycles.counters

    def describe() -> str:
        return f"merging {plural(int(counters[CYCLES]), 'cycle')}"

    # The last few cycles of millions of nodes take more rounds, and asking is dear there.
    first_patience = _FIRST_PATIENCE + min(network.size // 10**6, _FIRST_PATIENCE)
    for patience in (first_patience, _patience(network.size)):
        arguments, work = (factor, tree, cycles, patience), 20 * network.size
        if drive(merge_all, *arguments, run=run, work=work, describe=describe) == JOINED:
            path = _as_path(network, cycles.order)
            return Outcome(Status.FOUND, path, nodes=int(counters[CHANGES]))
        may_prove = colours is not None and patience == first_patience
        if may_prove and len(cut_off := cut_off_nodes(factor, cycles, run)):
            return _cut_nearby(network, cycles) or _disconnected(network, cut_off)
    reason = f"join covered the board with {counters[FEWEST]} cycles that it could not merge"
    gave_up = Outcome(Status.UNKNOWN, reason=reason, nodes=int(counters[CHANGES]))
    return _cut_nearby(network, cycles) or gave_up


def _patience(size: int) -> int:
    """Fruitless rounds to allow: few where a search is as cheap, or where a round is dear."""
    return max(40, min(size, 50_000_000 // size))


def _as_path(network: Network, cycle: Ints) -> Ints:
    if network.closed:
        return network.orient(cycle)
    cycle = np.roll(cycle, -int(np.argmax(cycle == network.size)))  # from the start's hub
    path: Ints = cycle[cycle < network.size]
    return path if cycle[1] < network.size else path[::-1]


def _no_two_factor(network: Network, factor: TwoFactor, violators: list[Ints]) -> Outcome:
    wanted = end_colours(network, factor.colours[: network.size])
    ends = () if network.closed else zip((network.start, network.end), wanted, strict=True)
    free = [colour for end, colour in ends if end == NONE]
    for nodes in sorted(violators, key=len):
        free_ends = free.count(int(factor.colours[nodes[0]]))
        if proof := shortage(network, nodes[nodes < network.size], free_ends):
            return proof
    return impossible(f"not every square can get its two moves (one for an end); {_NO_WITNESS}")


def _disconnected(network: Network, cut_off: Ints) -> Outcome:
    if 2 * len(cut_off) > network.size and len(cut_off) < network.size:
        cut_off = np.setdiff1d(np.arange(network.size, dtype=np.int32), cut_off)
    part = listed(network.problem, nodes_of(network, cut_off))
    return impossible(
        f"however each square is given its two moves, {part} are linked only among themselves; "
        f"{_NO_WITNESS}"
    )


def _cut_nearby(network: Network, cycles: Cycles) -> Outcome | None:
    """A short cycle that will not merge is often walled in by a few squares."""
    lengths = np.diff(cycles.begins[: cycles.counters[CYCLES] + 1])
    for cycle in np.argsort(lengths, kind="stable")[:_MOST_EXAMINED]:
        if lengths[cycle] <= LARGEST_REGION:
            nodes = np.sort(cycles.order[cycles.begins[cycle] :][: lengths[cycle]])
            if cut := small_cut(network, nodes[nodes < network.size].tolist()):
                return cut
    return None
