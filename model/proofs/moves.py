"""Arguments from the moves between the squares.

- Degrees: each square needs two moves, and an end one.
- Colours: where every move changes colour, a tour alternates, so the odd steps fill one colour.
- Cuts: a tour that loses k squares falls into k pieces at most, or k + 1 if open. With k = 0, the
  moves must connect all squares.
- Direction: a tour that enters a part with no exit ends in it. It starts in a part with no entry.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, combinations, islice

import numpy as np

from ..circuit import fixed_moves
from ..network import arrays
from ..network.connectivity import colouring, survey
from ..places import is_move
from ..problem import Problem, given_steps, is_directed, lowered, may_leave_out, tour_length
from ..result import Outcome
from ..runtime import Run
from ..squares import Node
from ..values import plural
from .wording import LARGEST_WITNESS, given_ends, impossible, listed, nodes_of

Colour = Callable[[Node], int]
LARGEST_REGION = 48
_MOST_SETS = 4_000  # keeps the search for a small cut to a few hundredths of a second


def path_ends(network: arrays.Network) -> list[int]:
    return [
        end for end in (network.start, network.end) if end != arrays.NONE and not network.closed
    ]


def too_few(problem: Problem) -> Outcome | None:
    if problem.closed and (squares := tour_length(problem) or problem.size) < 3:
        return impossible(f"a closed tour needs three squares or more, not {squares}")
    return None


def dead_end(network: arrays.Network) -> Outcome | None:
    problem, ends = network.problem, path_ends(network)
    if len(stranded := np.flatnonzero(network.degrees == 0)):
        nodes = nodes_of(network, stranded[:1])
        return impossible(f"{listed(problem, nodes)} has no move at all", "dead-end", nodes)
    free_ends = 0 if network.closed else 2 - len(ends)
    single = np.setdiff1d(np.flatnonzero(network.degrees == 1), ends)[: free_ends + 1]
    if len(single) <= free_ends:
        return None
    nodes = nodes_of(network, single)
    fact = "has only one move" if len(nodes) == 1 else "have only one move each"
    left = (
        "a closed tour has none" if network.closed else f"{plural(free_ends, 'end')} can be chosen"
    )
    reason = f"{listed(problem, nodes)} {fact}, which is enough only for an end, and {left}"
    return impossible(reason, "dead-end", nodes)


def fixed_moves_clash(network: arrays.Network) -> Outcome | None:
    """Required moves that crowd one square, or that finish the tour too soon."""
    problem, ends = network.problem, path_ends(network)
    partners = defaultdict(list)
    for a, b in fixed_moves(network):
        partners[a].append(b)
        partners[b].append(a)
    for node, others in partners.items():
        if len(others) > (room := 2 - (node in ends)):
            where = listed(problem, nodes_of(network, [node]))
            reason = f"{len(others)} moves are required at {where}, and a tour makes {room}"
            return impossible(reason)
    # Chains are walked from their tips first, so that what is left over is a loop.
    for origin in sorted(partners, key=lambda node: len(partners[node])):
        if origin not in partners:
            continue
        is_loop, chain = len(partners[origin]) == 2, [origin]
        while onward := [node for node in partners.pop(chain[-1]) if node in partners]:
            chain.append(onward[0])
        if is_loop and (len(chain) < network.size or not network.closed):
            loop = listed(problem, nodes_of(network, chain))
            return impossible(f"the required moves close a loop through {loop}")
        if {chain[0], chain[-1]} == set(ends) and len(chain) < network.size:
            steps = plural(len(chain), "square")
            return impossible(f"the required moves lead from the start to the end in only {steps}")
    return None


def shortage(network: arrays.Network, needy: arrays.Ints, free_ends: int) -> Outcome | None:
    """The proof, if nodes of one colour, `free_ends` of which may be ends, cannot all be served."""
    wants = np.full(network.size, 2, np.int32)
    wants[path_ends(network)] = 1
    is_needy = np.zeros(network.size, np.bool_)
    is_needy[needy] = True
    offers = np.bincount(
        network.neighbours[np.repeat(is_needy, network.degrees)], minlength=network.size
    )
    for a, b in fixed_moves(network):
        wants[[a, b]] -= 1
        offers[[a, b]] -= is_needy[[b, a]]
    need, supply = int(wants[needy].sum()) - free_ends, int(np.minimum(wants, offers).sum())
    if need <= supply:
        return None
    nodes = nodes_of(network, needy)
    besides = " besides the required ones" if fixed_moves(network) else ""
    reason = (
        f"not every square can get its two moves (one for an end): "
        f"{listed(network.problem, nodes)} must make {plural(need, 'move')} in all{besides}, and "
        f"the squares that they reach can take only {supply:,}"
    )
    return impossible(reason, "shortage", nodes)


def no_way_home(problem: Problem) -> Outcome | None:
    start, end = lowered(problem).start, lowered(problem).end
    if not problem.closed or start is None or end is None:
        return None
    barred = (end, start) in lowered(problem).barred_arcs()
    if is_move(problem.board or problem.graph, end, start) and not barred:
        return None
    both = listed(problem, [end, start]) + " in that direction" * is_directed(problem)
    return impossible(f"a closed tour moves from its end to its start, but no move joins {both}")


def ends_adjacent(problem: Problem) -> Outcome | None:
    ends = list(given_ends(problem).values())
    place = problem.board or problem.graph
    if problem.strictly_open and len(ends) == 2 and is_move(place, ends[1], ends[0]):
        both = listed(problem, ends)
        return impossible(f"a strictly open tour's ends are no move apart, but {both} are")
    return None


def chequered_clash(problem: Problem) -> Outcome | None:
    """The argument on a board's own light and dark squares, with no arrays."""
    board = arrays.chequered_board(problem)
    if board is None:
        return None
    odd = board.rows * board.cols // 2 - sum((row + col) % 2 for row, col in board.holes)
    return _clash(problem, (board.size - odd, odd), lambda square: sum(square) % 2)


def colour_clash(network: arrays.Network, run: Run) -> Outcome | None:
    """The argument on any network that has two colours."""
    if (colours := colouring(network, run)) is None:
        return None
    problem, odd = network.problem, int(np.count_nonzero(colours))
    counts = network.size - odd, odd
    return _clash(problem, counts, lambda node: int(colours[arrays.node_number(problem, node)]))


def _clash(problem: Problem, counts: tuple[int, int], colour: Colour) -> Outcome | None:
    """`counts` holds the number of nodes of colour 0 and of colour 1."""
    if may_leave_out(problem):
        return _partial_clash(problem, counts, colour)
    more, fewer = max(counts), min(counts)
    ends = given_ends(problem)
    census = f"every move changes colour, and the colours have {more:,} and {fewer:,} squares"
    why = None
    if problem.closed and more != fewer:
        why = "a closed tour needs as many of one as of the other"
    elif more > fewer + 1:
        why = "a tour needs them to differ by one at most"
    elif more > fewer:
        for role, node in ends.items():
            if counts[colour(node)] == fewer:
                where = f"the {role}, {listed(problem, [node])}, has the rarer"
                why = f"a tour must start and end on the commoner colour, but {where}"
                break
    elif len(ends) == 2 and colour(ends["start"]) == colour(ends["end"]):
        both = listed(problem, [*ends.values()])
        why = f"a tour must end on the other colour than it starts on, but {both} have the same"
    return impossible(f"{census}: {why}", "colours") if why else None


def _partial_clash(problem: Problem, counts: tuple[int, int], colour: Colour) -> Outcome | None:
    if not (length := tour_length(problem)):
        return None
    # The colours that step 1 may have: the one that the given squares need, or else either.
    needed = {(colour(node) + step - 1) % 2 for step, node in given_steps(problem).items()}
    odd, even = (length + 1) // 2, length // 2
    if problem.closed and odd != even:
        why = f"a closed tour has an even number of squares, not {length:,}"
    elif len(needed) == 2:
        why = f"all odd steps of the {length:,} have one colour, and the given squares break that"
    elif not any(odd <= counts[c] and even <= counts[1 - c] for c in needed or (0, 1)):
        first = needed.pop() if needed else counts.index(max(counts))
        why = (
            f"the odd steps need {odd:,} squares of one and the even steps {even:,} of the other, "
            f"but there are {counts[first]:,} and {counts[1 - first]:,}"
        )
    else:
        return None
    return impossible(f"every move changes colour: {why}", "colours")


def too_narrow(problem: Problem) -> Outcome | None:
    board = arrays.knights_rectangle(problem)
    if not board or min(board.rows, board.cols) > 2:
        return None
    length = max(board.rows, board.cols)
    if board.size == length or length == 2:
        return impossible("(0,0) has no move at all", "dead-end", [(0, 0)])
    reason = "on a board two squares wide every move goes two along, so (0,0) never reaches (1,1)"
    if length > LARGEST_WITNESS:
        return impossible(reason)
    part = [(along // 2 % 2, along) for along in range(0, length, 2)]
    return impossible(reason, "separated", [s[:: 1 if board.rows == 2 else -1] for s in part])


def four_row_cut(problem: Problem) -> Outcome | None:
    """Why a knight on four rows, or columns, must start and end on the outer two."""
    board = arrays.knights_rectangle(problem)
    if not board or min(board.rows, board.cols) != 4:
        return None
    lines, across = ("rows", 0) if board.rows == 4 else ("columns", 1)
    inner = {role: end for role, end in given_ends(problem).items() if end[across] in (1, 2)}
    if not problem.closed and not inner:
        return None
    role, end = next(iter(inner.items()), ("", (0, 0)))
    length, colour = max(board.rows, board.cols), sum(end) % 2
    tour = "a closed tour" if problem.closed else f"a tour with its {role} among them"
    reason = (
        f"squares of the two outer {lines} move only to the two inner ones; without the "
        f"{length:,} inner squares of one colour, the {length:,} outer squares of the other stand "
        f"alone, which makes {length + 1:,} pieces with the rest, but {tour} would fall into "
        f"{length:,} at most"
    )
    if length > LARGEST_WITNESS:
        return impossible(reason)
    squares = [(2 - (along + colour) % 2, along) for along in range(length)]
    return impossible(reason, "cut", [square[:: -1 if across else 1] for square in squares])


def survey_proof(network: arrays.Network, run: Run) -> Outcome | None:
    """What one pass over the moves shows: a separated part, unequal colours, or a cut node."""
    problem, board = network.problem, arrays.knights_rectangle(network.problem)
    if board and min(board.sides) >= 5 and not lowered(problem).forbidden:
        return None  # no square cuts such a board, and its colours follow from its measurements
    reached, _, pieces = survey(network, run)
    if not reached.all():
        smaller = reached if 2 * reached.sum() <= network.size else ~reached
        part = nodes_of(network, np.flatnonzero(smaller))
        others = plural(network.size - len(part), "square")
        reason = f"no move leads from {listed(problem, part)} to the other {others}"
        return impossible(reason, "separated", part)
    if clash := colour_clash(network, run):
        return clash
    for node in [*path_ends(network), int(pieces.argmax())]:
        if cut := _cut_proof(network, [node], pieces[node]):
            return cut
    return None


def small_cut(network: arrays.Network, region: Sequence[int]) -> Outcome | None:
    """Try the smallest sets within a few nodes. All that lies outside counts as one piece."""
    if len(region) > LARGEST_REGION:
        return None
    bit, outside = {node: 1 << k for k, node in enumerate(region)}, 1 << len(region)
    around = {bit[v]: sum({bit.get(w, outside) for w in network.moves_of(v).tolist()}) for v in bit}
    if len(region) < network.size:
        around[outside] = sum(own for own, others in around.items() if others & outside)
    everything = sum(around)
    # A node with two moves only helps a cut if it is an end.
    useful = [v for v in region if network.degrees[v] > 2 or v in (network.start, network.end)]
    sets = chain.from_iterable(combinations(useful, k + 1) for k in range(len(useful)))
    for nodes in islice(sets, _MOST_SETS):
        pieces = _count_pieces(around, everything - sum(bit[node] for node in nodes))
        if cut := _cut_proof(network, nodes, pieces):
            return cut
    return None


def _count_pieces(around: dict[int, int], left: int) -> int:
    pieces = 0
    while left:
        pieces += 1
        waiting = left & -left
        while waiting:
            node = waiting & -waiting
            left &= ~node
            waiting = (waiting | around[node]) & left
    return pieces


def _cut_proof(network: arrays.Network, numbers: Sequence[int], pieces: int) -> Outcome | None:
    """The proof, if these nodes leave so many pieces that there is one."""
    if pieces < max(2, len(numbers)):  # any tour may fall into so few
        return None
    problem, nodes = network.problem, nodes_of(network, numbers)
    roles = [role for role, end in given_ends(problem).items() if end in nodes]
    allowed = len(nodes) + (not problem.closed) - len(roles)
    if pieces <= allowed:
        return None
    lost = plural(len(nodes), "square") + (f", with its {' and '.join(roles)}," if roles else "")
    reason = (
        f"without {listed(problem, nodes)}, the rest falls into {pieces:,} pieces or more with no "
        f"move between them; a{' closed' * problem.closed} tour that loses {lost} falls into "
        f"{allowed:,} at most"
    )
    return impossible(reason, "cut", nodes)


def stranded(network: arrays.Network) -> Outcome | None:
    """The proof, if the nodes with no move out, or those with none in, cannot all be an end."""
    return _direction_proof(network, lambda arcs: np.flatnonzero(arcs.degrees == 0)[:2])


def sealed_part(network: arrays.Network, run: Run) -> Outcome | None:
    """The proof from the nodes that node 0 reaches, or that reach it.

    A closed problem gets one whenever it has more than one strong component.
    """
    return _direction_proof(network, lambda arcs: np.flatnonzero(survey(arcs, run).reached))


def _direction_proof(
    network: arrays.Network, sealed: Callable[[arrays.Network], arrays.Longs]
) -> Outcome | None:
    """`sealed` finds nodes that no move leaves: as the tour is walked, and then backwards."""
    if not network.directed:
        return None
    for arcs, first, last, kind, way, role in (
        (network, network.start, network.end, "no-exit", "out of", "end"),
        (network.reversed, network.end, network.start, "no-entry", "into", "start"),
    ):
        part = sealed(arcs)
        if np.count_nonzero(arcs.degrees[part] == 0) > 1:
            why = f"only one of them can be the {role}"
        elif len(part) in (0, network.size):
            continue
        elif network.closed:
            why = "a closed tour needs one"
        elif first in part or (last != arrays.NONE and last not in part):
            why = "the given start or end needs one"
        else:
            continue
        nodes = nodes_of(network, part)
        reason = f"no move leads {way} {listed(network.problem, nodes)}, and {why}"
        return impossible(reason, kind, nodes)
    return None
