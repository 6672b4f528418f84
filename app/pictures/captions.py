"""What a picture says: the piece, the demands, the value and whether that is proved."""

from ...model.board import WRAPS, Board, Box, leg_pairs, size_name
from ...model.pieces import piece_name
from ...model.problem import Problem, aim, demand_titles, is_directed, tour_length
from ...model.squares import Node, chess_name, file_letters, pair_name
from ...model.values import plural, printable
from .subject import Subject

_AIMS = {"minimize", "longest"}  # a walk has a value in their place
_MOST_NAMED = 6  # squares of `via`
_SURFACES = {
    "mobius": "M\N{LATIN SMALL LETTER O WITH DIAERESIS}bius strip",
    "klein": "Klein bottle",
}
# For each objective: what its value counts, and the word for the best.
_VALUES = {
    "minimize=turns": ("turn", "fewest"),
    "minimize=crossings": ("crossing", "fewest"),
    "minimize=weight": ("", "lightest"),
    "longest": ("move", "longest"),
}


def square_name(board: Board | None, node: Node, indexed: bool = False) -> str:
    """As the axes have it."""
    if board is None:
        return printable(node)
    if indexed or isinstance(board, Box) or node[1] < 0:
        return pair_name(node)
    return chess_name(node, board.rows)


def move_name(problem: Problem) -> str:
    if problem.board is None:
        return "a move along an arc" if is_directed(problem) else "a move along an edge"
    return _with_article(f"{_piece(problem.board)}'s move")


def via_mark(position: int) -> str:
    """A letter, which no one takes for a step."""
    return file_letters(position).upper()


def description(subject: Subject, indexed: bool) -> str:
    """One or two sentences. Only a walk that the checker accepts as a tour is called one."""
    problem, tour, verdict = subject.problem, subject.tour, subject.verdict
    board, is_short = problem.board, tour is not None and len(tour) < problem.size
    if tour is None:
        what = f"{_place(problem)}, for the {_piece(board)}" if board else _place(problem)
    else:
        is_tour = verdict is not None and verdict.is_tour
        kind = "walk on" if not is_tour else "path on" if is_short else "tour of"
        closed = "closed " if verdict and problem.closed else ""
        owner = f"{_piece(board)}'s " if board else ""
        what = _with_article(f"{closed}{owner}{kind} {_place(problem)}")
    what = what[0].upper() + what[1:]
    if not (tour and verdict):
        demanded = _demands(problem, indexed, tour is not None, _AIMS if tour else set())
        return f"{what}. Demanded: {', '.join(demanded)}." if demanded else f"{what}."
    facts = _demands(problem, indexed, True, _AIMS | {"closed", "length"})
    if subject.magic_sums and not problem.magic:
        facts.append("magic")
    if is_short:
        facts.append(f"{len(tour):,} of {problem.size:,} squares")
    return f"{what}{': ' * bool(facts)}{', '.join(facts)}.{_sums(subject)}{_value(subject)}"


def rules(problem: Problem) -> str:
    """For a sheet to fill in."""
    board, last = problem.board, tour_length(problem)
    numbers = f"Fill in 1 to {last}" if last else "Fill in 1, 2, 3 and so on"
    closing = f" The tour is closed: {last or 'its last step'} leads back to 1." * problem.closed
    others = _demands(problem, False, False, {"closed", "clues", "start", "length"})
    if board and board.wrap:
        seams = WRAPS[board.wrap]
        others.append(
            f"the left edge of this {_shape(board)} joins the right"
            f"{' upside down' * seams.twisted}{', and the top the bottom' * seams.rows_wrap}"
        )
    also = f" Also: {', '.join(others)}." if others else ""
    return f"{numbers}. Each number is {move_name(problem)} from the one before.{closing}{also}"


def legend(subject: Subject, lined: bool) -> str:
    """What the board's own marks mean."""
    board = subject.problem.board
    if isinstance(board, Box) and subject.tour:
        return "Thin lines lead to other layers." if lined else "The layers stand row by row."
    if board and board.wrap and lined:
        twist = ", upside down on the left and right" * WRAPS[board.wrap].twisted
        return f"The pale rim repeats the squares beyond each seam{twist}."
    return ""


def _with_article(noun: str) -> str:
    return f"{'an' if noun.startswith('e') else 'a'} {noun}"


def _shape(board: Board) -> str:
    return f"{size_name(board)} {_SURFACES.get(board.wrap or '', board.wrap or 'board')}"


def _piece(board: Board) -> str:
    return piece_name(leg_pairs(board))


def _place(problem: Problem) -> str:
    if (board := problem.board) is None:
        return f"a {'directed ' * is_directed(problem)}graph of {plural(problem.size, 'node')}"
    holes = f" with {plural(len(board.holes), 'hole')}" if board.holes else ""
    return f"the {_shape(board)}{holes}"


def _demands(problem: Problem, indexed: bool, walked: bool, leaving: set[str]) -> list[str]:
    """A few words for each. Those that a picture marks say how."""

    def name(node: Node) -> str:
        return square_name(problem.board, node, indexed)

    titles = demand_titles(problem)
    if problem.start is not None:
        titles = {"start": f"from {name(problem.start)}", **titles}
    if problem.end is not None:
        titles["end"] = f"ending on {name(problem.end)}"
    if via := problem.via:
        named = ", ".join(f"{name(node)} ({via_mark(at)})" for at, node in enumerate(via))
        marked = f"the squares A to {via_mark(len(via) - 1)}"
        order = " in order" if via[1:] else ""
        titles["via"] = f"via {marked if via[_MOST_NAMED:] else named}{order}"
    if problem.optional is True:
        titles["optional"] = "any square may be left out"
    elif problem.optional:
        titles["optional"] = f"{plural(len(problem.optional), 'grey square')} may be left out"
    marks = {"one_way": "arrows"} | ({} if walked else {"required": "blue", "forbidden": "red"})
    for demand in marks.keys() & titles.keys():
        titles[demand] += f" ({marks[demand]})"
    return [title for demand, title in titles.items() if demand not in leaving]


def _sums(subject: Subject) -> str:
    if subject.magic_sums is None:
        return ""
    rows, cols, *through = (int(along[0]) for along in subject.magic_sums)
    layers = f", and lines through the layers to {' or '.join(map(str, through))}" * bool(through)
    return f" Rows sum to {rows}, columns to {cols}{layers}."


def _value(subject: Subject) -> str:
    problem, result = subject.problem, subject.result
    value = subject.verdict.objective if subject.verdict else None
    unit, best = _VALUES.get(aim(problem) or "", ("", "best"))
    if result is None or result.objective is None:
        # A short walk that comes with no problem is read as a try at the longest.
        if value is None or (problem.longest and not problem.uncrossed):
            return ""
        claim = f"not proved here to be the {best}"
    else:
        if result.objective != value:  # a model's own objective
            value, unit, best = result.objective, "", "best"
        bound = "" if result.bound is None else f": the bound is {result.bound:,.12g}"
        claim = (
            f"proved to be the {best}" if result.optimal else f"not proved to be the {best}{bound}"
        )
    return f" {plural(int(value), unit) if unit else f'Value {value:,.12g}'}, {claim}."
