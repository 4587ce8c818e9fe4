"""A short way to write a scenario, so that a test shows its arithmetic."""

import json

from judge import Judge
from scenario import MEMORY, Json, Scenario

AMOUNT_KEYS = ("guaranteed", "max", "applied", "appliedMax", "used", "pending")


def queue(name: str, *children: Json, **keys: object) -> Json:
    """A bare number is that much memory."""
    entry: Json = {"name": name, "children": list(children)}
    for key, value in keys.items():
        entry[key] = {MEMORY: value} if key in AMOUNT_KEYS and isinstance(value, int) else value
    return entry


def sub_cluster(name: str, capacity: int | Json, *queues: Json) -> Json:
    amounts = {MEMORY: capacity} if isinstance(capacity, int) else capacity
    return {"id": name, "capacity": amounts, "queues": list(queues)}


def scenario_text(*sub_clusters: Json, global_queues: list[Json] | None = None) -> str:
    return json.dumps({"subClusters": sub_clusters, "global": {"queues": global_queues or []}})


def judge_of(*sub_clusters: Json, global_queues: list[Json] | None = None) -> Judge:
    return Judge(Scenario(scenario_text(*sub_clusters, global_queues=global_queues)))


def task(vcores: int, memory: int) -> Json:
    return {"vcores": vcores, MEMORY: memory}
