"""What is measured: in each group the jobs, and for each job its contenders, ours first."""

from functools import partial

import boards
import certifying
import costs
import counts
import local_search
import magic
import modelling
import own_rules
import pace
import peers
import reading
import records
import several_walks
import tracing
import uncrossed
import walks
from measuring import (
    Contender,
    Maker,
    board_problem,
    comparing,
    counting,
    listing,
    peer_solving,
    placing,
    process,
    solving,
)

import knightstour as kt


def square(side: int, **more: object) -> Maker:
    return partial(board_problem, side=side, **more)  # type: ignore[arg-type]


def against_cadical(make: Maker) -> dict[str, Contender]:
    return {
        "knightstour": partial(solving, make, 5),
        "CaDiCaL, lazy cuts": partial(peer_solving, make, 5, peers.cadical),
    }


def tenfold(**more: object) -> dict[str, Contender]:
    return {
        f"{side}x{side}": partial(solving, square(side, **more), 3) for side in (316, 1000, 3162)
    }


def command(words: str, runs: int = 1, before: str = "") -> dict[str, dict[str, Contender]]:
    earlier = ";".join(f"knightstour {line}" for line in before.split(";") if line)
    return {
        f"`{words}`": {"whole process": partial(process, f"knightstour {words}", runs, earlier)}
    }


GROUPS: dict[str, dict[str, dict[str, Contender]]] = {
    "start": {
        "Starting up": {
            "`import numpy, networkx`": partial(process, "python -c 'import numpy, networkx'", 15),
            "`solve 8x8`": partial(process, "knightstour solve 8x8", 15),
            "`solve 8x8 --backend warnsdorff`": partial(
                process, "knightstour solve 8x8 --backend warnsdorff", 15
            ),
        },
        "Plain backtracking": {"`dfs`": placing},
    },
    "pace": pace.GROUP,
    "several-walks": several_walks.GROUP,
    "find": {
        "Closed 50x50": {
            **against_cadical(square(50)),
            **{
                f"`{name}`": partial(solving, square(50), 3, name) for name in ("sat", "mip", "asp")
            },
        },
        "Closed 100x100, 5% holes": against_cadical(square(100, holes=0.05)),
        "Closed 100x100, (1,4) leaper": against_cadical(square(100, leaper=(1, 4))),
        "Closed, 1% holes": tenfold(holes=0.01),
        "Given start and end": tenfold(ends=True),
        "Closed 10000x10000, one worker": {"knightstour": partial(solving, square(10_000), 3)},
    },
    "cpsat": {
        "Closed 50x50, one worker": {
            name: partial(solving, square(50), 5, name) for name in ("cpsat", "cpsat-textbook")
        },
        "Closed 100x100, one worker": {"cpsat": partial(solving, square(100), 3, "cpsat")},
        **command("puzzle 8x8", 3),
        **command("solve puzzle.txt --unique", 3, "puzzle 8x8 --closed -o puzzle.txt"),
    },
    "count": {
        "Closed 6x8": {
            "knightstour": partial(counting, kt.count, 6, 8),
            "Graphillion": partial(counting, peers.graphillion, 6, 8),
        },
        **command("count 6x8 --closed", 3),
        **command("count 6x6", 3),
        **command("count 7x8 --closed"),
        **command("list 6x7 --closed", 3),
        "1,000 tours from the corner of 8x8": {
            "default": partial(listing, "auto"),
            "`dfs`": partial(listing, "dfs"),
        },
    },
    "files": {
        **command("verify tour.txt", 3, "solve 1000 -o tour.txt"),
        **command("solve 1000x1000 -o tour.png"),
        **command("solve 10000x10000 --closed -o tour.npy"),
    },
    "reading": reading.GROUP,
    "compare": {"10,000 small runs": {"knightstour": comparing}},
    "boards": boards.GROUP,
    "modelling": modelling.GROUP,
    "certifying": certifying.GROUP,
    "classes": counts.GROUP,
    "costs": costs.GROUP,
    "tsplib": costs.TSPLIB_GROUP,
    "untuned-costs": costs.UNTUNED_GROUP,
    "records": records.GROUP,
    "uncrossed": uncrossed.GROUP,
    "magic": magic.GROUP,
    "tracing": tracing.GROUP,
    "walks": walks.GROUP | counts.WALKS_GROUP,
    "windows": own_rules.WINDOWS_GROUP,
    "long-races": own_rules.RACES_GROUP,
    "long-rules": own_rules.GROUP,
    "long-untuned-rules": own_rules.UNTUNED_GROUP,
    "long-local-search": local_search.GROUP,
    "long-untuned-local-search": local_search.UNTUNED_GROUP,
    "long-graphs": boards.LONG_GROUP,
    "long-records": records.LONG_GROUP,
    "long-count": counts.LONG_GROUP,
    "long-half-turn": counts.HALF_TURN_GROUP,
    "long-open-count": command("count 8x8 --memory-limit 15GB"),
}
