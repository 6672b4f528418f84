"""What a problem and its answer are, how answers are checked, and the CP-SAT model."""
