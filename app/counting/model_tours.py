"""`count`, `tours` and `tour_batches` for a `TourModel`, which CP-SAT alone can read."""

from collections.abc import Iterator

from ...model.checker.batch import BatchChecker
from ...model.cpsat.enumeration import Enumeration
from ...model.network import Ints
from ...model.proofs.ladder import Ladder
from ...model.runtime.run import Run
from ...model.values import quoted
from ..engines import DEFAULT
from ..modelling import TourModel, snapshot_of


def count_model(model: TourModel, run: Run, **unhonoured: object) -> int:
    """The number of the model's tours. Any of the `unhonoured` options that is set is refused."""
    if (run.workers or 1) > 1:
        raise ValueError("CP-SAT counts a TourModel's tours with one worker: leave out workers")
    return sum(map(len, ModelListing(model, DEFAULT, run, **unhonoured).batches(lazy=False)))


class ModelListing:
    """Iterates over checked batches of node numbers, for the model as it stood at the call."""

    def __init__(self, model: TourModel, backend: str, run: Run, **unhonoured: object) -> None:
        if backend not in (DEFAULT, "cpsat"):
            raise ValueError(f"only cpsat lists a TourModel's tours, not {quoted(backend)}")
        given = [
            name for name, value in unhonoured.items() if value is not None and value is not False
        ]
        if given:
            raise ValueError(f"a TourModel cannot honour {' or '.join(given)}")
        self.problem, self.run = model.problem, run
        if model.cp.has_objective():
            raise ValueError(
                "only solve takes an objective: to list or count, call model.cp.clear_objective()"
            )
        self.formulation = snapshot_of(model).formulation
        self.checker = BatchChecker(self.problem, run)

    def __iter__(self) -> Iterator[Ints]:
        return self.batches(lazy=True)

    def batches(self, lazy: bool) -> Iterator[Ints]:
        if Ladder(self.problem, self.run).climb() is None:
            for paths in Enumeration(self.formulation, self.run, lazy):
                yield self.checker.check(paths, "cpsat")
