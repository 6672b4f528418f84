"""Guesses the layout of a text that people or other programs wrote. It passes, in this order:

1. `scanner` takes out markup and the marks of logs, and finds each line's rows of cells.
2. `blocks` says which rows may belong to one tour.
3. `tables` makes a rectangle of rows, without labels and padding.
4. `layouts` offers every reading of a block, from `grids` and `lists`.
5. `readings` chooses among them.
6. `selection` says which blocks are meant as tours, and where no verdict can be trusted.

A rare layout needs no pattern here: the last step refuses what the others do not understand.
"""
