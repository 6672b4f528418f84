"""`knightstour export`."""

from ..files import suffix_of
from ..formats.exports import EXPORTS
from ..saving import file_bytes
from .options import ProblemOptions, output_options, verb
from .terminal import destinations

_FORMATS = [*EXPORTS, "hcp"]


@verb("export BOARD", "--start --end --closed --output --format", aims=True)
@output_options("the problem to a file", _FORMATS)
def command(
    board: str, options: ProblemOptions, format: str | None, outputs: tuple[str, ...]
) -> None:
    """Write a problem in another solver's language.

    BOARD is a size (8x8), or a file with a board or a graph. The formats are cnf (DIMACS), mzn
    (MiniZinc), lp (ASP), mps, pbtxt (CP-SAT) and hcp (TSPLIB). To check the solver's answer, give
    `verify` both the export and the answer.

    knightstour export 8x8 --closed -o tour.cnf
    knightstour export 6x6 --start a1 -o tour.mzn
    """
    formats = {path: format or suffix_of(path) for path in outputs or ["-"]}
    if not {*formats.values()} <= {*_FORMATS}:
        raise ValueError(f"give --format, or -o with a suffix: choose from {', '.join(_FORMATS)}")
    problem = options.problem(board)
    with destinations(formats) as streams:
        for stream, name in streams:
            stream.writelines(file_bytes(problem, name))
