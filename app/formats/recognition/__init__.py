"""Guesses the layout of a text that people or other programs wrote. It passes, in this order:

1. `scanner` takes out markup and the marks of logs, and finds each line's rows of cells.
2. `selection` groups the rows into blocks that may be one tour.
3. `layouts` offers every reading of a block: as a list, or through `grids` as a grid.
4. `readings` chooses among them, and holds the tour as it was read.
5. `selection` says which blocks are meant as tours, and where no verdict can be trusted.

A rare layout needs no pattern here: the last step refuses what the others do not understand.
"""
