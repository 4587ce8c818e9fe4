"""A what-if on a snapshot gives the guarantees and maxima that the ResourceManager has once it is done."""

import json
from collections import Counter
from typing import Any

from live_case import ClusterCase, start_cluster
from queue_files import Shares, amounts_of, shares_in
from testcluster import hadoop_files
from testcluster.layout import LABEL, Amounts, Node, QueueSettings, amounts
from testcluster.options import Options

ON_LABEL = f"accessible-node-labels.{LABEL}."
PATHS = ("root.a", "root.a.x", "root.a.y", "root.b", "root.c")


def vector(memory: int, vcores: int, scratch: int) -> str:
    return f"[memory={memory},vcores={vcores},scratch={scratch}Mi]"


def tree(*settings: tuple[str, str]) -> QueueSettings:
    """Each of PATHS has a capacity and a max, in both partitions. root.c may not use the label."""
    queues = {"root": {f"{ON_LABEL}capacity": "100"}}
    for path, (capacity, most) in zip(PATHS, settings, strict=True):
        own = {"capacity": capacity} | ({"maximum-capacity": most} if most else {})
        labelled = {"accessible-node-labels": LABEL} | {ON_LABEL + key: value for key, value in own.items()}
        queues[path] = own | ({"accessible-node-labels": " "} if path == "root.c" else labelled)
    return queues


def with_settings(queues: QueueSettings, changes: QueueSettings) -> QueueSettings:
    return {path: own | changes.get(path, {}) for path, own in queues.items()}


PERCENTAGE = with_settings(
    tree(("33.3", "70"), ("12.345", "12.345"), ("87.655", ""), ("56.7", "90.5"), ("10", "10")),
    {"root.b": {f"{ON_LABEL}capacity": "66.7"}},
)
WEIGHT = tree(("1w", "70"), ("0.7w", "66.6"), ("2w", ""), ("1w", ""), ("1w", "50"))
ABSOLUTE = tree(
    (vector(20000, 21, 150), vector(30000, 33, 300)),
    (vector(5000, 7, 50), vector(9000, 9, 90)),
    (vector(15000, 14, 100), ""),
    (vector(10000, 10, 200), ""),
    (vector(7000, 3, 10), vector(50000, 50, 500)),
)
# In this mode an amount with a unit comes to 0, which only a partition with nodes shows.
MIXED = with_settings(
    tree(
        ("40", "77.7"),
        ("[memory=25%,vcores=3,scratch=1w]", ""),
        ("3w", ""),
        (vector(10000, 10, 200), vector(30000, 30, 300)),
        ("2w", ""),
    ),
    {"root.b": {f"{ON_LABEL}capacity": "[memory=10000,vcores=10]"}},
)

# By sub-cluster and mode: the queues, a change of root.a's share in the scheduler's words, and in fedq's.
# Weights come after percentages, since a queue that had a weight keeps its part until the next restart.
Case = tuple[QueueSettings, QueueSettings, dict[str, Any]]
CASES: dict[tuple[str, str], Case] = {
    ("east", "percentage"): (
        PERCENTAGE,
        {"root.a": {"capacity": "60", "maximum-capacity": "85"}, "root.b": {"capacity": "30"}},
        {"a": {"guaranteed": "60%", "max": "85%"}, "b": {"guaranteed": "30%"}},
    ),
    ("east", "weight"): (
        WEIGHT,
        {"root.a": {"capacity": "3w"}},
        {"a": {"guaranteed": "60%"}, "b": {"guaranteed": "20%"}, "c": {"guaranteed": "20%"}},
    ),
    ("east", "absolute"): (
        ABSOLUTE,
        {"root.a": {"capacity": vector(29000, 31, 275)}},
        {"a": {"guaranteed": amounts(29000, 31, scratch=275)}},
    ),
    ("west", "mixed"): (
        MIXED,
        {"root.a": {"capacity": "70"}},
        {"a": {"guaranteed": "70%"}, "c": {"guaranteed": "30%"}},
    ),
}


class FormsTest(ClusterCase):
    @classmethod
    def setUpClass(cls) -> None:
        west = {
            "yarn.node-labels.enabled": "true",
            "yarn.scheduler.capacity.legacy-queue-mode.enabled": "false",
        }
        cls.cluster = start_cluster(
            Options(
                resource_managers=["east-1", "west"],
                idle=True,
                router=False,
                stores={"east": "file", "west": "file"},
                queues={"east": PERCENTAGE, "west": MIXED},
                own_properties={"west": west},
            )
        )
        cls.addClassCleanup(cls.cluster.stop)

    def load(self, name: str, queues: QueueSettings) -> None:
        file = self.scratch_folder() / "capacity-scheduler.xml"
        settings = hadoop_files.capacity_scheduler(queues) | self.cluster.options.properties_of(name)
        hadoop_files.write_properties(file, settings)
        self.assertEqual(self.cluster.load_queues(name, file.read_bytes()), "")

    def sizes(self, name: str) -> dict[str, Counter[str]]:
        sizes: dict[str, Counter[str]] = {"": Counter(), LABEL: Counter()}
        for node in self.cluster.fleet(name)["nodes"].values():
            sizes[node["label"]].update(node["size"])
        return sizes

    def root(self, name: str) -> Any:
        reply = self.cluster.request(name, "/ws/v1/cluster/scheduler", "-HAccept: application/json")
        return json.loads(reply)["scheduler"]["schedulerInfo"]

    def await_nodes(self, name: str) -> None:
        def memory() -> object:
            entries = self.root(name)["capacities"]["queueCapacitiesByPartition"]
            return {entry["partitionName"]: entry["effectiveMaxResource"]["memory"] for entry in entries}

        self.eventually(memory, {label: size["memory-mb"] for label, size in self.sizes(name).items()})

    def reported(self, name: str, label: str) -> Shares:
        def below(parent: Any) -> list[Any]:
            children = (parent.get("queues") or {}).get("queue", [])
            return [queue for child in children for queue in (child, *below(child))]

        return {
            (label, queue["queuePath"], key, resource): amount
            for queue in below(self.root(name))
            for entry in queue["capacities"]["queueCapacitiesByPartition"]
            if entry["partitionName"] == label
            for key, field in (("guaranteed", "effectiveMinResource"), ("max", "effectiveMaxResource"))
            for resource, amount in amounts_of(entry[field]).items()
        }

    def snapshot(self, name: str, label: str) -> str:
        return self.output_of("snapshot", self.rm_option(name), f"--partition={label}")

    def check(self, name: str, label: str, snapshot: str, what_if: dict[str, Any]) -> Any:
        overlay = self.scratch_folder() / "overlay.json"
        overlay.write_text(json.dumps({"subClusters": [{"id": name, **what_if}]}))
        result = self.solved(snapshot, f"--overlay={overlay}")
        planned, reported = shares_in(result), self.reported(name, label)
        self.assertGreater(reported[label, "root.a.y", "guaranteed", "memory-mb"], 0)
        both = {key: (planned.get(key, 0), reported.get(key, 0)) for key in planned.keys() | reported.keys()}
        self.assertEqual(
            {key: pair for key, pair in both.items() if abs(pair[0] - pair[1]) > 1}, {}, snapshot
        )
        return result

    def check_new_share(self, name: str, case: Case, snapshot: str) -> None:
        queues, change, overlay = case
        self.load(name, with_settings(queues, change))
        self.check(name, "", snapshot, {"queues": [{"name": queue} | own for queue, own in overlay.items()]})
        self.load(name, queues)

    def check_new_nodes(self, name: str, size: Amounts, snapshots: list[tuple[str, str]]) -> None:
        """It leaves the label with one node of that size. That node is the sub-cluster's last."""
        self.cluster.remove_node(name, len(self.cluster.fleet(name)["nodes"]))
        self.await_nodes(name)
        without_nodes = (LABEL, self.snapshot(name, LABEL))
        self.cluster.add_node(name, Node(size, LABEL))
        added = self.cluster.add_node(name, Node(size))
        self.await_nodes(name)
        for label, snapshot in [*snapshots, without_nodes]:
            self.check(name, label, snapshot, {"capacity": self.sizes(name)[label]})
        self.cluster.remove_node(name, added)

    def test_an_overlay_gives_what_the_scheduler_then_has(self) -> None:
        self.cluster.add_node("west", Node(amounts(40960, 40, scratch=400), LABEL))
        for number, ((name, mode), case) in enumerate(CASES.items()):
            with self.subTest(mode):
                self.load(name, case[0])
                self.await_nodes(name)
                snapshots = [(label, self.snapshot(name, label)) for label in ("", LABEL)]
                for label, snapshot in snapshots:
                    self.assertEqual(self.check(name, label, snapshot, {})["warnings"], [])
                self.check_new_share(name, case, snapshots[0][1])
                gpus = 7 + number if name == "east" else 0
                self.check_new_nodes(
                    name, amounts(77777 + 9001 * number, 53 + 8 * number, gpus, 901), snapshots
                )
