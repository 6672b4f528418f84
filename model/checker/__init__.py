"""The cross-checker. It shares no code with any engine, and takes nothing on an engine's word."""

from .demands import refuse_unchecked
from .verdict import CheckFailed, Terms, Verdict
from .verifying import check_tour, verify
from .witness import confirms

__all__ = [
    "CheckFailed",
    "Terms",
    "Verdict",
    "check_tour",
    "confirms",
    "refuse_unchecked",
    "verify",
]
