"""Cycle joining."""
