"""Experiments that compare back ends."""
