"""A tour in a terminal's colours."""

import click

from ...model.board import Board
from ...model.grid import BLANK, HOLE
from ...model.tour import Tour, step_grid

_LIGHT, _DARK, _START, _END = 230, 180, 114, 216  # among a terminal's 256 colours


def coloured_grid(board: Board, tour: Tour) -> str:
    """The numbered board on chequered squares, with the start in green and the end in red."""
    width, ends = len(str(len(tour))), {len(tour): _END, 1: _START}

    def cell(step: int, dark: int) -> str:
        if step == HOLE:
            return f" {'#':>{width}} "
        colour = ends.get(step, _DARK if dark else _LIGHT)
        return click.style(f" {'.' if step == BLANK else step:>{width}} ", fg=16, bg=colour)

    def line(steps: list[int], shift: int) -> str:
        return "".join(cell(step, (shift + col) % 2) for col, step in enumerate(steps)) + "\n"

    layers = step_grid(board, tour).reshape(-1, board.rows, board.cols).tolist()
    return "\n".join(
        "".join(line(steps, board.rows + row + depth) for row, steps in enumerate(layer))
        for depth, layer in enumerate(layers)
    )
