"""The table of back ends: what each one honours and needs, and the largest problem it takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from ..model import cpsat, encodings
from ..model.demands import ENDS_AND_MOVES, TWO_WAY, Honours
from ..model.problem import Problem, unhonoured
from ..model.result import Outcome
from ..model.runtime.run import Run
from ..model.values import quoted
from ..search import construct as tiling
from ..search import join as joining
from ..search import paths as backtracking

Engine = Callable[[Problem, Run], Outcome]

_IN_WORKER = "knightstour.app.worker:in_worker"
_SPECIALISTS_REACH = "knightstour.app.backends.auto:specialists_reach"


@dataclass(frozen=True)
class Backend:
    """Functions go by name, and are imported on first use, so that starting up stays quick."""

    module: str
    function: str
    honours: Honours
    largest: int  # cells of the board's rectangle, or nodes of the graph
    needs: Callable[[Problem], str | None] = lambda problem: None  # what else, if it is lacking
    options: Mapping[str, Any] = field(default_factory=dict)
    search: str | None = None  # the function that makes its `PathSearch`, if it can list tours
    decides_uniqueness: bool = False
    is_solver: bool = False  # another party's, which takes parameters and keeps a log
    in_worker: bool = False  # its solver runs in a process that a limit can kill
    extra: tuple[str, str] | None = None  # the module that it needs, and our extra that brings it

    def loaded(self, function: str) -> Callable[..., Any]:
        return partial(resolve_name(f"knightstour.{self.module}:{function}"), **self.options)

    def engine(self) -> Engine:
        engine = self.loaded(self.function)
        return resolve_name(_IN_WORKER)(engine) if self.in_worker else engine


def _within_reach(problem: Problem) -> str | None:
    """`auto` takes what one of its engines takes. It keeps the ends of a tour apart by itself."""
    if problem.strictly_open:
        problem = problem.replace(strictly_open=False)
    suited = [BACKENDS[name] for name in _ADVISED if not _unsuited(BACKENDS[name], problem)]
    largest = max((backend.largest for backend in suited), default=0)
    if extent(problem) <= largest or resolve_name(_SPECIALISTS_REACH)(problem):
        return None
    return f"takes up to {largest:,} squares in a problem of this kind, not {extent(problem):,}"


def _cpsat(module: str, function: str, **more: Any) -> Backend:
    return Backend(module, function, cpsat.HONOURS, cpsat.LARGEST, is_solver=True, **more)


def _encoded(module: str, function: str, largest: int, **more: Any) -> Backend:
    honours, more["in_worker"] = encodings.HONOURS, True
    return Backend(f"model.encodings.{module}", function, honours, largest, is_solver=True, **more)


def _textbook(function: str, largest: int) -> Backend:
    module, honours = "model.cpsat.position_and_mtz", TWO_WAY | ENDS_AND_MOVES
    return Backend(module, function, honours, largest, is_solver=True)


def _backtracking(module: str, function: str, **more: Any) -> Backend:
    module = f"search.{module}"
    return Backend(module, function, backtracking.HONOURS, 4_000_000, **more)


def _with_ties(name: str, search: str | None = None) -> dict[str, Backend]:
    variants = {name: "centre", **{f"{name}-{ties}": ties for ties in ("order", "random", "pohl")}}
    return {
        variant: _backtracking("warnsdorff", name, options={"ties": ties}, search=search)
        for variant, ties in variants.items()
    }


DEFAULT = "auto"
BACKENDS = {
    DEFAULT: Backend(
        "app.backends.auto", "auto", cpsat.HONOURS, 10**9, _within_reach, decides_uniqueness=True
    ),
    "cpsat": _cpsat("app.backends.cpsat", "cpsat", decides_uniqueness=True),
    "cpsat-textbook": _cpsat("model.cpsat.backends", "textbook"),
    "cpsat-hinted": _cpsat("app.backends.cpsat", "hinted"),
    "cpsat-steps": _textbook("by_position", 2_500),
    "cpsat-mtz": _textbook("by_mtz", cpsat.LARGEST),
    "sat": _encoded("sat", "sat", 250_000),
    "mip": _encoded("mip", "mip", 40_000),
    "asp": _encoded("asp", "asp", 40_000, extra=("clingo", "asp")),
    "dfs": _backtracking("dfs", "dfs", search="in_move_order"),
    "static": _backtracking("dfs", "static", search="fewest_moves_first"),
    **_with_ties("warnsdorff", search="fewest_onward_first"),
    **_with_ties("greedy"),
    "join": Backend("search.join.engine", "join", joining.HONOURS, 16_000_000),
    "construct": Backend(
        "search.construct.engine", "construct", tiling.HONOURS, 10**9, tiling.needs
    ),
}
_ADVISED = ("construct", "join", "cpsat", "warnsdorff")  # best first

PROOF = "proof"
# Parts of `auto` that a result may name, and no back ends.
STAGES = (PROOF, "fit", "sweep", "decomposition", "rim", "annealing", "pairs", "uncrossed", "magic")


def named(name: str) -> Backend:
    if name in STAGES:
        raise ValueError(f"{name} is a stage of {DEFAULT}, and no back end: choose {DEFAULT}")
    if not isinstance(name, str) or name not in BACKENDS:
        raise ValueError(f"unknown back end {quoted(name)}: choose from {', '.join(BACKENDS)}")
    return BACKENDS[name]


def extent(problem: Problem) -> int:
    return problem.size + (len(problem.board.holes) if problem.board else 0)


def objection(name: str, problem: Problem) -> str | None:
    """Why the back end cannot take the problem, if it cannot."""
    backend = named(name)
    if unsuited := _unsuited(backend, problem):
        return f"{name} {unsuited}"
    if extent(problem) > backend.largest:
        return f"{name} takes up to {backend.largest:,} squares, not {extent(problem):,}"
    return None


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
        able = next((other for other in _ADVISED if not objection(other, problem)), None)
        raise ValueError(f"{refusal}; {able or 'no back end'} can take this one")
    return named(name).engine()


def _unsuited(backend: Backend, problem: Problem) -> str | None:
    if names := unhonoured(backend.honours, problem):
        return f"cannot honour {' or '.join(names)}"
    return backend.needs(problem)
