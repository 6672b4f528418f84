"""Arguments from the two moves that each square needs, and from the moves at a tour's ends."""

from collections import defaultdict

import numpy as np

from ..circuit import fixed_moves
from ..network import NONE, Ints
from ..network.arrays import Network
from ..places import is_move
from ..problem import Problem, is_directed, lowered, tour_length
from ..result import Outcome
from ..values import plural
from .wording import given_ends, impossible, listed, nodes_of


def path_ends(network: Network) -> list[int]:
    return [end for end in (network.start, network.end) if end != NONE and not network.closed]


def too_few(problem: Problem) -> Outcome | None:
    if problem.closed and (squares := tour_length(problem) or problem.size) < 3:
        return impossible(f"a closed tour needs three squares or more, not {squares}")
    return None


def dead_end(network: Network) -> Outcome | None:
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


def fixed_moves_clash(network: Network) -> Outcome | None:
    """Required moves that crowd one square, or that finish the tour too soon."""
    problem, ends = network.problem, path_ends(network)
    partners = defaultdict(list)
    for a, b in fixed_moves(network):
        partners[a].append(b)
        partners[b].append(a)
    for node, others in partners.items():
        if len(others) > (room := 2 - (node in ends)):
            where = listed(problem, nodes_of(network, [node]))
            return impossible(
                f"{len(others)} moves are required at {where}, and a tour makes {room}"
            )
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


def shortage(network: Network, needy: Ints, free_ends: int) -> Outcome | None:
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
