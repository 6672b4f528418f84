"""The cross-checker. It shares no code with any engine, and takes nothing on an engine's word."""

from .verdict import CheckFailed, Terms, Verdict
from .verifying import check_tour, verify

__all__ = ["CheckFailed", "Terms", "Verdict", "check_tour", "verify"]
