"""Hamiltonian cycles by dynamic programming over a tree decomposition."""
