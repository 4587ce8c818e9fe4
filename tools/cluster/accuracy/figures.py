"""Judges a whole run, and words the outcome."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from testcluster.processes import ClusterError

from .causes import Cause, causes
from .configurations import KINDS, draw
from .judging import Verdict, judge
from .saved import seeds_in


@dataclass(frozen=True)
class Row:
    seed: int
    kind: str
    one_size: bool
    """Whether all containers of the configuration are alike."""
    verdict: Verdict
    cause: Cause | None
    """None for a leaf within its own container per level."""


def judge_run(program: object, run: Path, moment: str) -> list[Row]:
    rows = []
    for seed in seeds_in(run):
        configuration = draw(seed)
        verdicts = judge(program, run / str(seed), moment)
        if {one.leaf.path: one.leaf.container for one in verdicts} != configuration.containers:
            raise ClusterError(f"seed {seed} now draws another configuration; record {run} again")
        why = causes(configuration, verdicts)
        one_size = all(one.leaf.container == verdicts[0].leaf.container for one in verdicts)
        rows += [Row(seed, configuration.kind, one_size, one, why.get(one.leaf.path)) for one in verdicts]
    return rows


def percent_within(rows: Sequence[Row]) -> float:
    return 100 * sum(row.verdict.within_largest for row in rows) / len(rows)


def report(rows: Sequence[Row]) -> str:
    return "\n\n".join("\n".join(lines) for lines in (_misses(rows), _causes(rows), _figures(rows)) if lines)


def _misses(rows: Sequence[Row]) -> list[str]:
    return [
        f"seed {row.seed:<5}{row.kind:20}{leaf.path:16}wants {leaf.wanted:4}  holds {leaf.held:4}"
        f"  fedq {row.verdict.containers:6.1f} {' ' if row.verdict.within_largest else '*'} {row.cause.value}"
        for row in rows
        if row.cause
        for leaf in [row.verdict.leaf]
    ]


def _causes(rows: Sequence[Row]) -> list[str]:
    own = Counter(row.cause for row in rows if row.cause)
    largest = Counter(row.cause for row in rows if not row.verdict.within_largest)
    lines = [f"{cause.value:30}{largest[cause]:14}{count:14}" for cause, count in own.most_common()]
    return [f"{'Off by more than':30}{'the largest *':>14}{'their own':>14}", *lines] if lines else []


def _figures(rows: Sequence[Row]) -> list[str]:
    groups = {kind: [row for row in rows if row.kind == kind] for kind in KINDS} | {
        "one size": [row for row in rows if row.one_size],
        "many sizes": [row for row in rows if not row.one_size],
        "contended": [row for row in rows if row.verdict.contended],
        "all": list(rows),
    }
    lines = [f"{'Within, per level':22}{'the largest':>18}{'their own':>18}"]
    for name, group in groups.items():
        largest = _part([row.verdict.within_largest for row in group])
        lines.append(f"{name:22}{largest:>18}{_part([row.verdict.within_own for row in group]):>18}")
    afresh = [row.verdict.afresh() for row in rows]
    largest, own = _part([one.within_largest for one in afresh]), _part([one.within_own for one in afresh])
    return [*lines, f"{'the RM, filled afresh':22}{largest:>18}{own:>18}"]


def _part(passes: Sequence[bool]) -> str:
    return f"{sum(passes)}/{len(passes)} {sum(passes) / len(passes):6.1%}" if passes else "-"
