"""`knightstour count`, and `list` and `sample`, which write many tours on one stream."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from decimal import Decimal
from functools import lru_cache
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from ...model.board import Board, blank_grid, size_name
from ...model.checker.batch import BatchChecker
from ...model.grid import BLANK, digits, grid_text
from ...model.network.arrays import Ints, Longs
from ...model.problem import Problem, is_directed, is_free_cycle
from ...model.proofs.ladder import Ladder
from ...model.runtime import PAUSED, LimitReached, Run, drive
from ...model.squares import Node
from ...model.values import plural, printable, whole_number
from ..counting.listing import LISTING_BACKENDS, Listing
from ..formats.tour_writers import TOUR_FORMATS, board_line, check_format, tour_text
from . import options as shared
from .options import ProblemOptions, edge_words, option, verb
from .terminal import Exit, Formats, Streams, destinations, output_formats, progress_line, remark

_TITLE = b"Tour "
_UNTITLED = ("json", "tour")  # other programs read these, and each tour stands by itself
_PIECE = 1 << 20  # bytes at a time
_WRITTEN = 1
_MOST_LENGTHS = 64  # of walks whose blank boards are kept

Bytes = NDArray[np.uint8]
Indices = NDArray[np.uint32]

_distinct_option = option("--distinct", "Treat a tour's rotations, reflections and reverse as one.")
_memory_option = option("--memory-limit SIZE", "Use the disk beyond this much, such as 4GB.")
_tours_options = shared.output_options("the tours to a file, such as .txt or .json", TOUR_FORMATS)


@verb("count BOARD", "--start --end --closed --distinct --all-starts --time-limit --output")
@_distinct_option
@option("--all-starts", "Give a count for each start square.")
@shared.time_limit_option
@_memory_option
@shared.workers_option
@option("--checkpoint FILE", "Save the progress here, and not in your cache folder.")
@option("--no-checkpoint", "Neither save the progress nor resume from it.")
@option("--parts N", "Split the count into N independent parts.", type=int)
@shared.scheduler_option
@shared.output_options("the count to a file")
def count_command(
    board: str,
    options: ProblemOptions,
    distinct: bool,
    all_starts: bool,
    memory_limit: str | None,
    checkpoint: str | None,
    no_checkpoint: bool,
    parts: int | None,
    scheduler: str | None,
    outputs: tuple[str, ...],
    **settings: Any,
) -> None:
    """Count the tours exactly.

    BOARD is a size (6x6), a range of sizes (3x4..3x40), or a file with a board or a graph. A count
    that is stopped resumes when you give the same command again.

    knightstour count 6x6 --closed
    knightstour count 5x5 --all-starts
    """
    from ..counting.count import Counting  # loads the sweep, which `list` can spare
    from ..executor import open_executor

    sizes = None
    if ".." in board and not Path(board).exists():
        from ..comparing.cases import problems_in

        sizes = problems_in(board)
    problems = list(map(options.applied_to, sizes)) if sizes else [options.problem(board)]
    problem, stop = problems[0], None
    if sizes and all_starts:
        raise ValueError("--all-starts takes one board, not a range of sizes")
    if checkpoint is not None and no_checkpoint:
        raise ValueError("--checkpoint and --no-checkpoint contradict each other: choose one")
    cluster = nullcontext() if scheduler is None else open_executor(scheduler=scheduler)
    formats = output_formats(outputs, None, ["text"])
    with destinations(formats) as streams, cluster as executor:
        folder = None
        if checkpoint is None and not no_checkpoint:
            with suppress(OSError, RuntimeError):  # a count can do without one
                folder = user_cache_path("knightstour", appauthor=False, ensure_exists=True)
        on_screen = sizes and "-" in formats and sys.stdout.isatty()  # lines are progress
        with nullcontext() if on_screen else progress_line() as progress:
            run = Run(**settings, progress=progress)
            counting = Counting(
                run, remark, memory_limit, checkpoint, executor, parts, distinct, folder
            )
            if sizes:
                text, stop = "", _write_lines(problems, counting.each_count(problems), streams)
            elif all_starts:
                text = _table(problem, counting.counts_by_start(problem)) + "\n"
            else:
                text = _numeral(counting.counts([problem])[0]) + "\n"
        _write(text, streams)
    if stop:
        raise stop
    if not sizes and not text.strip("0# \n") and (proof := Ladder(problem, Run()).climb()):
        remark(f"there is no tour: {proof.reason}{edge_words(problem)}")
    else:
        remark(_convention(problem, distinct, all_starts) + edge_words(problem))


def _convention(problem: Problem, distinct: bool, all_starts: bool = False) -> str:
    """What counts as one tour."""
    free_cycle = is_free_cycle(problem) and not all_starts
    if distinct:
        return "tours count once if they differ only by reversal, or by a symmetry of the problem"
    if is_directed(problem):
        counted = "cycle counts once" if free_cycle else "walk counts once"
        return f"each {counted} for each direction in which it can be walked"
    if free_cycle:
        return "each cycle counts once, whatever its first square and direction"
    return "each numbering counts, so a tour and its reverse are two"


def _write_lines(
    problems: list[Problem], counts: Iterator[int], streams: Streams
) -> BaseException | None:
    """A limit or Ctrl-C is returned, so that the lines before it are kept, in a file too."""
    written = 0
    try:
        for total, problem in zip(counts, problems, strict=True):
            assert problem.board
            _write(f"{size_name(problem.board)}\t{_numeral(total)}\n", streams)
            written += 1
    except (LimitReached, KeyboardInterrupt) as stop:
        if not written:
            raise
        return stop
    return None


def _write(text: str, streams: Streams) -> None:
    for stream, _ in streams:
        stream.write(text.encode())
        stream.flush()


def _numeral(count: int) -> str:
    return str(Decimal(count))  # `str` itself refuses an integer of many thousand digits


def _table(problem: Problem, counts: dict[Node, int]) -> str:
    numerals, board = {node: _numeral(count) for node, count in counts.items()}, problem.board
    if board is None:
        return "\n".join(f"{printable(node)}\t{numeral}" for node, numeral in numerals.items())
    width = max(map(len, numerals.values()))

    def line(*start: int) -> str:
        return " ".join(numerals.get((*start, col), "#").rjust(width) for col in range(board.cols))

    layers = product(*map(range, board.sides[:-2]))
    return "\n\n".join("\n".join(line(*at, row) for row in range(board.rows)) for at in layers)


@verb("list BOARD", "--start --end --closed --distinct --limit --output")
@_distinct_option
@option("--backend NAME", f"One of {', '.join(LISTING_BACKENDS)}; auto is fastest.", "auto")
@option("--limit N", "Stop after N tours.", type=int)
@shared.seed_option
@shared.time_limit_option
@_tours_options
def list_command(
    board: str,
    options: ProblemOptions,
    distinct: bool,
    backend: str,
    limit: int | None,
    format: str | None,
    outputs: tuple[str, ...],
    **settings: Any,
) -> Exit:
    """Write every tour, as it is found.

    BOARD is a size (5x5), or a file with a board or a graph.

    knightstour list 5x5 --start a1 -o tours.txt
    knightstour list 6x6 --closed --limit 3 --format chess
    """
    problem = options.problem(board)
    formats = _tour_formats(problem, outputs, format)
    most = sys.maxsize if limit is None else whole_number(limit, "the limit", 1)
    on_screen = "-" in formats and sys.stdout.isatty()  # then the tours are the progress
    stop = None
    with nullcontext() if on_screen else progress_line() as progress:
        listing = Listing(problem, backend, Run(**settings, progress=progress), distinct)
        batches = filter(len, listing)
        if (first := next(batches, None)) is None:  # any file stays as it is
            reason = f": {listing.reason}" if listing.reason else ""
            remark(f"there is no tour{reason}{edge_words(problem)}")
            return Exit.NO
        with destinations(formats) as streams:
            tours = TourStream(listing.checker, streams)
            try:
                for paths in chain([first], batches):
                    tours.write(paths[: most - tours.written])
                    if tours.written == most:
                        return Exit.DONE
            except (LimitReached, KeyboardInterrupt) as reached:
                stop = reached  # the tours so far are kept, in a file too
    if stop:
        raise type(stop)(f"{str(stop) or 'interrupted'} after {plural(tours.written, 'tour')}")
    counted = _convention(problem, distinct)
    remark(f"{plural(tours.written, 'tour')}; {counted}{edge_words(problem)}")
    return Exit.DONE


@verb("sample BOARD", "--start --end --closed --number --seed --output")
@option("--number N", "The number of tours to pick.", 1)
@shared.time_limit_option
@shared.seed_option
@shared.workers_option
@_memory_option
@_tours_options
def sample_command(
    board: str,
    options: ProblemOptions,
    number: int,
    format: str | None,
    memory_limit: str | None,
    outputs: tuple[str, ...],
    **settings: Any,
) -> Exit:
    """Pick tours at random, with every tour equally likely.

    BOARD is a size (6x6), or a file with a board or a graph. Sampling takes about as long as
    counting, and may pick a tour twice.

    knightstour sample 6x6 --closed --seed 7
    knightstour sample 5x5 --number 100 -o tours.json
    """
    from ..counting.count import sampled_paths  # loads the sweep, which `list` can spare

    problem = options.problem(board)
    formats = _tour_formats(problem, outputs, format)
    whole_number(number, "the number of tours", 1)
    with progress_line() as progress:
        run = Run(**settings, progress=progress)
        checker, batches = sampled_paths(problem, number, memory_limit, run)
    if not batches:
        remark(f"there is no tour to draw{edge_words(problem)}")
        return Exit.NO
    with destinations(formats) as streams:
        tours = TourStream(checker, streams)
        for paths in batches:
            tours.write(paths)
    if not problem.board:
        remark(f"{plural(tours.written, 'tour')} drawn{edge_words(problem)}")
    return Exit.DONE


def _tour_formats(problem: Problem, outputs: tuple[str, ...], format: str | None) -> Formats:
    formats = output_formats(outputs, format, TOUR_FORMATS)
    for name in formats.values():
        check_format(problem, name)
    return formats


class TourStream:
    def __init__(self, checker: BatchChecker, streams: Streams) -> None:
        self.checker, self.streams = checker, streams
        self.written = 0
        self.grids = lru_cache(_MOST_LENGTHS)(_Grids)

    def write(self, paths: Ints) -> None:
        """Write checked tours, and hand them on at once: the next may be long in coming."""
        for stream, format in self.streams:
            stream.writelines(self._texts(paths, format))
            stream.flush()
        self.written += len(paths)

    def _texts(self, paths: Ints, format: str) -> Iterator[bytes | memoryview]:
        if (board := self.checker.problem.board) and format == "grid":
            if not self.written:
                yield board_line(self.checker.problem, paths.shape[1], format).encode()
            yield from self.grids(board, paths.shape[1]).texts(paths, self.written + 1)
            return
        for number, path in enumerate(paths, self.written + 1):
            text = "".join(tour_text(self.checker.problem, self.checker.tour(path), format))
            titled = format not in _UNTITLED
            yield b"%s%d\n%s\n" % (_TITLE, number, text.encode()) if titled else text.encode()


class _Grids:
    """Numbered boards in bulk: each is a copy of one board, with its numerals written over."""

    def __init__(self, board: Board, length: int) -> None:
        grid, width = blank_grid(board), len(str(length))
        cells = np.flatnonzero(grid == BLANK)
        grid.flat[cells[0]] = length  # sets the width
        model = "".join(grid_text(grid)).replace(str(length), ".".rjust(width)) + "\n"
        self.model = np.frombuffer(model.encode(), np.uint8)
        blank_lines = cells // (board.rows * board.cols)  # between the layers of a box
        self.places = np.add.outer(np.arange(width), cells * (width + 1) + blank_lines)
        self.numerals = np.ascontiguousarray(digits(np.arange(1, length + 1), width).T)

    def texts(self, paths: Ints, number: int) -> Iterator[memoryview]:
        run, work = Run(), 4 * paths.size
        while len(paths):
            figures = len(str(number))  # within a piece all titles are equally long
            piece = paths[: min(10**figures - number, 1 + _PIECE // len(self.model))]
            title = np.frombuffer(_TITLE + b" " * figures + b"\n", np.uint8)
            text = np.tile(np.append(title, self.model), (len(piece), 1))
            numbers = np.arange(number, number + len(piece))
            text[:, len(_TITLE) : len(title) - 1] = digits(numbers, figures)
            places = (self.places + len(title)).astype(np.uint32)
            arguments = piece.view(np.uint32), places, self.numerals, text, np.zeros(1, np.int64)
            drive(write_numerals, *arguments, run=run, work=work)
            yield text.data
            paths, number = paths[len(piece) :], number + len(piece)


def write_numerals(
    paths: Indices, places: Indices, numerals: Bytes, text: Bytes, done: Longs, budget: int
) -> int:
    """Put each step's numeral in its node's place. The first `done[0]` rows of text are ready."""
    stop = min(len(paths), done[0] + 1 + budget // paths.shape[1])
    for row in range(done[0], stop):
        for figure in range(len(numerals)):
            for step in range(paths.shape[1]):
                text[row, places[figure, paths[row, step]]] = numerals[figure, step]
    done[0] = stop
    return _WRITTEN if stop == len(paths) else PAUSED
