"""Loads a scheduler's file into a running ResourceManager, and holds `--queues` to what that reports."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from live_case import ClusterCase, fedq, start_cluster
from testcluster.layout import SUB_CLUSTERS, Amounts
from testcluster.options import Options

# By partition, path, "guaranteed" or "max", and resource. What is left out is 0.
Shares = dict[tuple[str, str, str, str], int]
# Names the known cause of a difference of more than a unit, given its key and both sides. "" if none fits.
Explainer = Callable[[tuple[str, str, str, str], Shares, Shares], str]


def amounts_of(resource: Any) -> Amounts:
    """Of a resource in a ResourceManager's reply."""
    listed = (resource.get("resourceInformations") or {}).get("resourceInformation", [])
    usual = {"memory-mb": resource["memory"], "vcores": resource["vCores"]}
    return usual | {entry["name"]: entry["value"] for entry in listed}


def shares_in(result: Any) -> Shares:
    """Of a result with one sub-cluster, in which global values are the local ones."""
    return {
        (partition.get("partition", ""), row["path"], key, resource): amount
        for partition in [result, *result.get("partitions", [])]
        for row in partition["queues"][1:]
        for key in ("guaranteed", "max")
        for resource, amount in row[key].items()
    }


@dataclass
class Tally:
    files: int = 0
    refused: int = 0
    queues: int = 0
    amounts: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    """Of the disagreements."""

    def __str__(self) -> str:
        counts = f"{self.files} files, {self.refused} refused by both, {self.queues} queues"
        causes = "".join(f"\n  {count}: {cause}" for cause, count in self.causes.most_common())
        return f"{counts}, {self.amounts} amounts{causes}"


class QueueFileCase(ClusterCase):
    """One idle ResourceManager for the tests of a class. It keeps its queues in a file."""

    name: ClassVar[str]
    tally: ClassVar[Tally]

    @classmethod
    def start(cls, name: str, options: Options) -> None:
        rms = list(SUB_CLUSTERS[name].resource_managers[:1])
        lean = replace(options, resource_managers=rms, idle=True, router=False, stores={name: "file"})
        cls.name, cls.tally, cls.cluster = name, Tally(), start_cluster(lean)
        cls.addClassCleanup(cls.cluster.stop)
        cls.addClassCleanup(lambda: print(f"\n{cls.__name__}: {cls.tally}", file=sys.stderr))

    def scheduler_info(self) -> Any:
        reply = self.cluster.request(self.name, "/ws/v1/cluster/scheduler", "-HAccept: application/json")
        return json.loads(reply)["scheduler"]["schedulerInfo"]

    def capacities(self) -> dict[str, Amounts]:
        """By partition, from the nodes that the test has asked for."""
        sums: dict[str, Counter[str]] = {}
        for node in self.cluster.fleet(self.name)["nodes"].values():
            sums.setdefault(node["label"], Counter()).update(node["size"])
        return {label: dict(size) for label, size in sums.items()}

    def await_nodes(self) -> None:
        def memory() -> object:
            nodes = json.loads(self.cluster.request(self.name, "/ws/v1/cluster/nodes"))["nodes"] or {}
            return sum(node["availMemoryMB"] + node["usedMemoryMB"] for node in nodes.get("node", []))

        self.eventually(memory, sum(size["memory-mb"] for size in self.capacities().values()))

    def bare_scenario(self) -> str:
        """It has only the id and the capacities."""
        top, *others = (
            {"partition": label, "subClusters": [{"id": self.name, "capacity": size}]}
            for label, size in sorted(self.capacities().items())
        )
        return json.dumps({"subClusters": top["subClusters"], "partitions": others})

    def queues_option(self) -> str:
        """Names the file that was loaded last."""
        return f"--queues={self.name}={self.cluster.queue_file(self.name)}"

    def load_in_both(self, text: str, scenario: str = "") -> Any:
        """Returns fedq's result, or None if both refuse the file. Fails if only one of them does."""
        refusal = self.cluster.load_queues(self.name, text.encode())
        done = fedq(
            "solve", "-", "--format=json", self.queues_option(), given=scenario or self.bare_scenario()
        )
        self.tally.files += 1
        # fedq loads what any release does, and names the one that would not.
        if refusal and done.returncode == 0 and "would refuse" in done.stderr:
            self.tally.causes["only another release loads the file, as fedq warns"] += 1
            return None
        self.assertEqual(done.returncode, 2 if refusal else 0, f"{refusal}\n{done.stderr}\n{text}")
        self.tally.refused += bool(refusal)
        return None if refusal else json.loads(done.stdout)

    def check_shares(self, result: Any, reported: Shares, explain: Explainer | None = None) -> None:
        """Each guarantee and max is within a unit of the reported one, or differs for a known cause."""
        planned = shares_in(result)
        keys = sorted(planned.keys() | reported.keys())
        self.tally.queues += len({path for _, path, _, _ in keys})
        self.tally.amounts += len(keys)
        unexplained: dict[object, Mapping[str, int]] = {}
        for key in keys:
            sides = {"fedq": planned.get(key, 0), "RM": reported.get(key, 0)}
            if abs(sides["fedq"] - sides["RM"]) <= 1:
                continue
            if cause := explain and explain(key, planned, reported):
                self.tally.causes[cause] += 1
            else:
                unexplained[key] = sides
        self.assertEqual(unexplained, {}, self.cluster.queue_file(self.name).read_text())
