"""The part of `certificates` that writes one."""

from .certificates import MOST_BYTES, certificate_bytes

__all__ = ["MOST_BYTES", "certificate_bytes"]
