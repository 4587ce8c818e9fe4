"""Compares `fedq solve --isolated` with where real ResourceManagers settle. See docs/accuracy.md."""

import argparse
import sys
from pathlib import Path

from testcluster.processes import ClusterError

from .configurations import draw
from .figures import judge_run, percent_within, report
from .recording import recorder
from .saved import PENDING, SETTLED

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


def _judge(arguments: argparse.Namespace) -> int:
    rows = judge_run(arguments.program, arguments.run, PENDING if arguments.pending else SETTLED)
    if not rows:
        raise ClusterError(f"{arguments.run} holds no recorded configuration")
    print(report(rows))
    return int(percent_within(rows) < arguments.at_least)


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
