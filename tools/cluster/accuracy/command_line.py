"""Compares `fedq solve --isolated` with where real ResourceManagers settle. See docs/accuracy.md."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from testcluster.processes import ClusterError

from .configurations import KINDS, draw
from .judging import Verdict, judge
from .recording import recorder
from .saved import PENDING, SETTLED, configurations_in

_PROJECT = Path(__file__).resolve().parents[3]


def _record(arguments: argparse.Namespace) -> int:
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    if taken := [seed for seed in seeds if (arguments.run / str(seed)).exists()]:
        raise ClusterError(f"{arguments.run} already has seed {taken[0]}")
    with recorder(arguments.port) as resource_managers:
        for seed in seeds:
            print(f"seed {seed}", file=sys.stderr)
            resource_managers.record(draw(seed), arguments.run / str(seed))
    return 0


def _part(passes: Sequence[bool]) -> str:
    return f"{sum(passes)}/{len(passes)} {sum(passes) / len(passes):6.1%}" if passes else "-"


def _print_figures(verdicts: Sequence[Verdict]) -> None:
    print(f"{'':20}{'all leaves':>18}{'contended':>18}{'all, by largest':>18}")
    for kind in (*KINDS, "all"):
        own = [one for one in verdicts if kind in (one.kind, "all")]
        columns = (
            [one.within_own for one in own],
            [one.within_own for one in own if one.contended],
            [one.within_largest for one in own],
        )
        print(f"{kind:20}" + "".join(f"{_part(column):>18}" for column in columns))


def _judge(arguments: argparse.Namespace) -> int:
    folders = configurations_in(arguments.run) if arguments.run.is_dir() else []
    if not folders:
        raise ClusterError(f"{arguments.run} holds no recorded configuration")
    moment = PENDING if arguments.pending else SETTLED
    verdicts = [one for folder in folders for one in judge(arguments.program, folder, moment)]
    for one in verdicts:
        if not one.within_own:
            print(
                f"seed {one.seed:<5}{one.kind:20}{one.leaf.path:16}"
                f"wants {one.leaf.wanted:4}  holds {one.leaf.held:4}  fedq {one.containers:6.1f}"
            )
    _print_figures(verdicts)
    return int(100 * sum(one.within_own for one in verdicts) < arguments.at_least * len(verdicts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    record = commands.add_parser("record", help="let a ResourceManager settle on each seed's configuration")
    record.add_argument("run", type=Path, help="the folder that gets the replies and holdings")
    record.add_argument("--first-seed", type=int, default=0)
    record.add_argument("--seeds", type=int, default=100, help="how many (default: 100)")
    record.add_argument("--port", type=int, default=18200, help="the first of five (default: 18200)")
    record.set_defaults(command=_record)

    again = commands.add_parser("judge", help="list the leaves outside the tolerance, and the figures")
    again.add_argument("run", type=Path, help="a folder that `record` has filled")
    again.add_argument("--program", default=str(_PROJECT / "build" / "fedq"))
    again.add_argument("--pending", action="store_true", help="show fedq the replies in which nothing runs")
    again.add_argument(
        "--at-least", type=float, default=0, metavar="PERCENT", help="exit with 1 if fewer leaves are within"
    )
    again.set_defaults(command=_judge)

    arguments = parser.parse_args()
    try:
        sys.exit(arguments.command(arguments))
    except ClusterError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
