"""Looks for several walks whose value is next to the LP's bound, before any worse ones.

Where a move costs the same both ways that bound is mostly tight, but the moves are hard to deal out
to the walks. A cap on the objective rules most of them out, and the best under it is optimal.
"""

from ...runtime.run import Run
from ..constraints import state_degrees
from ..formulation import Formulation
from ..solver import Answer, run_solver
from .parameters import LINEAR, wants_one_search

_LARGEST = 400  # squares, over all walks
_GAPS = (1e-9, 0.0003, 0.001, 0.003)  # above the bound, as shares of it


def capped(formulation: Formulation, run: Run) -> Answer | None:
    """A solution, if a fixed effort finds one. It is `settled` if it is the best."""
    if (
        not _is_suited(formulation)
        or wants_one_search(run)
        or formulation.cp.proto.objective.domain
    ):
        return None
    trial, news = formulation.copy(run), list[Answer]()
    for walk in trial.walks:
        state_degrees(walk.circuit)
    first = run_solver(trial.cp, run, {**LINEAR, "max_deterministic_time": 0.1}, news.append)
    objective, bound = trial.cp.proto.objective, news[-1].bound if news else None
    if first.settled or run.interrupted or bound is None:
        return None if first.values is None else first
    least = bound / (objective.scaling_factor or 1) - objective.offset
    for gap in _GAPS:
        objective.domain.clear()
        objective.domain.extend([-(2**62), round(least + gap * abs(least))])
        answer = run_solver(trial.cp, run, {**LINEAR, "max_deterministic_time": 0.6})
        if answer.values is not None:
            return answer
    return None if first.values is None else first


def _is_suited(formulation: Formulation) -> bool:
    costs = formulation.objective.terms if formulation.objective else {}
    return sum(walk.network.size for walk in formulation.walks) <= _LARGEST and all(
        costs.get(forth.index) == costs.get(walk.circuit.arcs.get((b, a), forth).index)
        for walk in formulation.walks
        for (a, b), forth in walk.circuit.arcs.items()
    )
