"""Fits a finished tour to clues, to an order of squares, or to a length. It proves nothing.

For clues it uses the local search. The clues and the two ends are *pins*, and the stretch between
two successive pins is a *leg*. The search brings the pins into order, and passes squares from leg
to leg until each has its length.
"""
