"""Rows of a comparison that no run had to be made for."""

from knightstour.app.comparing.rows import Row


def row(**changes):
    usual = {
        "problem": "5x5",
        "start": None,
        "seed": 0,
        "backend": "dfs",
        "status": "found",
        "seconds": 0.5,
        "nodes": 40,
        "engine": "dfs",
        "squares": 25,
        "rows": 5,
        "cols": 5,
        "fingerprint": "4097385d295d392e",
        "time_limit": 2.0,
        "threads": 1,
        "timings": {"solving": 0.5},
        "environment": {"cores": 2},
    }
    return Row(**{**usual, **changes})
