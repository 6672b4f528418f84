"""The hand-written engines."""
