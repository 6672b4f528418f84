"""Whether a magic tour meets the problem's other demands."""

import numpy as np

from ...model.network import Ints
from ...model.network.arrays import Network, node_number, pins
from ...model.network.symmetries import demanded_symmetries


def meets_demands(network: Network, path: Ints) -> bool:
    """`path` visits every node by the piece's moves, which may include forbidden ones."""
    problem, size = network.problem, network.size
    if any(path[step - 1] != node for step, node in pins(network).items()):
        return False
    forbidden = [[node_number(problem, node) for node in move] for move in problem.forbidden]
    ends = sorted([path[0], path[-1]])
    ends_attack = ends[0] in network.moves_of(ends[1]) or ends in map(sorted, forbidden)
    if (problem.closed and not (ends_attack and size > 2)) or (
        problem.strictly_open and ends_attack
    ):
        return False
    place = np.empty(size, np.int64)
    place[path] = np.arange(size)

    def are_made(moves: Ints) -> list[bool]:
        apart = np.abs(np.diff(place[moves])).ravel()
        made: list[bool] = np.isin(apart, [1, size - 1] if problem.closed else [1]).tolist()
        return made

    if not all(are_made(network.required)) or any(are_made(np.array(forbidden, np.int32))):
        return False
    if not problem.symmetry:
        return True
    moves = np.stack([path, np.roll(path, -1)], axis=1)[: size if problem.closed else -1]
    return any(
        image.min() >= 0 and all(are_made(image[moves])) for image in demanded_symmetries(network)
    )
