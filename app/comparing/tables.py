"""Rows and summaries as tables for people. The rows are those that `reviewed` returns."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from operator import attrgetter
from typing import Any

from ...model.objectives import OBJECTIVES
from ...model.runtime.memory import in_bytes
from ...model.values import duration, plural, printable
from ..templates import rendered
from . import summaries
from .rows import PHASES, Row, grouped, instance, origin, problem_title, start_text, unused_name
from .summaries import Statistic, best_runs, common_bound, is_settled, seconds_of, summarise

_WORDY = {"problem", "backend", "status", "outcomes", "reason", "statistic"}
_WORDY |= {"found by", "proved by", "against", "submission", "first_fault"}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


class Table:
    """Made of lines, which have their cells by heading. Empty columns are left out."""

    def __init__(self, lines: Iterable[dict[str, str]]) -> None:
        columns: dict[str, list[str]] = {}
        for line in lines:
            for heading, cell in line.items():
                columns.setdefault(heading, []).append(printable(cell))
        self.columns = {heading: cells for heading, cells in columns.items() if any(cells)}

    def __str__(self) -> str:
        padded = []
        for heading, cells in self.columns.items():
            width = max(map(len, [heading, *cells]))
            pad = str.ljust if heading in _WORDY else str.rjust
            padded.append([pad(cell, width) for cell in [heading, *cells]])
        return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))

    def html(self) -> str:
        return rendered("comparing/table.html", columns=self.columns, wordy=_WORDY)

    def latex(self) -> str:
        """A `tabular` that needs no package."""
        lines = [list(self.columns), *zip(*self.columns.values(), strict=True)]
        head, *body = (" & ".join(c.translate(_LATEX) for c in line) + r" \\" for line in lines)
        # The end of the line before would take a bracket or a star for its own.
        body = ["{}" * line.startswith(("[", "*")) + line for line in body]
        sides = "".join("l" if heading in _WORDY else "r" for heading in self.columns) or "l"
        begin, rule = rf"\begin{{tabular}}{{{sides}}}", r"\hline"
        return "\n".join([begin, rule, head, rule, *body, rule, r"\end{tabular}"])


def run_table(rows: Sequence[Row]) -> Table:
    several_seeds = any(row.seed for row in rows)
    return Table(_run_line(row, str(row.seed) if several_seeds else "") for row in rows)


def _run_line(row: Row, seed: str) -> dict[str, str]:
    outcome, has_value = _outcome(row), row.objective is not None
    is_plain = row.status in ("found", "impossible", "timeout") and "disproved" not in outcome
    return {
        "problem": row.problem,
        "start": start_text(row.start),
        "seed": seed,
        "backend": row.backend,
        "status": row.status if has_value else outcome,
        "time": "" if row.status == "unsupported" else _shown(seconds_of(row), duration),
        "nodes": "" if row.status == "unsupported" else f"{row.nodes:,}",
        "gap": "" if row.optimal else _gap([row]),
        "bound": "" if row.optimal else _value(row.bound),
        "value": _value(row.objective) + f" ({outcome})" * (has_value and outcome != row.status),
        "reason": "" if is_plain else row.reason or "",
    }


def summary_table(rows: Sequence[Row]) -> Table:
    nodes = "{:,.0f}".format if any(row.nodes for row in rows) else None
    return Table(
        {
            "problem": problem_title(runs),
            "backend": summary.backend,
            "runs": f"{summary.runs:,}",
            **_shares(runs),
            **_values(runs),
            "median time": _shown(summary.median_seconds, duration),
            "worst time": _shown(summary.worst_seconds, duration),
            "median nodes": _shown(summary.median_nodes, nodes) if nodes else "",
            "worst nodes": _shown(summary.worst_nodes, nodes) if nodes else "",
            "peak memory": in_bytes(peak) if peak else "",
            "outcomes": _outcomes(runs),
        }
        for runs in summaries.by_problem_and_backend(rows)
        for summary, peak in [(summarise(runs), max(row.peak_memory or 0 for row in runs))]
    )


def ranked(rows: Sequence[Row]) -> list[list[Row]]:
    """The runs of each back end, the winner's first; and last those of the virtual best."""
    best = Counter(row.backend for row in best_runs(rows))

    def rank(runs: list[Row]) -> tuple[float, ...]:
        return -best[runs[0].backend], -sum(map(is_settled, runs)), *summaries.score(runs)

    backends = sorted(grouped(rows, lambda row: row.backend).values(), key=rank)
    return [*backends, summaries.virtual_best(rows)] if backends[1:] else backends


def totals_table(rows: Sequence[Row]) -> Table:
    """Each back end over all the problems."""
    backends = ranked(rows)
    best = Counter(row.backend for row in best_runs(row for runs in backends for row in runs))
    return Table(
        {
            "backend": runs[0].backend,
            "runs": f"{len(runs):,}",
            "best tour": f"{best[runs[0].backend]:,}" if best else "",
            **_shares(runs),
            "mean gap": _gap(runs),
            "total time": _total_time(runs),
            "outcomes": _outcomes(runs),
        }
        for runs in backends
    )


def versus_table(rows: Sequence[Row]) -> Table:
    """The winner against each of the others."""
    names = [runs[0].backend for runs in ranked(rows)[:-1]]
    ends = {other: summaries.versus(rows, names[0], other) for other in names[1:]}
    return Table(
        {"backend": names[0], "against": other, "wins": str(won), "losses": str(lost)}
        | {"ties": str(tied), "p-value": f"{p:.3g}"}
        for other, (won, lost, tied, p) in ends.items()
    )


def best_table(rows: Sequence[Row]) -> Table:
    """Who found the best tours and who proved them: over all problems, and then for each."""
    aimed = [row for row in rows if row.aim]
    problems = list(grouped(aimed, lambda row: row.problem).values())
    overall = {"problem": f"all {len(problems):,}", "best": "", **_credited(aimed), "bound": ""}
    return Table([overall] * (len(problems) > 1) + list(map(_best_line, problems)))


def _best_line(runs: list[Row]) -> dict[str, str]:
    values = sorted({row.objective for row in best_runs(runs) if row.objective is not None})
    span = " to ".join(dict.fromkeys(map(_value, values[:1] + values[-1:])))
    known = OBJECTIVES.get("longest" if runs[0].aim == "longest" else f"minimize={runs[0].aim}")
    is_open = len(set(map(instance, runs))) == 1 and not any(map(is_settled, runs))
    return {
        "problem": problem_title(runs),
        "best": (f"{span} {known.unit}" if known else span) if values else "no tour",
        **_credited(runs),
        "bound": _value(common_bound(runs)) if is_open else "",
    }


def _credited(runs: list[Row]) -> dict[str, str]:
    total = len(set(map(instance, runs)))
    finders = [(row.backend, instance(row)) for row in best_runs(runs)]
    provers = [(r.backend + " (claimed)" * r.claimed, instance(r)) for r in runs if is_settled(r)]

    def credits(deeds: Sequence[tuple[str, object]]) -> str:
        counts = Counter(name for name, _ in dict.fromkeys(deeds)).most_common()
        return ", ".join(name + f" ({n:,} of {total:,})" * (total > 1) for name, n in counts)

    return {"found by": credits(finders), "proved by": credits(provers) or "no one"}


def paper_table(rows: Sequence[Row]) -> Table:
    """The summary with 95% confidence intervals, processor times and PAR2; and then the totals."""
    groups = summaries.by_problem_and_backend(rows)
    lines = [(problem_title(runs), runs, _values(runs)) for runs in groups]
    if len({row.problem for row in rows}) > 1:
        lines += [("all", runs, dict.fromkeys(_values(runs), "")) for runs in ranked(rows)]
    return Table(
        {
            "problem": title,
            "backend": summary.backend,
            "runs": f"{summary.runs:,}",
            **_shares(runs, with_intervals=True),
            **values,
            "median time": _shown(summary.median_seconds, _seconds)
            + _bracketed(_shown(end, _seconds) for end in summary.median_interval or ()),
            "median CPU time": _shown(summary.median_cpu_seconds, _seconds),
            "PAR2": "" if summary.par2 is None else _seconds(summary.par2),
        }
        for title, runs, values in lines
        for summary in [summarise(runs)]
    )


def _seconds(time: float) -> str:
    """Three digits, and one unit for a whole column."""
    return f"{Decimal(f'{time:.3g}'):f} s"


def statistics_table(rows: Sequence[Row]) -> Table:
    """The solvers' own figures side by side: for each problem, the median over its runs."""
    taken: dict[str, Any] = dict.fromkeys(("problem", "statistic"))
    names = dict.fromkeys(row.backend for row in rows)
    headings = {name: unused_name(printable(name), taken, name) for name in names}
    lines = []
    for runs in grouped(rows, lambda row: row.problem).values():
        by_backend = grouped(runs, lambda row: row.backend)
        for name in dict.fromkeys(name for row in runs for name in row.statistics):
            cells = {headings[each]: _typical(by_backend.get(each, []), name) for each in headings}
            lines.append({"problem": problem_title(runs), "statistic": name, **cells})
    return Table(lines)


def phase_table(rows: Sequence[Row]) -> Table:
    return Table(
        {"backend": name}
        | {phase: duration(sum(row.timings.get(phase, 0) for row in runs)) for phase in PHASES}
        for name, runs in grouped(rows, lambda row: row.backend).items()
    )


def conditions(rows: Sequence[Row]) -> list[str]:
    """A sentence for each machine with its versions, and for each back end with its terms."""
    sentences = []
    for row, *_ in grouped(rows, lambda row: str(row.environment)).values():
        facts = ", ".join(f"{k} {v}" for k, v in row.environment.items() if v is not None)
        sentences.append(f"@{origin(row.environment)}: {facts}.")
    terms = attrgetter("backend", "solver", "time_limit", "memory_limit", "threads", "parameters")
    for runs in grouped(rows, lambda row: str(terms(row))).values():
        row, seeds = runs[0], {row.seed for row in runs}
        parts = [
            row.solver,
            *(f"{name}={value}" for name, value in row.parameters.items()),
            f"{plural(len(seeds), 'seed')} from {min(seeds)}",
            "no time limit" if row.time_limit is None else f"time limit {row.time_limit:g} s",
            f"memory limit {in_bytes(row.memory_limit)}" if row.memory_limit else "",
            plural(row.threads, "thread"),
            max(run.date or "" for run in runs)[:10],
        ]
        sentences.append(f"{row.backend}: {', '.join(filter(None, parts))}.")
    return sentences


def percentage(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    is_plain = share in (0, 1) or share > 1  # a gap across 0 may be so wide
    return f"{share:.0%}" if is_plain else f"{min(max(share, 0.001), 0.999):.1%}"


def _outcome(row: Row) -> str:
    """The status, or what is known of the tour's value."""
    if (row.reason or "").startswith(summaries.DISPROVED):
        return "claim disproved" if row.status == "found" else "disproved"
    if row.optimal and row.objective is not None:
        return "claimed optimal" if row.claimed else "optimal"
    if (row.reason or "").startswith("the memory"):
        return "out of memory"
    return "unsettled claim" if row.claimed else "cut short" if row.cut_short else row.status


def _outcomes(runs: list[Row]) -> str:
    ordered = sorted(runs, key=lambda row: (not row.solved, row.status, not row.optimal))
    return ", ".join(f"{count:,} {word}" for word, count in Counter(map(_outcome, ordered)).items())


def _total_time(runs: list[Row]) -> str:
    times = [seconds_of(row) for row in runs if row.status != "unsupported"]
    total = Statistic(sum(time.value for time in times), any(time.at_least for time in times))
    return _shown(total if times else None, duration)


def _shares(runs: list[Row], with_intervals: bool = False) -> dict[str, str]:
    """With an objective a tour settles nothing, so finding and proving have a column each."""
    plain, aimed = ([row for row in runs if bool(row.aim) is aims] for aims in (False, True))

    def share(counted: Callable[[Row], bool], among: list[Row]) -> str:
        if not among:
            return ""
        text = percentage(part := sum(map(counted, among)) / len(among))
        if with_intervals and (size := len(summaries.draws(among))) > 1:
            text += _bracketed(map(percentage, summaries.share_interval(round(part * size), size)))
        is_claimed = counted is is_settled and any(row.optimal and row.claimed for row in among)
        return text + " claimed" * is_claimed

    return {
        "solved": share(is_settled, plain),
        "found": share(lambda row: row.status == "found", aimed),
        "proved": share(is_settled, aimed),
    }


def _values(runs: list[Row]) -> dict[str, str]:
    return {
        "best value": _value(summaries.best_value(runs)),
        "bound": _value(common_bound(runs)),
        "mean gap": _gap(runs),
    }


def _gap(runs: list[Row]) -> str:
    gaps = [row.gap for row in runs if row.gap is not None]
    return percentage(statistics.fmean(gaps)) if gaps else ""


def _bracketed(ends: Iterable[str]) -> str:
    return f" [{text}]" if (text := ", ".join(ends)) else ""


def _typical(runs: list[Row], statistic: str) -> str:
    """The median of numbers, and of anything else the commonest."""
    values = [row.statistics[statistic] for row in runs if statistic in row.statistics]
    if not values:
        return ""
    if any(type(value) not in (int, float) for value in values):
        return statistics.mode(map(str, values))
    median = statistics.median(values)
    return f"{median:,.0f}" if abs(median) >= 1000 else f"{median:.4g}"


def _shown(statistic: Statistic | None, words: Callable[[float], str]) -> str:
    return "" if statistic is None else ">" * statistic.at_least + words(statistic.value)


def _value(objective: float | None) -> str:
    return "" if objective is None else f"{objective:,.10g}"
