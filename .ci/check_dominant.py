#!/usr/bin/env python3
"""Holds fairness `dominant` against an independent solver, on sample scenarios and on seeded ones."""

import argparse
import importlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

SHOWN_PER_SCENARIO = 3
KEEP_RUNNING = {"on": [True], "off": [False], "both": [True, False]}


class Reference:
    """The solver and generator in a folder. They are imported once, since SciPy is slow to load."""

    def __init__(self, folder: Path) -> None:
        sys.path.insert(0, str(folder / "reference"))
        self.cases = sorted((folder / "cases").glob("*.json"))
        if not self.cases:
            sys.exit(f"{folder / 'cases'} holds no scenario")
        self.runnable = importlib.import_module("runnable")
        self.federation = importlib.import_module("federation")
        self.generate = importlib.import_module("generate")

    def generated(self, awkward: range, ruled: range, tiny: range) -> Iterator[tuple[str, object]]:
        for seed in awkward:
            yield f"awkward-{seed}", self.generate.awkward(seed)
        for seed in ruled:
            yield f"ruled-{seed}", self.generate.ruled(seed)
        for seed in tiny:
            yield f"tiny-{seed}", self.generate.fleet(*self.generate.SIZES["tiny"], seed)

    def problems(self, fedq: str, scenario: Path, keep_running: bool) -> list[str]:
        command = [fedq, "solve", str(scenario), "--format", "json", "--fairness", "dominant"]
        command += [] if keep_running else ["--no-keep-running"]
        try:
            solved = subprocess.run(command, capture_output=True, text=True, timeout=60)
        except subprocess.TimeoutExpired as late:
            return [f"no result after {late.timeout:.0f} s"]
        if solved.returncode != 0:
            return [f"exit {solved.returncode}: {solved.stderr.strip()[-200:]}"]
        result = json.loads(solved.stdout)
        try:
            return list(self.runnable.violations(self.federation.read(scenario), result, keep_running))
        except RuntimeError as error:
            return [f"the independent solver failed: {error}"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fedq")
    parser.add_argument("folder", type=Path, help="holds reference/ and cases/")
    parser.add_argument("--first-seed", type=int, default=0, help="of each of the three shapes")
    parser.add_argument("--awkward", type=int, default=48, help="how many awkward scenarios")
    parser.add_argument("--ruled", type=int, default=48, help="how many with the schedulers' own rules too")
    parser.add_argument("--tiny", type=int, default=1, help="how many fleets of 40 leaves")
    parser.add_argument("--no-cases", action="store_true", help="leave out the sample scenarios")
    parser.add_argument("--keep-running", choices=KEEP_RUNNING, default="both", help="the Keep round")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="copy each scenario that fails there")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    reference = Reference(arguments.folder)
    first = arguments.first_seed
    seeds = (range(first, first + count) for count in (arguments.awkward, arguments.ruled, arguments.tiny))

    passed = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        scenarios = [] if arguments.no_cases else list(reference.cases)
        for name, document in reference.generated(*seeds):
            scenarios.append(Path(scratch, f"{name}.json"))
            scenarios[-1].write_text(json.dumps(document))
        for scenario, keep_running in product(scenarios, KEEP_RUNNING[arguments.keep_running]):
            problems = reference.problems(arguments.fedq, scenario, keep_running)
            passed, failed = passed + (not problems), failed + bool(problems)
            for problem in problems[:SHOWN_PER_SCENARIO]:
                print(f"{scenario.stem}{'' if keep_running else ' --no-keep-running'}: {problem}", flush=True)
            if problems and arguments.save:
                arguments.save.mkdir(parents=True, exist_ok=True)
                shutil.copy(scenario, arguments.save)
    print(f"Dominant: {passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
