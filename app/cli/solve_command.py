"""`knightstour solve`."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from ...model.grid import LARGEST_PRINTED
from ...model.objectives import objective_of
from ...model.problem import Problem, node_name, possible_starts
from ...model.result import Result, Status
from ...model.runtime import Run
from ...model.tour import Tour
from ...model.values import plural, quoted
from ..backends.users import UserFunction, is_users
from ..engines import BACKENDS, PROOF, named
from ..parameters import parse_parameters
from ..pictures.coloured import coloured_grid
from ..saving import ANSWER_FORMATS, NEEDING_NO_TOUR, check_writable, file_bytes
from ..solving import answer
from . import options as shared
from . import terminal
from .options import ProblemOptions, edge_words, option, verb
from .terminal import EXIT_FOR, Exit, Formats, destination, progress_line, remark

NewRun = Callable[..., Run]

_HOLD_SEVERAL = ("grid", "csv", "chess", "coordinates", "moves", "json")
_NAMES = f"Back ends: {', '.join(BACKENDS)}; or your own, as module:function."


@verb("solve BOARD", "--start --closed --backend --time-limit --output", aims=True, epilog=_NAMES)
@option("--backend NAME", "The solver or search, such as cpsat or dfs (see below). Default: auto.")
@shared.program_option
@shared.program_input_option
@option("--unique", "Say whether there is a second solution, and show it.")
@option("--certificate FILE", "If there is no tour, write a proof of that here.")
@shared.parameter_option
@option("--log", "Show the solver's log.")
@option("--all-starts", "Solve from every square, each with the whole time limit.")
@shared.time_limit_option
@shared.seed_option
@shared.workers_option
@shared.output_options("the tour to a file, such as .txt, .json or .svg", ANSWER_FORMATS)
def command(
    board: str,
    options: ProblemOptions,
    backend: str | UserFunction | None,
    program_words: tuple[str, ...],
    program_input: tuple[str, ...],
    unique: bool,
    certificate: str | None,
    parameters: tuple[str, ...],
    log: bool,
    all_starts: bool,
    format: str | None,
    outputs: tuple[str, ...],
    **settings: Any,
) -> Exit:
    """Find a tour, or say why there is none.

    BOARD is a size (8x8, or just 8), a file with a board or a graph, or - for standard input.

    knightstour solve 8x8 --closed --start a1
    knightstour solve 6x6 --backend cpsat -o tour.svg
    """
    chosen: list[str | UserFunction] = [*shared.programs(program_words, program_input)]
    backend, *others = [*([backend] if backend else []), *chosen] or ["auto"]
    if others:
        raise ValueError("solve runs one --backend or --program: compare takes several")
    problem = options.problem(board)
    formats = terminal.output_formats(outputs, format, ANSWER_FORMATS)
    for name in formats.values():
        check_writable(problem, name)
    new_run = partial(
        Run, **settings, parameters=parse_parameters(parameters), log=remark if log else False
    )
    if unique and (all_starts or is_users(backend) or not named(str(backend)).decides_uniqueness):
        raise ValueError("--unique is decided by CP-SAT: leave out --backend and --all-starts")
    if (unique or all_starts) and not {*formats.values()} <= {*_HOLD_SEVERAL}:
        flag = "--unique" if unique else "--all-starts"
        raise ValueError(f"{flag} writes several tours: choose from {', '.join(_HOLD_SEVERAL)}")
    if all_starts and problem.start is not None:
        raise ValueError("--all-starts tries every start: leave out the start")
    if certificate:
        from ..certifying import check_certifiable, write_certificate  # loads the proof checker

        if unique or all_starts or is_users(backend):
            raise ValueError("--certificate goes with one solve, by a back end of ours")
        check_certifiable(problem)
    if unique:
        return _solve_twice(problem, new_run, formats)
    if all_starts:
        return _solve_from_each(problem, backend, new_run, formats)
    with progress_line() as progress:
        run = new_run(progress=progress)
        result = answer(problem, backend, run)
    _emit(problem, result, formats)
    remark(summary(problem, result) + edge_words(problem))
    if certificate and result.status is Status.IMPOSSIBLE:
        with progress_line() as run.progress:
            evidence = write_certificate(problem, result, certificate, run)
        remark(f"the certificate holds {evidence}; checked")
    elif certificate:
        remark("no certificate was written: only impossible has one")
    return Exit.INTERRUPTED if run.interrupted else EXIT_FOR[result.status]


def summary(problem: Problem, result: Result) -> str:
    """The result in a line, without its tour."""
    effort = f"{result.backend} in {result.seconds:.3f} s, {plural(result.nodes, 'node')}"
    if result.tour is None:
        how = "" if result.backend == PROOF else f" ({effort})"
        return f"{result.status}: {result.reason}{how}"
    found = f"found by {effort}; checked"
    if result.objective is None:
        return found
    found += f"; {objective_of(problem).unit} {result.objective:,.12g}"
    if result.reason:  # a user's function claims more than the checker can confirm
        return f"{found}; {result.reason}"
    bound = "" if result.bound is None else f" (bound {result.bound:,.12g})"
    return f"{found}, proved optimal" if result.optimal else f"{found}, not proved optimal{bound}"


def _solve_from_each(
    problem: Problem, backend: str | UserFunction, new_run: NewRun, formats: Formats
) -> Exit:
    statuses = []
    with terminal.destinations(formats) as streams:
        for start in possible_starts(problem):
            started = problem.replace(start=start)
            with progress_line() as progress:
                run = new_run(progress=progress)
                result = answer(started, backend, run)
            statuses.append(result.status)
            title = f"start {node_name(problem, start)}: {summary(started, result)}\n"
            for stream, format in streams:
                if format != "json":
                    stream.write(("\n" * (len(statuses) > 1) + title).encode())
                if result.tour is not None or format == "json":
                    show(stream, started, result, format)
                stream.flush()
            if run.interrupted:
                return Exit.INTERRUPTED
    totals = ", ".join(f"{status} from {statuses.count(status):,}" for status in Status)
    remark(totals + edge_words(problem))
    if Status.UNKNOWN in statuses:
        return Exit.UNKNOWN
    return Exit.DONE if Status.FOUND in statuses else Exit.NO


def _solve_twice(problem: Problem, new_run: NewRun, formats: Formats) -> Exit:
    from ..puzzles import uniqueness  # loads CP-SAT

    with progress_line() as progress:
        run = new_run(progress=progress)
        found = uniqueness(problem, run)
    _emit(problem, found.result, formats, found.second)
    remark(f"{found}{edge_words(problem)}")
    if run.interrupted:
        return Exit.INTERRUPTED
    return {"none": Exit.NO, "unknown": Exit.UNKNOWN}.get(found.solutions, Exit.DONE)


def _emit(problem: Problem, result: Result, formats: Formats, second: Tour | None = None) -> None:
    """Write the result. With no tour, a format that holds only tours leaves the file alone."""
    for path, format in formats.items():
        if result.tour is not None or format in NEEDING_NO_TOUR:
            # A reader that leaves has all that it wants, and the result keeps its exit status.
            with suppress(BrokenPipeError), destination(path) as stream:
                show(stream, problem, result, format)
                if second:
                    stream.write(b"" if format == "json" else b"\n")
                    show(stream, problem, second, format)
        elif path != "-":
            remark(f"knightstour: with no tour, {quoted(path)} is not written")


def show(stream: BinaryIO, problem: Problem, answer: Result | Tour, format: str) -> None:
    """Write one answer to an open stream. A terminal gets colours, and no flood."""
    tour = answer if isinstance(answer, Tour) else answer.tour
    board, on_screen = problem.board, stream.isatty()
    if on_screen and problem.size > LARGEST_PRINTED and (tour is not None or format == "hcp"):
        remark(
            f"{problem.size:,} squares are too many for a terminal: "
            "add -o tour.txt (or .npy, .json, .png), or pipe the output"
        )
    elif on_screen and format == "grid" and board and tour and not os.environ.get("NO_COLOR"):
        stream.write(coloured_grid(board, tour).encode())
    else:
        stream.writelines(file_bytes(problem, format, answer))
