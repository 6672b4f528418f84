"""A board or a graph, and what is demanded of a tour of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import Any, Literal, TypeAlias

from .board import Board
from .demands import DEMANDS, DIRECTED_MOVES, TWO_WAY, About, Honours, Minimized, SymmetryName, term
from .graph import Graph, board_graph, frozen_copy, new_graph
from .places import Move, Place, name_in
from .shown import Shown
from .squares import Node


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Problem(Shown):
    """A board or a graph, and the demands on a tour of it. It cannot be changed once made.

    Args:
        board: A `Board`, a `Box`, or a networkx graph, directed or not, of which a copy is kept.
            For a graph, the attribute is None.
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

    Raises:
        ValueError: A square is off the board, two demands claim one square or step, or a demand
            has no meaning on this board.

    Examples:
        >>> Problem(Board(8, 8), start="a1", closed=True)
        Problem(Board(8, 8), start=(7, 0), closed=True)
    """

    board: Board | None
    start: Node | None
    end: Node | None
    closed: bool
    clues: Mapping[int, Node]
    required: tuple[Move, ...]
    forbidden: tuple[Move, ...]
    symmetry: SymmetryName | None
    minimize: Minimized | None
    longest: bool
    uncrossed: bool
    strictly_open: bool
    magic: bool
    one_way: tuple[Move, ...]
    optional: tuple[Node, ...] | Literal[True]
    length: int | None
    via: tuple[Node, ...]

    def __init__(
        self,
        board: Place,
        *,
        start: Node | None = None,
        end: Node | None = None,
        closed: bool = False,
        clues: Mapping[int, Node] | None = None,
        required: Iterable[Move] = (),
        forbidden: Iterable[Move] = (),
        symmetry: SymmetryName | None = None,
        minimize: Minimized | None = None,
        longest: bool = False,
        uncrossed: bool = False,
        strictly_open: bool = False,
        magic: bool = False,
        one_way: Iterable[Move] = (),
        optional: Iterable[Node] | bool = (),
        length: int | None = None,
        via: Iterable[Node] = (),
    ) -> None:
        arguments = locals()
        if isinstance(board, Board):
            vars(self).update(board=board)
        else:
            board = frozen_copy(board)
            vars(self).update(board=None, _graph=board)
        for name, demand in DEMANDS.items():
            vars(self)[name] = demand.kind.checked(arguments[name], name, board)
        _refuse_clashing_squares(self)
        made = demands(self)
        for name in made:
            if objection := DEMANDS[name].objection(board, made):
                raise ValueError(objection)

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


ProblemLike: TypeAlias = "Problem | Board | Graph"


def as_problem(problem: ProblemLike) -> Problem:
    """Every verb takes a bare board or graph as the problem with no demands."""
    return problem if isinstance(problem, Problem) else Problem(problem)


def shared_graph(problem: Problem) -> Graph:
    """The graph for engines and the checker, which equal boards share."""
    return board_graph(problem.board) if problem.board else problem.graph


def demands(problem: Problem) -> dict[str, Any]:
    """The demands that the problem makes, by the name of their argument."""
    made = {}
    for name, demand in DEMANDS.items():
        if demand.kind.is_made(value := getattr(problem, name)):
            made[name] = dict(value) if isinstance(value, MappingProxyType) else value
    return made


def graph_traits(problem: Problem) -> Honours:
    """The terms that describe its moves. An engine takes only the kinds of graph that it lists."""
    return DIRECTED_MOVES if is_directed(problem) else TWO_WAY


def is_directed(problem: Problem) -> bool:
    return bool(problem.one_way) or (problem.board is None and problem.graph.is_directed())


def with_two_way_moves(problem: Problem) -> Problem:
    """The same demands, where every move can be made in either direction."""
    if not is_directed(problem):
        return problem
    return problem.replace(board=problem.board or problem.graph.to_undirected(), one_way=())


def may_leave_out(problem: Problem) -> bool:
    """Whether a tour need not visit every square."""
    return tour_length(problem) != problem.size


def tour_length(problem: Problem) -> int | None:
    """The number of squares that a tour visits, if the problem fixes that."""
    return problem.length or (None if problem.longest or problem.optional else problem.size)


def is_numbered_by_via(problem: Problem) -> bool:
    """Whether the first `via` square is step 1 of a cycle, as nothing else numbers that."""
    if not (problem.closed and problem.via):
        return False
    return [name for name in demands(problem) if DEMANDS[name].about is About.STEPS] == ["via"]


def given_steps(problem: Problem) -> dict[int, Node]:
    """The steps whose squares are known, in order: the clues, the first, and perhaps the last."""
    first = problem.via[0] if is_numbered_by_via(problem) else problem.start
    given = [(1, first), (tour_length(problem), problem.end), *problem.clues.items()]
    return dict(sorted({step: node for step, node in given if step and node is not None}.items()))


def aim(problem: Problem) -> str | None:
    """The term of the problem's objective, which says what is best."""
    if problem.minimize:
        return term("minimize", problem.minimize)
    return "longest" if problem.longest else None


def unhonoured(honoured: Honours, problem: Problem) -> list[str]:
    """The names of the problem's demands that these terms lack, or else of its graph's traits."""
    names = [name for name, value in demands(problem).items() if term(name, value) not in honoured]
    return names or sorted(graph_traits(problem) - honoured)


def honours(honoured: Honours, problem: Problem) -> bool:
    return not unhonoured(honoured, problem)


def refuse_unhonoured(honoured: Honours, problem: Problem, who: str) -> None:
    if names := unhonoured(honoured, problem):
        raise ValueError(f"{who} cannot honour {' or '.join(names)}")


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
    if 1 in problem.clues:
        return iter([problem.clues[1]])
    if problem.length == 1 and problem.end is not None:
        return iter([problem.end])
    taken = {*problem.clues.values(), problem.end} if problem.size > 1 else set()
    return (node for node in problem.board or problem.graph if node not in taken)


def node_name(problem: Problem, node: Node) -> str:
    return name_in(problem.board or problem.graph, node)


def _refuse_clashing_squares(problem: Problem) -> None:
    pins = [(f"clue {step}", step, node) for step, node in problem.clues.items()]
    if problem.start is not None:
        pins.append(("the start", 1, problem.start))
    if problem.end is not None and (length := tour_length(problem)):
        pins.append(("the end", length, problem.end))
    on_node: dict[Node, tuple[str, int]] = {}
    at_step: dict[int, tuple[str, Node]] = {}
    for role, step, node in pins:
        where = node_name(problem, node)
        other, other_step = on_node.setdefault(node, (role, step))
        if other_step != step:
            raise ValueError(f"{other} and {role} both stand on {where}: a square is visited once")
        other, other_node = at_step.setdefault(step, (role, node))
        if other_node != node:
            raise ValueError(
                f"{other} on {node_name(problem, other_node)} and {role} on {where} "
                f"both claim step {step}"
            )
    is_one_square = 1 in (problem.size, problem.length)
    if not is_one_square and problem.start is not None and problem.start == problem.end:
        raise ValueError(f"the start and the end both stand on {node_name(problem, problem.end)}")
    forbidden = set(map(frozenset, problem.forbidden))
    for a, b in problem.required:
        if frozenset((a, b)) in forbidden:
            move = f"{node_name(problem, a)}-{node_name(problem, b)}"
            raise ValueError(f"the move {move} is both required and forbidden")
