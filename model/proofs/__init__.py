"""Quick proofs that a problem has no tour."""
