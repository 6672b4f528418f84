"""The table of back ends, and `auto`: the order in which the default tries them.

Functions go by name, and are imported on first use, so that starting up stays quick.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

from ..model import cpsat, encodings
from ..model.board import leaps
from ..model.primitives import (
    BASIC,
    CLUES,
    DIRECTED,
    ENDS,
    ENDS_AND_MOVES,
    TURNS_OR_CROSSINGS,
    Honours,
)
from ..model.problem import Problem, aim, honours, unhonoured
from ..model.proofs.ladder import Ladder
from ..model.result import Outcome, Status
from ..model.runtime import LimitReached, Run, load
from ..model.values import quoted
from ..search import construct, costs, magic, rim

Engine = Callable[[Problem, Run], Outcome]
Needs = Callable[[Problem], str | None]  # what a problem lacks, beside primitives that are honoured


def _imported(name: str, **options: Any) -> Callable[..., Any]:
    return partial(load(f"knightstour.{name}"), **options)


@dataclass(frozen=True)
class Backend:
    function: str  # an `Engine`, as module:function
    honours: Honours
    largest: int  # cells of the board's rectangle, or nodes of the graph
    needs: Needs = lambda problem: None
    longest_side: float = math.inf
    options: Mapping[str, Any] = field(default_factory=dict)
    search: str | None = None  # the function that makes its `PathSearch`, if it can list tours
    decides_uniqueness: bool = False
    is_solver: bool = False  # another party's, which takes parameters and keeps a log
    in_worker: bool = False  # its solver runs in a process that a limit can kill
    extra: tuple[str, str] | None = None  # the module that it needs, and our extra that brings it

    def loaded(self, function: str) -> Callable[..., Any]:
        return _imported(function, **self.options)

    def engine(self) -> Engine:
        engine = self.loaded(self.function)
        return _imported("app.worker:in_worker")(engine) if self.in_worker else engine

    def unsuited(self, problem: Problem) -> str | None:
        """Why it takes no problem of this kind."""
        if names := unhonoured(self.honours, problem):
            return f"cannot honour {' or '.join(names)}"
        return self.needs(problem)

    def exceeded(self, problem: Problem, where: str = "") -> str | None:
        """Why the problem is too large for it."""
        if problem.board and (side := max(problem.board.sides)) > self.longest_side:
            return f"takes sides of up to {self.longest_side:,} squares{where}, not {side:,}"
        if extent(problem) > self.largest:
            return f"takes up to {self.largest:,} squares{where}, not {extent(problem):,}"
        return None


_solver = partial(Backend, largest=40_000, is_solver=True)
_encoded = partial(_solver, honours=encodings.HONOURS, in_worker=True)
_search = partial(Backend, honours=BASIC, largest=4_000_000)


def _with_ties(name: str, search: str | None = None, **rule: Any) -> dict[str, Backend]:
    variants = {name: "centre", **{f"{name}-{ties}": ties for ties in ("order", "random", "pohl")}}
    function = "search.warnsdorff:warnsdorff"
    return {
        variant: _search(function, options={"ties": ties, **rule}, search=search)
        for variant, ties in variants.items()
    }


def _improver(name: str, honours: Honours, largest: int, needs: Needs, **more: Any) -> Backend:
    function = "app.backends.optimisers:best_tour"
    return Backend(function, honours, largest, needs, options={"only": name}, **more)


def _only_with(demand: str) -> Needs:
    return lambda problem: None if getattr(problem, demand) else f"is only for {demand}"


def _something_to_fit(problem: Problem) -> str | None:
    is_plain = honours(ENDS_AND_MOVES, problem)
    return "is only for clues, an order, one-way moves or squares left out" if is_plain else None


def _within_reach(problem: Problem) -> str | None:
    """`auto` takes what one of its engines takes. It keeps the ends of a tour apart by itself."""
    if problem.strictly_open:
        problem = problem.replace(strictly_open=False)
    refusal, engines = None, [BACKENDS[name] for name in (*_ADVISED, "costs", "rim", "magic")]
    for backend in sorted(engines, key=lambda backend: backend.largest):
        if not backend.unsuited(problem):
            refusal = backend.exceeded(problem, " in a problem of this kind")
            if not refusal:
                break
    return refusal


DEFAULT, PROOF = "auto", "proof"
_UNCROSSED = frozenset({"start", "closed", "forbidden", "optional", "longest", "uncrossed"})
BACKENDS = {
    DEFAULT: Backend(
        "app.engines:auto", cpsat.HONOURS, 10**9, _within_reach, decides_uniqueness=True
    ),
    # CP-SAT, and other solvers
    "cpsat": _solver("app.backends.cpsat:cpsat", cpsat.HONOURS, decides_uniqueness=True),
    "cpsat-textbook": _solver("model.cpsat.backends:textbook", cpsat.HONOURS),
    "cpsat-hinted": _solver("app.backends.cpsat:hinted", cpsat.HONOURS),
    "cpsat-steps": _solver(
        "model.cpsat.position_and_mtz:by_position", ENDS_AND_MOVES, largest=2_500
    ),
    "cpsat-mtz": _solver("model.cpsat.position_and_mtz:by_mtz", ENDS_AND_MOVES),
    "sat": _encoded("model.encodings.sat:sat", largest=250_000),
    "mip": _encoded("model.encodings.mip:mip"),
    "asp": _encoded("model.encodings.asp:asp", extra=("clingo", "asp")),
    # Searches that grow one path
    "dfs": _search("search.dfs:dfs", search="search.dfs:Backtracking"),
    "static": _search("search.dfs:dfs", search="search.dfs:Backtracking", options={"static": True}),
    **_with_ties("warnsdorff", search="search.warnsdorff:FewestOnwardFirst"),
    **_with_ties("greedy", backtracks=False),
    # Other ways to a tour, or to a proof that there is none
    "join": Backend("search.join.engine:join", ENDS_AND_MOVES, 16_000_000),
    "construct": Backend("search.construct.engine:construct", ENDS, 10**9, construct.needs),
    "fit": Backend("app.backends.shortcuts:fit", BASIC, 4_000_000, _something_to_fit),
    "sweep": Backend("search.sweep.unranking:sweep_for_tour", ENDS_AND_MOVES, 16_000_000),
    "decomposition": Backend("app.backends.turns:decompose", ENDS_AND_MOVES | DIRECTED, 250_000),
    "magic": Backend("search.magic.engine:magic", magic.HONOURS, 4_000_000, magic.needs),
    PROOF: Backend("model.proofs.ladder:prove", cpsat.RULES, 16_000_000),
    # Improvers of a first tour
    "costs": _improver("costs", costs.HONOURS, 250_000, _only_with("minimize")),
    "annealing": _improver(
        "annealing", ENDS_AND_MOVES | TURNS_OR_CROSSINGS, 40_000, _only_with("minimize")
    ),
    "rim": _improver("rim", ENDS | TURNS_OR_CROSSINGS, 4_000_000, rim.needs, longest_side=2_000),
    "pairs": _improver("pairs", ENDS_AND_MOVES | {"minimize=turns"}, 400, _only_with("minimize")),
    "uncrossed": _improver("uncrossed", _UNCROSSED, 40_000, _only_with("uncrossed")),
}
_ADVISED = ("construct", "join", "cpsat", "warnsdorff")  # best first


def named(name: str) -> Backend:
    if not isinstance(name, str) or name not in BACKENDS:
        raise ValueError(f"unknown back end {quoted(name)}: choose from {', '.join(BACKENDS)}")
    return BACKENDS[name]


def extent(problem: Problem) -> int:
    return problem.size + (len(problem.board.holes) if problem.board else 0)


def objection(name: str, problem: Problem) -> str | None:
    """Why the back end cannot take the problem, if it cannot."""
    backend = named(name)
    reason = backend.unsuited(problem) or backend.exceeded(problem)
    return reason and f"{name} {reason}"


def takes(name: str, problem: Problem) -> bool:
    return not objection(name, problem)


def check_settings(name: str, run: Run) -> None:
    """Refuse a back end that is not installed, or that would ignore parameters or a log."""
    backend = named(name)
    if backend.extra and find_spec(backend.extra[0]) is None:
        raise ImportError(f"{name} needs an extra: in a clone, pip install '.[{backend.extra[1]}]'")
    if (run.parameters or run.log) and not backend.is_solver:
        solvers = ", ".join(other for other in BACKENDS if BACKENDS[other].is_solver)
        raise ValueError(f"{name} has no parameters and no log: choose from {solvers}")


def admit(name: str, problem: Problem) -> Engine:
    """The engine, or at once a ValueError that names a back end that can take the problem."""
    if refusal := objection(name, problem):
        able = next((other for other in (*_ADVISED, DEFAULT) if takes(other, problem)), None)
        raise ValueError(f"{refusal}; {able or 'no back end'} can take this one")
    return named(name).engine()


# When `auto` makes an attempt. Each docstring is the manual's wording, and a test holds it to that.


def always(problem: Problem, run: Run) -> bool:
    """Always"""
    return True


def is_strictly_open(problem: Problem, run: Run) -> bool:
    """The tour is strictly open, and has no other demands than ends, moves and clues"""
    return problem.strictly_open and honours(ENDS_AND_MOVES | CLUES | {"strictly_open"}, problem)


def is_large(problem: Problem, run: Run) -> bool:
    """10,000 squares or more, with no other demands than ends and moves"""
    return problem.size >= 10_000 and honours(ENDS_AND_MOVES, problem)  # `join` must be compiled


def is_worth_fitting(problem: Problem, run: Run) -> bool:
    """It takes the problem. With only clues to fit, the board must have over 64 squares"""
    # Up to there the complete engines meet clues at once, and can also refute them.
    return takes("fit", problem) and (problem.size > 64 or not has_plain_moves(problem, run))


def has_plain_moves(problem: Problem, run: Run) -> bool:
    """No other demands than ends, moves and clues"""
    return honours(ENDS_AND_MOVES | CLUES, problem)


def may_be_narrow(problem: Problem, run: Run) -> bool:
    """It takes the problem, and the board is under 10,000 squares or at most six across"""
    if problem.board is None:  # a graph is likelier to be a tree than a strip
        return takes("sweep", problem) and not suits_turns(problem, run)
    is_wide = problem.size >= 10_000 and problem.size > 6 * max(problem.board.sides)
    return takes("sweep", problem) and not is_wide  # to plan a sweep in vain would take seconds


def suits_turns(problem: Problem, run: Run) -> bool:
    """It takes the problem, which has up to 500,000 moves"""
    board = problem.board
    arcs = board.size * len(leaps(board)) if board else sum(map(len, problem.graph.adj.values()))
    return takes("decomposition", problem) and arcs <= 1_000_000  # each becomes Python objects


def can_use_cpsat(problem: Problem, run: Run) -> bool:
    """It takes the problem, and OR-Tools can be loaded"""
    if not takes("cpsat", problem):
        return False
    try:
        run.load("ortools.sat.python.cp_model")
    except ImportError:  # as beside highspy; the searches can still answer
        return False
    return True


def has_basic_demands(problem: Problem, run: Run) -> bool:
    """It honours the demands, even if the board is past its limit"""
    return honours(BASIC, problem)


def is_worth_annealing(problem: Problem, run: Run) -> bool:
    """Up to 400 squares, if `rim` or `pairs` follows"""
    return problem.size <= 400 and (takes("rim", problem) or is_provable(problem, run))


def is_provable(problem: Problem, run: Run) -> bool:
    """It takes the problem, with over 64 squares; at most 150 if `rim` ran with no time limit"""
    is_too_long = problem.size > 150 and takes("rim", problem) and math.isinf(run.deadline)
    # CP-SAT settles 64 squares sooner than the kernels would load.
    return takes("pairs", problem) and problem.size > 64 and not is_too_long


def is_worth_costing(problem: Problem, run: Run) -> bool:
    """It takes the problem, above 12 nodes"""
    return takes("costs", problem) and problem.size > 12  # CP-SAT settles those at once


def has_no_specialist(problem: Problem, run: Run) -> bool:
    """None of the above ran"""
    is_taken = takes("uncrossed", problem) or takes("rim", problem)
    return not (is_taken or is_provable(problem, run) or is_worth_costing(problem, run))


@dataclass(frozen=True)
class Attempt:
    backend: str  # the name in the result, unless the outcome has one
    when: Callable[[Problem, Run], bool] | None = None  # or else whenever the back end takes it
    how: str | None = None  # a function that stands in for the back end's own

    def applies(self, problem: Problem, run: Run) -> bool:
        return self.when(problem, run) if self.when else takes(self.backend, problem)

    def function(self, run: Run) -> Callable[..., Any]:
        with run.phase("loading"):
            return _imported(self.how) if self.how else named(self.backend).engine()


# From the quickest to the surest. `how` takes a `Ladder`, so that they share one network.
AUTO = [
    Attempt(PROOF, always, how="model.proofs.ladder:by_measurements"),
    Attempt("construct"),
    Attempt("join", is_strictly_open, how="app.backends.shortcuts:strictly_open"),
    Attempt("construct", is_large, how="app.backends.shortcuts:from_flat_knight"),
    Attempt("join", how="search.join.engine:join_cycles"),
    Attempt(PROOF, how="model.proofs.ladder:Ladder.climb"),
    Attempt("fit", is_worth_fitting, how="app.backends.shortcuts:fitted"),
    Attempt("magic", how="search.magic.engine:magic_tour"),
    Attempt("warnsdorff", has_plain_moves, how="app.backends.shortcuts:short_look"),
    Attempt("join", how="app.backends.shortcuts:from_closed_tour"),
    Attempt("join", how="app.backends.shortcuts:from_fewer_moves"),
    Attempt("sweep", may_be_narrow),
    Attempt("decomposition", suits_turns, how="app.backends.turns:in_turns"),
    Attempt("cpsat", can_use_cpsat),
    Attempt("warnsdorff", has_basic_demands),
]

# With an objective, these improve the first tour. `optimisers.py` has the stages of each.
IMPROVERS = [
    Attempt("costs", is_worth_costing),
    Attempt("uncrossed"),
    Attempt("annealing", is_worth_annealing),
    Attempt("rim"),
    Attempt("pairs", is_provable),
    Attempt("cpsat-hinted", has_no_specialist),
]


def auto(problem: Problem, run: Run) -> Outcome:
    """The first answer that any attempt gives. They share the run, and so its time limit."""
    if aim(problem):
        best_tour: Engine = run.load("knightstour.app.backends.optimisers").best_tour
        return best_tour(problem, run)
    ladder = Ladder(problem, run)
    outcome = Outcome(Status.UNKNOWN, reason="no engine could decide this problem")
    for attempt in AUTO:
        if not attempt.applies(problem, run):
            continue
        function: Callable[..., Outcome | None] = attempt.function(run)
        try:
            tried = function(ladder) if attempt.how else function(problem, run)
        except LimitReached as limit:
            tried = Outcome(Status.UNKNOWN, reason=str(limit))
        if tried:
            outcome = replace(tried, backend=tried.backend or attempt.backend)
            if outcome.status is not Status.UNKNOWN:
                break
            if not run.remaining():
                return replace(outcome, reason=run.out_of_time())
    return outcome
