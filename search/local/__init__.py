"""The one local search: simulated annealing of a tour under `Rules`. It proves nothing."""
