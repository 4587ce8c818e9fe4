#!/usr/bin/python3
"""Checks that the JSON Schemas accept the bundled and documented files, and refuse bad ones."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from jsonschema import Draft202012Validator, RefResolver

PROJECT = Path(__file__).resolve().parents[2]


def scenario(queue: dict[str, object], **top_level: object) -> dict[str, object]:
    return {
        "subClusters": [{"id": "east", "capacity": {"vcores": 8}, "queues": [{"name": "a", **queue}]}],
        **top_level,
    }


BAD = {
    "an unknown version": scenario({}, version=2),
    "an unknown fairness": scenario({}, fairness="drf"),
    "an unknown key": scenario({"guarantee": "5%"}),
    "a dot in a name": scenario({"children": [{"name": "b.c"}]}),
    "a bare number for a guarantee": scenario({"guaranteed": 40}),
    "a negative amount": scenario({"used": {"vcores": -1}}),
    "a fractional amount": scenario({"max": {"vcores": 1.5}}),
    "a percentage of use": scenario({"used": {"vcores": "5%"}}),
    "a unit on vcores": scenario({"used": {"vcores": "5Gi"}}),
    "a negative weight": scenario({}, **{"global": {"queues": [{"name": "a", "weight": -1}]}}),
    "a negative user limit": scenario({"userLimit": -1}),
    "a priority beyond 32 bits": scenario({"priority": 2**31}),
    "a huge local weight": scenario({"weight": 1e19}),
    "a partition without a label": scenario({}, partitions=[scenario({})]),
    "partitions in a partition": scenario({}, partitions=[scenario({}, partition="a", partitions=[])]),
    "unroutable work of no queue": scenario({}, unroutableWork=[{"subCluster": "east", "want": {}}]),
    "no capacity": {"subClusters": [{"id": "east"}]},
    "no sub-cluster": {"subClusters": []},
}

BAD_CONFIGS: dict[str, dict[str, object]] = {
    "an unknown key": {"poling": {}},
    "an interval of 0": {"polling": {"interval": "0s"}},
    "an unknown unit": {"connection": {"timeout": "3 weeks"}},
    "no URL": {"subClusters": [{"id": "east", "urls": []}]},
    "a password": {"subClusters": [{"id": "east", "urls": ["http://ann:word@rm"]}]},
    "half a path": {"subClusters": [{"id": "a", "urls": ["http://rm"], "autoCreate": ["users"]}]},
    "a second keytab": {"subClusters": [{"id": "a", "urls": ["http://rm"], "connection": {"keytab": "k"}}]},
    "a bare number for a guarantee": {"global": {"queues": [{"name": "a", "guaranteed": 40}]}},
}


def first_example(page: str) -> dict[str, object]:
    manual = (PROJECT / page).read_text(encoding="utf-8")
    example: dict[str, object] = json.loads(re.findall(r"```json\n(.*?)```", manual, re.DOTALL)[0])
    return example


def good_scenarios() -> Iterator[tuple[str, dict[str, object]]]:
    yield "the base of the bad scenarios", scenario({})
    work = {"queue": "root.a", "subCluster": "west", "want": {"vcores": 1}, "guaranteed": {}, "reason": ""}
    yield "work with nowhere to go", scenario({}, unroutableWork=[work])
    yield "docs/formats.md", first_example("docs/formats.md")
    files = sorted(PROJECT.glob("scenarios/*.json"))
    if not files:
        sys.exit("scenarios/ holds no scenario")
    for file in files:
        text = file.read_text(encoding="utf-8")
        if '"queueName"' not in text:  # Hadoop's format is not this schema's.
            yield file.name, json.loads(text)


def check(kind: str, good: Mapping[str, object], bad: Mapping[str, object]) -> bool:
    path = PROJECT / f"docs/{kind}.schema.json"
    schema = json.loads(path.read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema, resolver=RefResolver(path.as_uri(), schema))
    faults = [
        f"{name}: {error.json_path}: {error.message}"
        for name in good
        for error in validator.iter_errors(good[name])
    ]
    faults += [f"the {kind} schema accepts {fault}" for fault in bad if validator.is_valid(bad[fault])]
    print("\n".join(faults) or f"{kind}: {len(good)} accepted, {len(bad)} refused")
    return not faults


def main() -> int:
    configs = {"docs/connecting.md": first_example("docs/connecting.md")}
    return not all([check("scenario", dict(good_scenarios()), BAD), check("config", configs, BAD_CONFIGS)])


if __name__ == "__main__":
    sys.exit(main())
