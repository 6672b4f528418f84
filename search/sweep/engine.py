"""One tour of a narrow board, or the proof that there is none, in time linear in its length."""

import numpy as np

from ...model.circuit import circuit_of
from ...model.network.arrays import build_network
from ...model.problem import Problem
from ...model.quotient import trivial_quotient
from ...model.result import Outcome, Status
from ...model.runtime.run import LimitReached, Run
from ...model.values import plural
from .disk import AnyTable
from .memory import Memory
from .plan import Plan
from .tables import Resources
from .unranking import Unranker

_MEMORY = 10**9
_LARGEST_STEP = 16 * 10**6  # bytes; a knight's board with six rows takes about half of it
_BEAMS = (8, 128)  # the widths that are tried before the whole sweep


def sweep_for_tour(problem: Problem, run: Run) -> Outcome:
    """Decide a problem that suits the sweep. `nodes` counts states.

    Every pattern that is left can be completed but for cycles that close too soon, so a few states
    a step nearly always carry a tour through. Only the sweep that keeps them all proves anything.
    """
    network = build_network(problem, run, from_geometry=True)
    try:
        resources = Resources(run, Memory(min(_MEMORY, Memory().limit)))
        plan = Plan(trivial_quotient(circuit_of(network)), resources, largest_step=_LARGEST_STEP)
        for width in (*_BEAMS, None):
            beam = _Beam(plan, width)
            unranker = Unranker(plan, beam.advance, limbs=0)
            if unranker.total:
                path = plan.circuit.tours(unranker.cycles([0]))[0]
                return Outcome(Status.FOUND, path, nodes=plan.states)
            if not beam.dropped_any:
                break
    except LimitReached as limit:
        return Outcome(Status.UNKNOWN, reason=str(limit))
    reason = (
        f"an exhaustive sweep found no tour in {plural(plan.states, 'state')}; "
        "this is the sweep's word, with no witness"
    )
    return Outcome(Status.IMPOSSIBLE, reason=reason, nodes=plan.states)


class _Beam:
    """Keeps up to `width` patterns a step, and as many pairings of each; all of them for None."""

    def __init__(self, plan: Plan, width: int | None) -> None:
        self.plan, self.width, self.dropped_any = plan, width, False

    def advance(self, turn: int, table: AnyTable) -> AnyTable:
        table = self.plan.advance(turn, table)
        if self.width is None:
            return table
        held = np.flatnonzero(table.size)
        # Seeded by the step, since a table may have to be made again on the way back.
        kept = np.random.default_rng([self.plan.run.seed, turn]).permutation(held)[: self.width]
        size = np.zeros_like(table.size)
        size[kept] = np.minimum(table.size[kept], self.width)
        self.dropped_any |= bool(size.sum() < table.size.sum())
        return table._replace(size=size)
