"""Fits a finished tour to clues, to an order of squares, or to a length. It proves nothing.

For clues it uses local search. The clues and the two ends are *pins*, and the stretch between two
successive pins is a *leg*. A k-opt exchange leaves a tour, but shifts the pins. Exchanges first
bring the pins into order, and then pass squares from leg to leg until each has its length.
"""
