"""Reads a scenario in the clean spelling of docs/formats.md. It trusts its input."""

import json
from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from queue_tree import ROOT, Tree, parent

MEMORY = "memory-mb"
ALIASES = {"memory": MEMORY, "vCores": "vcores"}
MIB_PER_UNIT = {"Mi": 1, "Gi": 2**10, "Ti": 2**20, "Pi": 2**30}

# An unknown key is refused, so that a new rule cannot go unchecked because its key was passed over.
KEYS_THAT_AFFECT_A_SOLVE = {
    *("subClusters", "global", "id", "capacity", "queues", "name", "children"),
    *("guaranteed", "max", "used", "pending", "applied", "appliedMax", "weight", "pooled"),
    *("containers", "userLimit", "priority", "schedulesBy"),
}
OTHER_KEYS = {
    *("$schema", "version", "description", "partition", "fairness", "frozen", "draining", "tied"),
    *("closed", "autoCreate", "allowed", "needs", "hasNeeded"),
    *("preemptable", "atAmLimit", "atApplicationLimit"),
    *("time", "fairnessInferred", "shareable", "placementRules", "defaultLabel"),
}

Json = dict[str, Any]
Amounts = dict[str, int]


@dataclass(frozen=True)
class Percentage:
    fraction: Fraction


Quota = int | Fraction | Percentage


@dataclass(frozen=True)
class Cell:
    """What a sub-cluster states about a queue, by resource. A resource that is left out is unstated."""

    guaranteed: dict[str, Quota] = field(default_factory=dict)
    max: dict[str, Quota] = field(default_factory=dict)
    applied: Amounts = field(default_factory=dict)
    applied_max: Amounts = field(default_factory=dict)
    used: Amounts = field(default_factory=dict)
    pending: Amounts = field(default_factory=dict)
    containers: dict[str, int] = field(default_factory=dict)  # How many are "used" and "pending".
    user_limit: Fraction | None = None
    weight: Fraction | None = None
    priority: int = 0


@dataclass(frozen=True)
class GlobalQueue:
    guaranteed: dict[str, Quota] = field(default_factory=dict)
    max: dict[str, Quota] = field(default_factory=dict)
    weight: Fraction | None = None
    pooled: bool = False
    priority: int | None = None


class Scenario:
    def __init__(self, text: str) -> None:
        document = _known(json.loads(text, parse_float=Fraction))
        self.capacity = {part["id"]: _amounts(part["capacity"]) for part in document["subClusters"]}
        self.sub_clusters = list(self.capacity)
        self.resources = list(dict.fromkeys(name for amounts in self.capacity.values() for name in amounts))
        self.by_memory = [
            part["id"] for part in document["subClusters"] if part.get("schedulesBy") == "memory"
        ]

        # By queue and sub-cluster. A queue has no cell where it does not exist.
        self.cells: dict[tuple[str, str], Cell] = {}
        for part in document["subClusters"]:
            self._read_cells(ROOT, part["id"], _known(part).get("queues", []))
        self._add_self_leaves()
        self.tree = Tree(queue for queue, _ in self.cells)

        self.global_queues: dict[str, GlobalQueue] = defaultdict(GlobalQueue)
        self._read_global_queues(ROOT, document.get("global", {}).get("queues", []))

    def used(self, queue: str, sub_cluster: str, resource: str) -> int:
        return sum(cell.used.get(resource, 0) for cell in self._leaf_cells(queue, sub_cluster))

    def pending(self, queue: str, sub_cluster: str, resource: str) -> int:
        return sum(cell.pending.get(resource, 0) for cell in self._leaf_cells(queue, sub_cluster))

    def want(self, queue: str, sub_cluster: str, resource: str) -> int:
        return self.used(queue, sub_cluster, resource) + self.pending(queue, sub_cluster, resource)

    def enforces(self, sub_cluster: str, resource: str) -> bool:
        return resource == MEMORY or sub_cluster not in self.by_memory

    def as_enforced(self) -> "Scenario":
        """A sub-cluster that schedules by memory has no capacity and no load in any other resource."""

        def enforced(sub_cluster: str, amounts: Amounts) -> Amounts:
            return {name: amount for name, amount in amounts.items() if self.enforces(sub_cluster, name)}

        result = copy(self)
        result.capacity = {name: enforced(name, amounts) for name, amounts in self.capacity.items()}
        result.cells = {
            (queue, name): replace(cell, used=enforced(name, cell.used), pending=enforced(name, cell.pending))
            for (queue, name), cell in self.cells.items()
        }

        def shrunk(resource: str, quota: Quota) -> Quota:
            left, whole = (
                sum(part.get(resource, 0) for part in of.capacity.values()) for of in (result, self)
            )
            return quota if isinstance(quota, Percentage) or left == whole else quota * left // whole

        result.global_queues = defaultdict(GlobalQueue)
        for queue, stated in self.global_queues.items():
            guaranteed = {name: shrunk(name, quota) for name, quota in stated.guaranteed.items()}
            result.global_queues[queue] = replace(stated, guaranteed=guaranteed)
        return result

    def with_maxima_in_force(self) -> "Scenario":
        """`appliedMax` takes the place of `max` wherever a cell states it."""
        result = copy(self)
        result.cells = {
            place: replace(cell, max={**cell.max, **cell.applied_max}) for place, cell in self.cells.items()
        }
        return result

    def alone(self, sub_cluster: str, guarantees: Mapping[str, Mapping[str, Fraction]]) -> "Scenario":
        """That sub-cluster without `global`, and with these guarantees, by resource and queue."""
        result = copy(self)
        result.sub_clusters = [sub_cluster]
        result.capacity = {sub_cluster: self.capacity[sub_cluster]}
        result.cells = {
            (queue, name): replace(cell, guaranteed={key: part[queue] for key, part in guarantees.items()})
            for (queue, name), cell in self.cells.items()
            if name == sub_cluster
        }
        result.global_queues = defaultdict(GlobalQueue)
        return result

    def _leaf_cells(self, queue: str, sub_cluster: str) -> list[Cell]:
        leaves = self.tree.leaves_under[queue]
        return [self.cells[leaf, sub_cluster] for leaf in leaves if (leaf, sub_cluster) in self.cells]

    def _read_cells(self, above: str, sub_cluster: str, entries: list[Json]) -> None:
        for entry in map(_known, entries):
            queue = f"{above}.{entry['name']}"
            self.cells[queue, sub_cluster] = Cell(
                guaranteed=self._quotas(entry.get("guaranteed", {})),
                max=self._quotas(entry.get("max", {})),
                applied=_amounts(entry.get("applied", {})),
                applied_max=_amounts(entry.get("appliedMax", {})),
                used=_amounts(entry.get("used", {})),
                pending=_amounts(entry.get("pending", {})),
                containers=entry.get("containers", {}),
                user_limit=_number(entry.get("userLimit")),
                weight=_number(entry.get("weight")),
                priority=entry.get("priority", 0),
            )
            self._read_cells(queue, sub_cluster, entry.get("children", []))

    def _add_self_leaves(self) -> None:
        parent_cells = {(parent(queue), sub_cluster) for queue, sub_cluster in self.cells}
        parents = {queue for queue, _ in parent_cells}
        for (queue, sub_cluster), cell in list(self.cells.items()):
            if queue in parents and (queue, sub_cluster) not in parent_cells:
                self.cells[f"{queue}.(self)", sub_cluster] = Cell(
                    guaranteed=self._quotas("100%"),
                    applied=cell.applied,
                    used=cell.used,
                    pending=cell.pending,
                    containers=cell.containers,
                    user_limit=cell.user_limit,
                )

    def _read_global_queues(self, above: str, entries: list[Json]) -> None:
        for entry in map(_known, entries):
            queue = f"{above}.{entry['name']}"
            self.global_queues[queue] = GlobalQueue(
                guaranteed=self._quotas(entry.get("guaranteed", {})),
                max=self._quotas(entry.get("max", {})),
                weight=_number(entry.get("weight")),
                pooled=entry.get("pooled", False),
                priority=entry.get("priority"),
            )
            self._read_global_queues(queue, entry.get("children", []))

    def _quotas(self, stated: str | Json) -> dict[str, Quota]:
        by_resource = dict.fromkeys(self.resources, stated) if isinstance(stated, str) else stated
        return {ALIASES.get(name, name): _quota(value) for name, value in by_resource.items()}


def _known(entry: Json) -> Json:
    for key in entry:
        if key not in KEYS_THAT_AFFECT_A_SOLVE | OTHER_KEYS and not key.startswith("_"):
            raise ValueError(f'the reference solver does not know the key "{key}"')
    return entry


def _number(value: int | Fraction | None) -> Fraction | None:
    return None if value is None else Fraction(value)


def _amount(value: int | str) -> int:
    return int(Fraction(value[:-2]) * MIB_PER_UNIT[value[-2:]]) if isinstance(value, str) else value


def _amounts(stated: Json) -> Amounts:
    return {ALIASES.get(name, name): _amount(value) for name, value in stated.items()}


def _quota(value: int | str) -> Quota:
    if isinstance(value, str) and value.endswith("%"):
        return Percentage(Fraction(value[:-1]) / 100)
    return _amount(value)
