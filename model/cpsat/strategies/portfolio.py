"""The search of a model with rules that we do not know: several strategies share the time.

No one of them wins everywhere. Each makes attempts of growing effort, and the one that has had the
least of its share goes next. Effort is CP-SAT's deterministic time, so one worker repeats itself.
"""

import heapq
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import cycle

from ...network.arrays import Ints, pins
from ...primitives import TURNS_OR_CROSSINGS
from ...problem import aim
from ...result import OnTour, Outcome, Status
from ...runtime import LimitReached, Run, watched
from ...runtime.run import LARGEST_SEED
from ..constraints import MOST_PLACES, Places, candidates_of, state_degrees
from ..formulation import Formulation
from ..solver import Answer, Listener, Parameters, run_solver, side_by_side
from .outline import MOST_SPACED, Outline
from .parameters import BARE, LP_LED, SHUFFLED, UNCUT, WHOLE_LP, parameters_for, wants_one_search
from .windows import Windows, repaired_tours

# A dive is a short run of clause learning. The older propagator of sums is quicker along a chain
# of steps. Which order and polarity suit a rule cannot be told beforehand.
_DIVE: Parameters = {**BARE, "new_linear_propagation": False}
_EAGER: Parameters = {"initial_polarity": "POLARITY_TRUE"}
_LED_DIVE: Parameters = {**BARE, "cp_model_presolve": True, "linearization_level": 1}
_FULL_LP: Parameters = {"linearization_level": 2}
_FIRST: Parameters = {"stop_after_first_solution": True}
# With one of these the user is content with less than a proof, so one search must be the last.
_CONTENT = {"absolute_gap_limit", "relative_gap_limit", *_FIRST}
_WHOLE_LP_SOON, _LED_DIVE_SOON = 1_000, 4_000  # nodes, up to which these take a few seconds
_LED_EFFORT = 0.6  # where a move costs the same both ways the LP is mostly tight, so it leads first

# A search from outside. It is given the best tour so far, if there is one, and an effort to spend,
# in deterministic seconds. It yields a path for each walk, which counts once CP-SAT confirms it.
Improver = Callable[[Ints | None, float], Iterable[list[Ints]]]


@dataclass(frozen=True)
class Strategy:
    model: Callable[[], Formulation]  # which is built when it is first needed
    settings: Sequence[Parameters]  # for its attempts, in turn
    effort: float = math.inf  # of the first attempt
    growth: float = 1
    wait: float = 0  # before the first attempt, in the effort of a strategy with a share of 1
    share: float = 1
    search: Callable[[float], Iterator[Answer]] | None = None  # in place of a whole one

    def attempts(self, seeds: random.Random) -> Iterator[tuple[float, "Strategy", Parameters]]:
        """Each with the time at which it is due."""
        due, effort = self.wait, self.effort
        for settings in cycle(self.settings):
            seed = seeds.randrange(LARGEST_SEED)
            yield due, self, {**settings, "random_seed": seed, "max_deterministic_time": effort}
            due, effort = due + effort / self.share, effort * self.growth


class Portfolio:
    """Searches a formulation that counts its steps, and leaves the best solution in it."""

    def __init__(
        self,
        formulation: Formulation,
        run: Run,
        effort: float = math.inf,
        improver: Improver | None = None,
    ) -> None:
        self.formulation, self.run, self.effort = formulation, run, effort
        self.improver = improver
        outside = Strategy(lambda: formulation, [{}], 0.1, 1.2, share=2, search=self._proposals)
        self.outside = [outside] if improver else []
        self.network, self.objective = formulation.network, formulation.objective
        # The effort in which a dive mostly succeeds, if it ever does.
        self.unit = 0.005 + self.network.size / 15_000
        self.proving = parameters_for(self.network) if aim(self.network.problem) else _FULL_LP

    def solve(self, on_tour: OnTour | None = None, start: Answer | None = None) -> Outcome:
        """Any tour first, unless there is one to `start` from; and then the best."""
        formulation, run = self.formulation, self.run
        if wants_one_search(run) and not start:
            start = next(self._proposals(1.0), None)
        if wants_one_search(run) and (self.objective or not start):
            if start:
                formulation.hint_solution(start)
            return formulation.solve(run, self.proving if self.objective else {}, on_tour)
        formulation.answer = Answer()
        hear = partial(formulation.hear, run=run, on_tour=on_tour)
        try:
            hear(start or self._first_solution())
            if self.objective and formulation.answer.values is not None:
                listener = hear if run.progress or on_tour else None
                for answer in self._answers([*self.outside, *self._improvers()], run, listener):
                    hear(answer)
        except (LimitReached, KeyboardInterrupt) as stop:
            if not self.objective or formulation.answer.values is None:
                raise
            run.interrupted |= isinstance(stop, KeyboardInterrupt)
        return formulation.outcome(run)

    def status(self) -> Status:
        """Whether there is a tour at all."""
        if not wants_one_search(self.run):
            return self.solve().status
        parameters = {**_FIRST, "max_deterministic_time": self.effort}
        return self.formulation.solve(self.run, parameters).status

    def _first_solution(self) -> Answer:
        if self._outline.is_contradictory():
            return Answer(settled=True)
        model = self.formulation
        if not (self.improver or model.others or model.cp.proto.has_solution_hint()):
            # A dive through a large board is slow, and loose rules let most tours pass.
            repaired = ([path] for path in repaired_tours(self.network, self.run))
            if answer := next(self._confirmed(repaired), None):
                return answer
        strategies = [*self.outside, *self._finders()]
        threads = min(self.run.workers or 1, len(strategies))
        jobs = [partial(self._decide, strategies[k::threads]) for k in range(threads)]
        return side_by_side(jobs, self.run) if threads > 1 else jobs[0](self.run)

    def _decide(self, strategies: list[Strategy], run: Run) -> Answer:
        answers = self._answers(strategies, run)
        return next((each for each in answers if each.settled or each.values is not None), Answer())

    def _answers(
        self, strategies: list[Strategy], run: Run, hear: Listener | None = None
    ) -> Iterator[Answer]:
        """Those of each attempt as it falls due. It looks for a first solution, or a better one."""
        seeds, left = random.Random(run.seed), self.effort
        attempts = [each.attempts(random.Random(seeds.random())) for each in strategies]
        in_turn = heapq.merge(*attempts, key=lambda attempt: attempt[0])
        for number, (_, strategy, settings) in enumerate(in_turn):
            best, effort = self.formulation.answer, min(left, settings["max_deterministic_time"])
            if best.settled or run.interrupted:
                return
            if strategy.search:
                yield from strategy.search(effort)
            else:
                model = strategy.model()
                if best.values is not None:
                    model.hint_solution(best)
                elif number % 2 and model.cp.proto.has_solution_hint():  # which may lead astray
                    model = model.copy(run)
                    model.cp.clear_hints()
                goal = _FIRST if best.values is None else {}
                settings = {**settings, **goal, "max_deterministic_time": effort}
                yield run_solver(model.cp, run, settings, hear)
            if effort == left or not run.remaining():
                return
            left -= effort

    def _proposals(self, effort: float) -> Iterator[Answer]:
        values = self.formulation.answer.values
        best = None if values is None else self.formulation.path(values)
        return self._confirmed(self.improver(best, effort) if self.improver else ())

    def _confirmed(self, proposals: Iterable[list[Ints]]) -> Iterator[Answer]:
        briefly = {**BARE, "max_deterministic_time": 20 * self.unit}
        for paths in proposals:
            if (answer := self.formulation.completed(paths, self.run, briefly)).values is not None:
                yield answer

    def _finders(self) -> list[Strategy]:
        """Dives, places, the LP, and last CP-SAT's defaults, which can use any spare workers."""
        size, problem, nodes = self.network.size, self.network.problem, self._outline.nodes
        plain, spaced, unit = lambda: self.formulation, lambda: self._spaced, self.unit
        if problem.uncrossed:
            return [Strategy(plain, [BARE])]
        dive = {**_DIVE, "cp_model_presolve": bool(problem.symmetry)}
        jitter = {"random_branches_ratio": min(1, max(0.01, (16 / size) ** 2))}
        dives = [{**dive, **order, **sign} for order in (jitter, SHUFFLED) for sign in ({}, _EAGER)]
        strategies = [Strategy(plain, dives, unit, growth=1.1)]
        length = self.network.length or math.inf
        places = size * length / (1 + len(pins(self.network)))  # roughly
        if nodes and places <= MOST_PLACES:
            # They win where the rules name many of the steps, and are dear to build.
            wait = max(places, places * size / len(nodes) / 10) ** 2 / 2e9
            settings = [{**BARE, **SHUFFLED}]
            strategies.append(Strategy(lambda: self.placed, settings, places / 5000, 2, wait, 10))
        share = 1 if self._outline.names_moves or not nodes else 0.1  # an LP says little on steps
        return [
            *strategies,
            Strategy(plain, [{**BARE, **_FULL_LP}], 5 * unit, 1.5, unit / share, share),
            Strategy(spaced, [{}], 8 * unit, growth=3, wait=8 * unit),
        ]

    def _improvers(self) -> list[Strategy]:
        """Windows and whole searches. On a small board, one search may reach a proof sooner."""
        if self.network.problem.uncrossed:
            return self._finders()
        spaced, run, effort = lambda: self._spaced, self.run, 4 * self.unit
        whole, is_small = Strategy(spaced, [self.proving]), self.network.size <= 100
        aims_at_shape = aim(self.network.problem) in TURNS_OR_CROSSINGS
        if _CONTENT.intersection(run.parameters) or (is_small and aims_at_shape):
            return [whole]
        if is_small and self.formulation.others and not self._outline.aims_at_steps:
            led = Strategy(self._with_degrees, [{**LP_LED, **WHOLE_LP}], _LED_EFFORT)
            return [led, whole] if "edges" in vars(self.formulation.circuit) else [whole]
        windows = Windows(self.formulation, run, self._outline.aims_at_steps)
        turns = Strategy(spaced, [{}], 2 * effort, 1.5, share=4, search=windows.improve)
        if not self._outline.aims_at_steps:
            return self._for_costs(windows, replace(turns, growth=2, share=2))
        if (run.workers or 1) > 1:
            return [turns, replace(whole, effort=1 + effort, growth=3)]
        dives, *others = self._finders()
        others = [replace(each, wait=each.effort, share=min(1, each.share)) for each in others]
        return [turns, replace(dives, model=spaced, effort=effort, growth=1.5), *others]

    def _for_costs(self, windows: Windows, turns: Strategy) -> list[Strategy]:
        """The LP leads close to the best tour. Where it is slow, a dive and windows go first."""
        circuit, steps, size = self.formulation.circuit, self.formulation.steps, self.network.size
        proving, has_edges = {**self.proving, **WHOLE_LP}, "edges" in vars(circuit)
        settings = [{**proving, **UNCUT}, proving] if steps else [proving]
        whole = Strategy(lambda: self.formulation, settings, 0.3 + 4 * self.unit, growth=3)
        branchings = [{}, LP_LED] if steps and not has_edges else [{}]
        dive = replace(turns, growth=4, share=0.01, search=partial(self._led_dives, branchings))
        merging = replace(turns, growth=4, share=0.05, search=windows.merge)
        searches = [whole] if steps or has_edges else [merging, whole]
        if not has_edges:
            with self.formulation.defining():  # or the LP would need a cut for each cycle of two
                for (a, b), arc in watched(circuit.arcs.items(), self.run):
                    if a < b < circuit.hub and (b, a) in circuit.arcs:
                        circuit.cp.add_at_most_one(arc, circuit.arcs[b, a])
        if size > _LED_DIVE_SOON:
            return [turns, dive, *searches]
        if steps or size > _WHOLE_LP_SOON or len(windows.costs) < size:  # ties slow it too
            return [dive, turns, *searches]
        if has_edges:
            led = replace(whole, settings=[{**proving, **LP_LED}, proving], effort=_LED_EFFORT)
            return [led if self._outline.names_moves else whole, turns]
        return [dive, merging, turns, whole]

    def _led_dives(self, branchings: list[Parameters], effort: float) -> Iterator[Answer]:
        """Fresh tours, for which the costs choose the moves by way of a light LP."""
        self.formulation.cp.clear_hints()
        for branching in branchings:
            settings = {**branching, **_LED_DIVE, **_FIRST, "max_deterministic_time": effort}
            yield run_solver(self.formulation.cp, self.run, settings)

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.formulation, self.run)

    @cached_property
    def _spaced(self) -> Formulation:
        if not 1 < len(self._outline.nodes) <= MOST_SPACED:
            return self.formulation
        spaced = self.formulation.copy(self.run)
        self._outline.state_spacing(spaced)
        return spaced

    def _with_degrees(self) -> Formulation:
        model = self._spaced.copy(self.run)
        for walk in model.walks:
            state_degrees(walk.circuit)
        return model

    @cached_property
    def placed(self) -> Formulation:
        """The model with a literal for each square at each step, unless those are too many."""
        placed = self.formulation.copy(self.run)
        steps, named = placed.steps, self._outline.nodes
        if steps and named and (candidates := candidates_of(placed.circuit)):
            placed.erase(steps.counting)
            Places(placed.circuit, candidates).take_over(steps.variables, named)
        return placed
