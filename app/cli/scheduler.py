"""The option that sends a command's work to a cluster."""

from .options import scheduler_option

__all__ = ["scheduler_option"]
