"""The cross-checker. It shares no code with any engine, and takes nothing on an engine's word."""

from .tour_check import check_tour, verify
from .verdict import CheckFailed, Fault, Notation, Verdict
from .witness import confirms

__all__ = ["CheckFailed", "Fault", "Notation", "Verdict", "check_tour", "confirms", "verify"]
