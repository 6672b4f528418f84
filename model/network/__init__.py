"""A problem as the engines see it: arrays over node numbers, and what follows from them."""
