#!/usr/bin/python3
"""Holds a fedq program to the reference solver in every mode, on scenario files and on seeded scenarios."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from awkward import awkward_scenario
from judge import Judge, Mode
from queue_tree import ROOT
from result import Result
from scenario import Json, Scenario
from unlabelled import (
    UnlabelledJudge,
    all_work_alike,
    has_unlabelled_cells,
    labelled_alone,
    with_unlabelled_cells,
)


class ProgramFailed(Exception):
    pass


def ask(fedq: str, scenario: str, command: str, *arguments: str) -> Json:
    line = [fedq, command, "-", *arguments, "--format=json", "--threads=1"]
    finished = subprocess.run(line, input=scenario, capture_output=True, encoding="utf-8")
    if finished.returncode != 0:
        raise ProgramFailed(f"{command} ended with status {finished.returncode}: {finished.stderr.strip()}")
    answer: Json = json.loads(finished.stdout)
    return answer


def faults(fedq: str, scenario: str) -> Iterator[str]:
    document = json.loads(scenario)
    if "partitions" in document:
        return faults_of_partitions(fedq, document)
    if has_unlabelled_cells(document):
        return faults_of_unlabelled_work(fedq, document)
    return faults_of_one_partition(fedq, scenario)


def faults_of_partitions(fedq: str, document: Json) -> Iterator[str]:
    """Each must be right on its own, and have the same result in the whole."""
    whole = ask(fedq, json.dumps(document), "solve")
    top = {key: value for key, value in document.items() if key != "partitions"}
    for part, result in zip((top, *document["partitions"]), (whole, *whole["partitions"]), strict=True):
        found = list(faults(fedq, json.dumps(part)))
        if ask(fedq, json.dumps(part), "solve")["queues"] != result["queues"]:
            found.append("its result differs from the one that it has alone")
        yield from (f'partition "{part.get("partition", "")}": {fault}' for fault in found)


def faults_of_unlabelled_work(fedq: str, document: Json) -> Iterator[str]:
    labelled = json.dumps(labelled_alone(document))
    yield from faults_of_one_partition(fedq, labelled)
    judge = UnlabelledJudge(document, Scenario(json.dumps(all_work_alike(document))))
    for mode in Judge(judge.scenario).modes():
        result, alone = (
            Result(ask(fedq, text, "solve", *mode.options())) for text in (json.dumps(document), labelled)
        )
        yield from (f"{' '.join(mode.options())}: {fault}" for fault in judge.faults(mode, result, alone))


def faults_of_one_partition(fedq: str, scenario: str) -> Iterator[str]:
    judge = Judge(Scenario(scenario))
    # Each explanation costs a run of the program, so only one leaf is explained, and in two modes.
    dice = Random(json.dumps(json.loads(scenario)))
    leaf = dice.choice(judge.scenario.tree.leaves)
    explained = [Mode(fairness, keep_running=dice.random() < 0.75) for fairness in ("each", "dominant")]
    for mode in judge.modes():
        found: list[str] = []
        try:
            found += judge.faults_of_result(mode, Result(ask(fedq, scenario, "solve", *mode.options())))
            if mode in explained and leaf != ROOT:
                explanation = ask(fedq, scenario, "explain", leaf, *mode.options())
                found += judge.faults_of_explanation(mode, leaf, explanation)
        except ProgramFailed as failure:
            found.append(str(failure))
        yield from (f"{' '.join(mode.options())}: {fault}" for fault in found)


def scenario_files(path: Path) -> list[Path]:
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        sys.exit(f"{path} holds no scenario")
    return files


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fedq", help="the program, such as build/fedq")
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a scenario, or a folder of them")
    parser.add_argument("--seeds", type=int, default=0, help="how many seeded scenarios")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()

    files = [file for path in arguments.paths for file in scenario_files(path)]
    scenarios = {str(file): file.read_text(encoding="utf-8") for file in files}
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
        scenarios[f"seed {seed}"] = json.dumps(awkward_scenario(seed))
        if seed % 8 == 0:
            scenarios[f"seed {seed}, shareable"] = json.dumps(
                with_unlabelled_cells(awkward_scenario(seed), seed)
            )
    if not scenarios:
        parser.error("give a PATH or --seeds")

    failed = 0
    for name, scenario in scenarios.items():
        try:
            found = list(faults(arguments.fedq, scenario))
        except Exception:
            print(f"{name} could not be checked:\n{scenario}", flush=True)
            raise
        if found:
            failed += 1
            print(f"{name} failed:", *found, sep="\n  ")
            print(f"To replay it, save this scenario and give it as PATH:\n{scenario}\n", flush=True)
    print(f"{len(scenarios) - failed} scenarios passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
