"""A board or a graph, and what is demanded of a tour of it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any, TypeAlias

from .board import Board
from .demands import DEMANDS, About, Statement, starts_on_via, term
from .graph import Graph, board_graph, new_graph
from .places import Place, name_in
from .primitives import DIRECTED, PARTIAL, Honours, Primitives
from .shown import Shown
from .squares import Node


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Problem(Statement, Shown):
    """A board or a graph, and the demands on a tour of it. It cannot be changed once made.

    A square off the board, two demands on one square or step, or a demand that has no meaning on
    this board is a ValueError.

    Args:
        board: A `Board`, a `Box`, a size such as `"8x8"`, or a networkx graph, directed or not, of
            which a copy is kept. For a graph, the attribute is None.
        start: The first square.
        end: The last square.
        closed: The last square must attack the first. False demands nothing.
        clues: `{step: square}`, with steps from 1.
        required: Moves to make, as pairs of squares, in either direction.
        forbidden: Moves to avoid.
        symmetry: The moves map onto themselves in a `"half"` or `"quarter"` turn, or a `"mirror"`.
        minimize: `"turns"`, `"crossings"`, or a graph's total edge `"weight"`.
        longest: Squares may be left out, and the most moves win.
        uncrossed: With `longest`, no two moves may cross.
        strictly_open: The last square must not attack the first.
        magic: The steps of every row have one sum, and those of every column one sum.
        one_way: Moves that may be made only from their first square to their second.
        optional: Squares that may be left out, or True for any. A start, an end, a clue, a `via`
            square and the squares of a required move never are.
        length: The number of squares to visit. Without `optional`, any may be left out.
        via: Squares to visit in this order. On a closed tour with nothing else to number it, the
            first of them is step 1.
        weight: The attribute of a graph's edges that holds their weights, if it is not `weight`.

    Examples:
        >>> Problem(Board(8, 8), start="a1", closed=True)
        Problem(Board(8, 8), start=(7, 0), closed=True)
    """

    @property
    def graph(self) -> Graph:
        """The frozen networkx graph of all moves, forbidden ones too; built on first use."""
        if self.board and "_graph" not in vars(self):  # its own, as users set attributes on it
            vars(self)["_graph"] = new_graph(self.board)
        graph: Graph = vars(self)["_graph"]
        return graph

    @property
    def size(self) -> int:
        """The number of squares, or of nodes."""
        return self.board.size if self.board else len(self.graph)

    def replace(self, **changes: Any) -> "Problem":
        """A copy with some arguments changed, as in `problem.replace(start="b1")`."""
        return Problem(**{"board": self.board or self.graph, **demands(self), **changes})

    def _identity(self) -> tuple[Any, ...]:
        given = {name: DEMANDS[name].kind.comparable(v) for name, v in demands(self).items()}
        if self.board:
            return self.board, frozenset(given.items())
        weights = self.graph.edges(data="weight", default=1)
        kind = tuple if self.graph.is_directed() else frozenset
        edges = frozenset((kind((a, b)), weight) for a, b, weight in weights)
        return tuple(self.graph), kind, edges, frozenset(given.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Problem) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Problem, **demands(self)), (self.board or self.graph,)

    def __repr__(self) -> str:
        where = repr(self.board) if self.board else f"<graph of {self.size} nodes>"
        return f"Problem({', '.join([where, *(f'{k}={v!r}' for k, v in demands(self).items())])})"


ProblemLike: TypeAlias = "Problem | Board | Graph | str"


def as_problem(problem: ProblemLike) -> Problem:
    """Every verb takes a bare board, size or graph as the problem with no demands."""
    return problem if isinstance(problem, Problem) else Problem(problem)


def shared_graph(problem: Problem) -> Graph:
    """The graph for engines and the checker, which equal boards share."""
    return board_graph(problem.board) if problem.board else problem.graph


def demands(problem: Problem) -> dict[str, Any]:
    """The demands that the problem makes, by the name of their argument."""
    made = vars(problem)["_made"].items()
    return {name: dict(v) if isinstance(v, MappingProxyType) else v for name, v in made}


def lowered(problem: Problem) -> Primitives:
    """All that the problem demands, as the engines take it."""
    primitives: Primitives = vars(problem)["_lowered"]
    return primitives


def restated(problem: Problem, place: "Place | None" = None, **changes: Any) -> Problem:
    """The problem with some primitives changed, or on another board, for an engine to borrow from.

    Precedences become one order that meets them, which may leave fewer tours.
    """
    whole = replace(lowered(problem), **changes)
    own = {
        name: value for name, value in demands(problem).items() if term(name, value) in whole.own
    }
    return Problem(
        problem.board or problem.graph if place is None else place,
        start=whole.start,
        end=whole.end,
        closed=whole.closed,
        clues=whole.clues,
        required=whole.required,
        forbidden=whole.forbidden,
        one_way=[(b, a) for a, b in whole.barred],
        optional=whole.optional,
        length=whole.length if whole.optional else None,
        via=whole.in_order() if whole.precedences or whole.optional else (),
        **own,
    )


def is_directed(problem: Problem) -> bool:
    return bool(lowered(problem).barred) or (problem.board is None and problem.graph.is_directed())


def may_leave_out(problem: Problem) -> bool:
    """Whether a tour need not visit every square."""
    return tour_length(problem) != problem.size


def tour_length(problem: Problem) -> int | None:
    """The number of squares that a tour visits, if the problem fixes that."""
    return lowered(problem).length


def is_numbered_by_via(problem: Problem) -> bool:
    return bool(problem.via) and starts_on_via(demands(problem))


def given_steps(problem: Problem) -> dict[int, Node]:
    """The steps whose squares are known, in order: the clues, the first, and perhaps the last."""
    whole = lowered(problem)
    given = (1, whole.start), *whole.clues.items(), (whole.length, whole.end)
    return {step: node for step, node in given if step and node is not None}


def aim(problem: Problem) -> str | None:
    """The term of the problem's objective, which says what is best."""
    if problem.minimize:
        return term("minimize", problem.minimize)
    return "longest" if problem.longest else None


def primitive_terms(problem: Problem) -> Honours:
    """The terms that an engine must honour to take the problem."""
    terms = lowered(problem).terms
    if is_directed(problem):
        terms |= DIRECTED
    return terms if may_leave_out(problem) or problem.longest else terms - PARTIAL


def honours(honoured: Honours, problem: Problem) -> bool:
    return primitive_terms(problem) <= honoured


def unhonoured(honoured: Honours, problem: Problem) -> list[str]:
    """The demands whose primitives these terms lack; or those primitives, if no demand has them."""
    lacking = primitive_terms(problem) - honoured
    parts: dict[str, Primitives] = vars(problem)["_parts"]
    return [name for name, part in parts.items() if part.terms & lacking] or sorted(lacking)


def refuse_unhonoured(honoured: Honours, problem: Problem, who: str) -> None:
    if names := unhonoured(honoured, problem):
        raise ValueError(f"{who} cannot honour {' or '.join(names)}")


def unlisted(terms: Collection[str], problem: Problem) -> list[str]:
    """The demands that these terms lack, for whatever reads demands as they were written."""
    return [name for name, value in demands(problem).items() if term(name, value) not in terms]


def is_free_cycle(problem: Problem) -> bool:
    """Whether a tour is a cycle with no numbering of its own, to be counted once."""
    numbered = any(DEMANDS[name].about is About.STEPS for name in demands(problem))
    return problem.closed and not numbered


def demanded_nodes(problem: Problem) -> set[Node]:
    """The squares that some demand names."""
    made = demands(problem)
    return {node for name, value in made.items() for node in DEMANDS[name].kind.nodes(value)}


def demand_titles(problem: Problem) -> dict[str, str]:
    """A few words for each demand that has a title."""
    place = problem.board or problem.graph
    return {
        name: DEMANDS[name].kind.title(DEMANDS[name].title, value, place)
        for name, value in demands(problem).items()
        if DEMANDS[name].title
    }


def with_words(problem: Problem, typed: Mapping[str, Sequence[str]], board: Place) -> Problem:
    """The problem on `board`, with more demands as options or a file's first line have them."""
    changes = {
        name: DEMANDS[name].kind.with_words(getattr(problem, name), words, board)
        for name, words in typed.items()
    }
    return problem.replace(board=board, **changes)


def possible_starts(problem: Problem) -> Iterator[Node]:
    """The squares that no clue or end keeps from being the start."""
    whole = lowered(problem)
    if whole.start is not None and not is_numbered_by_via(problem):
        return iter([whole.start])
    if whole.length == 1 and whole.end is not None:
        return iter([whole.end])
    taken = {*whole.clues.values(), whole.end}
    return (node for node in problem.board or problem.graph if node not in taken)


def node_name(problem: Problem, node: Node) -> str:
    return name_in(problem.board or problem.graph, node)
