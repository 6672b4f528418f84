"""Which clues, or which of a modeller's rules, are to blame when CP-SAT has found no tour."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from ..network.arrays import Network, build_network, node_number
from ..problem import may_leave_out
from ..proofs.ladder import Ladder
from ..proofs.patterns import clue_conflict, clue_name
from ..result import Outcome, Status
from ..runtime import LimitReached, Run
from ..values import quoted
from .formulation import ITS_WORD, Formulation
from .solver import run_solver, statistics
from .strategies.parameters import BARE, LINEAR, parameters_for
from .strategies.portfolio import Portfolio

Suspect = TypeVar("Suspect")

# Deterministic seconds for one question; a suspect in doubt stays on the list.
_CLUE_EFFORT, _RULE_EFFORT = 1.0, 20.0
_MOST_DOUBTS = 8


def blame_clues(network: Network, run: Run, impossible: Outcome) -> Outcome:
    """The same proof, with a reason that names as few clues as there was time to find."""
    problem = network.problem
    aimless = problem.replace(minimize=None)

    def status_with(steps: list[int]) -> Status:
        fewer = build_network(aimless.replace(clues={s: problem.clues[s] for s in steps}), run)
        formulation = Formulation(fewer, run)
        formulation.drop_objective()
        chosen = BARE if may_leave_out(problem) else parameters_for(fewer) if steps else LINEAR
        parameters = {**chosen, "max_deterministic_time": _CLUE_EFFORT}
        formulation.answer = run_solver(formulation.cp, run, parameters, tunable=False)
        return formulation.outcome(run).status

    steps = list(problem.clues)
    with suppress(LimitReached):
        if Ladder(problem, run, network).applies and (quick := clue_conflict(network, run)):
            return replace(impossible, reason=quick.reason)
        _narrow(steps, status_with, "clue", run)
    names = [clue_name(network, s, node_number(problem, problem.clues[s])) for s in steps]
    return replace(impossible, reason=f"{_accusation(names, 'clue')}; {ITS_WORD}")


def blame_rules(
    formulation: Formulation, rules: Mapping[str, int], run: Run, impossible: Outcome
) -> Outcome:
    """The same proof, with a `conflict`. `rules` has the index of each rule's literal."""
    # Without a time limit, one question that is too hard must not hold back the answer for ever.
    effort = _RULE_EFFORT + 4 * statistics(run)["deterministic_time"]
    effort = effort if run.time_limit is None else math.inf

    def status_with(names: list[str]) -> Status:
        fewer = formulation.copy(run)
        fewer.drop_objective()
        for name in set(rules).difference(names):
            fewer.set_domain(rules[name], 0, 1)
        return Portfolio(fewer, run, effort).status()

    conflict, is_minimal = list(rules), False
    try:
        is_minimal = _narrow(conflict, status_with, "rule", run)
        cause = "a limit on CP-SAT's effort was reached" if run.remaining() else run.out_of_time()
    except LimitReached as reached:
        cause = str(reached)
    except KeyboardInterrupt:
        run.interrupted, cause = True, "the search was interrupted"
    reason = _accusation([f"rule {quoted(name)}" for name in conflict], "rule")
    if not is_minimal:
        reason += f"; this conflict may not be minimal, as {cause}"
    reason = f"{reason}; {ITS_WORD}"
    return replace(impossible, reason=reason, conflict=tuple(conflict), statistics=statistics(run))


def _accusation(names: list[str], noun: str) -> str:
    if not names:
        return f"there is no tour even without the {noun}s"
    if len(names) == 1:
        return f"{names[0]} cannot be met"
    return f"{', '.join(names[:-1])} and {names[-1]} contradict each other"


def _narrow(
    suspects: list[Suspect], status_with: Callable[[list[Suspect]], Status], noun: str, run: Run
) -> bool:
    """Drop suspects by halves, and say whether each one that is left is known to be needed.

    The list is changed in place, and allows no tour at all times, so a limit may end this.
    """
    groups, needed, doubts = [list(suspects)], 0, 0
    while groups and doubts < _MOST_DOUBTS:
        group = groups.pop()
        run.report(f"no tour; looking for the cause among {len(suspects):,} {noun}s")
        dropped = set(group)
        rest = [suspect for suspect in suspects if suspect not in dropped]
        status = status_with(rest)
        doubts += status is Status.UNKNOWN
        if status is Status.IMPOSSIBLE:
            suspects[:] = rest
        elif half := len(group) // 2:
            groups += [group[half:], group[:half]]
        elif status is Status.FOUND:
            needed += 1
    return needed == len(suspects)
