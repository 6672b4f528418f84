"""Whirling tours: every move goes anticlockwise round the centre, which an odd board lacks."""

import knightstour as kt


def whirling(side):
    centre = (side - 1) / 2
    board = kt.Board(side, holes=[(side // 2, side // 2)] * (side % 2))

    def turn(a, b):
        return (a[0] - centre) * (b[1] - centre) - (a[1] - centre) * (b[0] - centre)

    arcs = list(kt.Problem(board).graph.to_directed().edges)
    one_way, radial = [a for a in arcs if turn(*a) > 0], [a for a in arcs if turn(*a) == 0]
    return kt.Problem(board, closed=True, one_way=one_way, forbidden=radial)
